import os
import signal
import sys
from pathlib import Path

import pytest

# As the command does, before NumPy loads: with small matrices, further threads only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# For `benchmarks` and `pretraining`, which are not installed.
sys.path.append(str(Path(__file__).parents[1]))


def pytest_configure():
    # A shell's background jobs ignore Ctrl-C, and so would the commands that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def corpora():
    folder = os.environ.get("SIGNTRELLIS_CORPORA")
    if not folder:
        pytest.skip("needs the corpora: set SIGNTRELLIS_CORPORA to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the tests out of the user's landmark cache; the tracker's weights are still shared."""
    from signtrellis.features.tracker.weights import weights_folder

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIGNTRELLIS_WEIGHTS", str(weights_folder()))
        patch.setenv("SIGNTRELLIS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def quiet_compiling(monkeypatch):
    """Which test is the first to need a kernel is chance."""
    monkeypatch.setattr("signtrellis.app.commands._announce_compiling", lambda: None)

import pytest
from drawn_hand import SIGNS, sign_pictures, write_video

from signtrellis.features.tracker.weights import load_weights, weights_folder


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty landmark cache, beside the usual weights."""
    load_weights()
    monkeypatch.setenv("SIGNTRELLIS_WEIGHTS", str(weights_folder()))
    monkeypatch.setenv("SIGNTRELLIS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    return [write_video(folder / sign / "0.mp4", sign_pictures(sign, seconds=0.6)) for sign in SIGNS]


@pytest.fixture(scope="session")
def long_video(tmp_path_factory):
    """A minute that is tracked in two chunks, with a sign across their join."""
    sign = sign_pictures("rise", fps=10, rest=0.5, seconds=2, frame=(160, 120))
    still = [sign[0]] * 285
    return write_video(tmp_path_factory.mktemp("long") / "long.mp4", [*still, *sign, *still], fps=10)

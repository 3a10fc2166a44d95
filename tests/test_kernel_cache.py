"""Both packages' `kernel`, on a small package of its own."""

import os
import shutil
import subprocess
import sys

import pytest

from signtrellis.features import _jit
from signtrellis.hmm import jit

FILES = {
    "__init__.py": "",
    "constants.py": "DEPTH = 5",
    "helper.py": "from . import constants\nfrom .engine import inner\ndepth = inner(lambda: constants.DEPTH)",
    "main.py": """
from . import engine, features
from .helper import (
    depth,
)
kernels = engine.kernel(lambda: depth()), features.kernel(lambda: -depth())
print(*(kernel() for kernel in kernels), sum(kernel.stats.cache_hits.total() for kernel in kernels))
""",
}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "package").mkdir()
    for name, source in FILES.items():
        (tmp_path / "package" / name).write_text(source)
    shutil.copy(jit.__file__, tmp_path / "package/engine.py")
    shutil.copy(_jit.__file__, tmp_path / "package/features.py")

    def run(**variables):
        command = [sys.executable, "-B", "-m", "package.main"]
        environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    return run


def test_a_kernel_is_cached_until_a_constant_two_files_away_changes(run, tmp_path):
    assert [run(), run()] == ["5 -5 0", "5 -5 2"]
    (tmp_path / "package/constants.py").write_text("DEPTH = 6")
    assert run() == "6 -6 0"


@pytest.mark.skipif(sys.platform == "win32", reason="the home folder is not set by a variable")
def test_kernels_run_with_a_read_only_install_and_home(run, tmp_path):
    # A file in place of a folder stops even root from writing there.
    (blocked := tmp_path / "package/__pycache__").touch()
    home = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert run(**home, SIGNTRELLIS_CACHE=str(blocked)) == "5 -5 0"
    assert run(**home, SIGNTRELLIS_CACHE=str(tmp_path / "cache")) == "5 -5 0"
    assert len(list((tmp_path / "cache").rglob("*.nbi"))) == 2

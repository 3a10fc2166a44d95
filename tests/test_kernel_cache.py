"""`kernel`, on a small package of its own."""

import gc
import os
import subprocess
import sys

import pytest
from numba.core.errors import TypingError

from signtrellis._jit import kernel

FILES = {
    "__init__.py": "",
    "constants.py": "DEPTH = 5",
    "helper.py": """
from signtrellis._jit import inner
from . import constants
depth = inner(lambda: constants.DEPTH)
""",
    "main.py": """
from signtrellis._jit import compiled, kernel, on_compiling
from .helper import (
    depth,
)
height, notices = kernel(lambda: -depth()), set()
with on_compiling(lambda: notices.add("compiling")):
    print(height(), *notices, *["cached"] * compiled(height).stats.cache_hits.total())
""",
}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "package").mkdir()
    for name, source in FILES.items():
        (tmp_path / "package" / name).write_text(source)

    def run(**variables):
        command = [sys.executable, "-B", "-m", "package.main"]
        environment = os.environ | {"NUMBA_CACHE_DIR": ""} | variables
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    return run


def test_a_kernel_is_cached_until_a_constant_two_files_away_changes(run, tmp_path):
    assert [run(), run()] == ["-5 compiling", "-5 cached"]
    (tmp_path / "package/constants.py").write_text("DEPTH = 6")
    assert run() == "-6 compiling"


def test_the_garbage_collector_runs_again_after_compiling_fails():
    with pytest.raises(TypingError):
        kernel(lambda: open("nothing"))()  # noqa: SIM115
    assert gc.isenabled()


@pytest.mark.skipif(sys.platform == "win32", reason="the home folder is not set by a variable")
def test_kernels_run_with_a_read_only_install_and_home(run, tmp_path):
    # A file in place of a folder stops even root from writing there.
    (blocked := tmp_path / "package/__pycache__").touch()
    home = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert run(**home, SIGNTRELLIS_CACHE=str(blocked)) == "-5 compiling"
    assert run(**home, SIGNTRELLIS_CACHE=str(tmp_path / "cache")) == "-5 compiling"
    assert len(list((tmp_path / "cache").rglob("*.nbi"))) == 1

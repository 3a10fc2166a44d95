"""What `import signtrellis` offers."""

import subprocess
import sys

import pytest
from running import environment

import signtrellis
from signtrellis.app.live.run import DEMO
from signtrellis.app.messages import COMPILING


@pytest.mark.parametrize("package", [signtrellis, signtrellis.app, signtrellis.features, signtrellis.hmm])
def test_every_offered_name_exists(package):
    assert package.__all__ and all(getattr(package, name) for name in package.__all__)


def test_the_top_level_offers_the_whole_api():
    assert all(getattr(signtrellis, it) is getattr(signtrellis.app, it) for it in signtrellis.app.__all__)


def test_importing_loads_nothing_heavy_and_the_package_runs_as_the_command():
    script = """
import runpy, sys, signtrellis
assert "numpy" not in sys.modules
runpy.run_module("signtrellis", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True, text=True)
    assert done.stdout.startswith("signtrellis, version"), done.stderr


@pytest.mark.slow
def test_the_first_run_says_once_why_it_waits_even_into_a_pipe(tmp_path):
    command = [sys.executable, "-m", "signtrellis", "transcribe", DEMO / "again.npz"]
    options = {"env": environment(NUMBA_CACHE_DIR=str(tmp_path)), "capture_output": True, "encoding": "utf-8"}
    first, second = (subprocess.run(command, check=True, **options) for _ in range(2))
    assert (first.stderr, second.stderr) == (COMPILING + "\n", "")
    assert "again" in first.stdout

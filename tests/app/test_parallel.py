import os
import signal
import subprocess
import sys
from concurrent.futures import BrokenExecutor
from contextlib import closing

import psutil
import pytest
from running import PATIENCE, until

from signtrellis.app.parallel import ProcessPool

# Each item gives the id of the process that did it. Item 3 is `{third}` in any process but the first.
WORK = """
import os, time

def work(first, item):
    if item == 3 and os.getpid() != first:
        {third}
    return item, os.getpid()
"""
# It has no `__main__` guard.
SCRIPT = """
import functools, os, sys
from signtrellis.app import parallel
from work import work

parallel.PATIENCE_SECONDS = {patience}
parallel._BATCH_SECONDS = 0
try:
    for item, process in parallel.parallel_map(functools.partial(work, os.getpid()), range(8), 2):
        print(item, "here" if process == os.getpid() else "away", flush=True)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture
def start(tmp_path):
    def start(third="pass", patience=0):
        (tmp_path / "work.py").write_text(WORK.format(third=third))
        (tmp_path / "script.py").write_text(SCRIPT.format(patience=patience))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, tmp_path / "script.py"], start_new_session=True, **pipes)

    return start


def places(process):
    output, errors = process.communicate(timeout=PATIENCE)
    assert (output.split()[::2], errors) == (list("01234567"), "")
    return output.split()[1::2]


def test_only_a_long_run_moves_to_other_processes(start):
    assert places(start(patience=60)) == ["here"] * 8
    assert places(start()) == ["here"] + ["away"] * 7


def test_the_work_of_a_process_that_dies_is_still_done(start):
    assert places(start("os._exit(1)"))[3] == "here"


def test_only_the_task_that_kills_its_worker_fails_and_cancelling_spares_the_others():
    with closing(ProcessPool(eval, 2)) as pool:
        first, fatal, endless, last = map(
            pool.submit, ["1", "__import__('os')._exit(1)", "__import__('time').sleep(600)", "2"]
        )
        assert pool.result(first) == 1
        with pytest.raises(BrokenExecutor):
            pool.result(fatal)
        pool.cancel([endless])
        assert pool.result(last) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_process_is_left_behind(start, name):
    process = start("print('busy', flush=True); time.sleep(600)")
    until(lambda: "busy" in process.stdout.readline())
    children = psutil.Process(process.pid).children()
    # Ctrl-C reaches the whole group.
    (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
    _, errors = process.communicate(timeout=PATIENCE)
    assert len(children) >= 2 and "Traceback" not in errors
    until(lambda: not any(it.is_running() and it.status() != psutil.STATUS_ZOMBIE for it in children))

import sys

import psutil
from running import until

from signtrellis.app.outputs.key_map import Binding
from signtrellis.app.outputs.programs import MOST_RUNNING, Programs
from signtrellis.app.types import Detection

SIGN = Detection("lamp", 0, 1, 1, 1)
WAIT_FOR_FILE = "import os, sys, time\nwhile not os.path.exists(sys.argv[1]): time.sleep(0.05)"


def running(*command):
    return Programs({"lamp": Binding("run", tuple(map(str, command)), 0)})


def test_slow_programs_neither_stall_nor_pile_up_nor_stay_as_zombies(tmp_path, caplog):
    before = set(psutil.Process().children())
    programs = running(sys.executable, "-S", "-c", WAIT_FOR_FILE, tmp_path / "done")
    try:
        for _ in range(MOST_RUNNING + 2):
            programs.send(SIGN)
        programs.close()
        started = set(psutil.Process().children()) - before
        assert len(started) == MOST_RUNNING and caplog.text.count("was not started") == 2
    finally:
        (tmp_path / "done").touch()
    until(lambda: not started & set(psutil.Process().children()))


def test_a_failure_is_reported_and_output_stays_off_stdout(capfd, caplog):
    running(sys.executable, "-S", "-c", "print('lit'); raise SystemExit(3)").send(SIGN)
    until(lambda: "“lamp” failed, with exit status 3" in caplog.text)
    out, err = capfd.readouterr()
    assert not out and "lit" in err


def test_a_program_that_has_vanished_is_reported(tmp_path, caplog):
    programs = running(tmp_path / "gone")
    for _ in range(MOST_RUNNING):
        programs.send(SIGN)
    until(lambda: caplog.text.count("could not be started") == MOST_RUNNING)

"""The real command in a process of its own, and a virtual screen for its windows."""

import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

PATIENCE = 120
"""Seconds. The first run in a fresh environment compiles its kernels."""
# Which test is the first to need a kernel is chance.
_START = """from signtrellis.app import commands
commands._announce_compiling = lambda: None
commands.main(prog_name="signtrellis")"""


def environment(**extra):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    kept = {name: value for name, value in os.environ.items() if name not in unset}
    return kept | {"PYTHONUTF8": "1"} | extra


def command_line(*arguments, before=""):
    """`before` is Python code that sets the scene, such as taking a library away."""
    return [sys.executable, "-c", f"{before}\n{_START}", *map(str, arguments)]


def run(*arguments, cwd=None, before="", **variables):
    line = command_line(*arguments, before=before)
    return subprocess.run(
        line, cwd=cwd, env=environment(**variables), capture_output=True, encoding="utf-8", timeout=PATIENCE
    )


def forbidding(*modules):
    return f"import sys; sys.modules.update(dict.fromkeys({modules!r}))"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


class Running:
    """A command that goes on while the test reads what it prints, stdout and stderr together."""

    def __init__(self, *arguments, cwd=None, before="", **variables):
        self.process = subprocess.Popen(
            command_line(*arguments, before=before),
            cwd=cwd,
            env=environment(**variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.output = ""
        self._lines = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.end()
        self.process.stdout.close()

    def _read(self):
        for line in self.process.stdout:
            self.output += line
            self._lines.put(line)
        self._lines.put(None)

    def wait_for(self, text):
        while (line := self._lines.get(timeout=PATIENCE)) is not None:
            if text in line:
                return line
        raise AssertionError(f"ended without saying {text!r}:\n{self.output}")

    def end(self):
        status = self.process.wait(PATIENCE)
        self._reader.join()
        return status


class Screen:
    def __init__(self, display):
        self.display = display

    def do(self, *words):
        done = subprocess.run(
            ["xdotool", *map(str, words)],
            env=environment(DISPLAY=self.display),
            capture_output=True,
            text=True,
        )
        return done.stdout.strip()

    def window(self):
        """Wait for our window to have the keyboard."""
        until(lambda: self.do("getactivewindow", "getwindowname") == "signtrellis")
        return self.do("getactivewindow")

    def count(self, colour):
        return int((np.asarray(ImageGrab.grab(xdisplay=self.display)) == colour).all(axis=-1).sum())

    def click_close_button(self):
        self.do("mousemove", "--window", self.window(), "--", 1116 - 10, -10, "click", 1)


@contextmanager
def virtual_screen(*, managed=True):
    missing = [name for name in ("Xvfb", "xdotool", "openbox") if not shutil.which(name)]
    if missing and not os.environ.get("CI"):
        pytest.skip(f"needs {', '.join(missing)}")
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-noreset"], **quiet
    ) as server:
        try:
            screen = Screen(f":{server.stdout.readline().strip()}")
            if not managed:
                yield screen
                return
            with subprocess.Popen(["openbox"], env=environment(DISPLAY=screen.display), **quiet) as manager:
                try:
                    until(lambda: screen.do("get_num_desktops"))
                    yield screen
                finally:
                    manager.terminate()
        finally:
            server.terminate()

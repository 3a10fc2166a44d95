"""Signs that start programs."""

import logging
import subprocess
import threading
from collections.abc import Mapping, Sequence

from ..messages import printable, quoted
from ..types import Detection
from .key_map import Binding
from .sinks import Actor

_log = logging.getLogger(__name__)
MOST_RUNNING = 4
"""Programs that one sign may have running at once."""
_STDERR = 2


class Programs(Actor):
    """Starts each `run` binding's program without a shell. A thread waits for it, so recognition doesn't."""

    def __init__(self, bindings: Mapping[str, Binding]) -> None:
        self._commands = {sign: it.arguments for sign, it in bindings.items() if it.action == "run"}
        self._slots = {sign: threading.Semaphore(MOST_RUNNING) for sign in self._commands}
        self._starting: list[threading.Event] = []

    def wants(self, sign: str) -> bool:
        return sign in self._commands

    def send(self, detection: Detection) -> None:
        if not self._slots[detection.sign].acquire(blocking=False):
            _warn(detection.sign, f"was not started, because it is still running {MOST_RUNNING} times")
            return
        started = threading.Event()
        self._starting = [*(it for it in self._starting if not it.is_set()), started]
        threading.Thread(target=self._run, args=(detection.sign, started), daemon=True).start()

    def close(self) -> None:
        """The last sign's program still starts. Those that are running are left to finish."""
        for started in self._starting:
            started.wait()

    def _run(self, sign: str, started: threading.Event) -> None:
        try:
            process = _start(self._commands[sign])
            started.set()
            if status := process.wait():
                _warn(sign, f"failed, with exit status {status}")
        except (OSError, UnicodeError) as error:
            _warn(sign, f"could not be started ({error})")
        finally:
            started.set()
            self._slots[sign].release()


def _start(command: Sequence[str]) -> "subprocess.Popen[bytes]":
    # Our stdout may be JSON that another program reads. In its own session, a program outlives our Ctrl-C.
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=_STDERR, start_new_session=True)


def _warn(sign: str, what: str) -> None:
    _log.warning("The program for %s %s.", printable(quoted(sign)), what)

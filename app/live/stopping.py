"""The signals that end the live loop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def deferred_stop() -> Iterator[threading.Event]:
    """Let Ctrl-C, SIGTERM or a closed terminal end the loop between two frames, not in saving a take.

    A second Ctrl-C interrupts at once.
    """
    asked = threading.Event()

    def on_signal(number: int, _frame: object) -> None:
        if asked.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        asked.set()

    others = (getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP", "SIGBREAK"))
    # `nohup` ignores SIGHUP for us, and that must last.
    numbers = [signal.SIGINT, *(it for it in others if it and signal.getsignal(it) != signal.SIG_IGN)]
    previous = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield asked
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)

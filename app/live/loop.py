"""The live loop. The source sets the pace and drops late frames, so the loop neither spins nor lags."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .session import Session
from .sources import Feed

if TYPE_CHECKING:
    from .viewer import Viewer


@contextmanager
def _polite_interrupt() -> Iterator[threading.Event]:
    """Let the first Ctrl-C end the loop between two frames, not in the middle of saving a take."""
    asked = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield asked
        return

    def on_interrupt(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    previous = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, previous)


def run_loop(
    feed: Feed, session: Session, viewer: "Viewer | None" = None, *, lesson_only: bool = False
) -> bool:
    """Run until the feed ends or the user stops it. Returns whether the feed ended."""
    with _polite_interrupt() as interrupted:
        for item in feed:
            tracked = session.push(item)
            if viewer:
                viewer.update(tracked)
            closed = viewer is not None and viewer.controls.closed
            if closed or interrupted.is_set() or (lesson_only and not session.lesson):
                return False
    return True

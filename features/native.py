"""Keeping native libraries quiet."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_hiding = threading.RLock()


@contextmanager
def native_logs_hidden() -> Iterator[None]:
    """Drop what is written straight to the process's standard error, for libraries that have no switch."""
    with _hiding:
        try:
            kept = os.dup(2)
        except OSError:  # There is none, as under pythonw.exe.
            yield
            return
        try:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)

"""Loading everything before the picture starts, so that no frame and no take has to wait for it."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path

from numba.core import event

from ... import data
from ...features.recording import Recording
from ..api import transcribe
from ..recognition.training import train_model
from ..types import Example
from .session import Session

DEMO = Path(data.__file__).parent / "demo"
COMPILING = "Compiling for this computer. Only the first run waits for this…"


class _OnCompile(event.Listener):
    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action

    def on_start(self, event: event.Event) -> None:
        self._action()

    def on_end(self, event: event.Event) -> None:
        pass


def warm_up(session: Session, show: Callable[[str], None] | None, *, tracker: bool, training: bool) -> None:
    """`show` puts a line in the window. Calling it for each kernel compiled keeps the window alive."""
    untold = [COMPILING] if sys.stderr.isatty() else []

    def on_compile() -> None:
        if untold:
            session.messages.echo(untold.pop())
        if show and threading.current_thread() is threading.main_thread():
            show(COMPILING)

    with event.install_listener("numba:compile", _OnCompile(on_compile)):
        session.recogniser.warm_up(tracker=tracker)
        if training:
            _rehearse()


def _rehearse() -> None:
    """Learn two signs and read one back."""
    takes = {sign: Recording.load(DEMO / f"{sign}.npz") for sign in ("eat", "yes")}
    examples = [Example(take, (sign,)) for sign, take in takes.items()]
    transcribe(takes["yes"], train_model(examples * 2).model)

"""Putting a live run together, for the `live`, `teach` and `demo` commands."""

import shlex
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ...features.recording import Recording
from ..messages import counted
from ..teaching.folder import Vocabulary
from ..types import STARTERS
from .loop import run_loop
from .session import Session
from .sources import open_feed, recording_in
from .warming import warm_up

if TYPE_CHECKING:
    from .viewer import Viewer


def open_viewer(stack: ExitStack, session: Session, name: str, recording: Recording | None) -> "Viewer":
    """Raises `NoDisplayError` if there is no screen. pygame is loaded only here."""
    from ..display.figure import Framing
    from ..display.live_screen import SIZE
    from ..display.window import Window
    from .viewer import Viewer

    window = stack.enter_context(Window("signtrellis", SIZE, instead="Add --no-window to use the terminal."))
    viewer = Viewer(window, session, name, Framing.around(recording) if recording else None)
    viewer.wait("Starting…")
    return viewer


def run_live(source: int | Path, session: Session, *, name: str, window: bool, realtime: bool) -> None:
    """Without a window, a run that starts with a lesson ends with it."""
    teaching, from_camera = session.lesson is not None, isinstance(source, int)
    recording = recording_in(source)
    session.narrate = from_camera and not window
    try:
        with ExitStack() as stack:
            stack.enter_context(session.recogniser)
            viewer = open_viewer(stack, session, name, recording) if window else None
            feed = stack.enter_context(open_feed(recording or source, realtime=realtime, every_frame=window))
            show = viewer.wait if viewer else None
            warm_up(session, show, tracker=recording is None, training=window or teaching)
            if session.narrate and not teaching and sys.stderr.isatty():
                session.messages.echo("Watching. Ctrl-C stops.")
            ended = run_loop(feed, session, viewer, lesson_only=teaching and not window)
            if session.teacher:
                session.teacher.end_lesson(keep_unfinished=ended)
    finally:
        _conclude(session)


def live_command(vocabulary: Vocabulary) -> str:
    name = vocabulary.model_file if str(vocabulary.folder) in STARTERS else vocabulary.folder
    return f"signtrellis live --model {shlex.quote(str(name))}"


def _conclude(session: Session) -> None:
    """However the run ended, finished takes are learned and finished signs are reported."""
    if teacher := session.teacher:
        teacher.end_lesson()
        teacher.collect(wait=True)
    session.settle()
    if teacher:
        teacher.announce()
        if teacher.saved and teacher.vocabulary.model_file.exists():
            takes = counted(len(teacher.saved), "new take")
            session.messages.echo(f"{takes} in {teacher.vocabulary.folder}. To use your signs:")
            session.messages.echo(f"  {live_command(teacher.vocabulary)}")

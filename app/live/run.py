"""The live loop, for the `live`, `teach` and `demo` commands.

The source sets the pace and drops late frames, so the loop neither spins nor lags.
"""

import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from ... import data
from ...features.io.address import LiveSource
from ...features.io.media import Frame
from ...features.recording import RECORDING_SUFFIXES, Landmarks, Recording
from ...hmm.jit import on_compiling
from ..api import Recogniser
from ..messages import COMPILING, counted, quoted
from ..recognition.training import train_model
from ..teaching.commands import live_command, sign_command, way_back
from ..teaching.teacher import Teacher
from ..types import BACKGROUND, Example
from .session import Session
from .stopping import deferred_stop

if TYPE_CHECKING:
    from .viewer import Viewer
from dataclasses import replace

from ...features.io.assumed import USUAL, Assumed
from ...features.io.stills import PICTURE_SUFFIXES
from ..extraction import load_recording

_TRACKED_AHEAD = RECORDING_SUFFIXES | PICTURE_SUFFIXES
DEMO = Path(data.__file__).parent / "demo"


def run_live(
    source: LiveSource, session: Session, *, name: str, window: bool, realtime: bool, assumed: Assumed = USUAL
) -> bool:
    """Run on a camera, a video or a recording, and return whether that came to its end.

    Without a window, a run that has a lesson ends with it.
    """
    teaching = session.lesson is not None
    recording = None
    if is_tracked_ahead(source):
        subject = replace(session.recogniser.subject, fps=assumed.fps, aspect=assumed.aspect)
        recording = load_recording(source, subject).from_start()
    session.narrate = not isinstance(source, Path) and not window
    try:
        with session.recogniser, ExitStack() as stack:
            viewer = None
            if window:
                from .viewer import open_viewer  # Loads pygame.

                viewer = stack.enter_context(open_viewer(session, name, recording))
            if recording is None:
                from ...features.io.camera import open_source  # Loads OpenCV.

                tell = session.notices.of_camera
                feed = stack.enter_context(
                    open_source(source, realtime=realtime, every_frame=window, tell=tell)
                )
            else:
                feed = replay(recording) if realtime else recording
            warm_up(session, viewer, tracker=recording is None, training=window or teaching)
            if session.narrate and not teaching and sys.stderr.isatty():
                session.notices.echo("Watching. Ctrl-C stops.")
            if actions := session.actions:
                stack.callback(actions.close)
            ended = run_loop(feed, session, viewer, lesson_only=teaching and not window)
            if ended and actions:  # A file's last sign acts. One that was cut short by stopping does not.
                session.settle()
            if session.teacher:
                session.teacher.end_lesson(keep_unfinished=ended)
            return ended
    finally:
        _conclude(session)


def is_tracked_ahead(source: LiveSource) -> TypeGuard[Path]:
    """Whether the source is read whole, as landmarks, and not played frame by frame."""
    return isinstance(source, Path) and (source.is_dir() or source.suffix.lower() in _TRACKED_AHEAD)


def run_loop(
    feed: Iterable[Frame | Landmarks | None],
    session: Session,
    viewer: "Viewer | None",
    *,
    lesson_only: bool = False,
) -> bool:
    """Run until the feed ends or the user stops it. Returns whether the feed ended."""
    with deferred_stop() as stopped:
        for item in feed:
            tracked = session.push(item)
            if viewer:
                viewer.update(tracked)
            closed = viewer is not None and viewer.controls.closed
            if closed or stopped.is_set() or (lesson_only and not session.lesson):
                return False
    return True


def replay(recording: Recording) -> Iterator[Landmarks]:
    """The recording's frames, each at its time."""
    started = time.monotonic()
    for landmarks in recording:
        time.sleep(max(0.0, started + landmarks.time - recording.time[0] - time.monotonic()))
        yield landmarks


def warm_up(session: Session, viewer: "Viewer | None", *, tracker: bool, training: bool) -> None:
    """Load and compile everything before the picture starts, so that no frame and no take waits for it."""

    def show_why() -> None:
        if viewer and threading.current_thread() is threading.main_thread():
            viewer.wait(COMPILING)  # Drawing for each kernel keeps the window responsive.

    with on_compiling(show_why):
        session.recogniser.warm_up(tracker=tracker)
        if training:
            takes = [Recording.load(path) for path in sorted(DEMO.glob("*.npz"))[:4]]
            examples = [Example(take, (sign,)) for take, sign in zip(takes, "aabb", strict=True)]
            rehearsal = Recogniser(train_model(examples).model)
            for frame in takes[0]:
                rehearsal.push_landmarks(frame)
                _ = rehearsal.belief  # The window's bars have a kernel of their own.
            rehearsal.finish()


def _conclude(session: Session) -> None:
    """However the run ended, finished takes are learned and finished signs are reported."""
    if teacher := session.teacher:
        teacher.end_lesson()
        teacher.collect(wait=True)
    session.settle()
    if teacher:
        teacher.announce(wait=True)
        for line in _next_steps(teacher):
            session.notices.echo(line)


def _next_steps(teacher: Teacher) -> Iterator[str]:
    """Offers are commands to paste, never questions: a script may be running this."""
    folder = teacher.folder
    yield from (way_back(folder, sign, kept) for sign, kept in teacher.removed)
    for take in teacher.doubted:
        yield f"To redo the odd take of {quoted(take.sign)}:"
        yield f"  {sign_command(folder, 'signs remove', take.sign, '--take', take.path.name)}"
        yield f"  {sign_command(folder, 'teach', take.sign, '--takes', 1)}"
    if teacher.saved and folder.model_file.exists():
        if teacher.lacks_background:
            yield "To make false signs rarer, record ten seconds of not signing:"
            yield f"  {sign_command(folder, 'teach', BACKGROUND)}"
        yield f"{counted(len(teacher.saved), 'new take')} in {folder.path}. To use your signs:"
        yield f"  {live_command(folder)}"

"""The practice loop, on a camera or a file."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ...features.io.address import LiveSource
from ...features.io.media import Frame
from ...features.recording import Landmarks
from ...features.tracker.subject import Subject
from ..extraction import load_recording
from ..live.run import is_tracked_ahead, replay
from ..live.session import Session
from ..live.stopping import deferred_stop
from ..messages import Notice, quoted
from ..teaching.cutter import Refusal, Take
from .attempts import AttemptCutter, attempts_in
from .coach import Coach
from .config import PracticeConfig
from .judge import judge

if TYPE_CHECKING:
    from .viewer import PracticeViewer


def run_practice(
    source: LiveSource,
    subject: Subject,
    coach: Coach,
    session: Session,
    config: PracticeConfig,
    *,
    window: bool,
) -> None:
    """Run until the round is over, the file ends or the learner stops. `session` only tracks."""
    if isinstance(source, Path) and not window:
        for attempt in attempts_in(load_recording(source, subject), config):
            coach.review(attempt)
        return
    recording = load_recording(source, subject).from_start() if is_tracked_ahead(source) else None
    with ExitStack() as outer:
        viewer = None
        if window:
            from ..display.practice_screen import SIZE  # Loads pygame.
            from ..display.window import Window
            from .viewer import PracticeViewer

            shown = outer.enter_context(
                Window("signtrellis", SIZE, instead="Add --no-window to use the terminal.")
            )
            viewer = PracticeViewer(shown, coach, session, config)
            viewer.wait()
        with session.recogniser, ExitStack() as inner:
            # Load and compile before the picture starts, so that no attempt waits for it.
            session.recogniser.warm_up(tracker=recording is None)
            judge(coach.model, sign := coach.model.signs[0], coach.model.demonstration(sign))
            if recording is None:
                from ...features.io.camera import open_source  # Loads OpenCV.

                tell = session.notices.of_camera
                feed = inner.enter_context(open_source(source, realtime=True, every_frame=window, tell=tell))
            else:
                feed = replay(recording)
            stopped = follow(feed, coach, session, viewer, config, from_file=isinstance(source, Path))
        if viewer and not stopped:
            viewer.conclude()


def follow(
    feed: Iterable[Frame | Landmarks | None],
    coach: Coach,
    session: Session,
    viewer: "PracticeViewer | None",
    config: PracticeConfig,
    *,
    from_file: bool,
) -> bool:
    """Judge the attempts in a feed. Returns whether a signal stopped it."""
    cutter, asked = AttemptCutter(config), None

    def take(outcome: Take | Refusal | None) -> None:
        if isinstance(outcome, Refusal):
            session.notices.say(Notice(f"Not judged: {outcome.reason}", "warning"))
        elif outcome and coach.round.target:
            review, moved_on = coach.review(outcome.recording)
            if viewer:
                viewer.show(review, moved_on)

    with deferred_stop() as stopped:
        for item in feed:
            if not viewer and coach.round.target != asked:
                session.notices.echo(
                    f"Sign {quoted(asked := str(coach.round.target))}, then lower your hands."
                )
            if session.push(item) and session.landmarks:
                outcome = cutter.push(session.landmarks)
                # Nobody can attempt a sign that they have yet to be shown. A file does not wait, though.
                if viewer and viewer.between_signs and not from_file:
                    cutter.discard(session.landmarks.time + 1)
                else:
                    take(outcome)
            if viewer:
                viewer.update(cutter.under_way)
            if stopped.is_set() or coach.round.target is None or (viewer and viewer.finished):
                return stopped.is_set()
    take(cutter.finish())
    return False

"""The demo: shipped recordings, joined into one stream and played through the live loop."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import NamedTuple

import click
import numpy as np

from ...features.geometry import raised_hands
from ...features.recording import Landmarks, Recording
from ..api import Recogniser
from ..messages import Notice, printable, quoted
from ..outputs import Sink
from ..teaching.config import TAKE_CONFIG
from ..types import Detection
from .run import DEMO, replay, run_loop, warm_up
from .session import Notices, Session

CREDIT = "Recordings of intel-iot-devkit/sample-videos, CC BY 4.0"
REST = 0.4
"""Seconds kept on either side of each sign."""
REPORTED_WITHIN = 2.0
"""Seconds after a scene, by when its sign is reported even if the hands stay up."""
BAR = 26
FACE_WIDTH = 0.1


class Scene(NamedTuple):
    sign: str
    start: float
    end: float


def _centred(recording: Recording) -> Recording:
    """Each video's signer stands somewhere else, and the figure would otherwise jump about."""
    x, y, width = np.nanmedian(recording.face, axis=0)
    hands, face = ((points - (x, y, 0)) * FACE_WIDTH / width for points in (recording.hands, recording.face))
    return Recording(recording.time, hands, face)


def demo_stream() -> tuple[Recording, list[Scene]]:
    """The demo recordings as one stream, and when each sign is made in it."""
    frames: list[Landmarks] = []
    scenes = []
    for path in sorted(DEMO.glob("*.npz")):
        recording = Recording.load(path)
        active = [frame.time for frame in recording if raised_hands(frame, TAKE_CONFIG.rest_depth).any()]
        recording = _centred(recording.between(active[0] - REST, active[-1] + REST))
        start = frames[-1].time + 1 / 15 if frames else 0.0
        frames += [frame._replace(time=start + frame.time - float(recording.time[0])) for frame in recording]
        scenes.append(Scene(path.stem, start, frames[-1].time))
    return Recording.from_frames(frames), scenes


class Timeline(Sink):
    """An output that prints a row for each scene: what was signed, what was recognised, and when."""

    def __init__(self, scenes: Sequence[Scene], known: Sequence[str]) -> None:
        self._waiting = list(scenes)
        self._known = known
        self._detections: list[Detection] = []

    def send(self, detection: Detection) -> None:
        self._detections.append(detection)

    def print_until(self, time: float) -> None:
        while self._waiting and self._waiting[0].end <= time:
            self._print(self._waiting.pop(0))

    def _print(self, scene: Scene) -> None:
        if not scene.start:
            click.secho(f"\n{'time':>6}  {'signed':<9} {'':<{BAR}}  recognised", bold=True)
        found = [it for it in self._detections if scene.start <= (it.start + it.end) / 2 <= scene.end]
        moments = [scene.start + (scene.end - scene.start) * (step + 0.5) / BAR for step in range(BAR)]
        bar = "".join("=" if any(it.start <= at <= it.end for it in found) else "." for at in moments)
        expected = [scene.sign] if scene.sign in self._known else []
        colour = "green" if [it.sign for it in found] == expected else "yellow"
        result = ", ".join(f"{printable(it.sign)} {it.confidence:.0%}" for it in found) or "no sign"
        aside = "" if expected else click.style("  (not in its vocabulary)", dim=True)
        click.echo(
            f"{scene.start:5.1f}s  {scene.sign:<9} {click.style(f'{bar}  {result}', fg=colour)}{aside}"
        )


def run_demo(model_name: str, outputs: Sequence[Sink], *, window: bool) -> None:
    """With no other output, a timeline is printed. Without a window it does not wait for the clock."""
    stream, scenes = demo_stream()
    recogniser = Recogniser(model_name)
    known = recogniser.model.signs if recogniser.model else ()
    timeline = None if outputs else Timeline(scenes, known)
    session = Session(recogniser, [timeline] if timeline else outputs, Notices(partial(click.echo, err=True)))
    with ExitStack() as stack:
        viewer = None
        if window:
            from ..display.window import NoDisplayError  # Loads pygame.
            from .viewer import open_viewer

            with suppress(NoDisplayError):
                viewer = stack.enter_context(open_viewer(session, model_name, stream))
                viewer.status = CREDIT
        warm_up(session, viewer, tracker=False, training=False)

        def narrated() -> Iterator[Landmarks]:
            for frame in replay(stream) if viewer else stream:
                if viewer:
                    sign = next(scene.sign for scene in scenes if frame.time <= scene.end)
                    unknown = "" if sign in known else ", which the model was never taught"
                    viewer.label = Notice(f"Replaying {quoted(sign)}{unknown}")
                if timeline:
                    timeline.print_until(frame.time - REPORTED_WITHIN)
                yield frame

        run_loop(narrated(), session, viewer)
        session.settle()
    if timeline and session.landmarks:
        timeline.print_until(session.landmarks.time)

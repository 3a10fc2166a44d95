"""The live window: it shows a session, and passes the user's keys to it."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ...features.recording import Recording
from ..display.figure import Framing
from ..display.live_screen import SIZE, Arming, View, draw_live_screen
from ..display.window import Input, Window
from ..messages import Notice, counted, quoted
from .controls import Controls
from .feedback import thumbnail
from .session import Session

SHORTEST_INTERVAL = 1 / 45
"""Seconds. A 60 fps camera is drawn at 30."""
STILL_INTERVAL = 0.25
VISIBLE_CHANGE = 20
"""Of 255: more than a camera's noise."""
BACKGROUND_OFFER = Notice("To make false signs rarer, press B and move about for ten seconds without signing")


@contextmanager
def open_viewer(session: Session, name: str, recording: Recording | None) -> Iterator["Viewer"]:
    """Show the session, under the model's `name`. A `recording` that it plays is drawn as a figure."""
    with Window("signtrellis", SIZE, instead="Add --no-window to use the terminal.") as window:
        viewer = Viewer(window, session, name, Framing.around(recording) if recording else Framing())
        viewer.wait("Starting…")
        yield viewer


class Viewer:
    def __init__(self, window: Window, session: Session, model_name: str, framing: Framing) -> None:
        self.controls = Controls(session)
        self.model_name = model_name
        self.label: Notice | None = None
        """Shown over the picture when there is no message or near miss."""
        self.status = ""
        self._window, self._session, self._framing = window, session, framing
        self._frame_rate: float | None = None
        self._arrivals: list[float] = []
        self._drawn_at, self._drawn = 0.0, self._thumbnail()

    def update(self, tracked: bool) -> None:
        """Call it for every frame."""
        self._count_frame()
        asking = self.controls.question is not None
        events = self._window.inputs()
        for event in events:
            self.controls.handle(event)
        self.controls.update()
        if asking != (self.controls.question is not None):
            self._window.accept_text(not asking)
        if events or self._worth_drawing(tracked):
            self._drawn_at, self._drawn = time.monotonic(), self._thumbnail()
            self._draw(self._view())

    def wait(self, reason: str) -> None:
        """Before the first frame."""
        self.controls.closed |= Input("close") in self._window.inputs()
        self._draw(View(subtitle=self.model_name, notice=Notice(reason)))

    def _count_frame(self) -> None:
        """The frame rate changes once a second, so that it can be read."""
        self._arrivals.append(now := time.monotonic())
        if (elapsed := now - self._arrivals[0]) >= 1:
            self._frame_rate, self._arrivals = (len(self._arrivals) - 1) / elapsed, [now]

    def _thumbnail(self) -> np.ndarray:
        image = self._session.image
        return np.empty(0) if image is None else thumbnail(image, 60)[..., 1]

    def _worth_drawing(self, tracked: bool) -> bool:
        """Hands are drawn at the camera's rate, other movement at the tracker's, and a still scene rarely."""
        waited, landmarks = time.monotonic() - self._drawn_at, self._session.landmarks
        if self._session.no_picture:
            return True
        if self.controls.gallery or (landmarks is not None and landmarks.shows_hand):
            return waited >= SHORTEST_INTERVAL
        if not tracked or waited >= STILL_INTERVAL:
            return tracked
        now, drawn = self._thumbnail(), self._drawn
        return now.shape != drawn.shape or bool((abs(now - drawn) > VISIBLE_CHANGE).any())

    def _draw(self, view: View) -> None:
        draw_live_screen(self._window.canvas(), view)
        self._window.flip()

    def _view(self) -> View:
        session, model, lesson = self._session, self._session.recogniser.model, self._session.lesson
        return View(
            subtitle=f"{self._name()} · {counted(len(model.signs) if model else 0, 'sign')}",
            image=session.image,
            framing=self._framing,
            landmarks=session.landmarks,
            belief=session.recogniser.belief,
            captions=session.feedback.captions,
            history=session.feedback.history,
            notice=session.notices.current or self._hint(),
            lesson=lesson.view() if lesson else None,
            question=self.controls.question,
            keys=self.controls.keys,
            status=self._status(),
            frame_rate=None if session.no_picture else self._frame_rate,
            arming=self._arming(),
            gallery=self.controls.gallery,
        )

    def _name(self) -> str:
        teacher = self._session.teacher
        taught = teacher.folder.path.name if teacher and teacher.saved else self.model_name
        return self.model_name if taught in (self.model_name, "") else f"{self.model_name} + {taught}"

    def _hint(self) -> Notice | None:
        if self._session.no_picture:
            return Notice("Waiting for the camera…", "warning")
        if self.controls.gallery:
            return None
        hint = self._session.feedback.hint
        if hint and hint.tone == "warning":
            return None if self.controls.question else hint
        if self._session.lesson or self.controls.question:
            return None
        if self._session.recogniser.model is None and self._session.teacher:
            return Notice("Learning…" if self._session.teacher.busy else "No signs yet. Press T to teach one")
        if self._session.teacher and self._session.teacher.lacks_background:
            return BACKGROUND_OFFER
        return self.label or hint

    def _status(self) -> str:
        if self._session.teacher and self._session.teacher.busy:
            return "Learning…"
        return self.status

    def _arming(self) -> Arming | None:
        if not (actions := self._session.actions):
            return None
        if not actions.armed:
            return Arming(False, actions.how_to_arm)
        if held := actions.held:
            return Arming(True, f"Holding {quoted(held)}")
        if math.isinf(actions.seconds_left):
            return Arming(True, "Signs act")
        minutes, seconds = divmod(math.ceil(actions.seconds_left), 60)
        return Arming(True, f"Lapses in {minutes}:{seconds:02}")

"""The live window: it shows a session, and passes the user's keys to it."""

import time

import numpy as np

from ..display.figure import Framing
from ..display.live_screen import LiveScreen
from ..display.view import Notice, View
from ..display.window import Input, Window
from ..messages import counted
from .controls import Controls
from .memory import FrameRate
from .session import Session

SHORTEST_INTERVAL = 1 / 45
"""Seconds. A 60 fps camera is drawn at 30."""
STILL_INTERVAL = 0.25
VISIBLE_CHANGE = 20
"""Of 255: more than a camera's noise."""


def _glimpse(image: np.ndarray | None) -> np.ndarray:
    """A sparse grid of the picture's green values."""
    if image is None:
        return np.empty(0, np.int16)
    step = max(1, len(image) // 60)
    return image[::step, ::step, 1].astype(np.int16)


class Viewer:
    def __init__(self, window: Window, session: Session, model_name: str, framing: Framing | None) -> None:
        self.controls = Controls(session)
        self.model_name = model_name
        self.label: Notice | None = None
        """Shown over the picture when there is no message or near miss."""
        self.status = ""
        self._window = window
        self._session = session
        self._screen = LiveScreen(framing)
        self._rate = FrameRate()
        self._drawn_at, self._drawn_glimpse = 0.0, _glimpse(None)

    def update(self, tracked: bool) -> None:
        """Call it for every frame."""
        self._rate.tick()
        asking = self.controls.question is not None
        events = self._window.inputs()
        for event in events:
            self.controls.handle(event)
        if asking != (self.controls.question is not None):
            self._window.accept_text(not asking)
        if events or self._worth_drawing(tracked):
            self._drawn_at, self._drawn_glimpse = time.monotonic(), _glimpse(self._session.image)
            self._draw(self._view())

    def wait(self, reason: str) -> None:
        """Before the first frame."""
        self.controls.closed |= Input("close") in self._window.inputs()
        self._draw(View(subtitle=self.model_name, notice=Notice(reason)))

    def _worth_drawing(self, tracked: bool) -> bool:
        """Hands are drawn at the camera's rate, other movement at the tracker's, and a still scene rarely."""
        waited, landmarks = time.monotonic() - self._drawn_at, self._session.landmarks
        if landmarks is not None and np.isfinite(landmarks.hands[:, 0, 0]).any():
            return waited >= SHORTEST_INTERVAL
        if not tracked or waited >= STILL_INTERVAL:
            return tracked
        now, drawn = _glimpse(self._session.image), self._drawn_glimpse
        return now.shape != drawn.shape or bool((abs(now - drawn) > VISIBLE_CHANGE).any())

    def _draw(self, view: View) -> None:
        self._screen.draw(self._window.canvas(), view)
        self._window.flip()

    def _view(self) -> View:
        session, model, lesson = self._session, self._session.recogniser.model, self._session.lesson
        return View(
            subtitle=f"{self._name()} · {counted(len(model.signs) if model else 0, 'sign')}",
            image=session.image,
            landmarks=session.landmarks,
            belief=session.recogniser.belief,
            captions=session.memory.captions,
            history=session.memory.history,
            notice=session.messages.current or self._hint(),
            lesson=lesson.view() if lesson else None,
            question=self.controls.question,
            keys=self.controls.keys,
            status=self._status(),
            frame_rate=self._rate.value,
        )

    def _name(self) -> str:
        teacher = self._session.teacher
        taught = teacher.vocabulary.folder.name if teacher and teacher.saved else self.model_name
        return self.model_name if taught in (self.model_name, "") else f"{self.model_name} + {taught}"

    def _hint(self) -> Notice | None:
        hint = self._session.hints.notice
        if hint and hint.tone == "warning":
            return None if self.controls.question else hint
        if self._session.lesson or self.controls.question:
            return None
        if self._session.recogniser.model is None and self._session.teacher:
            return Notice("Learning…" if self._session.teacher.busy else "No signs yet. Press T to teach one")
        return self.label or hint

    def _status(self) -> str:
        if self._session.teacher and self._session.teacher.busy:
            return "Learning…"
        if self.controls.key_presses:
            return "Signs press keys" if self.controls.key_presses.armed else "Key presses are off"
        return self.status

"""The course of teaching one sign: a countdown, then take after take. It runs on the stream's clock."""

import math
from collections import deque

from ...features.recording import Landmarks
from ..display.view import LessonView, Notice
from ..types import BACKGROUND
from .cutter import Refusal, Take, TakeCutter, excerpt

TAKES = 3
COUNTDOWN = 3.0
BREATHER = 2.0
"""Seconds between takes while the hands stay up. Lowering them ends it."""
BACKGROUND_SECONDS = 10.0


class Lesson:
    def __init__(self, sign: str, takes: int = TAKES, countdown: float = COUNTDOWN) -> None:
        self.sign = sign
        self.takes = takes
        self.taken = 0
        self._countdown = countdown
        self._cutter = TakeCutter()
        self._now = self._go = math.nan
        self._breathing = False

    @property
    def done(self) -> bool:
        return self.taken >= self.takes

    def push(self, landmarks: Landmarks) -> Take | Refusal | None:
        self._now = landmarks.time
        if math.isnan(self._go):
            self._start_in(self._countdown)
        return self._count(self._cut(landmarks))

    def finish(self) -> Take | Refusal | None:
        """The source has ended: what was under way is a take too."""
        return self._count(self._cutter.finish())

    def view(self) -> LessonView:
        wait = self._countdown if math.isnan(self._go) else self._go - self._now
        if wait <= 0:
            return LessonView(self.sign, self.taken, self.takes, self._instruction(), None)
        advice = "Relax, then show it again" if self._breathing else "Get ready"
        return LessonView(self.sign, self.taken, self.takes, Notice(advice), math.ceil(wait - 1e-6))

    def _instruction(self) -> Notice:
        if self._cutter.hands_up:
            return Notice("Recording. Lower your hands or hold still to end", "recording")
        return Notice("Sign it again" if self.taken else "Sign now", "good")

    def _start_in(self, seconds: float) -> None:
        self._go = self._now + seconds
        self._cutter.arm(self._go)

    def _cut(self, landmarks: Landmarks) -> Take | Refusal | None:
        outcome = self._cutter.push(landmarks)
        if outcome is not None:
            self._breathing = self._cutter.hands_up
            self._start_in(BREATHER if self._breathing else 0)
        elif self._breathing and not self._cutter.hands_up:
            self._breathing = False
            self._start_in(0)
        return outcome

    def _count(self, outcome: Take | Refusal | None) -> Take | Refusal | None:
        self.taken += isinstance(outcome, Take)
        return outcome


class BackgroundLesson(Lesson):
    """Not signing has no start or end to find, so its takes are cut by the clock."""

    def __init__(self, takes: int = 1, countdown: float = COUNTDOWN) -> None:
        super().__init__(BACKGROUND, takes, countdown)
        self._frames: deque[Landmarks] = deque()

    def finish(self) -> Take | Refusal | None:
        return self._count(self._take() if self._frames else None)

    def _instruction(self) -> Notice:
        left = BACKGROUND_SECONDS - (self._now - self._frames[0].time if self._frames else 0)
        return Notice(f"Recording. Move about without signing: {math.ceil(left)} s", "recording")

    def _cut(self, landmarks: Landmarks) -> Take | Refusal | None:
        if self._now < self._go:
            return None
        self._frames.append(landmarks)
        return self._take() if self._now - self._frames[0].time >= BACKGROUND_SECONDS else None

    def _take(self) -> Take | Refusal:
        start, end = self._frames[0].time, self._frames[-1].time
        recording = excerpt(self._frames, start, end)
        self._frames.clear()
        if not recording.shows_hand:
            return Refusal("no hand was in view. Move your hands about, as you do when not signing.")
        return Take(recording, start, end)


def lesson_for(sign: str, takes: int | None = None, countdown: float = COUNTDOWN) -> Lesson:
    if sign == BACKGROUND:
        return BackgroundLesson(takes or 1, countdown)
    return Lesson(sign, takes or TAKES, countdown)

"""The course of teaching one sign: a countdown, then take after take. It runs on the stream's clock."""

import math

from ...features.recording import Landmarks
from ..messages import LessonView, Notice
from ..types import BACKGROUND
from .config import TAKE_CONFIG, TakeConfig
from .cutter import Refusal, Take, TakeCutter


class Lesson:
    """Records `takes` takes of `sign`. Not signing has no start or end, so its takes are cut by the clock."""

    def __init__(
        self,
        sign: str,
        takes: int | None = None,
        countdown: float | None = None,
        config: TakeConfig = TAKE_CONFIG,
    ) -> None:
        self.sign = sign
        self.takes = takes or (1 if sign == BACKGROUND else config.takes)
        self.taken = 0
        self._config = config
        self._countdown = config.countdown if countdown is None else countdown
        self._cutter = TakeCutter(config)
        self._now: float = math.nan
        self._pausing = False

    @property
    def done(self) -> bool:
        return self.taken >= self.takes

    def push(self, landmarks: Landmarks) -> Take | Refusal | None:
        """The take that ends with this frame, or the reason why it is unusable."""
        if math.isnan(self._now):
            self._cutter.armed_at = landmarks.time + self._countdown
        self._now = landmarks.time
        outcome = self._cutter.push(landmarks)
        if self.sign == BACKGROUND:
            return self.finish() if self._elapsed >= self._config.background else None
        if outcome is not None or (self._pausing and not self._cutter.hands_up):
            self._pausing = self._cutter.hands_up
            self._cutter.armed_at = self._now + (self._config.pause if self._pausing else 0)
        self.taken += isinstance(outcome, Take)
        return outcome

    def finish(self) -> Take | Refusal | None:
        """End the take that is under way, as when the source has ended."""
        outcome = self._cut_by_the_clock() if self.sign == BACKGROUND else self._cutter.finish()
        self.taken += isinstance(outcome, Take)
        return outcome

    def view(self) -> LessonView:
        """What to tell the user now."""
        countdown = None
        if self._elapsed < 0:
            countdown = math.ceil(-self._elapsed - 1e-6)
            instruction = Notice("Relax, then show it again" if self._pausing else "Get ready")
        elif self.sign == BACKGROUND:
            left = math.ceil(self._config.background - self._elapsed)
            instruction = Notice(f"Recording. Move about without signing: {left} s", "recording")
        elif self._cutter.hands_up:
            instruction = Notice("Recording. Lower your hands or hold still to end", "recording")
        else:
            instruction = Notice("Sign it again" if self.taken else "Sign now", "good")
        return LessonView(self.sign, self.taken, self.takes, instruction, countdown)

    @property
    def _elapsed(self) -> float:
        """Seconds since the countdown ended; negative while it runs."""
        return -self._countdown if math.isnan(self._now) else self._now - self._cutter.armed_at

    def _cut_by_the_clock(self) -> Take | Refusal | None:
        if self._elapsed < self._config.shortest:
            return None
        start, self._cutter.armed_at = self._cutter.armed_at, self._now
        recording = self._cutter.excerpt(start, self._now)
        if not recording.shows_hand:
            return Refusal("no hand was in view. Move your hands about, as you do when not signing.")
        return Take(recording, start, self._now)

"""Cutting a stream of landmarks into takes.

A take starts when a hand is raised, and ends when the hands rest, leave the picture or hold still.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ...features.geometry import StillnessTimer, hand_sizes, raised_hands
from ...features.recording import Landmarks, Recording
from .config import TAKE_CONFIG, TakeConfig


class Take(NamedTuple):
    recording: Recording
    start: float
    end: float
    """When the hands went up, and when they were last up, on the stream's clock."""


class Refusal(NamedTuple):
    reason: str


class TakeCutter:
    """Remembers the recent frames of a stream, and cuts takes from them once it is armed."""

    def __init__(self, config: TakeConfig = TAKE_CONFIG) -> None:
        self.config = config
        self.armed_at = math.inf
        """The first take that ends after this time is cut."""
        self.hands_up = False
        self._frames: deque[Landmarks] = deque()
        self._first_up = self._last_up = 0.0
        self._stillness = StillnessTimer()

    def push(self, landmarks: Landmarks) -> Take | Refusal | None:
        """The take that ends with this frame, or the reason why it is unusable."""
        config, now = self.config, landmarks.time
        self._frames.append(landmarks)
        while self._frames[0].time < now - config.history:
            self._frames.popleft()
        raised = raised_hands(landmarks, config.rest_depth)
        if raised.any():
            if not self.hands_up:
                self.hands_up, self._first_up = True, now
                self._stillness.reset()
            self._last_up = now
            moved_at = self._stillness.push(np.where(raised[:, None, None], landmarks.hands, np.nan), now)
            if now - max(moved_at, self.armed_at) >= config.hold:
                return self._cut()
        elif now - self._last_up >= config.rest:
            return self.finish()
        if self.hands_up and now - self._start > config.longest:
            return Refusal(
                f"it went on for over {config.longest:.0f} s. After the sign, lower your hands or hold still."
            )
        return None

    def finish(self) -> Take | Refusal | None:
        """End the present stretch, as when the hands have come to rest."""
        was_up, self.hands_up = self.hands_up, False
        earliest_end = self.armed_at + (0 if self._began_in_time else self.config.lowering)
        return self._cut() if was_up and self._last_up >= earliest_end else None

    def excerpt(self, start: float, end: float) -> Recording:
        """The remembered frames from `start` to `end`, on a clock that begins at zero."""
        kept = [frame for frame in self._frames if start <= frame.time <= end]
        return Recording.from_frames(frame._replace(time=frame.time - kept[0].time) for frame in kept)

    @property
    def _began_in_time(self) -> bool:
        return self._first_up >= self.armed_at - self.config.early

    @property
    def _start(self) -> float:
        return self._first_up if self._began_in_time else self.armed_at

    def _cut(self) -> Take | Refusal:
        config, start, end = self.config, self._start, self._last_up
        if end - start < config.shortest:
            return Refusal("a hand showed only for a moment. Sign a little slower, well inside the picture.")
        sizes = hand_sizes(self.excerpt(start, end).hands)
        if np.isfinite(sizes).any(axis=1).mean() < config.least_seen:
            return Refusal("your hands kept getting lost. Add light, and keep them inside the picture.")
        if np.nanmedian(sizes) < config.smallest_hand:
            return Refusal("your hands are too small in the picture. Come closer.")
        lead = config.margin if self._began_in_time else 0
        return Take(self.excerpt(start - lead, end + config.margin), start, end)

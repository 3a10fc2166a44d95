"""Cutting one take out of a stream of landmarks.

A take starts when a hand is raised, and ends when the hands rest, leave the picture or hold still.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from ...features.geometry import PALM
from ...features.recording import Landmarks, Recording

# Seconds.
REST = 0.5
"""Shorter gaps are the tracker losing a hand."""
HOLD = 1.2
MARGIN = 0.3
"""The rest that is kept on either side."""
SHORTEST, LONGEST = 0.25, 8.0
EARLY = 1.0
"""People jump the countdown; a sign begun this long before its end is kept whole."""
LOWERING = 0.7
"""A hand that was up all along, and goes down this soon after the countdown, made no sign."""

STILL = 0.25
"""In palm lengths: how far the wrist and fingertips may drift, on average, in a held pose."""
SWAY = 0.4
"""Nobody holds quite still: drift is measured from a pose that trails the hand by this many seconds."""
SMALLEST_PALM = 0.018
"""In picture heights."""
LEAST_SEEN = 0.5
LOWEST = 3.6
"""In face widths below the nose. Higher than recognition's limit: hands in a lap must not pass for a pose."""

_OUTLINE = [0, 4, 8, 12, 16, 20]
_KNUCKLES = [5, 9, 13, 17]


class Take(NamedTuple):
    recording: Recording
    start: float
    end: float
    """When the hands went up, and when they were last up, on the stream's clock."""


class Refusal(NamedTuple):
    reason: str


def palm_lengths(hands: np.ndarray) -> np.ndarray:
    """From the wrist to the furthest knuckle, for hands of shape (..., 21, 3)."""
    return np.linalg.norm(hands[..., _KNUCKLES, :2] - hands[..., :1, :2], axis=-1).max(axis=-1)


def signing_hands(landmarks: Landmarks) -> np.ndarray:
    """(2,) whether each hand is seen, and high enough to be making a take."""
    _, nose, width = landmarks.face
    return landmarks.hands[:, PALM, 1].mean(axis=1) < (nose + LOWEST * width if width > 0 else np.inf)


def excerpt(frames: deque[Landmarks], start: float, end: float) -> Recording:
    """The frames from `start` to `end`, on a clock that begins at zero."""
    kept = [frame for frame in frames if start <= frame.time <= end]
    return Recording.from_frames(frame._replace(time=frame.time - kept[0].time) for frame in kept)


class TakeCutter:
    def __init__(self) -> None:
        self._frames: deque[Landmarks] = deque()
        self._raised: tuple[float, float] | None = None
        """The first and the last time that a hand was up, in the present stretch."""
        self._pose = np.full((2, 21, 3), np.nan)
        self._still_since = 0.0
        self._go = math.inf

    def arm(self, time: float) -> None:
        """Cut the first take that ends after `time`. Until then frames are only remembered."""
        self._go = time

    @property
    def hands_up(self) -> bool:
        return bool(self._raised)

    def push(self, landmarks: Landmarks) -> Take | Refusal | None:
        now = landmarks.time
        self._frames.append(landmarks)
        while self._frames[0].time < now - LONGEST - EARLY - REST - MARGIN:
            self._frames.popleft()
        raised = signing_hands(landmarks)
        if raised.any():
            self._watch_stillness(np.where(raised[:, None, None], landmarks.hands, np.nan), now)
            self._raised = (self._raised[0] if self._raised else now, now)
        if not self._raised:
            return None
        if now - self._raised[-1] >= REST:
            return self.finish()
        if raised.any() and now - max(self._still_since, self._go) >= HOLD:
            return self._cut(now)
        if now - self._start() > LONGEST:
            return Refusal(
                f"it went on for over {LONGEST:.0f} s. After the sign, lower your hands or hold still."
            )
        return None

    def finish(self) -> Take | Refusal | None:
        """End the present stretch, as when the hands have come to rest."""
        if not self._raised:
            return None
        last = self._raised[-1]
        only_lowered = last < self._go + (0 if self._began_in_time() else LOWERING)
        outcome = None if only_lowered else self._cut(last)
        self._raised = None
        return outcome

    def _watch_stillness(self, hands: np.ndarray, now: float) -> None:
        drift = np.linalg.norm((hands - self._pose)[:, _OUTLINE, :2], axis=-1).mean(axis=-1)
        both = np.isfinite(drift)
        if not self._raised or not both.any() or (drift > STILL * palm_lengths(hands))[both].any():
            self._pose, self._still_since = hands, now
        else:  # A second hand that flickers in and out is no movement, but is watched from now on.
            pose = np.where(np.isfinite(self._pose), self._pose, hands)
            share = min((now - self._raised[-1]) / SWAY, 1)
            self._pose = pose + share * np.nan_to_num(hands - pose)

    def _began_in_time(self) -> bool:
        return self._raised is not None and self._raised[0] >= self._go - EARLY

    def _start(self) -> float:
        return self._raised[0] if self._raised and self._began_in_time() else self._go

    def _cut(self, last: float) -> Take | Refusal:
        start = self._start()
        if last - start < SHORTEST:
            return Refusal("a hand showed only for a moment. Sign a little slower, well inside the picture.")
        hands = excerpt(self._frames, start, last).hands
        palms = palm_lengths(hands)
        if np.isfinite(palms).any(axis=1).mean() < LEAST_SEEN:
            return Refusal("your hands kept getting lost. Add light, and keep them inside the picture.")
        if np.nanmedian(palms) < SMALLEST_PALM:
            return Refusal("your hands are too small in the picture. Come closer.")
        lead = MARGIN if self._began_in_time() else 0
        return Take(excerpt(self._frames, start - lead, last + MARGIN), start, last)

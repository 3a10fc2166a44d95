"""Saying why nothing is recognised."""

import math

import numpy as np

from ...features.recording import Landmarks
from ..display.view import Notice
from ..teaching.cutter import SMALLEST_PALM, palm_lengths, signing_hands
from ..types import Detection

PATIENCE = 2.0
"""Seconds that a cause must last before it is named, and that a near miss stays up."""
DARK = 45
"""Of 255: what all but the brightest twentieth of a dark picture stays below."""
FAR_PALM = 1.4 * SMALLEST_PALM
FAR_FACE = 0.055

TOO_DARK = Notice("Too dark. Add some light, or uncover the camera", "warning")
TOO_FAR = Notice("Too far away. Come closer", "warning")
NO_HANDS = Notice("No hands in view")
RESTING = Notice("Hands at rest. Raise them to sign")


class Hints:
    def __init__(self) -> None:
        self._cause: Notice | None = None
        self._since = self._now = -math.inf
        self._near_miss: Detection | None = None
        self._near_miss_until = -math.inf

    def push(self, landmarks: Landmarks, image: np.ndarray | None, miss: Detection | None) -> None:
        self._now = landmarks.time
        cause = _cause(landmarks, image)
        if cause != self._cause:
            self._cause, self._since = cause, self._now
            if cause is None:  # A new try has begun.
                self._near_miss = None
        if miss:
            self._near_miss, self._near_miss_until = miss, self._now + 1.5 * PATIENCE

    def recognised(self) -> None:
        """A sign was reported, so all is well for now."""
        self._since, self._near_miss_until = self._now, -math.inf

    @property
    def notice(self) -> Notice | None:
        if self._near_miss and self._now < self._near_miss_until:
            return Notice(f"Not recognised. Looked most like “{self._near_miss.sign}”", "warning")
        patience = PATIENCE / 2 if self._cause in (TOO_DARK, TOO_FAR) else PATIENCE
        return self._cause if self._now - self._since >= patience else None


def _cause(landmarks: Landmarks, image: np.ndarray | None) -> Notice | None:
    palms = palm_lengths(landmarks.hands)
    raised = signing_hands(landmarks)
    if raised.any():
        return TOO_FAR if palms[raised].max() < FAR_PALM else None
    if np.isfinite(palms).any():
        return RESTING
    if image is not None:
        step = max(1, len(image) // 24)
        if (image[::step, ::step] < DARK).mean() > 0.95:
            return TOO_DARK
    return TOO_FAR if landmarks.face[2] < FAR_FACE else NO_HANDS

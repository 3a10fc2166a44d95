"""Each hand as a few smooth numbers from 0 to 1, for continuous control."""

import math
from dataclasses import dataclass

import numpy as np

from ...features.geometry import PALM, hand_sizes
from ...features.recording import Landmarks

_THUMB_TIP, _INDEX_TIP, _FINGERTIPS = 4, 8, [8, 12, 16, 20]


@dataclass(frozen=True)
class SignalConfig:
    pinch: tuple[float, float] = (0.25, 1.2)  # hand sizes from thumb tip to index tip: touching, and wide
    openness: tuple[float, float] = (0.85, 1.7)  # hand sizes from wrist to fingertips: a fist, a flat hand
    aspect: float = 4 / 3  # of a recording's picture, which the recording doesn't keep
    cutoff: float = 1.0  # Hz, of the smoothing of a number that is steady
    speed_gain: float = 4.0  # Hz more for each whole range a second by which it changes
    speed_cutoff: float = 1.0  # Hz, of the smoothing of that speed


SIGNAL_CONFIG = SignalConfig()


class HandSignals:
    """Smooths with the 1€ filter (Casiez, Roussel and Vogel, 2012): much at rest, and little in motion."""

    def __init__(self, config: SignalConfig = SIGNAL_CONFIG) -> None:
        self._config = config
        self._values = np.tile([0.5, 0.5, 0.0, 0.0], (2, 1))
        self._speeds = np.zeros((2, 4))
        self._seen_at = [-math.inf, -math.inf]

    def push(self, landmarks: Landmarks, aspect: float | None = None) -> np.ndarray:
        """(2, 5) for the right and left hand: seen (0 or 1), x, y, pinch and openness. Times must rise.

        x and y run rightwards and upwards, as in a mirror. An unseen hand keeps its last numbers.
        """
        config, seen = self._config, hand_sizes(landmarks.hands) > 0
        for side in np.flatnonzero(seen):
            change = self._measure(landmarks.hands[side], aspect or config.aspect) - self._values[side]
            elapsed, self._seen_at[side] = landmarks.time - self._seen_at[side], landmarks.time
            speeds = self._speeds[side]
            speeds += _share(config.speed_cutoff, elapsed) * (change / elapsed - speeds)
            self._values[side] += _share(config.cutoff + config.speed_gain * abs(speeds), elapsed) * change
        return np.column_stack([seen, self._values])

    def _measure(self, hand: np.ndarray, aspect: float) -> np.ndarray:
        x, y = hand[list(PALM), :2].mean(axis=0)
        points = hand[:, :2] / hand_sizes(hand)
        gap = np.linalg.norm(points[_THUMB_TIP] - points[_INDEX_TIP])
        reach = np.linalg.norm(points[_FINGERTIPS] - points[0], axis=-1).mean()
        pinch = np.interp(gap, self._config.pinch, (1, 0))
        return np.clip(
            [0.5 - x / aspect, 0.5 - y, pinch, np.interp(reach, self._config.openness, (0, 1))], 0, 1
        )


def _share(cutoff: float | np.ndarray, elapsed: float) -> float | np.ndarray:
    """How far a low-pass filter moves towards a new value."""
    return 1 / (1 + 1 / (2 * math.pi * cutoff * elapsed))

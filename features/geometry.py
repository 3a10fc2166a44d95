"""Measuring hands: their size, whether they are at rest, and whether they are still.

`hand_size`, `palm_centre` and `is_resting` work on NumPy arrays, and are also compiled into kernels.
"""

import math
from typing import Any

import numpy as np

from .recording import Landmarks

PALM = (0, 5, 9, 13, 17)
"""The wrist and the four knuckles."""
REST_DEPTH = 5.0
"""A palm more than this many face widths below the nose is at rest."""
NOMINAL_NOSE = -0.2j
"""Stands in for the nose when there is no face, as x + iy."""
FACE_WIDTH_IN_HANDS = 1.4
"""Stands in for the face's width, in lengths from the wrist to the middle knuckle."""

_WRIST_AND_TIPS = [0, 4, 8, 12, 16, 20]


def hand_size(hand: np.ndarray) -> Any:
    """The length from wrist to middle knuckle, estimated from whichever bone is least foreshortened.

    `hand` is (21, ...) points as x + iy; the result is (...).
    """
    finger = np.maximum(np.maximum(abs(hand[6] - hand[5]), abs(hand[10] - hand[9])), abs(hand[14] - hand[13]))
    return np.maximum(np.maximum(abs(hand[9] - hand[0]), 1.45 * abs(hand[17] - hand[5])), 2.0 * finger)


def palm_centre(hand: np.ndarray) -> Any:
    """The mean of the wrist and knuckles of (21, ...) points given as x + iy."""
    total = 0j
    for point in PALM:
        total = total + hand[point]
    return total * (1 / len(PALM))


def is_resting(below_nose: Any, face_width: float, depth: float = REST_DEPTH) -> Any:
    """Whether a hand this far below the nose hangs at rest. Without a face (width 0 or NaN) none does."""
    return (face_width > 0) & (below_nose > depth * face_width)


def hand_sizes(hands: np.ndarray) -> np.ndarray:
    """`hand_size` of (..., 21, 3) landmarks, as (...). NaN for a hand that is not seen."""
    return hand_size(_as_complex(hands))


def raised_hands(landmarks: Landmarks, depth: float = REST_DEPTH) -> np.ndarray:
    """(2,) whether each hand is seen and no more than `depth` face widths below the nose, in this frame."""
    if not landmarks.shows_hand:
        return np.zeros(2, bool)
    _, nose, width = landmarks.face
    heights = palm_centre(_as_complex(landmarks.hands)).imag
    return np.isfinite(landmarks.hands[:, 0, 0]) & ~is_resting(heights - nose, width, depth)


class StillnessTimer:
    """Says since when the hands have held one pose.

    The wrist and fingertips may stray by `tolerance` hand sizes on average. Nobody holds quite still, so
    that is measured from a pose that trails the hands by `lag` seconds.
    """

    def __init__(self, tolerance: float = 0.25, lag: float = 0.4) -> None:
        self._tolerance, self._lag = tolerance, lag
        self.reset()

    def reset(self) -> None:
        """Forget the pose, so that the next frame counts as movement."""
        self._pose = np.full((2, 21, 3), np.nan)
        self._since = self._time = -math.inf

    def push(self, hands: np.ndarray, time: float) -> float:
        """Take (2, 21, 3) hands, with NaN for one to ignore. Returns the time of the last movement."""
        strayed = np.linalg.norm((hands - self._pose)[:, _WRIST_AND_TIPS, :2], axis=-1).mean(axis=-1)
        if np.isnan(strayed).all() or (strayed > self._tolerance * hand_sizes(hands)).any():
            self._pose, self._since = hands, time
        else:  # A second hand that flickers in and out is no movement, but is watched from now on.
            pose = np.where(np.isfinite(self._pose), self._pose, hands)
            self._pose = pose + min((time - self._time) / self._lag, 1) * np.nan_to_num(hands - pose)
        self._time = time
        return self._since


def _as_complex(hands: np.ndarray) -> np.ndarray:
    points = hands[..., 0] + 1j * hands[..., 1]
    return points.transpose(-1, *range(points.ndim - 1))

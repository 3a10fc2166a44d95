"""One hand's part in a sign, as the parameters of sign phonology (Stokoe, 1960; Battison, 1978)."""

from typing import NamedTuple

import numpy as np

from ...features.geometry import PALM
from ..recognition.demonstrations import POSES
from ..recognition.variants import KeyPoses
from .config import PracticeConfig

TIPS, KNUCKLES = [4, 8, 12, 16, 20], [5, 9, 13, 17]
_SPANS = np.array(
    [(4, 17), *((0, tip) for tip in TIPS[1:])]
    + [(tip, tip + 4) for tip in TIPS[:4]]
    + [(tip - 3, tip) for tip in TIPS[1:]]
    + [(0, tip - 2) for tip in TIPS[1:]]
    + [(4, 5), (4, 10), (4, 12), (4, 16), (4, 20)]
)
REACH, GAPS = slice(0, 5), slice(6, 9)
"""In a handshape: how far each digit reaches, thumb first, and the gaps between neighbouring fingertips."""


class HandParts(NamedTuple):
    """A hand in the poses that belong to the sign itself. Lengths are in hand sizes."""

    poses: np.ndarray
    """(n,) their numbers."""
    handshape: np.ndarray
    """(n, spans) distances within the hand, which don't change as it turns."""
    orientation: np.ndarray
    """(n, 2, 3) unit vectors: from the wrist to the knuckles, and across them towards the thumb."""
    location: np.ndarray
    """(n, 2) the palm's centre, from the nose."""
    outline: np.ndarray
    """(n, 21) the points about that centre, as x + iy."""


def hand_parts(clip: KeyPoses, side: int, with_depth: bool, config: PracticeConfig) -> HandParts | None:
    """None if the hand is hardly seen."""
    poses = np.flatnonzero(clip.shown[:, side])
    if len(poses) < config.least_shown * POSES:
        return None
    heights, ends = clip.hands[poses, side][:, PALM, 1].mean(axis=1), round(0.3 * len(poses))
    poses = poses[heights <= heights[ends : len(poses) - ends].max() + config.on_the_way]
    poses = poses[1:-1] if len(poses) > 6 else poses
    hands = clip.hands[poses, side] * np.array([1, 1, with_depth], np.float32)

    palms = hands[:, PALM].mean(axis=1)
    axes = np.stack([hands[:, KNUCKLES].mean(axis=1) - hands[:, 0], hands[:, 5] - hands[:, 17]], axis=1)
    length, width = np.linalg.norm(axes, axis=2).T
    sizes = np.maximum(np.maximum(length, 1.45 * width), 0.5)[:, None]
    handshape = np.linalg.norm(hands[:, _SPANS[:, 0]] - hands[:, _SPANS[:, 1]], axis=2) / sizes
    about = hands - palms[:, None]
    orientation = axes / (np.linalg.norm(axes, axis=2, keepdims=True) + 0.02)
    return HandParts(
        poses, handshape, orientation, palms[:, :2], (about[..., 0] + 1j * about[..., 1]) / sizes
    )

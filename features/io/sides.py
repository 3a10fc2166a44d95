"""Telling the right hand from the left in landmarks whose order doesn't say.

MediaPipe Holistic names a hand by the body that it is on. MediaPipe Hands names it as in a mirror, and many
scripts store hands in the order in which they were found. So the points decide, not their place in the file.
"""

from dataclasses import dataclass

import numpy as np

_KNUCKLES, _TIPS = [5, 9, 13, 17], [8, 12, 16, 20]


@dataclass(frozen=True)
class SidesConfig:
    """Evidence and costs, in units of one frame's clear evidence."""

    clear_curl: float = 0.3  # Palm lengths by which the digits lie in front of the palm.
    clear_distance: float = 0.1  # Image heights.
    lone_right: float = 0.1  # A lone hand is more often the right.
    change: float = 1.0  # For reading a frame otherwise than the one before it.
    jump: float = 20.0  # For each image height that a hand moves between frames,
    most_jump: float = 3.0  # up to this, which is also the cost of a hand that comes or goes.


def right_hand_first(
    hands: np.ndarray, body_wrists: np.ndarray | None = None, config: SidesConfig | None = None
) -> np.ndarray:
    """(frames, 2, 21, 3) `hands` with the right one in slot 0. The axes must share one unit.

    `body_wrists` are a body model's (frames, 2, 3) right and left wrists. Without them, the way in which
    the fingers bend decides.
    """
    config = config or SidesConfig()
    wrists = hands[:, :, 0, :2]
    if body_wrists is not None:
        apart = np.linalg.norm(wrists[:, :, None] - body_wrists[:, None, :, :2], axis=3)
        rightness = np.nan_to_num(np.tanh((apart[..., 1] - apart[..., 0]) / config.clear_distance))
    else:
        rightness = np.nan_to_num(np.tanh(_curl(hands) / config.clear_curl))
        rightness += config.lone_right * np.isfinite(wrists[..., 0])
    # Facing the camera, the right hand is on the picture's left.
    across = np.nan_to_num(np.tanh((wrists[:, 1, 0] - wrists[:, 0, 0]) / config.clear_distance))
    swapped = _best_path(rightness[:, 1] - rightness[:, 0] - across, wrists, config)
    return np.where(swapped[:, None, None, None], hands[:, ::-1], hands)


def _curl(hands: np.ndarray) -> np.ndarray:
    """How far the thumb and fingertips lie on the side of the palm to which a right hand's bend."""
    points = hands - hands[..., :1, :]
    normal = np.cross(points[..., 5, :], points[..., 17, :])
    digits = points[..., [2, 3, 4], :].mean(axis=-2) + (
        points[..., _TIPS, :] - points[..., _KNUCKLES, :]
    ).mean(axis=-2)
    palm = np.linalg.norm(points[..., 9, :], axis=-1)
    return (normal * digits).sum(axis=-1) / (np.linalg.norm(normal, axis=-1) * palm + 1e-12)


def _best_path(for_swapping: np.ndarray, wrists: np.ndarray, config: SidesConfig) -> np.ndarray:
    """Viterbi over "as stored" and "swapped", so that the hands follow the evidence and don't jump."""
    shown = np.flatnonzero(np.isfinite(wrists[..., 0]).any(axis=1))
    before, after = wrists[shown[:-1]], wrists[shown[1:]]

    def jumps(after: np.ndarray) -> np.ndarray:
        moved = np.minimum(config.jump * np.linalg.norm(after - before, axis=2), config.most_jump)
        comes_or_goes = np.isnan(before[..., 0]) != np.isnan(after[..., 0])
        return (np.nan_to_num(moved) + config.most_jump * comes_or_goes).sum(axis=1)

    changes = [np.inf, *(config.change + jumps(after[:, ::-1]) - jumps(after)).tolist()]
    kept, swapped, changed = 0.0, 0.0, []
    for evidence, change in zip(for_swapping[shown].tolist(), changes, strict=False):
        changed.append((swapped + change < kept, kept + change < swapped))
        kept, swapped = min(kept, swapped + change), min(swapped, kept + change) - evidence
    path, state = np.zeros(len(wrists), bool), swapped < kept
    for frame, came_from_other in zip(shown[::-1], changed[::-1], strict=True):
        path[frame] = state
        state ^= came_from_other[state]
    return path

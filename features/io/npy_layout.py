"""Which of a frame's values are the hands, the body and the face. Each project has its own order."""

from functools import cache
from itertools import accumulate, permutations, product
from typing import NamedTuple

import numpy as np

_FRAMES_JUDGED = 8
_WRIST_DEPTH = 2e-3  # MediaPipe measures a hand's depth from its wrist.
_HEAD_POINTS = 11  # The body's first.
_CLEARLY_BETTER = 0.05  # Picture sizes, by which an order must beat the usual one.


class Part(NamedTuple):
    name: str
    points: int
    values: int
    """Of each point: x, y, and perhaps z and visibility."""

    @property
    def width(self) -> int:
        return self.points * self.values


def _layouts() -> dict[int, tuple[Part, ...]]:
    layouts = []
    for axes, bodies in (3, (3, 4)), (2, (2,)):
        hand = Part("hand", 21, axes)
        body_choices = [None, *(Part("pose", 33, values) for values in bodies)]
        face_choices = [None, *(Part("face", points, axes) for points in (468, 478))]
        layouts.append((hand,))
        layouts += [(*filter(None, others), hand, hand) for others in product(body_choices, face_choices)]
    return {sum(part.width for part in parts): parts for parts in layouts}


LAYOUTS = _layouts()
"""For each number of values in a frame, its parts in their most common order."""


def split_parts(frames: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """The name and (frames, points, 3) of each part of (frames, width), as stored. NaN: not seen.

    The order is the one in which hands look like hands, the face like a face and the head like a head.
    """
    usual = LAYOUTS[frames.shape[1]]
    # Frames with the most in them say the most.
    judged = frames[np.argsort(-(np.abs(frames) > 0).sum(axis=1))[:_FRAMES_JUDGED]]
    misfit = cache(lambda part, start: _misfit(part, _points(judged, part, start)))

    def cost(order: tuple[Part, ...]) -> float:
        return sum(map(misfit, order, _starts(order))) + _CLEARLY_BETTER * (order != usual)

    best = min(dict.fromkeys(permutations(usual)), key=cost)
    return [
        (part.name, _points(frames, part, start)) for part, start in zip(best, _starts(best), strict=True)
    ]


def _starts(order: tuple[Part, ...]) -> list[int]:
    return [0, *accumulate(part.width for part in order[:-1])]


def _points(frames: np.ndarray, part: Part, start: int) -> np.ndarray:
    stored = frames[:, start : start + part.width].reshape(len(frames), part.points, part.values)[..., :3]
    points = np.full((len(frames), part.points, 3), np.nan)
    points[..., : stored.shape[2]] = stored
    unseen = ~(np.abs(points[..., :2]).sum(axis=2) > 0)
    if part.name == "hand":
        # A hand that is measured from its own wrist has that one point at zero.
        unseen[:, 0] &= unseen[:, 1]
    points[unseen] = np.nan
    return points


def _misfit(part: Part, points: np.ndarray) -> float:
    """How unlike this part the points are: spread too widely, seen only in part, or with a deep wrist."""
    compact = points[:, :_HEAD_POINTS] if part.name == "pose" else points
    spread = np.fmax.reduce(compact, axis=1) - np.fmin.reduce(compact, axis=1)
    misfit = np.nan_to_num(spread[:, :2]).sum(axis=1)
    seen = np.isfinite(points[..., 0])
    if part.name != "pose":
        misfit += seen.any(axis=1) & ~seen.all(axis=1)
    if part.name == "hand":
        misfit += 0.5 * (np.abs(points[:, 0, 2]) > _WRIST_DEPTH)
    return float(misfit.mean())

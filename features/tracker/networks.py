"""What MediaPipe's palm, hand and face networks say about an ROI of a picture."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import weights
from .roi import ImagePyramid, Roi
from .runtime import TfliteModel

_HAND_SIDE = 224
_SAME_OBJECT_OVERLAP = 0.3
_MOST_DETECTIONS = 6
_SAME_PALM = 0.13
# The wrist and the two lowest joints of each finger: steadier than the tips.
_STEADY_POINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]


@dataclass(frozen=True)
class Hand:
    points: np.ndarray
    """(21, 3) in pixels of the frame; z is relative to the wrist."""
    presence: float
    """The probability that the ROI held a hand."""
    rightness: float
    """The probability that it looks like a right hand."""
    scale: float
    """Pixels per metre at the hand, which says how near it is whatever its pose."""

    @cached_property
    def roi(self) -> Roi:
        """Where the hand network wants this hand: fingers up, with a margin."""
        flat = self.points[:, :2]
        knuckles = (flat[5] + flat[13]) / 4 + flat[9] / 2
        upright = Roi(0, 0, 1, _angle_to_upright(knuckles - flat[0]))
        turned = flat[_STEADY_POINTS] @ upright.axes.T
        low, high = turned.min(axis=0), turned.max(axis=0)
        x, y = ((low + high) / 2 - (0, 0.1 * (high - low)[1])) @ upright.axes
        return Roi(x, y, max(2 * float((high - low).max()), 1.0), upright.angle)


class Face(NamedTuple):
    nose: np.ndarray
    width: float
    """From ear to ear, in pixels."""
    score: float

    def roi(self, widths: float) -> Roi:
        return Roi(self.nose[0], self.nose[1], widths * self.width)


class Palm(NamedTuple):
    roi: Roi
    """Where the hand network should look."""
    spine: np.ndarray
    """The wrist and the middle knuckle, as rows."""
    score: float

    def belongs_to(self, hand: Hand) -> bool:
        apart = np.linalg.norm(self.spine - hand.points[[0, 9], :2], axis=1).mean()
        return apart < _SAME_PALM * max(self.roi.side, hand.roi.side)


class _ScoredBox(NamedTuple):
    box: Roi
    keypoints: np.ndarray
    score: float


class Networks:
    def __init__(self) -> None:
        loaded = weights.load_weights()
        self._palm = _Detector(loaded[weights.PALM], 192, {24: 2, 12: 6})
        self._face = _Detector(loaded[weights.FACE], 192, {48: 1})
        self._near_face = _Detector(loaded[weights.NEAR_FACE], 128, {16: 2, 8: 6})
        self._hand = TfliteModel(loaded[weights.HAND], _HAND_SIDE)
        self._lite_hand = TfliteModel(loaded[weights.LITE_HAND], _HAND_SIDE)

    def close(self) -> None:
        for network in (self._palm, self._face, self._near_face, self._hand, self._lite_hand):
            network.close()

    def palms(self, pyramid: ImagePyramid, roi: Roi, least_score: float) -> list[Palm]:
        """Likeliest first."""
        palms = []
        for box, keypoints, score in self._palm.detect(pyramid, roi, least_score):
            turned = box._replace(angle=_angle_to_upright(keypoints[2] - keypoints[0]))
            whole_hand = turned.moved(-0.5 * turned.axes[1])._replace(side=2.6 * turned.side)
            palms.append(Palm(whole_hand, keypoints[[0, 2]], score))
        return palms

    def faces(self, pyramid: ImagePyramid, roi: Roi, least_score: float, *, near: bool = False) -> list[Face]:
        """With `near`, by a network a third the cost, which finds only faces that are large in the ROI."""
        found = (self._near_face if near else self._face).detect(pyramid, roi, least_score)
        return [Face(points[2], math.dist(points[4], points[5]), score) for _, points, score in found]

    def hand(self, pyramid: ImagePyramid, roi: Roi, *, lite: bool = False) -> Hand:
        """With `lite`, by a network half the cost and less exact."""
        network = self._lite_hand if lite else self._hand
        points, presence, rightness, metres = network(pyramid.cut(roi, _HAND_SIDE, extend=True))
        points = points.reshape(21, 3) / _HAND_SIDE
        flat = roi.to_frame(points[:, :2])
        # The network's depth is in units 0.4 times those of x and y.
        depth = points[:, 2] * roi.side / 0.4
        scale = max(_spread(flat), 1e-6) / max(_spread(metres.reshape(21, 3)[:, :2]), 1e-6)
        return Hand(np.column_stack([flat, depth]), float(presence[0]), float(rightness[0]), scale)


class _Detector(TfliteModel):
    def __init__(self, weights: bytes, side: int, grids: dict[int, int]) -> None:
        """`grids` gives, for each grid of outputs by its cells a side, the outputs per cell."""
        super().__init__(weights, side)
        self._anchors = np.concatenate([_cell_centres(*grid) for grid in grids.items()])

    def detect(self, pyramid: ImagePyramid, roi: Roi, least_score: float) -> list[_ScoredBox]:
        """Each group of overlapping boxes is averaged, by score, into one."""
        offsets, logits = self(pyramid.cut(roi, self.side))
        likely = np.flatnonzero(logits > math.log(least_score / (1 - least_score)))
        likely = likely[np.argsort(-logits[likely])]
        scores = 1 / (1 + np.exp(-logits[likely]))
        # Each row holds a box's centre, its size, and then keypoints.
        rows = offsets.reshape(len(self._anchors), -1, 2)[likely] / self.side
        sides = np.maximum(rows[:, 1].max(axis=1) * roi.side, 1.0)
        points = roi.to_frame(rows + self._anchors[likely, None])
        boxes = [Roi(x, y, side) for (x, y), side in zip(points[:, 0].tolist(), sides.tolist(), strict=True)]
        detections, left = [], list(range(len(boxes)))
        while left and len(detections) < _MOST_DETECTIONS:
            group = [index for index in left if boxes[left[0]].overlap(boxes[index]) > _SAME_OBJECT_OVERLAP]
            left = [index for index in left if index not in group]
            shares = scores[group] / scores[group].sum()
            mean = np.tensordot(shares, points[group], 1)
            box = Roi(mean[0, 0], mean[0, 1], float(shares @ sides[group]))
            detections.append(_ScoredBox(box, mean[2:], float(scores[group[0]])))
        return detections


def _cell_centres(cells: int, per_cell: int) -> np.ndarray:
    centres = (np.arange(cells) + 0.5) / cells
    return np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)


def _angle_to_upright(direction: np.ndarray) -> float:
    return math.atan2(direction[0], -direction[1])


def _spread(points: np.ndarray) -> float:
    return float(np.linalg.norm(points - points.mean(axis=0)))

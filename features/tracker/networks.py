"""What MediaPipe's palm, hand, face and pose networks say about an ROI of a picture."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ..geometry import hand_sizes
from ..io.opencv import cv2
from . import weights
from .editing import with_first_outputs, with_input_side
from .light import brightened, denoised, is_dim
from .quantisation import hand_activations, quantised
from .roi import ImagePyramid, Roi
from .runtime import TfliteModel

_SMALL_PALM = "the palm detector, for a smaller picture"
_SIDES = {
    weights.PALM: 192,
    _SMALL_PALM: 128,
    weights.FACE: 192,
    weights.NEAR_FACE: 128,
    weights.HAND: 224,
    weights.POSE: 256,
    weights.RECROP: 256,
}
# The pose network goes on to a mask and a heat map, which would double its time and its memory.
_OUTPUTS_READ = {weights.POSE: 2}
# For each detector's grids of outputs, by their cells a side, the outputs per cell.
_GRIDS = {
    weights.PALM: {24: 2, 12: 6},
    _SMALL_PALM: {16: 2, 8: 6},
    weights.FACE: {48: 1},
    weights.NEAR_FACE: {16: 2, 8: 6},
}
# The pose network wants the hips in the middle and room for the whole body. In face widths.
_HIPS_BELOW_NOSE, _BODY_SIDE = 4.8, 14.5
# The pose's wrist, little finger, index finger and elbow, on the right and on the left.
_ARM_POINTS = ([16, 18, 20, 14], [15, 17, 19, 13])
_BONES = [[0, *range(base, base + 4)] for base in (1, 5, 9, 13, 17)] + [[2, 5, 9, 13, 17]]
_SAME_OBJECT_OVERLAP = 0.3
_MOST_DETECTIONS = 6
_SAME_PALM = 0.13
_DOUBTFUL = (0.1, 0.6)  # Presences that noise or compression may have lowered.
_HAND_METRES = 0.09  # From the wrist to the middle knuckle.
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

    def moved(self, shift: np.ndarray) -> "Hand":
        """With (2,) or (21, 2) pixels added to its points."""
        points = self.points.copy()
        points[:, :2] += shift
        return replace(self, points=points)

    def turned(self, angle: float) -> "Hand":
        """Clockwise about its wrist, in radians."""
        spokes = self.points[:, :2] - self.points[0, :2]
        return self.moved(spokes @ Roi(0, 0, 1, angle).axes - spokes)

    @cached_property
    def roi(self) -> Roi:
        """Where the hand network wants this hand: fingers up, with a margin."""
        flat = self.points[:, :2]
        knuckles = (flat[5] + flat[13]) / 4 + flat[9] / 2
        upright = Roi(0, 0, 1, _angle_to_upright(knuckles - flat[0]))
        axes = upright.axes
        across, down = (axes @ flat[_STEADY_POINTS].T).tolist()
        left, top, wide, high = min(across), min(down), max(across) - min(across), max(down) - min(down)
        x, y = np.dot((left + wide / 2, top + 0.4 * high), axes).tolist()
        return Roi(x, y, max(2 * wide, 2 * high, 1.0), upright.angle)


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


class Arm(NamedTuple):
    elbow: np.ndarray
    wrist: np.ndarray
    roi: Roi
    """Roughly where its hand is."""
    visibility: float
    """The probability that the wrist is in view."""
    is_right: bool

    def bend(self, hand: Hand) -> float:
        """Radians clockwise from a forearm that would reach from the elbow to this hand, to the hand."""
        return math.remainder(hand.roi.angle - _angle_to_upright(hand.points[0, :2] - self.elbow), math.tau)


class Networks:
    """Each network is loaded when it is first used."""

    def __init__(self) -> None:
        self._weights = weights.load_weights()
        self._weights[_SMALL_PALM] = self._weights[weights.PALM]
        self._loaded: dict[str, TfliteModel] = {}

    def warm_up(self) -> None:
        """Load every network now, so that no frame waits for one."""
        for name in _SIDES:
            self._network(name)

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1].close()

    def palms(
        self, pyramid: ImagePyramid, roi: Roi, least_score: float, *, small: bool = False
    ) -> list[Palm]:
        """Likeliest first. With `small`, from two thirds as many pixels a side, at half the cost."""
        palms, name = [], _SMALL_PALM if small else weights.PALM
        for box, keypoints, score in self._detect(name, pyramid, roi, least_score):
            turned = box._replace(angle=_angle_to_upright(keypoints[2] - keypoints[0]))
            whole_hand = turned.moved(-0.5 * turned.axes[1])._replace(side=2.6 * turned.side)
            palms.append(Palm(whole_hand, keypoints[[0, 2]], score))
        return palms

    def faces(self, pyramid: ImagePyramid, roi: Roi, least_score: float, *, near: bool = False) -> list[Face]:
        """With `near`, by a network a third the cost, which finds only faces that are large in the ROI."""
        found = self._detect(weights.NEAR_FACE if near else weights.FACE, pyramid, roi, least_score)
        return [Face(points[2], math.dist(points[4], points[5]), score) for _, points, score in found]

    def hand(self, pyramid: ImagePyramid, roi: Roi, *, hide: Hand | None = None) -> Hand:
        """The hand to `hide` is painted over. A dim or doubtful hand takes two or three times as long."""
        side, network = _SIDES[weights.HAND], self._network(weights.HAND)
        cut = pyramid.cut(roi, side, extend=True)
        picture, found = brightened(cut), []
        if hide:
            _paint_over(picture, roi, hide)
        if not is_dim(cut):
            found.append(_hand_in(roi, *network(picture)[:3]))
        if not found or _DOUBTFUL[0] < found[0].presence < _DOUBTFUL[1]:
            smooth = denoised(picture, side / roi.side)
            points, presence, rightness, _ = network(smooth)
            # The network errs differently in a mirror, so the mean of the two is nearer.
            mirrored, also_present, leftness, _ = network(cv2.flip(smooth, 1))
            unmirrored = (mirrored.reshape(21, 3) * (-1, 1, 1) + (side, 0, 0)).ravel()
            means = (points + unmirrored) / 2, (presence + also_present) / 2, (rightness + 1 - leftness) / 2
            found.append(_hand_in(roi, *means))
        return max(found, key=lambda hand: hand.presence)

    def arms(self, pyramid: ImagePyramid, face: Face) -> list[Arm]:
        """The right and the left arm below a face, by BlazePose (Bazarevsky et al., 2020). Or none."""
        roi = face.roi(_BODY_SIDE).moved(np.array([0, _HIPS_BELOW_NOSE * face.width]))
        joints, presence = self._run(weights.POSE, pyramid, roi)
        joints, arms = joints.reshape(-1, 5), []
        for points in _ARM_POINTS if presence[0] > 0.5 else ():
            wrist, little, index, elbow = roi.to_frame(joints[points, :2] / _SIDES[weights.POSE])
            knuckle = (little + 2 * index) / 3
            hand = Roi.at(
                knuckle, max(5.4 * math.dist(wrist, knuckle), face.width), _angle_to_upright(knuckle - wrist)
            )
            arms.append(Arm(elbow, wrist, hand, 1 / (1 + math.exp(-joints[points[0], 3])), is_right=not arms))
        return arms

    def aim(self, pyramid: ImagePyramid, rough: Roi) -> Roi:
        """Where the hand network should look, given a rough ROI. It costs a quarter of that network."""
        (points,) = self._run(weights.RECROP, pyramid, rough, extend=True)
        middle, below = rough.to_frame(points.reshape(2, 2) / _SIDES[weights.RECROP])
        roi = Roi.at(middle, max(2 * math.dist(middle, below), 1.0), _angle_to_upright(middle - below))
        return roi.moved(-0.1 * roi.axes[1])

    def _network(self, name: str) -> TfliteModel:
        if name not in self._loaded:
            network = self._weights.pop(name)
            if name == _SMALL_PALM:
                network = with_input_side(network, _SIDES[name])
            if name == weights.HAND:
                network = quantised(network, hand_activations())
            if name in _OUTPUTS_READ:
                network = with_first_outputs(network, _OUTPUTS_READ[name])
            self._loaded[name] = TfliteModel(network, _SIDES[name])
        return self._loaded[name]

    def _run(self, name: str, pyramid: ImagePyramid, roi: Roi, *, extend: bool = False) -> list[np.ndarray]:
        return self._network(name)(brightened(pyramid.cut(roi, _SIDES[name], extend=extend)))

    def _detect(self, name: str, pyramid: ImagePyramid, roi: Roi, least_score: float) -> list[_ScoredBox]:
        """Each group of overlapping boxes is averaged, by score, into one."""
        offsets, logits = self._run(name, pyramid, roi)
        anchors = _anchors(name)
        likely = np.flatnonzero(logits > math.log(least_score / (1 - least_score)))
        likely = likely[np.argsort(-logits[likely])]
        scores = 1 / (1 + np.exp(-logits[likely]))
        # Each row holds a box's centre, its size, and then keypoints.
        rows = offsets.reshape(len(anchors), -1, 2)[likely] / _SIDES[name]
        sides = np.maximum(rows[:, 1].max(axis=1) * roi.side, 1.0)
        points = roi.to_frame(rows + anchors[likely, None])
        boxes = [Roi(x, y, side) for (x, y), side in zip(points[:, 0].tolist(), sides.tolist(), strict=True)]
        detections, left = [], list(range(len(boxes)))
        while left and len(detections) < _MOST_DETECTIONS:
            group = [index for index in left if boxes[left[0]].overlap(boxes[index]) > _SAME_OBJECT_OVERLAP]
            left = [index for index in left if index not in group]
            shares = scores[group] / scores[group].sum()
            mean = (points[group].T @ shares).T
            box = Roi(mean[0, 0], mean[0, 1], float(shares @ sides[group]))
            detections.append(_ScoredBox(box, mean[2:], float(scores[group[0]])))
        return detections


def _hand_in(roi: Roi, points: np.ndarray, presence: np.ndarray, rightness: np.ndarray) -> Hand:
    """From the hand network's outputs."""
    points = points.reshape(21, 3) / _SIDES[weights.HAND]
    flat = roi.to_frame(points[:, :2])
    # The network's depth is in units 0.4 times those of x and y.
    depth = points[:, 2] * roi.side / 0.4
    # Its own metric landmarks can shrink to a quarter for a hand seen edge on.
    scale = max(float(hand_sizes(flat)), 1e-6) / _HAND_METRES
    return Hand(np.column_stack([flat, depth]), float(presence[0]), float(rightness[0]), scale)


def _paint_over(picture: np.ndarray, roi: Roi, hand: Hand) -> None:
    """Cover a hand in an ROI's picture with the colour around it, so that a network sees the one behind."""
    side = len(picture)
    points = ((hand.points[:, :2] - roi.centre) @ roi.axes.T / roi.side**2 + 0.5) * side
    points = points.clip(-4 * side, 4 * side).round().astype(np.int32)
    colour = np.median(picture[:: side // 8, :: side // 8].reshape(-1, 3), axis=0).tolist()
    finger = min(max(round(0.08 * side * hand.roi.side / roi.side), 1), side)
    cv2.polylines(picture, [points[bone] for bone in _BONES], False, colour, finger)
    cv2.fillConvexPoly(picture, cv2.convexHull(points[[0, 1, 2, 5, 9, 13, 17]]), colour)


@cache
def _anchors(detector: str) -> np.ndarray:
    return np.concatenate([_cell_centres(*grid) for grid in _GRIDS[detector].items()])


def _cell_centres(cells: int, per_cell: int) -> np.ndarray:
    centres = (np.arange(cells) + 0.5) / cells
    return np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)


def _angle_to_upright(direction: np.ndarray) -> float:
    return math.atan2(direction[0], -direction[1])

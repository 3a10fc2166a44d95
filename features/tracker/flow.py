"""A tiny copy of a hand's look, which says in a fortieth of the network's time how it has moved since."""

from typing import NamedTuple

import numpy as np

from ..io.opencv import cv2
from .networks import Hand
from .roi import ImagePyramid, Roi

_PATCH_ROIS = 1.2
_PATCH_SIDE = 64
_FLOW_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
_LOST_JOINT_MISMATCH = 40.0
# The search covers this many hand ROIs a side, in this many pixels, for a template of the hand's middle.
_SEARCH_ROIS = 2.4
_SEARCH_SIDE = 64
_TEMPLATE_SIDE = 16
# How much worse a match counts for lying one ROI from where the hand's speed would have taken it.
_SURPRISE = 6.0


class FlowResidual(NamedTuple):
    """How much a hand has changed. Lengths are shares of its ROI's side."""

    travel: float
    bending: float
    """How far the joints have moved apart from the hand as a whole."""
    mismatch: float
    """Grey levels by which the joints look different where they are now, on average."""
    worst_mismatch: float

    def within(self, limit: "FlowResidual") -> bool:
        return all(value <= most for value, most in zip(self, limit, strict=True))


class FlowTemplate:
    def __init__(self, pyramid: ImagePyramid, hand: Hand) -> None:
        x, y, self._side, _ = hand.roi
        self._close = Roi(x, y, _PATCH_ROIS * self._side)
        self._search = Roi(x, y, _SEARCH_ROIS * self._side)
        self._patch = self._patch_of(pyramid)
        joints = (hand.points[:, :2] - (x, y)) / self._close.side + 0.5
        self._joints = (joints * _PATCH_SIDE - 0.5).astype(np.float32)
        middle = Roi(x, y, self._search.side * _TEMPLATE_SIDE / _SEARCH_SIDE)
        self._template = pyramid.cut(middle, _TEMPLATE_SIDE, extend=True)

    def flow(self, pyramid: ImagePyramid) -> tuple[np.ndarray, FlowResidual]:
        """Each joint's step in pixels, by optical flow, to be trusted only if the residual is small."""
        joints, found, mismatch = cv2.calcOpticalFlowPyrLK(
            self._patch,
            self._patch_of(pyramid),
            self._joints,
            self._joints.copy(),
            winSize=(9, 9),
            maxLevel=1,
            criteria=_FLOW_STOP,
        )
        steps = (joints - self._joints) * (_PATCH_ROIS / _PATCH_SIDE)
        # As complex numbers, the best fit of a shift, turn and zoom is a straight line's.
        spokes, moves = self._joints.view(np.complex64).ravel(), steps.view(np.complex64).ravel()
        spokes = spokes - spokes.mean()
        rigid = moves.mean() + spokes * np.vdot(spokes, moves) / (np.vdot(spokes, spokes) + 1e-6)
        mismatch = np.where(found, mismatch, _LOST_JOINT_MISMATCH)
        residual = FlowResidual(
            np.abs(moves).mean(), np.sort(np.abs(moves - rigid))[-2], mismatch.mean(), mismatch.max()
        )
        return steps * self._side, residual

    def shift(self, pyramid: ImagePyramid, expected: np.ndarray) -> np.ndarray:
        """How far the hand has moved, in pixels. At 15 Hz a quick hand leaves the ROI it was last in."""
        area = pyramid.cut(self._search, _SEARCH_SIDE, extend=True)
        mismatch = cv2.matchTemplate(area, self._template, cv2.TM_SQDIFF)
        shifts = (np.arange(len(mismatch)) - len(mismatch) // 2) * self._search.side / _SEARCH_SIDE
        surprise = ((shifts - expected[0]) ** 2 + (shifts[:, None] - expected[1]) ** 2) / self._side**2
        row, column = divmod(int(((mismatch + 1e3) * (1 + _SURPRISE * surprise)).argmin()), len(shifts))
        return shifts[[column, row]]

    def _patch_of(self, pyramid: ImagePyramid) -> np.ndarray:
        return cv2.cvtColor(pyramid.cut(self._close, _PATCH_SIDE, extend=True), cv2.COLOR_RGB2GRAY)

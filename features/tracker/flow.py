"""How a hand has moved since the network measured it, found in a fortieth of the network's time."""

from typing import NamedTuple

import numpy as np

from ..io.opencv import cv2
from .config import FlowLimit, TrackerConfig
from .light import brightened, gain_for
from .networks import Hand
from .roi import ImagePyramid, Roi

_PATCH_ROIS = 1.2
_PATCH_SIDE = 64
_FLOW_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
# The search covers this many hand ROIs a side, in this many pixels, for a template of the hand's middle.
_SEARCH_ROIS = 2.4
_SEARCH_SIDE = 64
_TEMPLATE_SIDE = 16


class FlowResidual(NamedTuple):
    """How much a hand has changed. Lengths are shares of its ROI's side."""

    travel: float
    bending: float
    """How far the joints have moved apart from the hand as a whole."""
    mismatch: float
    """Grey levels by which the joints look different where they are now, on average."""
    worst_mismatch: float

    def within(self, limit: FlowLimit) -> bool:
        return all(getattr(self, name) <= getattr(limit, name) for name in self._fields)


class FlowTemplate:
    """A hand as last measured, followed by optical flow (Lucas and Kanade, 1981) or template matching."""

    def __init__(self, pyramid: ImagePyramid, hand: Hand, config: TrackerConfig) -> None:
        self._config = config
        x, y, self._side, _ = hand.roi
        self._close = Roi(x, y, _PATCH_ROIS * self._side)
        self._search = Roi(x, y, _SEARCH_ROIS * self._side)
        patch = pyramid.cut(self._close, _PATCH_SIDE, extend=True)
        # Mismatches are in grey levels, which in the dark would all be small.
        self._gain = gain_for(patch)
        self._patch = self._grey(patch)
        joints = (hand.points[:, :2] - (x, y)) / self._close.side + 0.5
        self._joints = (joints * _PATCH_SIDE - 0.5).astype(np.float32)
        middle = Roi(x, y, self._search.side * _TEMPLATE_SIDE / _SEARCH_SIDE)
        self._template = pyramid.cut(middle, _TEMPLATE_SIDE, extend=True)

    def flow(self, pyramid: ImagePyramid) -> tuple[np.ndarray, FlowResidual]:
        """Each joint's step in pixels, by optical flow, to be trusted only if the residual is small."""
        joints, found, mismatch = cv2.calcOpticalFlowPyrLK(
            self._patch,
            self._grey(pyramid.cut(self._close, _PATCH_SIDE, extend=True)),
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
        mismatch = np.where(found, mismatch, self._config.lost_joint_mismatch)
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
        cost = (mismatch + 1e3 / self._gain**2) * (1 + self._config.jump_penalty * surprise)
        row, column = divmod(int(cost.argmin()), len(shifts))
        return shifts[[column, row]]

    def _grey(self, patch: np.ndarray) -> np.ndarray:
        return brightened(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY), self._gain)

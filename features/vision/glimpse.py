"""A tiny copy of a hand's look, which says for under a millisecond whether and where it has moved."""

import numpy as np

from ..opencv import cv2
from .change import changed_cells
from .picture import Picture, Window

_PATCH_SIDE = 28
# The search covers this many hand windows a side, in this many pixels, for a template of the hand's middle.
_SEARCH_WINDOWS = 2.4
_SEARCH_SIDE = 64
_TEMPLATE_SIDE = 16
# How much worse a match counts for lying one window from where the hand's speed would have taken it.
_SURPRISE = 6.0


class Glimpse:
    def __init__(self, picture: Picture, window: Window) -> None:
        self._window = window
        self._search = Window(window.x, window.y, _SEARCH_WINDOWS * window.side)
        self._patch = self._patch_of(picture)
        middle = self._search._replace(side=self._search.side * _TEMPLATE_SIDE / _SEARCH_SIDE)
        self._template = picture.cut(middle, _TEMPLATE_SIDE, extend=True)

    def changed_share(self, picture: Picture) -> float:
        return np.count_nonzero(changed_cells(self._patch, self._patch_of(picture))) / _PATCH_SIDE**2

    def shift(self, picture: Picture, expected: np.ndarray) -> np.ndarray:
        """How far the hand has moved, in pixels. At 15 Hz a quick hand leaves the window it was last in."""
        area = picture.cut(self._search, _SEARCH_SIDE, extend=True)
        mismatch = cv2.matchTemplate(area, self._template, cv2.TM_SQDIFF)
        shifts = (np.arange(len(mismatch)) - len(mismatch) // 2) * self._search.side / _SEARCH_SIDE
        surprise = ((shifts - expected[0]) ** 2 + (shifts[:, None] - expected[1]) ** 2) / self._window.side**2
        row, column = divmod(int(((mismatch + 1e3) * (1 + _SURPRISE * surprise)).argmin()), len(shifts))
        return shifts[[column, row]]

    def _patch_of(self, picture: Picture) -> np.ndarray:
        fine = picture.cut(self._window._replace(side=0.8 * self._window.side), 2 * _PATCH_SIDE)
        return cv2.resize(fine, (_PATCH_SIDE, _PATCH_SIDE), interpolation=cv2.INTER_AREA)

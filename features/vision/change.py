"""Whether a picture has changed since a network last looked at it."""

from collections.abc import Iterable

import numpy as np

from ..opencv import cv2
from .picture import Picture, Window

# In grey levels of a thumbnail's pixel: above sensor noise and compression, below a hand on any background.
_LEAST_CHANGE = 14


def changed_cells(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For two small colour images, true where they differ by more than noise."""
    blue, green, red = cv2.split(cv2.absdiff(before, after))
    return np.maximum(np.maximum(blue, green), red) > _LEAST_CHANGE


def changed_share(
    before: Picture, after: Picture, window: Window, *, apart_from: Iterable[Window] = ()
) -> float:
    """The share of an upright window's area that has changed."""
    changed = changed_cells(before.thumbnail, after.thumbnail)
    scale = after.thumbnail_scale
    for known in apart_from:
        changed[_cells(known, scale)] = False
    return np.count_nonzero(changed[_cells(window, scale)]) / (window.side * scale) ** 2


def _cells(window: Window, scale: float) -> tuple[slice, slice]:
    left, top = np.maximum((window.centre - window.side / 2) * scale, 0).round().astype(int)
    right, bottom = np.maximum((window.centre + window.side / 2) * scale, 0).round().astype(int)
    return slice(top, bottom), slice(left, right)

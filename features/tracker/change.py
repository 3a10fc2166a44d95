"""Whether a picture has changed since a network last looked at it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..io.opencv import cv2
from .roi import ImagePyramid, Roi

# In levels of a thumbnail's pixel: above sensor noise and compression, below a hand on any background.
# A dim picture has less contrast, so there it is a share of the brightness.
_LEAST_CHANGE, _LEAST_CHANGE_WHEN_DIM, _SHARE_OF_BRIGHTNESS = 14, 6, 0.2


class Movement(NamedTuple):
    anywhere: bool
    apart: bool
    """Something as thick as a hand has moved, and is not joined to a known hand as its arm would be."""


def _changed_cells(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """For two small colour images, true where they differ by more than noise."""
    blue, green, red = cv2.split(cv2.absdiff(before, after))
    least = min(max(_SHARE_OF_BRIGHTNESS * max(cv2.mean(after)), _LEAST_CHANGE_WHEN_DIM), _LEAST_CHANGE)
    return np.maximum(np.maximum(blue, green), red) > least


def changed_share(before: np.ndarray, after: ImagePyramid, roi: Roi) -> float:
    """The share of an upright ROI's area that has changed since the thumbnail `before`."""
    changed = _changed_cells(before, after.thumbnail)[_cells(roi, after)]
    return np.count_nonzero(changed) / (roi.side * after.thumbnail_scale) ** 2


def movement(before: np.ndarray, after: ImagePyramid, known: Sequence[Roi], thickness: float) -> Movement:
    """Changes thinner than `thickness` pixels are the edges of a swaying body."""
    changed = _changed_cells(before, after.thumbnail)
    if np.count_nonzero(changed) < 4:
        return Movement(False, False)
    brush = np.ones((max(round(thickness * after.thumbnail_scale), 2),) * 2, np.uint8)
    thick = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_OPEN, brush)
    count, blobs = cv2.connectedComponents(thick)
    explained = {0}.union(*(np.unique(blobs[_cells(roi, after)]).tolist() for roi in known))
    return Movement(True, len(explained) < count)


def _cells(roi: Roi, pyramid: ImagePyramid) -> tuple[slice, ...]:
    half, scale = roi.side / 2, pyramid.thumbnail_scale
    return tuple(
        slice(max(round((middle - half) * scale), 0), max(round((middle + half) * scale), 0))
        for middle in (roi.y, roi.x)
    )

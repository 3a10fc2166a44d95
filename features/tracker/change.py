"""Whether a picture has changed since a network last looked at it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..io.opencv import cv2
from .config import TrackerConfig
from .roi import ImagePyramid, Roi


class Movement(NamedTuple):
    anywhere: bool
    apart: list[np.ndarray]
    """Two corners of each change as thick as a hand, unless joined to a known hand as its arm would be."""


def _changed_cells(before: np.ndarray, after: np.ndarray, config: TrackerConfig) -> np.ndarray:
    """For two small colour images, true where they differ by more than noise."""
    blue, green, red = cv2.split(cv2.absdiff(before, after))
    when_dim = max(config.dim_change_share * max(cv2.mean(after)), config.least_dim_change)
    return np.maximum(np.maximum(blue, green), red) > min(when_dim, config.least_change)


def changed_share(
    before: np.ndarray | None, after: ImagePyramid, roi: Roi, config: TrackerConfig, known: Sequence[Roi] = ()
) -> float:
    """The share of an upright ROI that has changed since the thumbnail `before`, outside the `known` ROIs."""
    if before is None:
        return math.inf
    changed = _changed_cells(before, after.thumbnail, config)
    for other in known:
        changed[_cells(other, after)] = False
    return np.count_nonzero(changed[_cells(roi, after)]) / (roi.side * after.thumbnail_scale) ** 2


def movement(
    before: np.ndarray, after: ImagePyramid, known: Sequence[Roi], thickness: float, config: TrackerConfig
) -> Movement:
    """Changes thinner than `thickness` pixels are the edges of a swaying body."""
    changed = _changed_cells(before, after.thumbnail, config)
    if np.count_nonzero(changed) < 4:
        return Movement(False, [])
    brush = np.ones((max(round(thickness * after.thumbnail_scale), 2),) * 2, np.uint8)
    thick = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_OPEN, brush)
    count, blobs, boxes, _ = cv2.connectedComponentsWithStats(thick)
    explained = {0}.union(*(np.unique(blobs[_cells(roi, after)]).tolist() for roi in known))
    corners = boxes[:, :4].reshape(-1, 2, 2).cumsum(axis=1) / after.thumbnail_scale
    return Movement(True, [corners[blob] for blob in range(count) if blob not in explained])


def _cells(roi: Roi, pyramid: ImagePyramid) -> tuple[slice, ...]:
    half, scale = roi.side / 2, pyramid.thumbnail_scale
    return tuple(
        slice(max(round((middle - half) * scale), 0), max(round((middle + half) * scale), 0))
        for middle in (roi.y, roi.x)
    )

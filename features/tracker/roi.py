"""One frame at several sizes, and square ROIs cut from it."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..io.opencv import cv2
from .light import brightened

_THUMBNAIL_SIDE = 96
_BAR_BRIGHTNESS = 20
_WIDEST_BAR = 0.38


class Roi(NamedTuple):
    """A square in the frame, in pixels, turned clockwise by `angle` radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def at(cls, centre: np.ndarray, side: float, angle: float = 0.0) -> "Roi":
        return cls(centre[0], centre[1], side, angle)

    @property
    def centre(self) -> np.ndarray:
        return np.array([self.x, self.y])

    @property
    def axes(self) -> np.ndarray:
        """Its rightward and downward edges, as rows."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.side * np.array([[cos, sin], [-sin, cos]])

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        """From (..., 2) fractions of the ROI, measured from its top left, to pixels of the frame."""
        return (points - 0.5) @ self.axes + self.centre

    def moved(self, shift: np.ndarray) -> "Roi":
        return self._replace(x=self.x + shift[0], y=self.y + shift[1])

    def overlap(self, other: "Roi") -> float:
        """Intersection over union, with both taken as upright."""
        reach, smaller = (self.side + other.side) / 2, min(self.side, other.side)
        wide = min(max(reach - abs(self.x - other.x), 0), smaller)
        high = min(max(reach - abs(self.y - other.y), 0), smaller)
        return wide * high / (self.side**2 + other.side**2 - wide * high)


class ImagePyramid:
    def __init__(self, image: np.ndarray) -> None:
        self.height, self.width = image.shape[:2]
        self._halvings = [image]

    def cut(self, roi: Roi, side: int, *, extend: bool = False) -> np.ndarray:
        """The ROI as `side` x `side` RGB. Past the frame it is black, or with `extend` as its edge."""
        image, scale = self._at_least(side / roi.side)
        # In plain numbers, since NumPy's calls would take as long as a small cut itself.
        step, half = roi.side * scale / side, (side - 1) / 2
        cos, sin = step * math.cos(roi.angle), step * math.sin(roi.angle)
        x, y = roi.x * scale - 0.5 - half * (cos - sin), roi.y * scale - 0.5 - half * (sin + cos)
        cut = cv2.warpAffine(
            image,
            np.array([[cos, -sin, x], [sin, cos, y]]),
            (side, side),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE if extend else cv2.BORDER_CONSTANT,
        )
        return cv2.cvtColor(cut, cv2.COLOR_BGR2RGB)

    @property
    def thumbnail_scale(self) -> float:
        return _THUMBNAIL_SIDE / max(self.width, self.height)

    @cached_property
    def thumbnail(self) -> np.ndarray:
        """So small that sensor noise averages out."""
        scale = self.thumbnail_scale
        size = max(round(self.width * scale), 1), max(round(self.height * scale), 1)
        return cv2.resize(self._at_least(scale)[0], size, interpolation=cv2.INTER_LINEAR)

    @cached_property
    def content(self) -> np.ndarray:
        """The top left and bottom right corners, as rows, of what lies inside any black bars."""
        lit = cv2.cvtColor(brightened(self.thumbnail), cv2.COLOR_BGR2GRAY) > _BAR_BRIGHTNESS
        x, y, wide, high = cv2.boundingRect(lit.view(np.uint8))
        size = np.array([self.width, self.height], float)
        # Bars come in equal pairs, which tells them from the dark side of a room.
        bars = np.minimum((x, y), np.subtract(lit.shape[::-1], (x + wide, y + high))) / lit.shape[::-1]
        bars[bars > _WIDEST_BAR] = 0
        return np.array([bars, 1 - bars]) * size

    @cached_property
    def whole(self) -> Roi:
        return roi_around(self.content)

    def _at_least(self, scale: float) -> tuple[np.ndarray, float]:
        """The smallest halving of the frame that is no smaller than `scale`, and its own scale."""
        level = int(min(max(-math.log2(scale), 0), math.log2(min(self.width, self.height))))
        while len(self._halvings) <= level:
            larger = self._halvings[-1]
            even = larger[: larger.shape[0] & ~1, : larger.shape[1] & ~1]
            self._halvings.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._halvings[level], 0.5**level


def roi_around(corners: np.ndarray) -> Roi:
    """The smallest upright ROI that holds a box given by two corners."""
    x, y = corners.mean(axis=0)
    return Roi(x, y, float(np.ptp(corners, axis=0).max()))

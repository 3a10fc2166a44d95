"""A sign's hands, enlarged: as they are seen, and turned so that every finger shows."""

from functools import cached_property

import numpy as np

from ...features.geometry import hand_sizes
from ...features.hand_features import BONE_LENGTHS, BONE_ROOTS
from ...features.recording import Recording
from . import theme
from .canvas import Box, Canvas
from .figure import Framing, draw_close_up

LABEL = 26
PALM_WIDTH = 0.65
"""In hand sizes."""
ROOM = 1.25
"""For a hand, in its widest usual extent."""


class CloseUp:
    def __init__(self, poses: Recording) -> None:
        self._poses = poses
        sizes = hand_sizes(poses.hands)
        self._size = float(np.nanmedian(sizes)) if poses.shows_hand else 1.0
        self._sides = np.flatnonzero(np.isfinite(sizes).any(axis=0))[::-1]  # as in a mirror
        extents = np.ptp(poses.hands[np.isfinite(sizes)][..., :2], axis=1).max(axis=1)
        self._room = ROOM * max(np.quantile(extents, 0.9) if len(extents) else 0, 1.4 * self._size)

    @cached_property
    def _depth_scale(self) -> float:
        """Trackers flatten depth. This factor brings the bones closest to a real hand's; 0 with no depth."""
        hands = self._poses.hands[np.isfinite(self._poses.hands).all(axis=(2, 3))]
        if not hands[..., 2].any():
            return 0.0
        # The palm's width is what the turned view lacks most, so it counts as several bones.
        bones = hands[:, [*range(1, 21), *[5] * 10]] - hands[:, [*BONE_ROOTS, *[17] * 10]]
        scales = np.linspace(1, 2.5, 7)
        lengths = np.linalg.norm([bones * (1, 1, scale) for scale in scales], axis=3)
        stretches = np.log(lengths / np.r_[BONE_LENGTHS.ravel(), [PALM_WIDTH] * 10] + 1e-6)
        return float(scales[stretches.std(axis=2).mean(axis=1).argmin()])

    def draw(self, canvas: Canvas, box: Box, moment: float) -> None:
        hands = self._poses.at(moment).hands
        views = {"Close-up": hands}
        if self._depth_scale:
            views["Turned to show the fingers"] = palms_forward(hands * (1, 1, self._depth_scale))
        for row, (label, view) in enumerate(views.items()):
            height, width = box.height / len(views), box.width / max(len(self._sides), 1)
            top = box.top + row * height
            canvas.text(label, (box.centerx, top + LABEL / 2), 13, theme.MUTED, align=0.5)
            for column, side in enumerate(self._sides):
                tile = Box(box.left + column * width, top + LABEL, width, height - LABEL)
                self.draw_hand(canvas, tile, view, side)

    def draw_hand(self, canvas: Canvas, tile: Box, hands: np.ndarray, side: int) -> None:
        """One of the (2, 21, 3) hands, in the middle of `tile`."""
        if np.isfinite(hands[side, :, :2]).all():
            x, y = (hands[side, :, :2].min(axis=0) + hands[side, :, :2].max(axis=0)) / 2
            room = max(self._room, 1.2 * np.ptp(hands[side, :, :2], axis=0).max())
            alone = np.where(np.arange(2)[:, None, None] == side, hands, np.nan)
            draw_close_up(canvas, alone, Framing(x, y, room, room), tile, self._size)


def palms_forward(hands: np.ndarray) -> np.ndarray:
    """The (2, 21, 3) hands upright, with their palms to the camera."""
    up = hands[:, 5:18:4].mean(axis=1) - hands[:, 0]
    away = np.cross(up, (hands[:, 5] - hands[:, 17]) * [[1], [-1]])
    axes = np.stack([np.cross(away, up), -up, away], axis=1)
    axes /= np.linalg.norm(axes, axis=2, keepdims=True) + 1e-12
    return (hands - hands[:, :1]) @ axes.swapaxes(1, 2)

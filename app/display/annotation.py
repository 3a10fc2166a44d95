"""Skeletons and a caption on a frame of a video."""

import numpy as np
import pygame

from ...features.recording import Landmarks
from .canvas import Canvas
from .figure import Projection, draw_skeletons
from .widgets import draw_captions

POINTS = 540
"""The shorter side of a frame, so that lines and letters keep their proportion at any resolution."""


def annotate(image: np.ndarray, landmarks: Landmarks | None, caption: str | None) -> np.ndarray:
    """A copy of the BGR `image`, not mirrored, with the hands and `caption` drawn on it. Needs no display."""
    annotated = np.array(image, np.uint8, order="C")
    height, width = annotated.shape[:2]
    canvas = Canvas(
        pygame.image.frombuffer(annotated.data, (width, height), "BGR"), min(width, height) / POINTS
    )
    if landmarks is not None:
        draw_skeletons(canvas, landmarks, Projection.of_picture(canvas.bounds, mirrored=False))
    draw_captions(canvas, [caption] if caption else [], canvas.bounds)
    return annotated

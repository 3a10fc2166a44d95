"""Telling hands that may be signing from hands that hang at rest."""

import numpy as np

from .recording import Landmarks

PALM = (0, 5, 9, 13, 17)
"""The wrist and the four knuckles."""
REST_DEPTH = 5.0
"""A palm more than this many face widths below the nose is at rest."""
NOMINAL_NOSE = -0.2j
"""Stands in for the nose when there is no face, as x + iy."""
FACE_WIDTH_IN_HANDS = 1.4
"""Stands in for the face's width, in lengths from the wrist to the middle knuckle."""


def raised_hands(landmarks: Landmarks) -> np.ndarray:
    """(2,) whether each hand is seen and not at rest, judged from this frame alone."""
    heights = landmarks.hands[:, PALM, 1].mean(axis=1)
    _, nose, width = landmarks.face
    return heights < (nose + REST_DEPTH * width if width > 0 else np.inf)

"""Pictures of two people side by side, each a photographed head with a drawn hand."""

import numpy as np
from drawn_hand import blank, draw_hand, draw_head

SIZE = (640, 320)
PLACES = {"left": 0.27, "right": 0.77}


def pair(time, *signing, present=tuple(PLACES)):
    """The picture at `time` seconds, in which the people named by `signing` move a hand up and down."""
    image = blank(SIZE)
    for side in present:
        draw_head(image, PLACES[side], 0.22, 0.4)
        if side in signing:
            draw_hand(image, PLACES[side] - 0.1, 0.62 + 0.07 * np.sin(7 * time), 0.45)
    return image


def side_of(landmarks):
    """The side of the face, and the sides of the hands."""
    sides = ["left" if x < 0 else "right" for x in landmarks.hands[:, 0, 0] if np.isfinite(x)]
    face = landmarks.face[0]
    return None if np.isnan(face) else "left" if face < 0 else "right", sides

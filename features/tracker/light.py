"""Making a dark picture bright enough for the networks, which were trained on well-lit ones."""

import numpy as np

from ..io.opencv import cv2

_LIT = 180  # Of 255: the highlights of a well-lit hand or face.
_DARK = 100  # A picture whose highlights reach this is left as it is.
_MOST_GAIN = 12.0  # More would show only noise.
_DIM_GAIN = 3.5  # More brings out noise and the steps between grey levels,
_BLUR = 1.2  # which are smoothed over this many pixels.
_SAMPLES_A_SIDE = 16


def gain_for(image: np.ndarray) -> float:
    """The factor that lifts a dark picture's highlights to those of a well-lit one, or else 1."""
    step = max(len(image) // _SAMPLES_A_SIDE, 1)
    samples = image[::step, ::step].ravel()
    rank = len(samples) * 49 // 50
    highlights = max(int(np.partition(samples, rank)[rank]), 1)
    return min(_LIT / highlights, _MOST_GAIN) if highlights < _DARK else 1.0


def brightened(image: np.ndarray, gain: float | None = None) -> np.ndarray:
    """The picture times `gain`, by default its own. Given an ROI, a lamp elsewhere makes no difference."""
    gain = gain or gain_for(image)
    if gain == 1:
        return image
    image = cv2.convertScaleAbs(image, alpha=gain)
    return cv2.GaussianBlur(image, (0, 0), _BLUR) if gain > _DIM_GAIN else image


def is_dim(image: np.ndarray) -> bool:
    """Whether the picture is so dark that brightening it leaves it noisy."""
    return gain_for(image) > _DIM_GAIN

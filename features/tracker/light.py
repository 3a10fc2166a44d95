"""Making a dark picture bright enough for the networks, which were trained on well-lit ones."""

import numpy as np

from ..io.opencv import cv2

_LIT = 150  # Of 255. The highlights of a well-lit hand or face are brighter than this.
_MOST_GAIN = 12.0  # More would show only noise.
_SAMPLES_A_SIDE = 16


def gain_for(image: np.ndarray) -> float:
    """The factor that lifts a picture's highlights to those of a well-lit one. At least 1."""
    step = max(len(image) // _SAMPLES_A_SIDE, 1)
    samples = image[::step, ::step].ravel()
    rank = len(samples) * 49 // 50
    return min(max(_LIT / max(int(np.partition(samples, rank)[rank]), 1), 1.0), _MOST_GAIN)


def brightened(image: np.ndarray, gain: float | None = None) -> np.ndarray:
    """The picture times `gain`, by default its own. Given an ROI, a lamp elsewhere makes no difference."""
    gain = gain or gain_for(image)
    return image if gain == 1 else cv2.convertScaleAbs(image, alpha=gain)

"""Making a dark picture bright enough for the networks, which were trained on well-lit ones."""

import numpy as np

from ..io.opencv import cv2

_LIT = 180  # Of 255: the highlights of a well-lit hand or face.
_DARK = 100  # A picture whose highlights reach this is left as it is.
_MOST_GAIN = 12.0  # More would show only noise.
_DIM_GAIN = 3.5  # More brings out noise and the steps between grey levels,
_BLUR = 1.2  # which are smoothed over this many pixels.
_SAMPLES_A_SIDE = 16
_GRAIN = 0.8  # Pixels of the frame, over which a dim hand is smoothed.
_COLOUR_CELLS = 8  # A side. Finer colour in a dim hand's picture is mostly noise,
_COLOUR_KEPT = 0.5  # and so is some of this.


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


def denoised(rgb: np.ndarray, zoom: float) -> np.ndarray:
    """A brightened hand, enlarged `zoom` times, without the blotches that pass for fingertips."""
    smooth = cv2.cvtColor(cv2.GaussianBlur(rgb, (0, 0), _GRAIN * min(zoom, 4)), cv2.COLOR_RGB2YCrCb)
    colour = cv2.resize(smooth, (_COLOUR_CELLS,) * 2, interpolation=cv2.INTER_AREA)
    colour = cv2.convertScaleAbs(colour, alpha=_COLOUR_KEPT, beta=128 * (1 - _COLOUR_KEPT))
    smooth[..., 1:] = cv2.resize(colour, rgb.shape[:2])[..., 1:]
    return cv2.cvtColor(smooth, cv2.COLOR_YCrCb2RGB)


def is_dim(image: np.ndarray) -> bool:
    """Whether the picture is so dark that brightening it leaves it noisy."""
    return gain_for(image) > _DIM_GAIN

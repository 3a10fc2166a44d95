"""From frames to landmarks."""

from typing import Self

import numpy as np

from ..errors import SigntrellisError
from ..io.media import Frame, tick_of
from ..recording import Landmarks
from .config import TrackerConfig
from .hands import Hands
from .networks import Networks
from .roi import ImagePyramid
from .signer import EAR_TO_EAR, Signer


class Tracker:
    """Tracks one signer's hands and face through the frames of one stream, at 15 Hz.

    Slot 0 is the hand that looks like a right hand in the picture as given. Only past frames are used.
    """

    def __init__(self, config: TrackerConfig | None = None) -> None:
        self._networks, self._config = Networks(), config or TrackerConfig()
        self.reset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._networks.close()

    def reset(self) -> None:
        """Forget the stream so far, ready for another."""
        self._signer = Signer(self._networks, self._config)
        self._hands = Hands(self._networks, self._signer, self._config)
        self._tick: int | None = None
        self._shape: tuple[int, ...] = ()

    def push(self, frame: Frame) -> Landmarks | None:
        """The frame's landmarks, or None if it follows the last tracked frame too soon to be tracked."""
        time, image = frame
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
            raise SigntrellisError(
                f"A frame must be (height, width, 3) bytes in BGR order, not {image.shape} of {image.dtype}."
            )
        tick = tick_of(time)
        if tick == self._tick:
            return None
        if self._tick is not None and (tick < self._tick or image.shape != self._shape):
            self.reset()
        self._tick, self._shape = tick, image.shape
        pyramid = ImagePyramid(image)
        self._signer.update(pyramid, time)
        self._hands.update(pyramid, time)
        return self._landmarks(pyramid, time)

    def _landmarks(self, pyramid: ImagePyramid, time: float) -> Landmarks:
        hands, face = np.full((2, 21, 3), np.nan), np.full(3, np.nan)
        for track in self._hands.tracks:
            hands[track.slot] = track.hand.points
        if self._signer.face:
            face[:] = *self._signer.face.nose, EAR_TO_EAR * self._signer.face.width
        centre = np.array([pyramid.width / 2, pyramid.height / 2, 0])
        hands, face = (((pixels - centre) / pyramid.height).astype(np.float32) for pixels in (hands, face))
        return Landmarks(time, hands, face)

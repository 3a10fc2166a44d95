"""From frames to landmarks."""

from dataclasses import replace
from typing import Self

import numpy as np

from ..errors import SigntrellisError
from ..io.media import Frame, tick_of
from ..recording import Landmarks
from .attention import Attention
from .config import TrackerConfig
from .networks import Networks
from .people import People, Person, nobody
from .roi import ImagePyramid
from .subject import ANYONE, Subject


class Tracker:
    """Tracks hands and faces through the frames of one stream, at 15 Hz.

    Slot 0 is the hand that looks like a right hand in the picture as given. Only past frames are used.
    With a crop, the landmarks are those that the cropped picture would give.
    """

    def __init__(self, config: TrackerConfig | None = None, subject: Subject = ANYONE) -> None:
        self._networks, self._config, self._subject = Networks(), config or TrackerConfig(), subject
        self.reset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._networks.close()

    def warm_up(self) -> None:
        """Load now the networks that a frame would otherwise wait for."""
        self._networks.warm_up()

    def reset(self, *, thorough: bool = False) -> None:
        """Forget the stream so far, ready for another. `thorough` is slower, and finds blurred hands."""
        config = replace(self._config, always_ask_arms=True) if thorough else self._config
        self._people = People(self._networks, config)
        self._attention = Attention(self._subject.person, self._config)
        self._tick: int | None = None
        self._shape: tuple[int, ...] = ()

    @property
    def company(self) -> str | None:
        """While `push` has to choose between people, a sentence that says whom it follows."""
        return self._attention.note

    def push(self, frame: Frame) -> Landmarks | None:
        """The subject's landmarks, or None if the frame follows the last one too soon to be tracked."""
        if not (present := self.push_all(frame)):
            return None
        followed = self._attention.choose(present, frame.time)
        return followed.landmarks if followed else nobody(frame.time)

    def push_all(self, frame: Frame) -> list[Person]:
        """Everyone in the frame, nearest first, or an empty list if it is not tracked."""
        time, image = frame
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
            raise SigntrellisError(
                f"A frame must be (height, width, 3) bytes in BGR order, not {image.shape} of {image.dtype}."
            )
        tick = tick_of(time)
        if tick == self._tick:
            return []
        if self._tick is not None and (tick < self._tick or image.shape != self._shape):
            self.reset()
        self._tick, self._shape = tick, image.shape
        self._people.update(ImagePyramid(self._subject.cut(image)), time)
        return self._people.present

"""Frames from a camera that may be unplugged, hang, or drop off the network and come back."""

import math
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Protocol

import numpy as np

from ..errors import SigntrellisError
from .media import Frame

Tell = Callable[[str, bool], None]
"""Takes a line for the user, and whether it is good news."""


@dataclass(frozen=True)
class FeedConfig:
    """All in seconds."""

    pause: float = 1.0
    """After this long without a picture, the reader is given None."""
    poll: float = 0.2
    """The time from one None to the next."""
    silence: float = 5.0
    """After this long without a picture, the camera counts as lost."""
    retry: float = 1.0
    """The wait between two attempts to connect."""
    release: float = 1.5
    """The longest wait for a driver to let go of the camera."""


class Device(Protocol):
    """A local or a network camera."""

    name: str
    """As it is named within a sentence."""
    patience: float
    """Seconds that its first picture may take."""

    def find(self) -> bool:
        """Whether it is worth connecting again. Quick, and called on the reader's thread."""
        ...

    def pictures(self) -> Generator[np.ndarray | None]:
        """Connect, and yield BGR pictures until the connection ends; None for a read that gave none."""
        ...

    def why_no_picture(self) -> str: ...


class CameraFeed:
    """Yields the newest frame, or None a few times a second while there is none. It never ends.

    A camera that gives no first picture is an error. One that is lost later is connected again for as long
    as it takes, and the frames' times show the gap.
    """

    def __init__(self, device: Device, tell: Tell, config: FeedConfig | None = None) -> None:
        self._device, self._tell, self._config = device, tell, config or FeedConfig()
        self._origin = _clock()
        self._connection = _Connection(device, self._origin)
        try:
            first = self._connection.take(device.patience)
            if first is None:
                raise SigntrellisError(device.why_no_picture())
        except BaseException:
            self.close()
            raise
        self.shape: tuple[int, ...] = first.image.shape
        """Of the first picture."""

    def __iter__(self) -> Iterator[Frame | None]:
        while True:
            while frame := self._connection.take(self._config.pause) or (
                yield from self._wait(self._config.silence - self._config.pause)
            ):
                yield frame
            self._tell(f"Lost {self._device.name}. Waiting for it to come back…", False)
            frame = yield from self._reconnect()
            self._tell(f"Regained {self._device.name}.", True)
            yield frame

    def close(self) -> None:
        self._connection.stop(wait=self._config.release)

    def _wait(self, seconds: float) -> Generator[None, None, Frame | None]:
        # Polls are counted in place of time, so that the computer's sleep is not the camera's silence.
        for _ in range(math.ceil(seconds / self._config.poll)):
            if self._connection.ended:
                break
            yield None
            if frame := self._connection.take(self._config.poll):
                return frame
        return None

    def _reconnect(self) -> Generator[None, None, Frame]:
        while True:
            self._connection.stop()
            for _ in range(math.ceil(self._config.retry / self._config.poll)):
                yield None
                time.sleep(self._config.poll)
            if self._device.find():
                self._connection = _Connection(self._device, self._origin)
                if frame := (yield from self._wait(self._device.patience)):
                    return frame


class _Connection:
    """A thread that empties the camera's buffer all the time, so that old frames never queue in it.

    A driver that hangs holds up only this thread.
    """

    def __init__(self, device: Device, origin: float) -> None:
        self.ended = False
        self._stopped = False
        self._newest: SimpleQueue[Frame | Exception | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._read, args=(device, origin), daemon=True)
        self._thread.start()

    def take(self, seconds: float) -> Frame | None:
        """The newest frame, or None if the connection has ended or none comes within `seconds`."""
        with suppress(Empty):
            if not self.ended:
                item = self._newest.get(timeout=seconds)
                if isinstance(item, Exception):
                    raise item
                self.ended = item is None
                return item
        return None

    def stop(self, wait: float = 0.0) -> None:
        self._stopped = True
        self._thread.join(wait)

    def _read(self, device: Device, origin: float) -> None:
        try:
            with closing(device.pictures()) as pictures:
                for picture in pictures:
                    if self._stopped:
                        break
                    if picture is not None:
                        with suppress(Empty):
                            self._newest.get_nowait()
                        self._newest.put(Frame(_clock() - origin, picture))
        except Exception as error:  # A fault of ours, which must not pass for a lost camera.
            self._newest.put(error)
        self._newest.put(None)


def _clock() -> float:
    """Seconds, on a clock that goes on while the computer sleeps. `time.monotonic` may stop."""
    if sys.platform == "win32":
        return time.perf_counter()
    return time.clock_gettime(time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC)

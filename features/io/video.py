"""Reading a video file by its timestamps."""

import math
import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..errors import SigntrellisError
from .containers import ends_in_zeros, is_cut_short
from .files import open_input
from .media import VIDEO_SUFFIXES, Frame, tick_of
from .opencv import cv2

__all__ = ["MAX_SIDE", "VIDEO_SUFFIXES", "Frame", "Video", "read_frames"]

MAX_SIDE = 8192
_USUAL_FPS = 30.0
_SEEK_MARGIN = 1.0
# OpenCV reports a packet it can't decode as it reports the end, so the end is this many failures in a row.
_FAILURES_AT_END = 300


def read_frames(path: str | Path) -> Iterator[Frame]:
    """Every frame of a video, upright, with strictly rising times."""
    with Video(path) as video:
        for time in video.times():
            yield Frame(time, video.image())


class Video:
    """An open video. `times` steps through it, and `image` is paid for only where it is wanted."""

    def __init__(self, path: str | Path, *, threads: int = 1) -> None:
        self.path = Path(path)
        self._threads = threads
        with open_input(path) as file:
            if not file.read(1):
                raise SigntrellisError(f"{path}: is empty. Copy or record it again.")
            if is_cut_short(file):
                raise self._truncated()
            self._ends_in_zeros = ends_in_zeros(file)
        self._capture = self._open()
        width, height = (
            int(self._capture.get(p)) for p in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)
        )
        if max(width, height) > MAX_SIDE:
            self.close()
            raise SigntrellisError(
                f"{path}: is {width}x{height}, past the limit of {MAX_SIDE} pixels a side. Scale it down."
            )
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps = fps if 1 <= fps <= 480 else _USUAL_FPS
        count = self._capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.stated_duration = count / fps if count > 0 and fps > 0 else 0.0
        """Seconds, by the header: fit only for planning work, since it may be wrong. 0 if there is none."""
        self._stretch = self._pixel_aspect()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._capture.release()

    def times(self, start: float = 0.0) -> Iterator[float]:
        """Step to each frame from `start` seconds on, and yield its time."""
        if start:
            self._seek_before(start)
        time = None
        for time in _rising(self._stamps(), 1 / self.fps):
            if time >= start:
                yield time
        if self._ends_in_zeros and (time or 0) + 3 / self.fps < 0.98 * self.stated_duration:
            raise self._truncated()
        if time is None:
            raise self._unreadable()

    def can_seek(self) -> bool:
        """Whether the stated duration and the timestamps are sound enough to start reading anywhere."""
        near_end = self.stated_duration - 2 * _SEEK_MARGIN
        return abs(self._seek(near_end) - near_end) < 2 * _SEEK_MARGIN

    def image(self) -> np.ndarray:
        """The picture of the frame that `times` last stepped to."""
        decoded, image = self._capture.retrieve()
        if not decoded:
            raise self._unreadable()
        if self._stretch != (1, 1):
            return cv2.resize(image, None, fx=self._stretch[0], fy=self._stretch[1])
        return image

    def tracked_frames(self, start: float = 0.0, end: float = math.inf) -> Generator[Frame]:
        """Only the frames that the tracker would not skip, from `start` until before `end`."""
        last_tick = None
        for time in self.times(start):
            if time >= end:
                return
            if tick_of(time) != last_tick:
                last_tick = tick_of(time)
                yield Frame(time, self.image())

    def _open(self) -> cv2.VideoCapture:
        # An absolute path, so that FFmpeg can't take a name with a colon for an address.
        name: Any = str(self.path.absolute())
        if os.name == "posix":
            # OpenCV crashes on text that holds a name's undecodable bytes.
            name = os.fsencode(name)
        capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, self._threads])
        if not capture.isOpened():
            raise self._unreadable()
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return capture

    def _pixel_aspect(self) -> tuple[float, float]:
        """How much to stretch x and y to make pixels square, as DVD and camcorder footage needs."""
        wide, high = self._capture.get(cv2.CAP_PROP_SAR_NUM), self._capture.get(cv2.CAP_PROP_SAR_DEN)
        if min(wide, high) <= 0 or not 0.02 < abs(math.log(wide / high)) < 1.2:
            return 1, 1
        turned = self._capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        return (1, wide / high) if turned else (wide / high, 1)

    def _seek_before(self, time: float) -> None:
        # OpenCV seeks by frame count, so at a variable rate it may land late.
        margin = _SEEK_MARGIN
        while margin < time:
            if 0 < self._seek(time - margin) < time:
                return
            margin *= 4
        self.close()
        self._capture = self._open()

    def _seek(self, time: float) -> float:
        """Step to a frame near `time`, and return its timestamp, or 0 if there is none."""
        self._capture.set(cv2.CAP_PROP_POS_MSEC, time * 1000)
        return next(self._stamps(), 0)

    def _stamps(self) -> Iterator[float]:
        while any(self._capture.grab() for _ in range(_FAILURES_AT_END)):
            yield self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000

    def _truncated(self) -> SigntrellisError:
        return SigntrellisError(
            f"{self.path}: is truncated: it stops before its end. Copy or record it again."
        )

    def _unreadable(self) -> SigntrellisError:
        return SigntrellisError(
            f"{self.path}: has no picture that can be read (it is sound only, damaged or not a video). "
            "Check that it plays, and save it as an H.264 MP4."
        )


def _rising(stamps: Iterator[float], period: float) -> Iterator[float]:
    """Mend timestamps that repeat, stay at zero or start again, without drifting from the sound ones."""
    time, previous, offset = -period, -math.inf, 0.0
    for stamp in stamps:
        if stamp > previous:
            time = max(stamp + offset, time + 1e-3, 0.0)
            previous = stamp
        else:
            time += period
            if 0 < stamp < previous - 1:
                previous, offset = stamp, time - stamp
        yield time

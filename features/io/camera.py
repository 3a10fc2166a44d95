"""Live sources of frames: a camera, or a video file played as a camera would be."""

import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

from ..errors import SigntrellisError
from .media import TRACKING_RATE, Frame, tick_of
from .opencv import cv2
from .video import Video

_DEVICES = Path("/dev")
_DEVICE_NAMES = Path("/sys/class/video4linux")
_MOST_CAMERAS = 10
_SILENCE_LIMIT = 8.0
_NO_CAMERA_ADVICE = "run `signtrellis cameras` to list them, or play a video with --source FILE"


class Camera(NamedTuple):
    number: int
    name: str
    width: int
    height: int


@contextmanager
def open_source(
    source: int | str | Path, *, realtime: bool = True, every_frame: bool = True
) -> Iterator[Iterable[Frame]]:
    """Open a camera by number or a video by path. A reader that falls behind gets only the newest frame.

    Without `realtime` a video waits for its reader. Without `every_frame` it leaves out the frames that
    the tracker would skip, which saves work.
    """
    if isinstance(source, int):
        with closing(_CameraSource(source)) as camera:
            yield camera
    else:
        with Video(source) as video:
            yield _play(video, realtime, every_frame)


def list_cameras() -> list[Camera]:
    """The cameras that give a picture now."""
    numbers = _linux_numbers() if sys.platform == "linux" else range(_MOST_CAMERAS)
    cameras, refusals = [], []
    for number in numbers:
        try:
            capture = _open_camera(number)
        except SigntrellisError as refusal:
            refusals.append(refusal)
            continue
        size = (int(capture.get(side)) for side in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        cameras.append(Camera(number, _name_of(number), *size))
        capture.release()
    if refusals and not cameras:
        raise refusals[0]
    return cameras


def _play(video: Video, realtime: bool, every_frame: bool) -> Iterator[Frame]:
    started = last_tick = None
    for moment in video.times():
        if tick_of(moment) == last_tick and not every_frame:
            continue
        if realtime:
            started = time.monotonic() - moment if started is None else started
            early = started + moment - time.monotonic()
            # Late is when the next frame that would be given is already due.
            if -early > max(1 / video.fps, 0 if every_frame else 1 / TRACKING_RATE):
                continue
            time.sleep(max(early, 0))
        last_tick = tick_of(moment)
        yield Frame(moment, video.image())


class _CameraSource:
    """A thread empties the camera's buffer all the time, so that old frames never queue in it."""

    def __init__(self, number: int) -> None:
        self._number = number
        self._capture = _open_camera(number)
        self._newest: SimpleQueue[Frame | None] = SimpleQueue()
        self._running = True
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __iter__(self) -> Iterator[Frame]:
        with suppress(Empty):
            while frame := self._newest.get(timeout=_SILENCE_LIMIT):
                yield frame
        raise SigntrellisError(
            f"Camera {self._number} stopped sending pictures. Plug it in again and start again."
        )

    def close(self) -> None:
        self._running = False
        self._reader.join(timeout=1)

    def _read(self) -> None:
        started = time.perf_counter()
        with suppress(cv2.error):
            while self._running and (image := _next_image(self._capture)) is not None:
                with suppress(Empty):
                    self._newest.get_nowait()
                self._newest.put(Frame(time.perf_counter() - started, image))
        self._capture.release()
        self._newest.put(None)


def _next_image(capture: cv2.VideoCapture) -> cv2.typing.MatLike | None:
    """Cameras fail a read or two while they wake or refocus."""
    for _ in range(10):
        received, image = capture.read()
        if received:
            return image
        time.sleep(0.05)
    return None


def _open_camera(number: int) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(number)
    if capture.isOpened() and _next_image(capture) is not None:
        return capture
    opened = capture.isOpened()
    capture.release()
    raise SigntrellisError(_why_no_picture(number, opened))


def _why_no_picture(number: int, opened: bool) -> str:
    device = _DEVICES / f"video{number}"
    if opened or (sys.platform == "linux" and os.access(device, os.R_OK | os.W_OK)):
        return f"Camera {number} is busy or gives no picture. Close other programs that use it and try again."
    if sys.platform == "linux" and device.exists():
        return f"No permission to use camera {number}. Run `sudo usermod -aG video $USER` and log in again."
    if sys.platform == "linux":
        return f"There is no camera {number}. Plug one in, {_NO_CAMERA_ADVICE}."
    settings = "System Settings > Privacy & Security" if sys.platform == "darwin" else "Settings > Privacy"
    return (
        f"Camera {number} is missing, busy or not permitted. Allow your terminal to use it in "
        f"{settings} > Camera, {_NO_CAMERA_ADVICE}."
    )


def _linux_numbers() -> list[int]:
    suffixes = (device.name.removeprefix("video") for device in _DEVICES.glob("video*"))
    return sorted(int(suffix) for suffix in suffixes if suffix.isdigit())


def _name_of(number: int) -> str:
    try:
        return (_DEVICE_NAMES / f"video{number}" / "name").read_text(errors="replace").strip()
    except OSError:
        return f"Camera {number}"

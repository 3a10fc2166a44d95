"""This computer's own cameras: their names, their pictures, and why they give none."""

import os
import platform
import re
import sys
import time
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import SigntrellisError
from ..native import native_logs_hidden
from .feed import Tell
from .opencv import cv2

_DEVICES = Path("/dev")
_DEVICE_NAMES = Path("/sys/class/video4linux")
_PERMISSION_SECONDS = 30
# Cameras fail a read or two while they wake or refocus.
_MOST_FAILED_READS = 10
# A Raspberry Pi's receivers for a camera module, and the picture processors that it has even without one.
_PI_RECEIVER = re.compile("unicam|rp1-cfe")
_PI_PROCESSOR = re.compile("bcm2835-(codec|isp)|pispbe|rpivid|rpi-hevc")
_ADVICE = "run `signtrellis cameras` to list them, or play a video with --source FILE"
_MAC_SETTINGS = "System Settings > Privacy & Security > Camera"


class Listing(NamedTuple):
    """A camera as the system lists it, without switching it on."""

    number: int
    name: str
    backend: int = cv2.CAP_ANY
    """The OpenCV backend that counts it as `number`."""

    @property
    def is_pi_module(self) -> bool:
        return bool(_PI_RECEIVER.match(self.name))


def listings() -> list[Listing]:
    """The cameras that are plugged in, by number."""
    if sys.platform == "linux":
        suffixes = (device.name.removeprefix("video") for device in _DEVICES.glob("video*"))
        found = sorted(Listing(int(it), _linux_name(int(it))) for it in suffixes if it.isdigit())
        return [listing for listing in found if not _PI_PROCESSOR.match(listing.name)]
    if sys.platform == "win32" and platform.machine() == "ARM64":
        return _directshow_listings()
    from cv2_enumerate_cameras import enumerate_cameras, supported_backends  # pyright: ignore

    # As OpenCV does: on Windows, DirectShow has the numbers that Media Foundation lacks.
    by_number: dict[int, Listing] = {}
    for backend in supported_backends:
        for camera in enumerate_cameras(backend):
            by_number.setdefault(camera.index, Listing(camera.index, camera.name, backend))
    return sorted(by_number.values())


class Webcam:
    """A `feed.Device`. Make it on the main thread, where macOS asks for permission."""

    def __init__(self, number: int, tell: Tell) -> None:
        self.name = f"camera {number}"
        present = listings()
        self._listing = next((it for it in present if it.number == number), Listing(number, ""))
        self._namesakes = [it for it in present if it.name == self._listing.name]
        self._rank = self._namesakes.index(self._listing) if self._namesakes else 0
        self._opened = False
        # A phone that stands in for a Mac's camera is slow to wake.
        self.patience = 2.0 if self._listing.is_pi_module else 4.0 if sys.platform == "linux" else 15.0
        if sys.platform != "linux" and not self._namesakes:
            raise SigntrellisError(self.why_no_picture())
        self._permitted = self._await_permission(tell) if sys.platform == "darwin" else None

    def find(self) -> bool:
        """By name: a camera may come back under another number, and another camera may take its own."""
        if not self._namesakes:
            return True
        present = [it for it in listings() if it.name == self._listing.name]
        if len(present) < len(self._namesakes):
            return False
        self._listing = present[self._rank]
        return True

    def pictures(self) -> Generator[np.ndarray | None]:
        with suppress(cv2.error):
            capture, self._permitted = self._permitted or self._open(), None
            try:
                self._opened, failures = capture.isOpened(), 0
                while self._opened and failures < _MOST_FAILED_READS:
                    received, picture = capture.read()
                    yield picture if received else None
                    failures = 0 if received else failures + 1
                    if failures:
                        time.sleep(0.05)
            finally:
                capture.release()

    def why_no_picture(self) -> str:
        number = self._listing.number
        device = _DEVICES / f"video{number}"
        if sys.platform == "linux" and device.exists() and not os.access(device, os.R_OK | os.W_OK):
            return (
                f"No permission to use camera {number}. Run `sudo usermod -aG video $USER` and log in again."
            )
        if self._listing.is_pi_module:
            return (
                f"Camera {number} is a Raspberry Pi camera module, which OpenCV can't read. Use a USB "
                "webcam, or run `rpicam-vid -n -t 0 --codec mjpeg --listen -o tcp://127.0.0.1:8888` in "
                "another terminal and add --source tcp://127.0.0.1:8888."
            )
        if not self._namesakes and not self._opened:
            return f"There is no camera {number}. Plug one in, {_ADVICE}."
        busy = f"Camera {number} is busy or gives no picture. Close other programs that use it"
        if sys.platform == "win32":
            return f"{busy}, and let desktop apps use it in Settings > Privacy > Camera."
        return f"{busy} and try again."

    def _open(self) -> cv2.VideoCapture:
        return cv2.VideoCapture(self._listing.number, self._listing.backend)

    def _await_permission(self, tell: Tell) -> cv2.VideoCapture:
        """OpenCV asks macOS, waits a tenth of a second for the answer and gives up, so it is asked again."""
        deadline, told = time.monotonic() + _PERMISSION_SECONDS, False
        while time.monotonic() < deadline:
            with native_logs_hidden():
                capture = self._open()
            if capture.isOpened():
                return capture
            if not told:
                tell(
                    f"Click Allow when macOS asks about the camera. If it doesn't ask, see {_MAC_SETTINGS}.",
                    False,
                )
                told = True
            time.sleep(0.5)
        raise PermissionRefusedError(
            f"macOS did not allow the camera. Switch on your terminal in {_MAC_SETTINGS}, and start again."
        )


class PermissionRefusedError(SigntrellisError):
    """It holds for every camera."""


def _linux_name(number: int) -> str:
    try:
        return (_DEVICE_NAMES / f"video{number}" / "name").read_text(errors="replace").strip()
    except OSError:
        return "Camera"


def _directshow_listings() -> list[Listing]:
    """For Windows on ARM, where cv2-enumerate-cameras has no build. FFmpeg lists them in OpenCV's order."""
    from av.device import enumerate_input_devices
    from av.error import FFmpegError

    with suppress(FFmpegError):  # Raised when there is none.
        cameras = [device for device in enumerate_input_devices("dshow") if "video" in device.media_types]
        return [Listing(number, it.description, cv2.CAP_DSHOW) for number, it in enumerate(cameras)]
    return []

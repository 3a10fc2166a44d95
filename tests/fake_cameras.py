"""Cameras that behave as OpenCV's do on each system, by its source in `modules/videoio`."""

import os
import queue
import sys
import threading
from functools import partial
from types import SimpleNamespace

import numpy as np

from signtrellis.features.io import feed, webcam
from signtrellis.features.io.opencv import cv2

QUICK = partial(feed.FeedConfig, pause=0.01, poll=0.01, silence=60, retry=0.01, release=0.01)


class Camera:
    """A read blocks until the camera is shown a picture. Shown None, it is unplugged."""

    def __init__(self, name, *shades):
        self.name, self.plugged, self.users, self.reads = name, True, 0, 0
        self.pictures = queue.SimpleQueue()
        self.show(*shades)

    def show(self, *shades):
        for shade in shades:
            self.pictures.put(None if shade is None else np.full((4, 6, 3), shade, np.uint8))


class Computer:
    """Stands for the system, for `cv2.VideoCapture` and for the package that lists cameras."""

    def __init__(self, monkeypatch, folder, system="linux"):
        self.system, self.cameras, self.opened, self.opening_threads = system, {}, [], set()
        self.now, self.allowed_at = 0.0, 0.0
        self._folder = folder
        monkeypatch.setattr(cv2, "VideoCapture", partial(_Capture, self))
        monkeypatch.setattr(feed, "FeedConfig", QUICK)
        monkeypatch.setattr(webcam, "sys", SimpleNamespace(platform=system))
        monkeypatch.setattr(webcam, "platform", SimpleNamespace(machine=lambda: "AMD64"))
        monkeypatch.setattr(webcam, "time", SimpleNamespace(monotonic=lambda: self.now, sleep=self._sleep))
        monkeypatch.setattr(webcam, "_DEVICES", folder)
        monkeypatch.setattr(webcam, "_DEVICE_NAMES", folder / "names")
        backends = (cv2.CAP_MSMF, cv2.CAP_DSHOW) if system == "win32" else (cv2.CAP_AVFOUNDATION,)
        lister = SimpleNamespace(supported_backends=backends, enumerate_cameras=self._enumerate)
        monkeypatch.setitem(sys.modules, "cv2_enumerate_cameras", lister)

    def plug(self, number, camera):
        self.cameras[number] = camera
        (self._folder / f"names/video{number}").mkdir(parents=True, exist_ok=True)
        (self._folder / f"names/video{number}/name").write_text(f"{camera.name}\n")
        (self._folder / f"video{number}").touch()
        return camera

    def unplug(self, number):
        (self._folder / f"video{number}").unlink()
        self.cameras.pop(number).show(None)

    def _sleep(self, seconds):
        self.now += seconds

    def _enumerate(self, backend):
        """Media Foundation does not see virtual cameras."""
        seen = [it for it in self.cameras.items() if backend != cv2.CAP_MSMF or "Virtual" not in it[1].name]
        return [SimpleNamespace(index=number, name=camera.name) for number, camera in seen]


class _Capture:
    def __init__(self, computer, number, backend):
        computer.opened.append((number, backend))
        computer.opening_threads.add(threading.current_thread())
        self._camera = computer.cameras.get(number) if computer.now >= computer.allowed_at else None
        if self._camera:
            self._camera.users += 1
        elif computer.system != "linux":
            os.write(2, b"OpenCV: camera failed to properly initialize!\n")

    def isOpened(self):
        return self._camera is not None

    def read(self):
        self._camera.reads += 1
        picture = self._camera.pictures.get() if self._camera.plugged else None
        self._camera.plugged = picture is not None
        return self._camera.plugged, picture

    def release(self):
        if self._camera:
            self._camera.users -= 1

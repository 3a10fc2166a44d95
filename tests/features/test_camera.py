import os
import queue
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from drawn_hand import blank, write_video
from running import until

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io import camera
from signtrellis.features.io.camera import list_cameras, open_source

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux says why a camera won't open")


class Webcam:
    """Stands for `cv2.VideoCapture`. It gives the pictures it is shown, until it is shown None."""

    def __init__(self):
        self.opens, self.plugged, self.released = True, True, False
        self.reads = 0
        self.pictures = queue.SimpleQueue()
        self.show(0)

    def show(self, *shades):
        for shade in shades:
            self.pictures.put(None if shade is None else np.full((4, 6, 3), shade, np.uint8))

    def isOpened(self):
        return self.opens

    def read(self):
        self.reads += 1
        picture = self.pictures.get() if self.plugged else None
        self.plugged = picture is not None
        return self.plugged, picture

    def get(self, name):
        return 6 if name == camera.cv2.CAP_PROP_FRAME_WIDTH else 4

    def release(self):
        self.released = True


@pytest.fixture
def webcam(monkeypatch, tmp_path):
    webcam = Webcam()
    monkeypatch.setattr(camera.cv2, "VideoCapture", lambda _: webcam)
    monkeypatch.setattr(camera, "_DEVICES", tmp_path)
    monkeypatch.setattr(camera, "_DEVICE_NAMES", tmp_path / "names")
    yield webcam
    webcam.show(None)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    clock.monotonic = lambda: clock.now
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(camera, "time", clock)
    return clock


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "a.mp4", [blank((32, 24))] * 90)


def test_a_slow_reader_gets_the_cameras_newest_frame(webcam):
    with open_source(0) as source:
        webcam.show(1, 2, 3)
        until(lambda: webcam.reads == 5)  # One on opening, three pictures, and one that waits.
        assert next(iter(source)).image[0, 0, 0] == 3
        webcam.show(4)
    assert webcam.released


def test_an_unplugged_camera_gives_one_line(webcam):
    webcam.show(1, None)
    with open_source(0) as source, pytest.raises(SigntrellisError, match=r"Camera 0 stopped.*Plug it in"):
        list(source)
    assert webcam.released


def test_a_camera_that_hangs_gives_the_same_line(webcam, monkeypatch):
    monkeypatch.setattr(camera, "_SILENCE_LIMIT", 0.05)
    with open_source(0) as source, pytest.raises(SigntrellisError, match="Camera 0 stopped"):
        list(source)


def test_a_camera_that_opens_without_a_picture_is_busy(webcam):
    webcam.plugged = False
    with pytest.raises(SigntrellisError, match=r"busy.*Close other programs"), open_source(0):
        pass
    assert webcam.released


@on_linux
def test_missing_busy_and_forbidden_cameras_are_told_apart(webcam, tmp_path, monkeypatch):
    webcam.opens = False
    assert list_cameras() == []
    with pytest.raises(SigntrellisError, match=r"no camera 0.*--source FILE"), open_source(0):
        pass
    (tmp_path / "video0").touch()
    with pytest.raises(SigntrellisError, match="busy"), open_source(0):
        pass
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(SigntrellisError, match=r"No permission.*usermod"):
        list_cameras()


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_other_systems_are_sent_to_their_privacy_settings(webcam, monkeypatch, platform):
    webcam.opens = False
    monkeypatch.setattr(camera, "sys", SimpleNamespace(platform=platform))
    with pytest.raises(SigntrellisError, match=r"Privacy.* > Camera"), open_source(0):
        pass


@on_linux
def test_cameras_are_listed_by_name(webcam, tmp_path):
    (tmp_path / "video2").touch()
    (tmp_path / "names/video2").mkdir(parents=True)
    (tmp_path / "names/video2/name").write_text("Front camera\n")
    assert list_cameras() == [(2, "Front camera", 6, 4)]


def test_a_file_plays_at_its_own_speed(clip, clock):
    with open_source(clip) as source:
        assert [clock.now - frame.time for frame in source] == pytest.approx([100] * 90)


@pytest.mark.parametrize("every_frame", [True, False])
def test_a_slow_machine_drops_frames_and_never_lags(clip, clock, every_frame):
    lags = []
    with open_source(clip, every_frame=every_frame) as source:
        for frame in source:
            lags.append(clock.now - 100 - frame.time)
            clock.sleep(0.21)
    assert 14 <= len(lags) < 20
    assert max(lags) < 1 / 15


def test_a_short_stall_loses_no_frame_that_would_be_tracked(clip, clock):
    with open_source(clip, every_frame=False) as source:
        for index, _ in enumerate(source):
            clock.sleep(0.12 if index % 5 == 0 else 0.01)
        assert index == 44


def test_without_realtime_a_file_waits_for_its_reader(clip, clock):
    with open_source(clip, realtime=False) as source:
        assert len([clock.sleep(1) for _ in source]) == 90

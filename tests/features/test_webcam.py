import math
import os
import threading
from functools import partial
from itertools import islice
from types import SimpleNamespace

import pytest
from fake_cameras import QUICK, Camera, Computer
from running import until

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io import feed, webcam
from signtrellis.features.io.camera import list_cameras, open_source
from signtrellis.features.io.opencv import cv2

SYSTEMS = ["linux", "darwin", "win32"]


@pytest.fixture
def computer(request, monkeypatch, tmp_path):
    computer = Computer(monkeypatch, tmp_path, getattr(request, "param", "linux"))
    yield computer
    for camera in computer.cameras.values():
        camera.show(None)


def on(*systems):
    return pytest.mark.parametrize("computer", systems, indirect=True)


class Lines(list):
    def __call__(self, line, good):
        self.append(line)


def next_frame(frames):
    return next(filter(None, islice(frames, 5000)))


def refusal(number=0):
    with pytest.raises(SigntrellisError) as raised, open_source(number):
        pass
    return str(raised.value)


def test_a_slow_reader_gets_the_cameras_newest_frame(computer):
    camera = computer.plug(0, Camera("Front", 0))
    with open_source(0) as source:
        camera.show(1, 2, 3)
        until(lambda: camera.reads == 5)  # One on opening, three pictures, and one that waits.
        assert next_frame(source).image[0, 0, 0] == 3
    camera.show(4)
    until(lambda: camera.users == 0)


@on(*SYSTEMS)
def test_an_unplugged_camera_is_awaited_and_found_under_its_new_number(computer, monkeypatch, capfd):
    monkeypatch.setattr(feed, "_clock", lambda: computer.now)
    first, told = computer.plug(0, Camera("Desk", 0)), Lines()
    with open_source(0, tell=told) as source:
        frames = iter(source)
        first.show(1)
        before = next_frame(frames)
        computer.unplug(0)
        phone = computer.plug(0, Camera("Phone", 9))
        until(lambda: next(frames) is None and told)
        assert list(islice(frames, 5)) == [None] * 5
        computer.now += 3600
        computer.plug(1, Camera("Desk", 2))
        after = next_frame(frames)
    assert told == ["Lost camera 0. Waiting for it to come back…", "Regained camera 0."]
    assert (after.image[0, 0, 0], first.users, phone.reads) == (2, 0, 0)
    assert after.time - before.time >= 3600
    assert capfd.readouterr().err == ""


def test_a_camera_that_hangs_after_sleep_is_opened_again(computer, monkeypatch):
    monkeypatch.setattr(feed, "FeedConfig", partial(QUICK, silence=0.03))
    hung, told = computer.plug(0, Camera("Front", 0)), Lines()
    with open_source(0, tell=told) as source:
        computer.plug(0, Camera("Front", 7))
        assert next_frame(source).image[0, 0, 0] == 7
    assert [line.split()[0] for line in told] == ["Lost", "Regained"]
    hung.show(1)
    until(lambda: hung.users == 0)


def test_a_short_stall_is_no_loss(computer):
    camera, told = computer.plug(0, Camera("Front", 0)), Lines()
    with open_source(0, tell=told) as source:
        frames = iter(source)
        assert list(islice(frames, 3)) == [None] * 3
        camera.show(5)
        assert next_frame(frames).image[0, 0, 0] == 5
    assert (told, len(computer.opened)) == ([], 1)


@on(*SYSTEMS)
def test_missing_and_busy_cameras_are_told_apart_without_native_noise(computer, capfd):
    assert list_cameras() == []
    assert refusal().startswith("There is no camera 0. Plug one in")
    camera = computer.plug(0, Camera("Front", None))
    assert refusal().startswith("Camera 0 is busy or gives no picture. Close other programs")
    assert ("Privacy > Camera" in refusal()) == (computer.system == "win32")
    assert (camera.users, capfd.readouterr().err) == (0, "")


def test_linux_says_how_to_get_permission(computer, monkeypatch):
    computer.plug(0, Camera("Front"))
    computer.allowed_at = math.inf
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(SigntrellisError, match=r"No permission.*usermod"):
        list_cameras()


@on("darwin")
def test_macos_is_asked_again_on_the_main_thread_until_the_user_clicks(computer, capfd):
    computer.plug(0, Camera("FaceTime HD Camera", 0))
    computer.allowed_at, told = 25, Lines()
    with open_source(0, tell=told):
        assert [line[:11] for line in told] == ["Click Allow"]
    assert computer.opening_threads == {threading.main_thread()}
    assert capfd.readouterr().err == ""


@on("darwin")
def test_macos_is_given_half_a_minute_for_all_cameras(computer):
    for number in (0, 1):
        computer.plug(number, Camera("Camera"))
    computer.allowed_at = math.inf
    with pytest.raises(SigntrellisError, match="Privacy & Security > Camera"):
        list_cameras()
    assert computer.now == 30


@on(*SYSTEMS)
def test_cameras_are_listed_by_name_and_no_other_number_is_tried(computer):
    computer.plug(0, Camera("Ana’s iPhone", 0))
    computer.plug(1, Camera("OBS Virtual Camera", 0))
    assert list_cameras() == [(0, "Ana’s iPhone", 6, 4), (1, "OBS Virtual Camera", 6, 4)]
    assert [number for number, _ in computer.opened] == [0, 1]
    if computer.system == "win32":
        assert [backend for _, backend in computer.opened] == [cv2.CAP_MSMF, cv2.CAP_DSHOW]


@on("win32")
def test_windows_on_arm_takes_the_names_from_ffmpeg(computer, monkeypatch):
    device = pytest.importorskip("av.device", reason="Windows on ARM has a PyAV with this module")
    kinds = {"Microphone": ["audio"], "Surface Camera": ["video"]}
    devices = [device.DeviceInfo("@device_pnp", name, False, kind) for name, kind in kinds.items()]
    monkeypatch.setattr(device, "enumerate_input_devices", lambda _: devices)
    monkeypatch.setattr(webcam, "platform", SimpleNamespace(machine=lambda: "ARM64"))
    assert webcam.listings() == [(0, "Surface Camera", cv2.CAP_DSHOW)]


def test_a_raspberry_pis_module_fails_within_five_seconds_and_says_what_works(computer, monkeypatch):
    for number, name in {
        0: "rp1-cfe-csi2_ch0",
        1: "rp1-cfe-embedded",
        19: "rpivid",
        20: "pispbe-input",
    }.items():
        computer.plug(number, Camera(name))
    waits = []
    monkeypatch.setattr(feed._Connection, "take", lambda _, seconds: waits.append(seconds))
    with pytest.raises(SigntrellisError, match=r"Raspberry Pi camera module.*rpicam-vid.*--source tcp:"):
        list_cameras()
    assert sum(waits) + QUICK.func().release < 5

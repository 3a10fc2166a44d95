"""A video file played as a camera would be."""

from types import SimpleNamespace

import pytest
from drawn_hand import blank, write_video

from signtrellis.features.io import camera
from signtrellis.features.io.camera import open_source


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

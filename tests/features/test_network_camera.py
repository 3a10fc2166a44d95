"""Real streams, served on loopback."""

import json
import signal
import traceback
from contextlib import ExitStack
from itertools import islice

import numpy as np
import psutil
import pytest
from drawn_hand import sign_pictures, write_video
from running import Running, run
from stream_servers import LOGIN, free_port, http_camera, jpeg, rtsp_camera, tcp_camera

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io.address import StreamAddress
from signtrellis.features.io.camera import open_source

pytestmark = pytest.mark.slow

RED, BLUE = (np.full((48, 64, 3), colour, np.uint8) for colour in ((0, 0, 200), (200, 0, 0)))


def next_frame(frames):
    return next(filter(None, islice(frames, 600)))


def playlist(segment):
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{segment}\n#EXT-X-ENDLIST\n".encode()


def refusal(address):
    with pytest.raises(SigntrellisError) as raised, open_source(StreamAddress(address)):
        pass
    assert "s3cr" not in "".join(traceback.format_exception(raised.value))
    return str(raised.value)


@pytest.mark.parametrize("camera", [http_camera, rtsp_camera, tcp_camera])
def test_a_camera_that_restarts_is_regained_after_a_gap(camera, capfd):
    port, told = free_port(), []
    with ExitStack() as reading:
        with camera(port, [RED]) as address:
            frames = iter(
                reading.enter_context(open_source(StreamAddress(address), tell=lambda *it: told.append(it)))
            )
            before = next_frame(frames)
        assert any(told for _ in islice(frames, 600))
        assert not any(islice(frames, 8))
        with camera(port, [BLUE]):
            after = next_frame(frames)
    shown = address.replace(f"{LOGIN}@", "")
    assert told == [
        (f"Lost the camera at {shown}. Waiting for it to come back…", False),
        (f"Regained the camera at {shown}.", True),
    ]
    assert before.image == pytest.approx(RED, abs=8)
    assert after.image == pytest.approx(BLUE, abs=8)
    assert after.time - before.time > 1
    assert capfd.readouterr() == ("", "")


def test_a_camera_that_freezes_is_lost_and_regained():
    told = []
    with (
        rtsp_camera(free_port(), [RED]) as address,
        open_source(StreamAddress(address), tell=lambda _, good: told.append(good)) as source,
    ):
        frames = iter(source)
        (server,) = (child for child in psutil.Process().children() if child.name() == "mediamtx")
        server.suspend()
        try:
            assert any(told for _ in islice(frames, 600))
        finally:
            server.resume()
        assert next_frame(frames).image == pytest.approx(RED, abs=8)
    assert told == [False, True]


@pytest.mark.parametrize("camera", [http_camera, rtsp_camera])
def test_a_wrong_password_path_or_port_gives_one_line(camera):
    with camera(free_port(), [RED]) as address:
        assert "refuses the user name or password" in refusal(address.replace("s3cr", "s3cr3"))
        assert "can't be reached" in refusal(address.replace("/video", "/other?password=s3cr"))
    assert "can't be reached (Connection refused)" in refusal(address)


def test_what_is_not_a_live_stream_is_refused(tmp_path):
    clip = write_video(tmp_path / "a.ts", [RED] * 9)
    files = {
        "/": b"<html>Camera</html>",
        "/shot.jpg": jpeg(RED),
        "/a.ts": clip.read_bytes(),
        "/local.m3u8": playlist(clip.as_uri()),
    }
    with http_camera(free_port(), [RED], files) as address:
        for path in files:
            assert "sends no live video" in refusal(address.replace("/video", path))


def test_segments_are_played_at_their_own_pace(tmp_path):
    files = {
        "/a.ts": write_video(tmp_path / "a.ts", [RED] * 60, fps=15).read_bytes(),
        "/a.m3u8": playlist("a.ts"),
    }
    with (
        http_camera(free_port(), [RED], files) as address,
        open_source(StreamAddress(address.replace("/video", "/a.m3u8"))) as source,
    ):
        times = [frame.time for frame in islice(source, 10) if frame]
    assert times[-1] - times[0] > 0.4


def test_a_sign_is_taught_and_recognised_over_rtsp_and_the_password_goes_nowhere(tmp_path):
    with rtsp_camera(free_port(), sign_pictures("wave", fps=15, rest=0.8)) as address:
        source = ["--source", address, "--no-window"]
        taught = run("teach", "wave", *source, "--countdown", 0, "--takes", 2, cwd=tmp_path)
        assert taught.returncode == 0, taught.stderr
        with Running(
            "live", *source, "--model", "my-signs", "--json", "--sensitivity", 0.9, cwd=tmp_path
        ) as live:
            found = json.loads(live.wait_for('"sign"'))
            live.process.send_signal(signal.SIGINT)
            assert live.end() == 0
    assert (found["sign"], found["input"]) == ("wave", address.replace(f"{LOGIN}@", ""))
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert "s3cr" not in f"{taught.stdout}{taught.stderr}{live.output}{stored}"

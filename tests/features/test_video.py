import os
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from drawn_hand import write_video
from running import run

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io.video import MAX_SIDE, Video, _rising, read_frames

FORMATS = {
    "a.mp4": {},
    "streamable.mp4": {"muxer": {"movflags": "faststart"}},
    "fragmented.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "a.mov": {},
    "a.mkv": {},
    "a.ts": {},
    "camcorder.m2ts": {},
    "browser.webm": {"codec": "libvpx", "muxer": {"live": "1"}},
    "a.avi": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "a.gif": {"codec": "gif", "pixels": "rgb8"},
}


def noise(count=30):
    return np.random.default_rng(0).integers(0, 256, (count, 48, 64, 3), np.uint8)


def times(path):
    return np.array([frame.time for frame in read_frames(path)])


@pytest.mark.parametrize("name", FORMATS)
def test_a_whole_video_is_read_and_a_truncated_one_refused(tmp_path, name, capfd):
    path = write_video(tmp_path / name, noise(), fps=25, **FORMATS[name])
    assert times(path) == pytest.approx(np.arange(30) / 25, abs=1e-3)
    whole = path.read_bytes()
    for share in (0.2, 0.55, 0.9):
        path.write_bytes(whole[: int(len(whole) * share) | 1])
        with pytest.raises(SigntrellisError, match=f"{name}: is truncated"):
            times(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["streamable.mp4", "a.mkv", "a.avi"])
def test_a_download_that_stopped_in_a_file_of_full_size_is_refused(tmp_path, name):
    path = write_video(tmp_path / name, noise(90), **FORMATS[name])
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    with pytest.raises(SigntrellisError, match="is truncated"):
        times(path)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.gif"])
@pytest.mark.parametrize("trailer", [b"SEFH data that a phone appends", bytes(5000)])
def test_data_after_the_end_is_no_truncation(tmp_path, name, trailer):
    path = write_video(tmp_path / name, noise(), **FORMATS[name])
    path.write_bytes(path.read_bytes() + trailer)
    assert len(times(path)) == 30


def test_a_false_frame_count_is_ignored(tmp_path):
    path = write_video(tmp_path / "a.avi", noise(), **FORMATS["a.avi"])
    content = bytearray(path.read_bytes())
    for offset in (content.index(b"avih") + 24, content.index(b"strh") + 40):
        content[offset : offset + 4] = (900_000).to_bytes(4, "little")
    path.write_bytes(content)
    assert len(times(path)) == 30
    with Video(path) as video:
        assert video.stated_duration > 1000
        assert not video.can_seek()


def test_files_without_a_picture_each_get_their_cause(tmp_path, capfd):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("<html>Not found</html>")
    (tmp_path / "folder.mp4").mkdir()
    with av.open(str(tmp_path / "sound.mp4"), "w") as container:
        stream = container.add_stream("aac", rate=8000)
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        sound.sample_rate = 8000
        container.mux([*stream.encode(sound), *stream.encode()])
    causes = {
        "empty": "is empty",
        "text": "not a video",
        "sound": "sound only",
        "folder": "folder",
        "gone": "no such",
    }
    for name, cause in causes.items():
        with pytest.raises(SigntrellisError, match=rf"^[^\n]*{name}\.mp4: [^\n]*{cause}[^\n]*$"):
            times(tmp_path / f"{name}.mp4")
    assert capfd.readouterr() == ("", "")


def test_frames_past_the_limit_are_refused_on_opening(tmp_path):
    path = write_video(tmp_path / "wide.mp4", np.zeros((2, 16, MAX_SIDE + 16, 3), np.uint8))
    with pytest.raises(SigntrellisError, match=f"limit of {MAX_SIDE}"):
        Video(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")
@pytest.mark.parametrize(
    "name", ["手話 é.mp4", "take 12:30.mp4", "100%d.mp4", os.fsdecode(b"latin-\xe9.mp4")]
)
def test_any_name_opens(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "a.mp4", noise(3)).rename(name)
    assert len(times(name)) == 3


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert next(read_frames(write_video(tmp_path / "dvd.mp4", noise(3), edit=widen))).image.shape == (
        48,
        96,
        3,
    )


@pytest.mark.parametrize(
    ("stamps", "mended"),
    [
        ([0, 0, 0, 0], [0, 0.1, 0.2, 0.3]),
        ([0, 0, 0.2, 0.2, 0.4], [0, 0.1, 0.2, 0.3, 0.4]),
        ([0, 0, 0, 0.1, 0.5], [0, 0.1, 0.2, 0.201, 0.5]),
        ([0, 0.1, 0.7, 0, 0], [0, 0.1, 0.7, 0.8, 0.9]),
        ([0, 5, 0.1, 0.15], [0, 5, 5.1, 5.15]),
        ([0, 5, 0, 0.05, 0.1], [0, 5, 5.1, 5.2, 5.25]),
    ],
)
def test_faulty_timestamps_are_mended(stamps, mended):
    assert list(_rising(iter(stamps), 0.1)) == pytest.approx(mended)


@pytest.mark.parametrize(
    "stamps", [None, [*range(0, 600, 10), *range(600, 900)], [*range(300), *range(300, 900, 10)]]
)
def test_reading_from_the_middle_gives_the_same_frames(tmp_path, stamps):
    path = write_video(tmp_path / "a.mp4", noise(360), stamps=stamps)
    with Video(path) as video:
        expected = [frame for frame in video.tracked_frames() if 8.02 <= frame.time < 11][1:]
    with Video(path) as video:
        found = list(video.tracked_frames(8.02, 11))[-len(expected) :]
    assert [frame.time for frame in found] == [frame.time for frame in expected]
    assert np.array_equal(found[0].image, expected[0].image)


@pytest.mark.parametrize("command", [["extract", "-o", "out"], ["live", "--no-window", "--source"]])
def test_a_missing_libgl_gives_one_line(tmp_path, command):
    write_video(tmp_path / "a.mp4", noise(3))
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    done = run(*command, "a.mp4", cwd=tmp_path, SIGNTRELLIS_CACHE=str(tmp_path))
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert "libGL.so.1" in line
    assert "apt install libgl1" in line

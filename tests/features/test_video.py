import os
import socket
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from drawn_hand import write_video
from running import run

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io.media import tick_of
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
    "a.flv": {"codec": "flv"},
    "a.mpg": {"codec": "mpeg1video"},
    "a.ogv": {"codec": "libvpx"},
    "a.wmv": {"codec": "msmpeg4"},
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
    with pytest.raises(SigntrellisError, match=r"is (truncated|damaged)"):
        times(path)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.gif"])
@pytest.mark.parametrize("trailer", [b"SEFH data that a phone appends", bytes(5000)])
def test_data_after_the_end_is_no_truncation(tmp_path, name, trailer):
    path = write_video(tmp_path / name, noise(), **FORMATS[name])
    path.write_bytes(path.read_bytes() + trailer)
    assert len(times(path)) == 30


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "browser.webm", "a.flv"])
def test_a_hole_is_reported_with_its_place(tmp_path, name, threads, capfd):
    path = write_video(tmp_path / name, noise(200), fps=25, g="10", **FORMATS[name])
    whole = path.read_bytes()
    start, length = len(whole) // 2, len(whole) // 10
    path.write_bytes(whole[:start] + bytes(length) + whole[start + length :])
    with Video(path, threads=threads) as video, pytest.raises(SigntrellisError, match=r"damaged at 0:0[34]"):
        list(video.times())
    assert capfd.readouterr() == ("", "")


def remux(source, target, *, skip=0, shift=0, sound=0):
    """Copy all but the first `skip` packets, `shift` seconds later, and add `sound` seconds of audio."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        video = new.add_stream_from_template(old.streams.video[0])
        audio = new.add_stream("aac", rate=8000) if sound else None
        for packet in [packet for packet in old.demux() if packet.size][skip:]:
            ticks = round(shift / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts + ticks, packet.dts + ticks, video
            new.mux(packet)
        if audio:
            frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound), np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = 8000, 0
            new.mux([*audio.encode(frame), *audio.encode()])
    return target


@pytest.mark.parametrize(
    ("name", "change", "count"),
    [
        *[(f"long sound.{suffix}", {"sound": 4}, 30) for suffix in ("mp4", "mkv", "flv")],
        *[(f"late start.{suffix}", {"shift": 5}, 30) for suffix in ("mp4", "mkv")],
        *[(f"no keyframe first.{suffix}", {"skip": 4}, 20) for suffix in ("mp4", "mkv", "ts")],
        ("edit list.mp4", {"shift": -0.2}, 25),
    ],
)
def test_an_edited_video_is_not_called_damaged(tmp_path, name, change, count):
    source = write_video(tmp_path / "source.mp4", noise(), fps=25, g="10")
    assert len(times(remux(source, tmp_path / name, **change))) == count


def test_transport_streams_joined_end_to_end_are_read_whole(tmp_path):
    path = write_video(tmp_path / "a.ts", noise(75), fps=25, g="10")
    path.write_bytes(path.read_bytes() * 2)
    assert times(path) == pytest.approx(np.arange(150) / 25, abs=1e-3)
    with Video(path) as video:
        assert not video.can_seek()


def test_a_rotated_video_is_turned_upright(corpora):
    turned, upright = (
        next(read_frames(corpora / "videos" / name)).image
        for name in ("odd-files/book_rot90.mp4", "asl-words/book.mkv")
    )
    assert np.abs(turned.astype(int) - upright).mean() < 10


def test_a_playlist_under_a_videos_name_reaches_no_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        address = f"http://127.0.0.1:{ours.getsockname()[1]}/a.ts"
        (tmp_path / "a.mp4").write_text(f"ffconcat version 1.0\nfile {address}\n")
        with pytest.raises(SigntrellisError, match="not a video"):
            times(tmp_path / "a.mp4")
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()


def test_a_false_frame_count_is_ignored(tmp_path):
    path = write_video(tmp_path / "a.avi", noise(), **FORMATS["a.avi"])
    content = bytearray(path.read_bytes())
    for offset in (content.index(b"avih") + 24, content.index(b"strh") + 40):
        content[offset : offset + 4] = (900_000).to_bytes(4, "little")
    path.write_bytes(content)
    assert len(times(path)) == 30
    with Video(path) as video:
        assert video.stated_duration < 2 or not video.can_seek()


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


def test_a_file_of_another_kind_is_called_what_it_is(tmp_path):
    (tmp_path / "x.eaf").write_text("<ANNOTATION_DOCUMENT/>")
    with pytest.raises(SigntrellisError, match="is an ELAN file, not a video"):
        Video(tmp_path / "x.eaf")


def test_frames_past_the_limit_are_refused_on_opening(tmp_path):
    path = write_video(tmp_path / "wide.mp4", np.zeros((2, 16, MAX_SIDE + 16, 3), np.uint8))
    with pytest.raises(SigntrellisError, match=f"limit of {MAX_SIDE}"):
        Video(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")
@pytest.mark.parametrize(
    "name",
    [
        "手話 é.mp4",
        "take 12:30.mp4",
        "100%d.mp4",
        "pipe:0.mp4",
        "concat:a|b.mp4",
        os.fsdecode(b"latin-\xe9.mp4"),
    ],
)
def test_any_name_opens(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "a.mp4", noise(3)).rename(name)
    assert len(times(name)) == 3


@pytest.mark.parametrize("width", [2, 50, 64])
def test_every_pixel_of_any_width_keeps_its_colour(tmp_path, width):
    pictures = np.full((2, 18, width, 3), (200, 120, 40), np.uint8)
    frames = list(read_frames(write_video(tmp_path / "a.mp4", pictures)))
    assert np.abs(np.array([frame.image for frame in frames], int) - pictures).max() <= 4


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    assert next(read_frames(write_video(tmp_path / "dvd.mp4", noise(3), edit=widen))).image.shape == (
        48,
        96,
        3,
    )


@pytest.mark.parametrize(
    ("stamps", "fixed"),
    [
        ([0, 0, 0, 0], [0, 0.1, 0.2, 0.3]),
        ([0, 0, 0.2, 0.2, 0.4], [0, 0.1, 0.2, 0.3, 0.4]),
        ([0, 0, 0, 0.1, 0.5], [0, 0.1, 0.2, 0.201, 0.5]),
        ([0, 0.1, 0.7, 0, 0], [0, 0.1, 0.7, 0.8, 0.9]),
        ([0, 5, 0.1, 0.15], [0, 5, 5.1, 5.15]),
        ([0, 5, 0, 0.05, 0.1], [0, 5, 5.1, 5.2, 5.25]),
    ],
)
def test_faulty_timestamps_are_fixed(stamps, fixed):
    assert list(_rising(iter(stamps), 0.1)) == pytest.approx(fixed)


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


@pytest.mark.parametrize("stamps", [None, [*range(20), *range(21, 61, 2)]])
def test_sparing_the_decoder_leaves_the_tracked_frames_as_they_are(tmp_path, stamps):
    pictures = [np.roll(np.indices((48, 64, 3)).sum(axis=0).astype(np.uint8), n, 1) for n in range(40)]
    path = write_video(tmp_path / "a.mp4", pictures, stamps=stamps, bf="3", b_strategy="0")
    firsts = {tick_of(frame.time): frame for frame in list(read_frames(path))[::-1]}
    with Video(path) as video:
        assert len(list(video.times(for_tracking=True))) < len(pictures)
    with Video(path) as video:
        frames = list(video.tracked_frames())
    assert [frame.time for frame in frames] == sorted(frame.time for frame in firsts.values())
    assert all(np.array_equal(frame.image, firsts[tick_of(frame.time)].image) for frame in frames)

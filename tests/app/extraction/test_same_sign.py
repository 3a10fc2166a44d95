"""However a clip was saved, it gives the same sign."""

from fractions import Fraction

import av
import numpy as np
import pytest
from drawn_hand import SIGNS, sign_pictures, write_video

from signtrellis.app.extraction.cast import Cast
from signtrellis.app.extraction.chunks import Chunk, track_chunk
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.io.opencv import cv2
from signtrellis.features.tracker.tracker import Tracker

pytestmark = pytest.mark.slow

UNEVEN = [index for index in range(96) if index % 7 in (0, 1, 3)]


def restamp(path, stamp):
    """Copy an MKV with other timestamps, which no encoder would accept."""
    copy = path.with_stem("restamped")
    with av.open(str(path)) as source, av.open(str(copy), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.stream, packet.time_base = stream, Fraction(1, 30)
            packet.pts = packet.dts = stamp(index)
            target.mux(packet)
    return copy


def turned(path, pictures, quarters):
    """As a phone saves it: sideways, with a note to turn it."""
    sideways = [np.rot90(picture, -quarters) for picture in pictures]
    return write_video(path, sideways, edit=lambda stream: stream.set_display_rotation(90 * quarters))


def in_4k(path, sign):
    pictures = (
        cv2.resize(picture, (3840, 2160)) for picture in sign_pictures(sign, fps=10, frame=(640, 360))
    )
    return write_video(path, pictures, fps=10)


def saved(name, change=lambda picture: picture, fps=30, frame=(320, 240), **options):
    def save(folder, sign):
        return write_video(
            folder / name, map(change, sign_pictures(sign, fps=fps, frame=frame)), fps=fps, **options
        )

    return save


WAYS = {
    "turned left": lambda folder, sign: turned(folder / "a.mp4", sign_pictures(sign), 1),
    "upside down": lambda folder, sign: turned(folder / "a.mov", sign_pictures(sign), 2),
    "turned right": lambda folder, sign: turned(folder / "a.mov", sign_pictures(sign), 3),
    "portrait": saved("a.mp4", lambda picture: np.pad(picture, ((160, 160), (0, 0), (0, 0)), "edge")),
    "mirrored": saved("a.mp4", lambda picture: picture[:, ::-1]),
    "letterboxed": saved("a.mp4", lambda picture: np.pad(picture, ((120, 120), (266, 266), (0, 0)))),
    "10 fps": saved("a.mp4", fps=10),
    "120 fps": saved("a.mp4", fps=120),
    "variable rate": lambda folder, sign: write_video(
        folder / "a.mp4", np.array(sign_pictures(sign, fps=60))[UNEVEN], fps=60, stamps=UNEVEN
    ),
    "repeated stamps": lambda folder, sign: restamp(
        saved("a.mkv")(folder, sign), lambda index: index // 3 * 3
    ),
    "zero stamps": lambda folder, sign: restamp(saved("a.mkv")(folder, sign), lambda _: 0),
    "HEVC": saved("a.MOV", codec="libx265"),
    "10-bit HEVC": saved("a.mov", codec="libx265", pixels="yuv420p10le"),
    "MKV": saved("a.mkv"),
    "browser WebM": saved("a.webm", codec="libvpx-vp9", muxer={"live": "1"}),
    "AVI": saved("a.avi", codec="mpeg4"),
    "GIF": saved("a.gif", fps=20, codec="gif", pixels="rgb8"),
    "4K": lambda folder, sign: in_4k(folder / "a.mp4", sign),
}


@pytest.fixture(scope="module")
def track():
    with Tracker() as tracker:
        yield lambda path: Cast.gather(track_chunk(tracker, Chunk(str(path)))).recording_of(None)


@pytest.fixture(scope="module")
def model(track, tmp_path_factory):
    path = tmp_path_factory.mktemp("takes") / "take.mp4"
    takes = [(sign, sign_pictures(sign, seconds=seconds)) for sign in SIGNS for seconds in (1.0, 1.4)]
    return train_model(
        [Example(track(write_video(path, pictures)), (sign,)) for sign, pictures in takes]
    ).model


@pytest.mark.parametrize(("index", "way"), list(enumerate(WAYS)))
def test_the_same_clip_gives_the_same_sign(track, model, tmp_path, index, way):
    sign = list(SIGNS)[index % len(SIGNS)]
    recording = track(WAYS[way](tmp_path, sign))
    shown = recording.time[np.isfinite(recording.hands[:, int(way == "mirrored"), 0, 0])]
    assert (shown[0], shown[-1]) == pytest.approx((0.25, 1.37), abs=0.13)
    wrist, knuckle = np.nanmean(recording.hands[..., [0, 9], 1], axis=(0, 1))
    assert knuckle < wrist, "the hand is upright"
    assert classify_recording(model, recording).sign == sign


@pytest.mark.parametrize("name", ["book_rot90.mp4", "book_vfr_no_duration.webm"])
def test_odd_files_give_the_hands_of_their_original(track, corpora, name):
    original, odd = (track(corpora / "videos" / path) for path in ("asl-words/book.mkv", f"odd-files/{name}"))
    assert odd.time[-1] == pytest.approx(original.time[-1], abs=0.15)
    places = [np.nanmedian(one.between(1, 3).hands[:, 1, :, :2], axis=0) for one in (original, odd)]
    assert places[1] == pytest.approx(places[0], abs=0.03)

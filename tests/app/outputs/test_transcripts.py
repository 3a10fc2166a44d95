import html
from urllib.parse import urlparse
from urllib.request import url2pathname

import av
import numpy as np
import pandas as pd
import pympi
import pysubs2
import pytest
import srt
import webvtt
from acted_signs import story
from drawn_hand import blank, write_video

from signtrellis.app.datasets import find_clips
from signtrellis.app.extraction.cache import entry_for
from signtrellis.app.outputs.transcripts import WRITERS, Transcript
from signtrellis.app.types import Detection

NAMES = ["hello", "1", "ありがとう", "<b>x</b>", "a & b", "a --> b", r"{\an8}a\Nb", '=1+1,"x"', "@sum", "NA"]
# The signs touch, and the last lies past the first hour.
STARTS = [*np.arange(len(NAMES) - 1) / 2, 3723.25]
FOUND = [Detection(name, start, start + 0.5, 0.875, 0) for name, start in zip(NAMES, STARTS, strict=True)]
EXPECTED = [(it.start, it.end, it.sign) for it in FOUND]


def write_transcript(path, detections, source):
    WRITERS[path.suffix.lower()](path, Transcript(source, detections))


@pytest.fixture
def source(tmp_path):
    (tmp_path / "my film.mp4").touch()
    return tmp_path / "my film.mp4"


@pytest.fixture
def written(tmp_path, source):
    def write(suffix, detections=FOUND):
        write_transcript(tmp_path / "out" / f"a{suffix}", detections, source)
        return tmp_path / "out" / f"a{suffix}"

    return write


def visible(text):
    return text.replace("\u2060", "")


def test_srt_reads_back_and_names_are_not_taken_for_markup(written):
    path = written(".SRT")
    cues = srt.parse(path.read_text(encoding="utf-8"))
    assert [
        (it.start.total_seconds(), it.end.total_seconds(), visible(it.content)) for it in cues
    ] == EXPECTED
    assert [visible(cue.text) for cue in pysubs2.load(str(path))] == NAMES


def test_ffmpeg_shows_a_tag_in_a_name_as_text(written):
    with av.open(str(written(".srt"))) as container:
        shown = [visible(cue.ass.decode()) for packet in container.demux() for cue in packet.decode()]
    assert shown[3].endswith(",<b>x</b>")


def test_webvtt_reads_back(written):
    cues = webvtt.read(str(written(".vtt")))
    assert [visible(html.unescape(cue.text)) for cue in cues] == NAMES
    assert (cues[-1].start, cues[-1].end) == ("01:02:03.250", "01:02:03.750")


def test_elan_reads_back_linked_to_its_video_and_trains_again(written, source):
    path = written(".eaf")
    document = pympi.Eaf(str(path))
    assert [
        (a / 1000, b / 1000, sign) for a, b, sign in document.get_annotation_data_for_tier("signs")
    ] == EXPECTED
    assert [it[2:] for it in document.get_annotation_data_for_tier("confidence")] == [
        ("0.88", it) for it in NAMES
    ]
    (media,) = document.media_descriptors
    assert source.samefile(url2pathname(urlparse(media["MEDIA_URL"]).path))
    assert (media["RELATIVE_MEDIA_URL"], media["MIME_TYPE"]) == ("../my film.mp4", "video/mp4")
    assert [(it.start, it.end, *it.signs) for it in find_clips(path, tiers=["signs"])] == EXPECTED


def test_csv_holds_no_formula_and_is_a_manifest(written, source):
    path = written(".csv")
    table = pd.read_csv(path, keep_default_na=False)
    assert list(table.columns) == ["input", "sign", "start", "end", "confidence"]
    assert list(table.sign) == [f"'{name}" if name[0] in "=@" else name for name in NAMES]
    assert list(table.start) == STARTS and set(table.confidence) == {0.875}
    assert [(it.path, it.start, it.end, *it.signs) for it in find_clips(path)] == [
        (source, *it) for it in EXPECTED
    ]


def test_no_signs_still_make_valid_files(written):
    assert list(srt.parse(written(".srt", []).read_text())) == []
    assert len(webvtt.read(str(written(".vtt", [])))) == 0
    assert pympi.Eaf(str(written(".eaf", []))).get_annotation_data_for_tier("signs") == []
    assert pd.read_csv(written(".csv", [])).empty


def test_control_characters_and_a_one_frame_sign_break_nothing(written):
    odd = [Detection("a\n\n\x00b", 0, 0, 1, 0)]
    assert pympi.Eaf(str(written(".eaf", odd))).get_annotation_data_for_tier("signs") == [
        (0, 1, r"a\n\n\x00b")
    ]
    assert len(list(srt.parse(written(".srt", odd).read_text(encoding="utf-8")))) == 1


def decoded(path):
    with av.open(str(path)) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        frames = list(container.decode(video=0))
    return np.array([it.time for it in frames]), np.array(
        [it.to_ndarray(format="bgr24") for it in frames], int
    )


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_an_annotated_video_keeps_its_frames_and_shows_hands_and_captions_in_time(
    tmp_path, suffix, monkeypatch
):
    monkeypatch.setenv("SIGNTRELLIS_CACHE", str(tmp_path / "cache"))
    write_video(tmp_path / "in.mp4", [blank()] * 80)
    recording = story("hello")
    recording.save(entry_for(tmp_path / "in.mp4"))
    write_transcript(tmp_path / f"out{suffix}", [Detection("žuta", 1, 1.5, 1, 0)], tmp_path / "in.mp4")
    times, pictures = decoded(tmp_path / f"out{suffix}")
    assert times == pytest.approx(np.arange(80) / 30, abs=0.002)
    drawn = (np.abs(pictures - blank()) > 40).any(axis=-1)
    assert not drawn[5].any() and not drawn[70].any()
    assert not drawn[27, 200:].any() and drawn[36, 200:].any()
    x, y = (recording.hands[18, 0, 0, :2] * 240 + [160, 120]).astype(int)
    assert drawn[36, y - 3 : y + 4, x - 3 : x + 4].any()


def test_a_recording_is_drawn_without_its_video(tmp_path):
    story("hello").save(tmp_path / "in.npz")
    write_transcript(tmp_path / "out.mov", [], tmp_path / "in.npz")
    times, pictures = decoded(tmp_path / "out.mov")
    assert times == pytest.approx(story("hello").time, abs=0.002)
    assert np.ptp(pictures[18]) > 100


def test_captions_count_from_the_first_picture_of_a_video_cut_between_keyframes(tmp_path):
    whole = write_video(tmp_path / "whole.ts", [blank()] * 110, g="30")
    with av.open(str(whole)) as source, av.open(str(tmp_path / "in.ts"), "w") as cut:
        stream = cut.add_stream_from_template(source.streams.video[0])
        for packet in [it for it in source.demux() if it.size][4:]:
            packet.stream = stream
            cut.mux(packet)
    write_transcript(tmp_path / "out.mp4", [Detection("yes", 1, 1.5, 1, 0)], tmp_path / "in.ts")
    times, pictures = decoded(tmp_path / "out.mp4")
    captioned = times[(np.abs(pictures - blank()) > 40).any(axis=(1, 2, 3))]
    assert captioned[[0, -1]] == pytest.approx([1, 1.9], abs=0.05)

"""--person and --crop, on a drawn video of two people."""

import shutil
from pathlib import Path

import pympi
import pytest
from calling import call, objects
from drawn_hand import write_video
from drawn_people import pair, side_of

import signtrellis
from signtrellis import Recording
from signtrellis.app.datasets import find_clips, load_clips


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    pictures = [pair(n / 8, "right", *["left"] * (n > 3)) for n in range(12)]
    return write_video(tmp_path_factory.mktemp("pair") / "talk.mp4", pictures, fps=8)


@pytest.fixture(autouse=True)
def in_folder(video, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(video, "talk.mp4")


def last_sides(path):
    return side_of(list(Recording.load(path))[-1])


def test_each_person_gets_a_recording_and_a_choice_replaces_no_other(caplog):
    call("extract talk.mp4 -o all --person all")
    assert not caplog.text
    assert last_sides("all/talk.left.npz") == ("left", ["left"])
    assert last_sides("all/talk.right.npz") == ("right", ["right"])
    call("extract talk.mp4 -o one")
    assert "Two people sign. Following the one on the right" in caplog.text
    assert "--overwrite" in call("extract talk.mp4 -o one --person left", 1).stderr
    call("extract talk.mp4 -o one --person left --overwrite")
    assert last_sides("one/talk.npz") == ("left", ["left"])


def test_each_person_gets_subtitles_a_tier_and_a_name_in_json():
    lines = objects("transcribe talk.mp4 --person all --align hello -o a.srt -o a.eaf -o a.csv")
    assert [line["person"] for line in lines] == ["left", "right"]
    assert sorted(map(str, Path().glob("*.srt"))) == ["a.left.srt", "a.right.srt"]
    assert [row.split(",")[-1] for row in Path("a.csv").read_text().split()] == ["person", "left", "right"]
    for line in lines:
        ((start, _, sign),) = pympi.Eaf("a.eaf").get_annotation_data_for_tier(f"signs-{line['person']}")
        assert (start, sign) == (round(1000 * line["start"]), "hello")


def test_each_row_of_a_manifest_is_of_its_own_person(caplog):
    rows = ["input,sign,person", *(f"talk.mp4,hello,{it}" for it in ("Left", "right", "middle"))]
    Path("a.csv").write_text("\n".join(rows))
    errors = []
    loaded = load_clips(find_clips("a.csv"), on_error=errors.append)
    assert [side_of(list(it.recording)[-1]) for _, it in loaded] == [("left", ["left"]), ("right", ["right"])]
    assert "has no person 'middle'" in str(*errors)
    assert "Following" not in caplog.text
    assert "rows for the person 'right'" in call("extract a.csv -o out --person left", 2).stderr


def test_a_crop_is_cached_apart_from_the_whole_picture():
    assert list(signtrellis.track_people("talk.mp4")) == ["left", "right"]
    (alone,) = signtrellis.track_people("talk.mp4", crop=(0, 0, 320, 320)).values()
    assert alone.face[-1, 0] == pytest.approx(0.04, abs=0.05)


def test_a_wrong_crop_gets_one_line():
    assert "X,Y,W,H" in call("classify talk.mp4 --crop 10,10,50%", 2).stderr
    assert (
        "talk.mp4: The crop 600,0,99,99 reaches past"
        in call("classify talk.mp4 --crop 600,0,99,99", 1).stderr
    )

import pympi
import pytest

from signtrellis.app.datasets import Clip, find_clips
from signtrellis.features.errors import SigntrellisError


@pytest.fixture
def video(tmp_path):
    (tmp_path / "my film.mp4").touch()
    return tmp_path / "my film.mp4"


def annotated(url="file:///C:/Users/ann/my%20film.mp4", origin=None, **tiers):
    document = pympi.Eaf()
    document.add_linked_file(url, mimetype="video/mp4", time_origin=origin)
    for tier, annotations in tiers.items():
        document.add_tier(tier, part="Ann")
        for annotation in annotations:
            document.add_annotation(tier, *annotation)
    return document


def test_the_only_tier_gives_the_clips_and_a_moved_video_is_found(tmp_path, video):
    annotated(gloss=[(100, 900, " žuta "), (1000, 1500, ""), (2000, 2500, "NA")]).to_file(tmp_path / "a.eaf")
    expected = [Clip(video, ("žuta",), "Ann", 0.1, 0.9), Clip(video, ("NA",), "Ann", 2.0, 2.5)]
    assert find_clips(tmp_path / "a.eaf") == find_clips(tmp_path) == expected


def test_a_video_is_found_by_its_address_and_its_offset_counts(tmp_path, video):
    (tmp_path / "labels").mkdir()
    annotated(video.as_uri(), 5000, gloss=[(0, 500, "a")]).to_file(tmp_path / "labels/a.eaf")
    assert find_clips(tmp_path / "labels") == [Clip(video, ("a",), "Ann", 5.0, 5.5)]


def test_several_tiers_need_a_choice_and_a_two_handed_sign_counts_once(tmp_path, video, caplog):
    tiers = {
        "right": [(0, 500, "a")],
        "left": [(50, 520, "a"), (900, 1200, "b")],
        "english": [(0, 1200, "Hi")],
    }
    annotated(**tiers).to_file(tmp_path / "a.eaf")
    for choice in ([], ["typo"]):
        with pytest.raises(SigntrellisError, match=r"'right', 'left', 'english'.*--tier"):
            find_clips(tmp_path / "a.eaf", tiers=choice)
    assert [clip.signs for clip in find_clips(tmp_path, tiers=["right", "left"])] == [("a",), ("b",)]
    assert len(find_clips(tmp_path, tiers=["right", "lfet"])) == 1 and "no tier 'lfet'" in caplog.text


def test_a_dependent_tier_takes_its_parents_times_and_subdivisions_make_a_sentence(tmp_path, video):
    document = annotated(phrase=[(0, 2000, "Hi"), (3000, 4000, "Yes")])
    document.add_linguistic_type("parts", constraints="Symbolic_Subdivision", timealignable=False)
    document.add_tier("gloss", ling="parts", parent="phrase")
    for time, value in [(1, "a"), (1, "b"), (3001, "c")]:
        document.add_ref_annotation("gloss", "phrase", time, value)
    document.to_file(tmp_path / "a.eaf")
    assert find_clips(tmp_path / "a.eaf", tiers=["gloss"]) == [
        Clip(video, ("a", "b"), None, 0, 2, is_sentence=True),
        Clip(video, ("c",), None, 3, 4),
    ]


def test_one_bad_file_does_not_stop_a_folder(tmp_path, video):
    annotated(gloss=[(0, 500, "a")]).to_file(tmp_path / "good.eaf")
    annotated("file:///gone.mp4", gloss=[(0, 500, "a")]).to_file(tmp_path / "lost.eaf")
    (tmp_path / "cut.eaf").write_bytes((tmp_path / "good.eaf").read_bytes()[:-30])
    errors = []
    assert len(find_clips(tmp_path, on_error=errors.append)) == 1
    assert "cut.eaf: is damaged" in str(errors[0]) and "lost.eaf: its video was not found" in str(errors[1])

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
    assert "cut.eaf: is damaged" in str(errors[0]) and "lost.eaf (gone.mp4): its video was not found" in str(
        errors[1]
    )


def dialogue(path, videos, tiers):
    """`tiers` maps each tier to its participant. Each has one annotation: its own name."""
    document = pympi.Eaf()
    for name in videos:
        document.add_linked_file(f"file:///D:/corpus/{name}", relpath=f"../{name}", mimetype="video/mp4")
    for tier, participant in tiers.items():
        document.add_tier(tier, part=participant)
        document.add_annotation(tier, 0, 500, tier)
    path.parent.mkdir(parents=True, exist_ok=True)
    document.to_file(path)
    return path


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize(
    "kept_as", ["video/story one.mp4", "media/2024/Story One.MOV", "poses/story one.pose"]
)
@pytest.mark.parametrize("tiers", [[], ["Sign"]])
def test_a_video_is_found_anywhere_under_the_folder(tmp_path, kept_as, tiers):
    dialogue(tmp_path / "eaf/1.eaf", ["story one.mp4", "story one.wav"], {"Sign": "A"})
    touch(tmp_path, kept_as)
    assert [clip.path for clip in find_clips(tmp_path, tiers=tiers)] == [tmp_path / kept_as]


def test_another_sessions_video_of_the_same_name_is_not_taken(tmp_path):
    for session in "12":
        dialogue(tmp_path / session / "eaf/talk.eaf", ["cam.mp4"], {"Sign": "A"})
    touch(tmp_path, "1/video/cam.mp4")
    errors = []
    assert len(find_clips(tmp_path, on_error=errors.append)) == 1 and "was not found" in str(errors[0])


@pytest.mark.parametrize(
    ("videos", "tiers"),
    [
        (["talk_S1.mp4", "talk_S2.mp4"], {"Gloss S1": "S1", "Gloss S2": "S2"}),
        (["talk_S1.mp4", "talk_S12.mp4"], {"Gloss S1": None, "Gloss S12": None}),
        (
            ["C01_S004_b.mpg", "C01_S003_b.mpg", "C01_S003_S004.mpg"],
            {"GlossR S1": "S004", "GlossR S2": "S003"},
        ),
        (["77_1a1.mp4", "77_1b1.mp4", "77_1c.mp4"], {"Lexem_r_A": "SH-12", "Lexem_r_B": "SH-13"}),
        (["a talk A.mp4", "a talk B.mp4"], {"first": "A", "second": "B"}),
    ],
)
def test_each_signer_gets_their_own_camera_or_none(tmp_path, videos, tiers):
    path = dialogue(tmp_path / "talk.eaf", videos[::-1], tiers)
    touch(tmp_path, *videos, "talk.mp4")
    assert [clip.path.name for clip in find_clips(path, tiers=list(tiers))] == videos[:2]
    (tmp_path / videos[1]).unlink()
    with pytest.raises(SigntrellisError, match="was not found"):
        find_clips(path, tiers=list(tiers)[1:])


@pytest.mark.parametrize("videos", [["cam1.mp4", "cam2.mp4"], ["Ann.mp4"]])
def test_cameras_whose_names_do_not_say_need_a_choice(tmp_path, videos):
    path = dialogue(tmp_path / "talk.eaf", videos, {"one": "Ann", "two": "Bo"})
    touch(tmp_path, *videos)
    with pytest.raises(SigntrellisError, match=r"shows the signer of 'two'.*--video"):
        find_clips(path, tiers=["two"])
    assert find_clips(path, tiers=["two"], video=videos[-1][:4])[0].path.name == videos[-1]


def test_a_fault_that_many_files_share_gets_one_message(tmp_path):
    for number in range(12):
        dialogue(tmp_path / f"{number}.eaf", [f"{number}.mp4"], {"Sign": "A", f"Notes {number}": "A"})
    touch(tmp_path, "0.mp4")
    errors = []
    with pytest.raises(SigntrellisError, match=r"tiers 'Sign', 'Notes 0'.*--tier"):
        find_clips(tmp_path, on_error=errors.append)
    assert len(find_clips(tmp_path, tiers=["Sign"], on_error=errors.append)) == 1
    assert len(errors) == 1 and "and 8 more: its video was not found" in str(errors[0])


def test_what_the_schema_makes_optional_may_be_absent(tmp_path, video):
    (tmp_path / "a.eaf").write_text(
        """<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00" VERSION="3.0"><LICENSE>CC0</LICENSE>
        <HEADER><MEDIA_DESCRIPTOR MEDIA_URL="my film.mp4" MIME_TYPE="video/mp4"/>
        <PROPERTY>x</PROPERTY></HEADER>
        <TIME_ORDER><TIME_SLOT TIME_SLOT_ID="from" TIME_VALUE="0"/>
        <TIME_SLOT TIME_SLOT_ID="to" TIME_VALUE="500"/>
        </TIME_ORDER><TIER TIER_ID="gloss" LINGUISTIC_TYPE_REF="t"><ANNOTATION>
        <ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="from" TIME_SLOT_REF2="to">
        <ANNOTATION_VALUE>yes</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
        <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="t"/></ANNOTATION_DOCUMENT>"""
    )
    assert find_clips(tmp_path / "a.eaf") == [Clip(video, ("yes",), None, 0, 0.5)]

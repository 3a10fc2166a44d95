"""Folders and file names as data sets have them."""

import pytest

from signtrellis.app.datasets import Clip, evaluation_clips, find_clips, training_clips
from signtrellis.features.errors import SigntrellisError


def read(folder, names, **options):
    """Each name's sign, signer and split, joined by colons. The files are empty."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return {
        it.path.relative_to(folder).as_posix(): ":".join([*it.signs, it.signer or "", it.split or ""]).rstrip(
            ":"
        )
        for it in find_clips(folder, **options)
    }


def crossed(pattern, signers=("Ann", "Bo", "Cy"), signs=("hello", "want")):
    return {pattern.format(who=who, sign=sign): f"{sign}:{who}" for who in signers for sign in signs}


LAYOUTS = {
    "dictionary": {"please.mp4": "please", "thank you.mp4": "thank you", "7.mp4": "7", "B12.mp4": "B12"},
    "takes": {"please_01.mp4": "please", "thank_you-2.mp4": "thank_you", "want (3).mov": "want"},
    "mixed": {"hello.mp4": "hello", "hello_01.mp4": "hello", "Hello_take_2_Ann.mp4": "hello:Ann"},
    "joined numbers": {"A1.jpg": "A", "A2.jpg": "A", "B10.jpg": "B"},
    "numbers in signs": {"Num0_PRACTICE_1_Lee.mp4": "Num0:Lee", "Num1_PRACTICE_1_Lee.mp4": "Num1:Lee"},
    "number first": {"101-PLEASE.mp4": "PLEASE", "102-NOT MIND.mp4": "NOT MIND"},
    "coded signers": {"signer1_hello_1.mp4": "hello:signer1", "want_P2_1.mp4": "want:P2"},
    "signs of two words": {f"{a}_{b}_1.mp4": f"{a}_{b}" for a in ("turn", "look") for b in ("up", "down")},
    "tools' tails": {"yes.0a1b2c3d-1111-2222-3333-444455556666.jpg": "yes", "B7_jpg.rf.00ff.jpg": "B"},
    "background": {"_background_1.mp4": "_background", "yes_1.mp4": "yes"},
    "wrapped names": {"videos/yes_1.mp4": "yes", "videos/no_1.mp4": "no"},
    "one sign": {"hello/ann.mp4": "hello", "hello/bo.mp4": "hello"},
    "sign_signer": crossed("{sign}_{who}_1.mp4"),
    "signer_sign": crossed("{who}-{sign}.mp4"),
    "signer/sign": crossed("{who}/{sign}/1.mp4"),
    "signer/sign in another language": crossed("{who}/{sign}/1.mp4", ("Mark", "Will"), ("žuta", "plava")),
    "sign/signer": crossed("{sign}/{who}/1.mp4"),
    "signer/name": crossed("{who}/{sign}_1.mp4"),
    "coded signer/number": crossed("{who}/{sign}/a.mp4", ("user_1", "user_2"), ("1", "2")),
    "sign/named after signers": {f"{sign}/{who}.mp4": sign for sign in ("žuta", "yes") for who in ("a", "b")},
    "sign/session": {"yes/session1/a.mp4": "yes", "no/session1/a.mp4": "no"},
    "topic/sign": {"Colours/1. red/MVI_1.MOV": "1. red", "Animals/2. dog/MVI_2.MOV": "2. dog"},
    "wrapped folders": {"archive/My set/A/1.jpg": "A", "archive/My set/B/1.jpg": "B"},
    "split/sign": {"train/a/1.mp4": "a::train", "Valid/a/1.mp4": "a::val", "test/b/1.mp4": "b::test"},
    "split/name": {"train/please_1.mp4": "please::train", "test/please_1.mp4": "please::test"},
    "sign/split": {f"{a}/{b}/1.mp4": f"{a}::{b}" for a in ("yes", "no") for b in ("train", "test")},
    "one split": {"train/please_1.mp4": "please", "train/žuta_1.mp4": "žuta"},
    "train as the only sign": {"train/1.mp4": "train"},
    "numbered signs and takes": {f"{a}/{b}/x.mp4": a for a in "12" for b in "12"},
    "doubled signs": {"A/A/1.jpg": "A", "B/B/1.jpg": "B"},
    "train and test as signs": {"train/1.mp4": "train", "test/1.mp4": "test", "bus/1.mp4": "bus"},
    "doubled, as Kaggle's alphabet": {
        **{f"asl_train/asl_train/{it}/{it}1.jpg": f"{it}::train" for it in ("A", "del", "nothing", "space")},
        **{f"asl_test/asl_test/{it}_test.jpg": f"{it}::test" for it in ("A", "nothing", "space")},
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_labels_are_read_from_names_and_the_reading_is_stated(tmp_path, layout, caplog):
    assert read(tmp_path, LAYOUTS[layout]) == LAYOUTS[layout]
    assert "Labels from the names, as " in caplog.text and "left out" not in caplog.text


def test_pictures_beside_videos_are_not_clips(tmp_path):
    assert read(tmp_path, ["a/1.mp4", "a/1.jpg", "a/1.npy", "b/1.jpg"]) == {"a/1.mp4": "a", "b/1.jpg": "b"}


def test_a_test_split_with_no_labels_is_left_out(tmp_path, caplog):
    assert read(tmp_path, ["train/a/1.mp4", "test/1.mp4"]) == {"train/a/1.mp4": "a::train"}
    assert "its test split hold no signs" in caplog.text


def test_a_folder_of_examples_does_not_outweigh_the_data_set(tmp_path):
    names = {"Dataset/0/a.jpg": "0", "Dataset/1/a.jpg": "1"}
    assert read(tmp_path, [*names, "Examples/a.jpg"]) == names


def test_a_stray_test_folder_is_not_a_split(tmp_path, caplog):
    assert read(tmp_path, ["a/1.mp4", "a/test/1.mp4", "b/1.mp4"]) == {"a/1.mp4": "a", "b/1.mp4": "b"}
    assert "1 of its clips lie in sub-folders" in caplog.text


def test_of_too_many_photos_each_sign_keeps_an_even_spread(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("signtrellis.app.datasets.splits.MOST_PHOTOS", 6)
    clips = [Clip(tmp_path / f"{n}.jpg", ("a" if n < 9 else "b",)) for n in range(11)]
    assert [it.path.stem for it in training_clips(clips)] == ["0", "3", "6", "9", "10"]
    assert "at most 3 of each sign" in caplog.text and evaluation_clips(clips, trains=False) == clips


def test_videos_beside_their_landmarks_are_not_taken_for_signers(tmp_path):
    with pytest.raises(SigntrellisError, match="several sets of clips: landmarks, videos"):
        read(tmp_path, ["videos/a/1.mp4", "landmarks/a/1.npz"])


def test_a_layout_settles_what_names_leave_open(tmp_path, caplog):
    names = ["all/001_002_003.mp4", "all/notes.mp4"]
    assert read(tmp_path, names, layout="{sign}_{signer}_*") == {names[0]: "001:002"}
    assert "doesn't fit 1 file, such as all/notes.mp4" in caplog.text
    assert read(tmp_path, ["all/old/1.mp4"], layout="/{sign}/*.mp4") == dict.fromkeys(names, "all")
    frames = ["test/a.b/x.jpg", "test/a.b/y.jpg"]
    assert read(tmp_path / "other", frames, layout="{split}/{sign}/{frame}") == {"test/a.b": "a.b::test"}


@pytest.mark.parametrize("layout", ["", "*/*", "{sign}/{sign}", "{sign}/{who}", "({sign}", 3])
def test_a_wrong_layout_is_refused(tmp_path, layout):
    with pytest.raises(SigntrellisError, match="layout"):
        read(tmp_path, ["a/1.mp4"], layout=layout)


def test_training_and_testing_keep_to_their_splits(tmp_path, caplog):
    read(tmp_path, ["train/a/1.mp4", "val/a/1.mp4", "test/a/1.mp4"])
    test, train, val = clips = find_clips(tmp_path)
    assert training_clips(clips) == [train] and "Kept out: 1 test clip and 1 val clip" in caplog.text
    assert evaluation_clips(clips, trains=True) == [train, test]
    assert evaluation_clips(clips, trains=False) == [test]
    assert evaluation_clips([train, val], trains=False) == [val]
    assert training_clips([test]) == [test]

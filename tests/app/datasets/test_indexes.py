"""Data sets that come with lists of their own: WLASL, ASL Citizen and Jester."""

import json

import numpy as np
import pytest
from drawn_hand import write_video

from signtrellis.app.datasets import Clip, find_clips, label_files, load_clips
from signtrellis.features.errors import SigntrellisError


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def instance(video_id, first=1, last=-1, split="train", url="https://example.org/a.mp4"):
    frames = {"frame_start": first, "frame_end": last, "fps": 25}
    return {"bbox": [0, 0, 9, 9], "signer_id": 0, "split": split, "url": url, "video_id": video_id, **frames}


def test_wlasl_is_cut_only_where_its_videos_are_whole_and_missing_ones_are_counted(tmp_path, caplog):
    for name, frames in {"videos/1": 9, "videos/2": 25, "videos/3": 60, "raw_videos/abcdefghijk": 9}.items():
        write_video(tmp_path / f"{name}.mp4", [np.zeros((16, 16, 3), np.uint8)] * frames, fps=25)
    instances = [instance("1"), instance("2", 11, 35, "val"), instance("3", 11, 35, "test"), instance("4")]
    instances.append(instance("5", 26, 50, url="https://www.youtube.com/watch?v=abcdefghijk"))
    write(tmp_path, {"WLASL_v0.3.json": json.dumps([{"gloss": "book", "instances": instances}])})
    write(tmp_path, {"nslt_100.json": '{"1": {"subset": "train"}}'})
    expected = [
        Clip(tmp_path / "videos/1.mp4", ("book",), "0", split="train"),
        Clip(tmp_path / "videos/2.mp4", ("book",), "0", split="val"),
        Clip(tmp_path / "videos/3.mp4", ("book",), "0", 0.4, 1.4, split="test"),
        Clip(tmp_path / "raw_videos/abcdefghijk.mp4", ("book",), "0", 1, 2, split="train"),
    ]
    assert find_clips(tmp_path) == find_clips(tmp_path / "WLASL_v0.3.json") == expected
    assert "1 of its 5 videos are not there" in caplog.text
    assert label_files(tmp_path) == [tmp_path / "WLASL_v0.3.json"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"gloss": "a"', "line 1: is not valid JSON"),
        ('{"1": {"subset": "train"}}', "is not a list of 'gloss' and 'instances'"),
        ('[{"gloss": "a", "instances": [{"frame_start": 1}]}]', "gloss 'a': an instance has no"),
        ('[{"gloss": "a", "instances": [{"video_id": "7"}]}]', "as videos/7.mp4"),
    ],
)
def test_an_index_that_cannot_be_used_says_why(tmp_path, text, cause):
    write(tmp_path, {"index.json": text})
    with pytest.raises(SigntrellisError, match=cause):
        find_clips(tmp_path / "index.json")


def test_asl_citizens_splits_are_read_beside_its_videos(tmp_path):
    root = tmp_path / "ASL_Citizen"
    for number, split in enumerate(["test", "train", "val"]):
        rows = f"Participant ID,Video file,Gloss,ASL-LEX Code\nP{number},{number}-WANT.mp4,WANT1,A_01\n"
        write(root, {f"splits/{split}.csv": rows, f"videos/{number}-WANT.mp4": ""})
    assert find_clips(root / "splits/train.csv") == [Clip(root / "videos/1-WANT.mp4", ("WANT1",), "P1")]
    for data in tmp_path, root, root / "splits":
        assert [(it.signer, it.split) for it in find_clips(data)] == [
            ("P0", "test"),
            ("P1", "train"),
            ("P2", "val"),
        ]


def test_jesters_tables_have_no_header_and_name_folders_of_frames(tmp_path, caplog):
    tables = {"train": "9;Stop Sign\n1;Swiping Left\n", "validation": "2;Stop Sign\n", "test": "3\n"}
    write(tmp_path, {f"annotations/jester-v1-{name}.csv": rows for name, rows in tables.items()})
    write(tmp_path, {f"20bn-jester-v1/{number}/00001.jpg": "" for number in (1, 2, 3, 9)})
    assert [(it.path, *it.signs, it.split) for it in find_clips(tmp_path)] == [
        (tmp_path / "20bn-jester-v1/9", "Stop Sign", "train"),
        (tmp_path / "20bn-jester-v1/1", "Swiping Left", "train"),
        (tmp_path / "20bn-jester-v1/2", "Stop Sign", "val"),
    ]
    assert "test.csv: has no labels" in caplog.text


def test_each_split_finds_its_own_clips_where_they_are_numbered_alike(tmp_path):
    for split in "Train", "Test":
        write(tmp_path, {f"{split}.csv": "video_id,label\n1,a\n", f"{split}/1.mp4": ""})
    assert [(it.path.parent.name, it.split) for it in find_clips(tmp_path)] == [
        ("Test", "test"),
        ("Train", "train"),
    ]


def test_a_mistyped_split_is_not_learned_and_a_column_of_other_things_is_ignored(tmp_path):
    write(tmp_path, {"a.csv": "path,sign,split\na,b,train\nc,d,tset\n", "b.csv": "path,sign,split\na,b,1\n"})
    with pytest.raises(SigntrellisError, match="line 3: its split 'tset'"):
        find_clips(tmp_path / "a.csv")
    assert find_clips(tmp_path / "b.csv")[0].split is None


def test_a_missing_clip_is_not_replaced_by_a_namesake_and_many_get_one_message(tmp_path):
    write(tmp_path, {"list.csv": "path,sign\n" + "".join(f"{n}.npz,a\n" for n in range(40))})
    write(tmp_path, {"0.npz": "", "old/1.npz": "", "old/2.npz": ""})
    errors = []
    assert not load_clips(find_clips(tmp_path / "list.csv"), on_error=errors.append)
    assert len(errors) == 2 and "and 36 more: no such file" in str(errors[1])

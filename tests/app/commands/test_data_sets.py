"""The commands on data as other people keep it."""

import json
from pathlib import Path

import numpy as np
import pytest
from acted_signs import recording, rest, story, write_clips
from calling import call, objects
from other_formats import mediapipe_rows, write_npy_frames

from signtrellis import app
from signtrellis.app.recognition.model_file import load_model
from signtrellis.features.recording import Recording

pytestmark = pytest.mark.usefixtures("here")


def write_mp_data(order="pose face left right"):
    for sign in "hello", "yes":
        for take in range(2):
            rows = mediapipe_rows(story(sign, seed=take, lead=0.1, gap=0.1), order)
            write_npy_frames(Path("MP_Data", sign, str(take)), rows)


@pytest.mark.parametrize("order", ["pose face left right", "right"])
def test_a_take_of_npy_frames_is_one_clip_and_what_is_assumed_is_said_once(order, caplog):
    write_mp_data(order)
    call("train MP_Data -o a.model")
    assert load_model("a.model").examples == {"hello": 2, "yes": 2}
    assert caplog.text.count("at 15 frames a second, in a 4:3 picture") == 1
    found = objects("classify MP_Data/hello/1 MP_Data/yes -m a.model")
    assert [(Path(it["input"]).name, it["sign"]) for it in found] == [
        ("1", "hello"),
        ("0", "yes"),
        ("1", "yes"),
    ]


def test_the_rate_and_the_aspect_can_be_given_wherever_clips_are_read():
    write_mp_data()
    for command in "transcribe", "live --no-window --fast --source":
        usual, slow = (objects(f"{command} MP_Data/yes/0 -m my.model {it}")[0] for it in ("", "--fps 10"))
        assert slow["end"] == pytest.approx(1.5 * usual["end"], abs=0.3)
    call("extract MP_Data -o out --fps 30 --aspect 8:3")
    call("extract MP_Data -o out --fps 30 --aspect 8:3")
    assert "already exists" in call("extract MP_Data -o out", status=1).stderr
    wide, plain = Recording.load("out/yes/0.npz"), Recording.load("MP_Data/yes/0")
    np.testing.assert_allclose(wide.time, plain.time / 2)
    np.testing.assert_allclose(wide.face[:, 2], 2 * plain.face[:, 2], rtol=1e-5)


def test_numbered_samples_in_a_signs_own_folder_are_held_poses(caplog):
    for sign in "peace", "yes":
        write_npy_frames(Path("poses", sign), mediapipe_rows(story(sign), "left right")[11:18])
    call("train poses -o a.model")
    assert load_model("a.model").examples == {"peace": 7, "yes": 7} and "with --fps" in caplog.text
    call("train poses -o a.model --fps 15")
    assert load_model("a.model").examples == {"peace": 1, "yes": 1}


def test_train_learns_the_training_split_and_evaluate_tests_on_the_test_split():
    Path("data").mkdir()
    Path("clips").rename("data/train")
    write_clips(Path("data/val"), signs=("peace",), takes=1)
    story("yes", seed=8).save("data/test/yes_1.npz")
    story("yes", seed=9).save("data/test/hello_1.npz")
    call("train data -o a.model")
    assert load_model("a.model").examples == app.train("data").examples == {"hello": 4, "thanks": 4, "yes": 4}
    (own,), (given,) = objects("evaluate data"), objects("evaluate data -m a.model")
    assert own["method"] == "The data's own test split" and own["accuracy"] == given["accuracy"] == 0.5
    assert objects("evaluate data --folds 2")[0]["accuracy"] == 1


def test_extract_keeps_an_indexs_labels_and_splits():
    Path("set/videos").mkdir(parents=True)
    instances = [{"video_id": str(n), "split": split} for n, split in enumerate(["train", "test"])]
    Path("set/index.json").write_text(json.dumps([{"gloss": "hello", "instances": instances}]))
    for number in range(2):
        story("hello", seed=number).save(f"set/videos/{number}.npz")
    call("extract set -o out")
    assert app.train("out").examples == {"hello": 1}


def test_many_clips_with_no_hand_get_one_line():
    for number in range(9):
        recording(rest(1)).save(f"clips/nothing/{number}.npz")
    assert call("train clips -o a.model").stderr.count("no hand was seen") == 1

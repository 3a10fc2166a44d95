"""`signtrellis train`, on recordings."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from acted_signs import recording, rest, story, write_clips
from calling import call, contents, objects
from model_files import VERSION_1

from signtrellis import app
from signtrellis.app.recognition.model_file import load_model

pytestmark = pytest.mark.usefixtures("here")


def test_train_says_what_it_learned_and_its_suggestions_work():
    Path("clips").rename("my clips")
    result = call("train 'my clips' -o new/a.model")
    assert "Learned 3 signs from 12 examples: hello, thanks, yes" in result.stdout
    suggested = [line.removeprefix("  signtrellis ") for line in result.stderr.splitlines()[-3:]]
    assert [line.split()[0] for line in suggested] == ["live", "classify", "evaluate"]
    assert "hello" in call(suggested[1]).stdout


def test_train_goes_on_past_a_bad_file_and_names_a_clip_without_hands():
    Path("clips/hello/cut.npz").write_bytes(Path("clip.npz").read_bytes()[:200])
    recording(rest(2)).save("clips/yes/dark.npz")
    story("peace").save("clips/peace/1.npz")
    result = call("train clips -o a.model --prior none", status=1)
    assert "cut.npz: is damaged" in result.stderr and "dark.npz" in result.stderr
    assert load_model("a.model").examples == {"hello": 4, "peace": 1, "thanks": 4, "yes": 4}


def test_train_keeps_the_earlier_model_if_nothing_can_be_read():
    Path("list.csv").write_text("path,sign\ngone.npz,a\n")
    before = contents(".")
    assert "no model was written" in call("train list.csv -o my.model", status=1).stderr
    assert contents(".") == before


def test_train_names_the_clips_when_none_shows_a_hand():
    recording(rest(2)).save("dark/a/1.npz")
    first, second = call("train dark -o a.model", status=1).stderr.splitlines()
    assert "1.npz: no hand was seen" in first and second.startswith("Error: dark: ")


def test_a_model_trained_with_no_encoder_owes_nothing_to_wlasl():
    call("train clips -o free.model --encoder none")
    app.train("clips", encoder=False).save("api.model")
    for name, has_encoder in ("free.model", False), ("api.model", False), ("my.model", True):
        with np.load(name) as arrays:
            assert any(it.startswith(("encoder", "embedding", "exemplar")) for it in arrays) == has_encoder
        assert ("WLASL" in load_model(name).credit) == has_encoder
        assert app.classify("clip.npz", name).sign == "hello"


def test_train_adds_to_a_version_1_model():
    shutil.copy(VERSION_1, "old.model")
    write_clips(Path("more"), signs=("peace",))
    call("train more --from old.model -o both.model")
    assert load_model("both.model").examples == {"hello": 3, "peace": 4, "thanks": 3, "yes": 3}
    story("peace", seed=5).save("peace.npz")
    assert [it["sign"] for it in objects("classify clip.npz peace.npz -m both.model")] == ["hello", "peace"]


def test_train_adds_to_a_copy_of_a_model():
    write_clips(Path("more"), signs=("peace", "yes"), takes=3)
    shutil.rmtree("clips")
    result = call("train more --from my.model -o both.model")
    assert (
        "1 new sign from 3 examples: peace" in result.stdout and "Added 3 examples to: yes" in result.stdout
    )
    story("peace", seed=5).save("peace.npz")
    assert [it["sign"] for it in objects("classify clip.npz peace.npz -m both.model")] == ["hello", "peace"]

"""`signtrellis evaluate`, on recordings."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from acted_signs import pose, recording, rest, signed, story, write_clips
from calling import call, objects

from signtrellis.app import Recording

pytestmark = pytest.mark.usefixtures("here")
SIGNS = ["hello", "thanks", "yes"]


def test_cross_validation_finds_a_mislabelled_clip():
    write_clips(Path("clips"), takes=8)
    story("yes", seed=7).save("clips/hello/wrong.npz")
    (result,) = objects("evaluate clips --folds 3 --report report.html")
    assert (result["method"], result["accuracy"]) == ("Cross-validation by clip, 3 folds", 24 / 25)
    assert [(Path(it["input"]).name, it["looks_like"]) for it in result["mislabelled"]] == [
        ("wrong.npz", "yes")
    ]
    assert "hello/wrong.npz" in Path("report.html").read_text(encoding="utf-8")


def test_cross_validation_of_random_labels_is_no_better_than_chance():
    random = np.random.default_rng(0)
    for take in range(12):
        label = random.choice(["a", "b"])
        for copy in range(2):
            story("hello", seed=take).save(f"noise/{label}/{take}-{copy}.npz")
    (result,) = objects("evaluate noise --folds 3")
    assert result["accuracy"] < 0.8 and "24 clips are identical" in result["notes"][-1]


def test_evaluate_keeps_untaught_signs_apart_and_scores_sentences_by_word():
    story("peace").save("peace.npz")
    Path("list.csv").write_text(
        "path,sign,transcript\nclip.npz,hello,\npeace.npz,peace,\nstory.npz,,hello yes\n"
    )
    (result,) = objects("evaluate list.csv -m my.model")
    assert (result["accuracy"], result["untaught"], result["word_error_rate"]) == (1, ["peace"], 1 / 2)
    plain = call("evaluate list.csv -m my.model").stdout
    assert "1 of 2: 0 wrong, 0 missed, 1 extra" in plain and "the model doesn't know (peace)" in plain


def test_sentences_are_cross_validated_under_the_grammar_that_each_fold_learns():
    rows = ["path,transcript"]
    for number, signs in enumerate(permutations(SIGNS)):
        story(*signs, seed=number).save(f"{number}.npz")
        rows.append(f"{number}.npz,{' '.join(signs)}")
    Path("list.csv").write_text("\n".join(rows))
    (result,) = objects("evaluate list.csv --folds 2 --grammar learned --report report.html")
    assert result["word_errors"]["words"] == 18 and result["word_error_rate"] < 0.2


def test_a_model_that_knows_none_of_the_signs_is_scored_for_false_alarms_only():
    story("peace").save("other/peace/1.npz")
    (result,) = objects("evaluate other -m my.model --sensitivity 1 --report report.html")
    assert (result["accuracy"], result["false_alarms"]) == (None, 1)
    assert "False alarms" in Path("report.html").read_text(encoding="utf-8")


def test_false_signs_an_hour_are_counted_only_on_footage_that_the_model_has_not_learned():
    write_clips(Path("mine"), ["hello", "yes"], takes=3)
    story("yes", "yes", lead=2, gap=4).save("mine/_background/idle.npz")
    seconds = Recording.load("mine/_background/idle.npz").time[-1]
    (result,) = objects("evaluate mine --folds 2 --report report.html")
    false = result["false_signs"]
    assert false["signs"] == {"yes": 2} and false["per_hour"] == pytest.approx(2 * 3600 / seconds)
    assert np.array(false["interval"]) * seconds / 3600 == pytest.approx([0.242, 7.225], abs=1e-3)
    assert "False signs an hour" in Path("report.html").read_text(encoding="utf-8")
    call("train mine -o mine.model")
    assert objects("evaluate mine -m mine.model")[0]["false_signs"] is None


def test_background_may_be_longer_than_any_sign():
    recording(pose("peace", 62), rest(1), signed("hello"), rest(1)).save("idle/_background/long.npz")
    assert "hello: 1 time" in call("evaluate idle -m my.model").stdout

"""A model knows the clips that it was trained on, and never counts one twice."""

import pickle
from pathlib import Path

from acted_signs import examples, recording, rest, story

from signtrellis.app.recognition.model import clip_digest
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import BACKGROUND, Example
from signtrellis.features.recording import Recording

TAUGHT = examples("hello", "thanks", "yes", "peace")


def test_repeats_are_skipped_and_named_after_saving_or_pickling(model, tmp_path):
    model.save(tmp_path / "saved.model")
    for base in load_model(tmp_path / "saved.model"), pickle.loads(pickle.dumps(model)):
        again, notes = train_model([*TAUGHT, *examples("yes", takes=1, seed=5)], base=base)
        assert again.examples == model.examples | {"yes": 4}
        assert notes == ["Skipped 12 clips that the model already has: hello/0, hello/1, hello/2 and 9 more"]


def test_only_repeats_change_nothing(model):
    shifted = [it._replace(recording=Recording(it[0].time + 9, it[0].hands, it[0].face)) for it in TAUGHT]
    assert train_model(shifted, base=model).model is model


def test_a_clip_under_another_label_is_learned_with_a_note(model):
    again, notes = train_model([TAUGHT[0]._replace(signs=("hi",))], base=model)
    assert again.learned_from(TAUGHT[0].recording) == {"hello", "hi"}
    assert "hello/0 (as 'hello')" in notes[0]


def test_a_renamed_sign_keeps_its_clips_and_a_removed_one_forgets_them(model):
    renamed = model.renamed("hello", "hi")
    assert train_model([TAUGHT[0]._replace(signs=("hi",))], base=renamed).model is renamed
    assert not model.without("hello").learned_from(TAUGHT[0].recording)
    assert train_model(TAUGHT, base=model.without("hello")).model.examples == model.examples


def test_a_sentence_that_comes_again_adds_only_its_removed_sign(model):
    sentence = [Example(story("hello", "yes", seed=3), ("hello", "yes"))]
    base = train_model(sentence, base=model).model.without("yes")
    again = train_model(sentence, base=base).model
    assert (again.examples["hello"], again.examples["yes"]) == (4, 1)
    assert again.sentences == (("hello", "yes"),)


def test_background_is_known_too_but_not_a_clip_that_was_left_out(model):
    clips = [Example(story("left"), (BACKGROUND,)), Example(recording(rest(1)), ("yes",))]
    once = train_model(clips, base=model).model
    twice, notes = train_model(clips, base=once)
    assert twice is once
    assert notes == [
        "Skipped 1 clip that the model already has: Example 1",
        "Example 2: left out, because no hand was seen.",
    ]


def test_copies_within_one_run_each_count():
    assert train_model(examples("hello", takes=1) * 2).model.examples == {"hello": 2}


def test_the_digest_that_files_store_does_not_change():
    clip = Recording.load(Path(__file__).parents[2] / "fixtures" / "model-v1-yes.npz")
    assert clip_digest(clip) == "bbe8a1ad72e9cd06"

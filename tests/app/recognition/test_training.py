import numpy as np
import pytest
from acted_signs import examples, pose, recording, rest, signed, story

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.decoder import transcribe_recording
from signtrellis.app.recognition.grammars import load_grammar
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.observations import observe, trimmed
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import BACKGROUND, Example
from signtrellis.features.errors import SigntrellisError
from signtrellis.features.recording import Recording

SIGNS = ("hello", "thanks", "yes", "peace")


def named(model, signs=SIGNS, change=lambda clip: clip, **options):
    return tuple(classify_recording(model, change(story(sign, seed=7)), **options).sign for sign in signs)


def in_mirror(examples):
    return [example._replace(recording=example.recording.mirrored()) for example in examples]


@pytest.mark.parametrize("takes", [1, 3])
@pytest.mark.parametrize("prior", ["shipped", None])
def test_few_examples_are_enough(takes, prior):
    model = train_model(examples(*SIGNS, takes=takes), prior=prior).model
    assert named(model, sensitivity=0.5 if prior else 1) == SIGNS
    assert model.examples == dict.fromkeys(SIGNS, takes)


def test_a_vocabulary_of_one_sign_rejects_the_others():
    assert named(train_model(examples("hello")).model) == ("hello", None, None, None)


def test_probabilities_are_ordered_and_leave_room_for_no_sign():
    result = classify_recording(train_model(examples("hello", "thanks", "yes")).model, story("peace"))
    probabilities = [candidate.probability for candidate in result.candidates]
    assert result.sign is None
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0 < sum(probabilities) < 0.5


def test_sensitivity_runs_from_nothing_to_everything(model):
    assert named(model, sensitivity=0) == (None,) * 4
    assert classify_recording(model, story("left"), sensitivity=1).sign in SIGNS
    with pytest.raises(SigntrellisError, match="from 0 to 1"):
        named(model, sensitivity=2)


def test_a_clip_with_no_hand_is_rejected_with_no_candidates(model):
    result = classify_recording(model, recording(rest(1)), sensitivity=1)
    assert result.sign is None
    assert result.candidates == []


def test_a_clip_too_long_for_one_sign_is_refused(model):
    with pytest.raises(SigntrellisError, match="transcribe"):
        classify_recording(model, recording(pose("peace", 62)))


def test_a_left_hander_needs_no_option_and_the_hand_can_be_fixed(model):
    assert named(model, change=Recording.mirrored) == SIGNS
    assert named(model, change=Recording.mirrored, hand="left") == SIGNS
    assert named(model, change=Recording.mirrored, hand="right") != SIGNS


def test_left_handed_and_mixed_training_serve_both_hands():
    clips = examples(*SIGNS)
    for training in in_mirror(clips), [*clips[::3], *clips[1::3], *in_mirror(clips[2::3])]:
        model = train_model(training).model
        assert named(model) == named(model, change=Recording.mirrored) == SIGNS


def test_a_close_up_with_no_face_is_recognised_anywhere_in_the_picture(model):
    def close_up(clip):
        return Recording(clip.time, 1.5 * clip.hands + (0.4, -0.1, 0), clip.face * np.nan)

    assert named(model, change=close_up) == SIGNS


def test_a_hand_that_drops_out_is_recognised(model):
    def flickering(clip):
        hands = clip.hands.copy()
        hands[::5] = np.nan
        return Recording(clip.time, hands, clip.face)

    assert named(model, change=flickering) == SIGNS


def one_way(model):
    return {sign for sign in model.signs if model.vocabulary.one_way[model.chain(sign)]}


def test_opposite_sweeps_are_one_way_and_the_other_signs_are_still_read_in_the_mirror(tmp_path):
    model, notes = train_model(examples("left", "right", "thanks"))
    model.save(tmp_path / "saved.model")
    assert one_way(model) == one_way(load_model(tmp_path / "saved.model")) == {"left", "right"}
    assert one_way(train_model(examples("peace"), base=model).model) == {"left", "right"}
    assert named(model, ["thanks"], Recording.mirrored) == ("thanks",)
    assert named(model, ["left"], Recording.mirrored) != ("left",)
    assert named(model, ("left", "right"), Recording.mirrored, hand="left") == ("left", "right")
    assert "left" not in [it.sign for it in transcribe_recording(model, story("left").mirrored())]
    assert any("'left' and 'right' mirror each other" in note for note in notes)
    assert named(model, ("left", "right")) == ("left", "right")


def test_one_sign_in_either_hand_makes_two_one_way_signs():
    other = [example._replace(signs=("other",)) for example in in_mirror(examples("hello", seed=5))]
    model = train_model([*examples("hello", "yes"), *other]).model
    assert one_way(model) == {"hello", "other"}
    assert named(model, ["hello"], Recording.mirrored) == ("other",)


def test_distinct_signs_draw_no_notes_and_twins_do():
    assert train_model(examples(*SIGNS)).notes == []
    twin = [example._replace(signs=("hi",)) for example in examples("hello", seed=5)]
    notes = train_model([*examples(*SIGNS), *twin]).notes
    assert notes == ["These look very alike and may be confused: 'hello' and 'hi'."]


def test_clips_with_no_hand_are_named_and_left_out():
    empty = Example(recording(rest(1)), ("ghost",), name="ghost/0.mp4")
    model, notes = train_model([*examples("hello"), empty])
    assert model.signs == ("hello",)
    assert notes[0] == "ghost/0.mp4: left out, because no hand was seen."
    assert "'ghost' is not in the model" in notes[1]
    with pytest.raises(SigntrellisError, match="No clip"):
        train_model([empty])


def test_a_sign_is_added_without_the_old_data():
    base = train_model(examples("hello", "thanks", "yes")).model
    model = train_model([*examples("peace"), *examples("yes", takes=1, seed=5)], base=base).model
    assert named(model) == SIGNS
    assert model.examples == {"hello": 3, "peace": 3, "thanks": 3, "yes": 4}
    assert base.signs == ("hello", "thanks", "yes")


def test_background_footage_rejects_a_movement_that_passed_for_a_sign(model):
    def almost(seed):
        return recording(rest(0.4), signed("hello", shift=(0.05, 0.2)), rest(0.4), seed=seed)

    assert classify_recording(model, almost(0)).sign == "hello"
    wiser = train_model([Example(almost(1), (BACKGROUND,))], base=model).model
    assert classify_recording(wiser, almost(0)).sign is None
    assert transcribe_recording(wiser, almost(0)) == []
    assert named(wiser) == SIGNS
    assert wiser.signs == model.signs


def test_sentences_with_only_a_transcript_teach_signs_and_a_grammar():
    random = np.random.default_rng(0)
    told = [tuple(random.permutation(SIGNS)[:3].tolist()) for _ in range(10)]
    model = train_model([Example(story(*signs, seed=n, gap=0), signs) for n, signs in enumerate(told)]).model
    assert named(model) == SIGNS
    found = transcribe_recording(model, story(*told[0], seed=50), grammar=load_grammar("learned", model))
    assert tuple(it.sign for it in found) == told[0]


def test_background_in_a_transcript_is_no_sign():
    model = train_model([Example(story("hello", "yes"), ("hello", BACKGROUND, "yes"))]).model
    assert model.signs == model.sentences[0] == ("hello", "yes")


def test_longer_signs_get_more_states():
    clips = [
        Example(recording(pose(sign, seconds)), (sign,)) for sign, seconds in (("hello", 0.5), ("yes", 1.5))
    ]
    short, long = train_model(clips).model.vocabulary.lengths
    assert short < long <= len(trimmed(observe(clips[1].recording)))


def test_a_signs_mean_poses_are_that_sign(model):
    assert (
        tuple(classify_recording(model, model.mean_poses(sign)).candidates[0].sign for sign in SIGNS) == SIGNS
    )

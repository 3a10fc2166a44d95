from pathlib import Path

import numpy as np
import pytest
from acted_signs import FACE, SIGNS, examples, hand, recording, rest, story
from model_files import VERSION_1

from signtrellis.app.practice.advice import advise
from signtrellis.app.practice.judge import judge
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording

DEMO = Path(__file__).parents[3] / "data" / "demo"


def attempt(sign, *, shift=(0, 0), tilt=0.0, digits=None, phases=(0, 1)):
    """`shift` is in face widths, in the camera's picture."""
    poses = [SIGNS[sign](phase) for phase in np.linspace(*phases, 14)]
    hands = [
        hand(np.add(at, np.multiply(shift, FACE[2])), own + tilt, digits or out) for at, own, out in poses
    ]
    return recording(rest(0.3), hands, rest(0.3))


def told(model, sign, clip):
    """The first thing that the learner is told to change."""
    verdict = judge(model, sign, clip)
    assert not verdict.passed
    first, *_ = advise(verdict)
    assert first.part == verdict.faults[0]
    return first


@pytest.mark.parametrize("sign", ["hello", "thanks", "yes", "peace"])
def test_a_good_attempt_passes_with_either_hand_and_gets_no_advice(model, sign):
    for clip in story(sign), story(sign).mirrored():
        verdict = judge(model, sign, clip)
        assert (verdict.passed, verdict.faults, advise(verdict)) == (True, (), [])
    assert not any(judge(model, other, story(sign)).passed for other in model.signs if other != sign)


def test_the_wrong_fingers_are_named(model):
    advice = told(model, "hello", attempt("hello", digits=(1, 1, 0, 0, 1)))
    assert (advice.text, advice.digits) == ("Straighten your middle and ring fingers", (2, 3))


def test_a_turned_hand_is_told_where_to_point(model):
    assert (
        told(model, "hello", attempt("hello", tilt=1.7)).text
        == "Turn your hand so that the knuckles point up"
    )


def test_which_way_is_from_the_learners_side(model):
    too_far_out = attempt("hello", shift=(-2.5, 0))
    assert told(model, "hello", too_far_out).text == "Make the sign further to your left"
    assert told(model, "hello", too_far_out.mirrored()).text == "Make the sign further to your right"
    assert told(model, "hello", attempt("hello", shift=(0, 2.5))).text == "Make the sign higher"


def test_location_is_not_blamed_unless_both_faces_were_seen(model):
    def faceless(clip):
        return Recording(clip.time, clip.hands, clip.face * np.nan)

    blind = train_model(
        [it._replace(recording=faceless(it.recording)) for it in examples("hello", "yes")]
    ).model
    low = attempt("hello", shift=(0, 3))
    assert "location" not in judge(blind, "hello", low).faults + judge(model, "hello", faceless(low)).faults


def test_a_sign_that_was_taught_all_over_the_place_may_be_made_anywhere():
    places = (-2, 0), (2, 0), (0, 2), (0, -1)
    model = train_model([Example(attempt("peace", shift=it), ("peace",)) for it in places]).model
    assert judge(model, "peace", attempt("peace", shift=(2, 2))).passed


def test_a_frozen_or_reversed_movement_is_named(model):
    assert told(model, "thanks", attempt("thanks", phases=(0.5, 0.5))).text.startswith("Move your hand more")
    assert told(model, "thanks", attempt("thanks", phases=(1, 0))).text.endswith("the other way round")


def test_a_missing_hand_is_named():
    def doubled(clip):
        return Recording(clip.time, np.fmax(clip.hands, clip.mirrored().hands), clip.face)

    model = train_model(
        [it._replace(recording=doubled(it.recording)) for it in examples("hello", "yes")]
    ).model
    assert judge(model, "hello", doubled(story("hello"))).passed
    advice = told(model, "hello", story("hello"))
    assert (advice.part, advice.side) == ("hands", 1)
    assert told(model, "hello", recording(rest(1))).part == "hands"


def test_models_without_an_encoder_or_demonstrations_judge_too():
    for model in load_model(VERSION_1), train_model(examples("hello", "yes"), encoder=False).model:
        assert judge(model, "hello", story("hello")).passed
        assert told(model, "hello", attempt("hello", digits=(0, 0, 0, 0, 0))).part == "handshape"


def test_a_real_sorry_made_for_please_is_told_to_open_the_hand():
    model = load_model("asl")
    assert judge(model, "please", Recording.load(DEMO / "please.npz")).passed
    assert told(model, "please", Recording.load(DEMO / "sorry.npz")).text.startswith("Open your hand")

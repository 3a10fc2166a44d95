from dataclasses import replace

import numpy as np
from acted_signs import examples, story

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.exemplars import MOST_FOR_A_SIGN, Exemplars
from signtrellis.app.recognition.observations import embedded, observe, trimmed
from signtrellis.app.recognition.segment_features import score_segment
from signtrellis.app.recognition.training import train_model


def exemplars_of(model, sign):
    vectors, chains = model.vocabulary.exemplars
    return vectors[chains == model.chain(sign)]


def test_exemplars_follow_their_sign_when_signs_are_renamed_removed_and_added(model):
    changed = model.renamed("yes", "ja").without("hello")
    changed = train_model(examples("left") + examples("thanks", takes=1, seed=5), base=changed).model
    assert {sign: len(exemplars_of(changed, sign)) for sign in changed.signs} == changed.examples
    assert len(changed.vocabulary.exemplars.chains) == 13
    for old, new in ("yes", "ja"), ("thanks", "thanks"), ("peace", "peace"):
        np.testing.assert_array_equal(exemplars_of(changed, new)[:3], exemplars_of(model, old))


def test_a_sign_keeps_only_its_latest_exemplars():
    numbers = np.arange(MOST_FOR_A_SIGN + 5)
    earlier = Exemplars(np.array([[-2], [-1]]), np.array([1, 0]))
    vectors, chains = earlier.extended(numbers[:, None], np.zeros_like(numbers))
    assert vectors[chains == 0, 0].tolist() == numbers[5:].tolist()
    assert vectors[chains == 1, 0].tolist() == [-2]


def test_the_fast_match_scores_only_the_nearest_signs(model):
    narrow = replace(model.vocabulary, config=replace(model.vocabulary.config, fast_match=1))
    for sign in model.signs:
        rows = embedded(trimmed(observe(story(sign)))[:, None], narrow.encoder)
        assert score_segment(narrow, rows, 0, []).chains.tolist() == [model.chain(sign)]
    assert len(classify_recording(replace(model, vocabulary=narrow), story("yes"), top=4).candidates) == 4

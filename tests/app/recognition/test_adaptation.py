"""A new signer's takes of some signs must not attract their other signs."""

import numpy as np
import pytest
from acted_signs import examples, recording, signed

from signtrellis.app.recognition.adaptation import handicaps_after, with_handicaps
from signtrellis.app.recognition.config import DEFAULT_TRAINING
from signtrellis.app.recognition.exemplars import Exemplars
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example


@pytest.fixture(scope="module")
def base():
    return train_model(examples("hello", "thanks", "yes")).model


@pytest.fixture(scope="module")
def adapted(base):
    """Someone who holds two fingers up for "yes"."""
    takes = [Example(recording(signed("peace"), seed=seed), ("yes",)) for seed in range(2)]
    return train_model(takes, base=base).model


def test_only_the_signs_that_a_new_signer_showed_get_a_handicap(base, adapted):
    assert not base.vocabulary.handicaps.any()
    assert adapted.vocabulary.handicaps.tolist() == [0, 0, DEFAULT_TRAINING.max_handicap]


def test_more_takes_by_the_same_signer_and_new_signs_get_none(base):
    more = train_model(examples("yes", "peace", seed=500), base=base).model
    assert more.vocabulary.handicaps.max() < 0.1


def test_takes_by_many_signers_get_none(base):
    vectors = np.eye(4, base.vocabulary.exemplars.vectors.shape[1], dtype=np.float32)
    takes = Exemplars(vectors, np.zeros(4, int))
    assert handicaps_after(base.vocabulary, takes, DEFAULT_TRAINING).max() < 0.1


def test_a_handicap_changes_which_sign_it_is_and_not_whether_it_is_one(adapted):
    after = with_handicaps({"yes": 0.5, "hello": 0.2}, adapted.vocabulary)
    assert after["hello"] > after["yes"]
    assert sum(after.values()) == pytest.approx(0.7)


def test_handicaps_are_stored_and_follow_their_signs(adapted, tmp_path):
    adapted.without("hello").save(tmp_path / "adapted.model")
    assert load_model(tmp_path / "adapted.model").vocabulary.handicaps.tolist() == [0, 3]

"""The scikit-learn classifier."""

import pickle

import numpy as np
import pandas as pd
import pytest
from acted_signs import examples, recording, rest, story
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.utils import estimator_checks

import signtrellis
from signtrellis import SignClassifier

CLIPS = [it.recording for it in examples("hello", "thanks", "yes", takes=2)]
LABELS = [30, 30, 4, 4, 100, 100]


def test_it_gives_what_train_and_classify_give():
    fitted = pickle.loads(pickle.dumps(SignClassifier().fit(CLIPS, LABELS)))
    model = signtrellis.train({"30": CLIPS[:2], "4": CLIPS[2:4], "100": CLIPS[4:]})
    clips = [story("yes"), story("hello").mirrored(), story("peace"), recording(rest(1))]
    shares = fitted.predict_proba(clips)
    assert fitted.classes_.tolist() == [4, 30, 100] and fitted.predict(clips[:2]).tolist() == [100, 30]
    theirs = dict(signtrellis.classify(clips[2], model).candidates)
    expected = np.array([theirs[str(label)] for label in fitted.classes_])
    assert shares[2] == pytest.approx(expected / expected.sum(), abs=1e-4)
    assert shares[3] == pytest.approx([1 / 3] * 3) and shares.sum(axis=1) == pytest.approx(1)


def test_it_is_cross_validated_by_groups_on_recordings_and_on_a_table_of_paths(tmp_path):
    table = pd.DataFrame({"path": [str(tmp_path / f"{n}.npz") for n in range(6)]}, index=range(10, 16))
    for clip, path in zip(CLIPS, table.path, strict=True):
        clip.save(path)
    for clips in CLIPS, table:
        scores = cross_val_score(SignClassifier(), clips, LABELS, groups=["Ann", "Bo"] * 3, cv=GroupKFold(2))
        assert scores.tolist() == [1, 1]


def test_background_is_the_class_of_what_is_no_sign():
    fitted = SignClassifier().fit([*CLIPS[:4], story("peace")], ["a", "a", "b", "b", "_background"])
    assert fitted.predict([story("peace", seed=1), story("hello")]).tolist() == ["_background", "a"]


def test_it_keeps_the_conventions_of_an_estimator():
    classifier = SignClassifier(hand="left")
    for check in ("no_attributes_set_in_init", "parameters_default_constructible", "set_params"):
        getattr(estimator_checks, f"check_{check}")("SignClassifier", classifier)
    assert is_classifier(classifier) and clone(classifier).get_params() == {"encoder": True, "hand": "left"}
    with pytest.raises(NotFittedError):
        classifier.predict(CLIPS)
    with pytest.raises(ValueError, match="6 clips and y has 2"):
        classifier.fit(CLIPS, [1, 1])
    with pytest.raises(signtrellis.SigntrellisError, match=r"missing\.npz"):
        classifier.fit(["missing.npz"], [1])

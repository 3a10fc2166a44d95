import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from signtrellis.hmm import GaussianHMM, SequenceClassifier, Topology


@pytest.fixture(scope="module")
def strokes():
    """Rising and falling ramps: the same values, told apart only by their order."""
    random = np.random.default_rng(0)
    labels = ["up", "down"] * 12
    ramps = [np.linspace([0, 0], [3, 1], random.integers(10, 30)) for _ in labels]
    ramps = [ramp[:: 1 if label == "up" else -1] for ramp, label in zip(ramps, labels, strict=True)]
    return [random.normal(ramp, 0.3) for ramp in ramps], labels


@pytest.mark.parametrize("covariance", ["diagonal", "full", "shared"])
def test_works_in_cross_val_score(strokes, covariance):
    assert cross_val_score(SequenceClassifier(covariance=covariance), *strokes, cv=3).tolist() == [1, 1, 1]


def test_a_grid_search_finds_that_order_matters(strokes):
    search = GridSearchCV(SequenceClassifier(), {"n_states": [1, 4]}, cv=3).fit(*strokes)
    assert search.best_params_ == {"n_states": 4}


def test_one_example_a_class_is_enough_even_for_a_sequence_shorter_than_the_chain(strokes):
    classifier = SequenceClassifier().fit(strokes[0][:2], strokes[1][:2])
    assert classifier.score(*strokes) == 1
    assert classifier.predict([[[3, 1], [0, 0]]]).tolist() == ["down"]
    np.testing.assert_allclose(classifier.predict_proba(strokes[0]).sum(axis=1), 1)
    with pytest.raises(NotFittedError):
        SequenceClassifier().predict(strokes[0])


@pytest.mark.parametrize("covariance", ["diagonal", "full", "shared"])
@pytest.mark.parametrize("offset", [1e9, -1e12])
def test_a_large_offset_changes_nothing(strokes, covariance, offset):
    plain = [np.column_stack([stroke, np.full(len(stroke), 0.1)]) for stroke in strokes[0]]
    moved = [stroke + offset for stroke in plain]
    expected, found = (
        SequenceClassifier(covariance=covariance).fit(X, strokes[1]).log_likelihoods(X)
        for X in (plain, moved)
    )
    np.testing.assert_allclose(np.diff(found), np.diff(expected), rtol=1e-2)
    expected, found = (
        GaussianHMM(Topology.left_to_right(3), covariance=covariance).fit(X[::2]).posteriors(X[0])
        for X in (plain, moved)
    )
    np.testing.assert_allclose(found, expected, atol=1e-2)


def test_data_frames_with_columns_in_another_order_are_refused(strokes):
    tables = [pd.DataFrame(stroke, columns=["x", "y"]) for stroke in strokes[0]]
    swapped = tables[0][["y", "x"]]
    classifier = SequenceClassifier().fit(tables, strokes[1])
    model = GaussianHMM(Topology.left_to_right(3)).fit(tables)
    assert classifier.score(tables, strokes[1]) == classifier.score(*strokes) == 1
    assert model.score(tables[0]) == model.score(strokes[0][0])
    for call in (
        lambda: classifier.predict([swapped]),
        lambda: SequenceClassifier().fit([tables[1], swapped], ["down", "up"]),
        lambda: model.score(swapped),
        lambda: model.decode(swapped),
        lambda: model.posteriors(swapped),
        lambda: model.fit([swapped]),
    ):
        with pytest.raises(ValueError, match=r"\['y', 'x'\], but \['x', 'y'\] were expected"):
            call()


def test_nothing_else_imports_scikit_learn():
    code = "import sys; from signtrellis.hmm import GaussianHMM; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

import subprocess
import sys

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from signtrellis.hmm import SequenceClassifier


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


def test_nothing_else_imports_scikit_learn():
    code = "import sys; from signtrellis.hmm import GaussianHMM; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

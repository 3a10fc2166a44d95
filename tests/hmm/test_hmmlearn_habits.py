"""The calls that hmmlearn's users type work, or say what to write."""

import pickle

import numpy as np
import pandas as pd
import pytest

from signtrellis.hmm import GaussianHMM, Topology

X = np.random.default_rng(0).normal(size=(40, 2)) + 4 * (np.arange(40)[:, None] // 10 % 2)
PARTS, LENGTHS = [X[:15], X[15:]], [15, 25]


def means(*arguments, **options):
    return GaussianHMM(2).fit(*arguments, **options).emission.means.round(9).tolist()


def test_every_way_of_giving_the_same_sequences_fits_the_same_model():
    assert means(X) == means([X]) == means(X[None]) == means(pd.DataFrame(X))
    assert means(X) == GaussianHMM(Topology.fully_connected(2)).fit([X]).emission.means.round(9).tolist()
    assert means(PARTS) == means(X, LENGTHS) == means(pd.DataFrame(X), lengths=LENGTHS) != means(X)
    assert means(X[:, :1]) == means(X[:, 0]) == means([X[:, 0]]) == means(X[:, :1].tolist())
    assert means([it[:, 0] for it in PARTS]) == means(X[:, :1], LENGTHS) == means(X[:, 0], LENGTHS)


def test_several_sequences_are_scored_and_decoded_one_by_one():
    model = pickle.loads(pickle.dumps(GaussianHMM(2).fit(X)))
    assert model.score(PARTS) == model.score(X, LENGTHS) == sum(map(model.score, PARTS))
    assert model.score(list(X)) == model.score(X)
    log_probability, states = model.decode(X, LENGTHS)
    assert log_probability == sum(model.decode(it).log_probability for it in PARTS)
    assert np.flatnonzero(np.diff(states)).tolist() == [9, 19, 29]
    assert (model.predict(PARTS) == states).all()
    assert (model.predict_proba(X, LENGTHS).argmax(axis=1) == states).all()


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: GaussianHMM(n_components=4), r"write GaussianHMM\(4\)"),
        (lambda: GaussianHMM(2, covariance_type="diag", n_iter=9), 'covariance="diagonal".*max_iterations'),
        (lambda: GaussianHMM(2).transmat_, r"topology\.matrix\(\)"),
        (lambda: setattr(GaussianHMM(2), "means_", X[:2]), r"Gaussians\(means"),
        (lambda: GaussianHMM(2).fit(X, [15, 20]), "sum to the 40 frames"),
        (lambda: GaussianHMM(2).fit([X[:, 0], X[:, 1]]), r"np\.array\(X\)"),
    ],
)
def test_what_does_not_work_says_what_to_write(call, advice):
    with pytest.raises((TypeError, ValueError, AttributeError), match=advice):
        call()

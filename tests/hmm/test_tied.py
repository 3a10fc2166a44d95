from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from signtrellis.hmm.baum_welch import baum_welch
from signtrellis.hmm.emissions.config import EmissionConfig
from signtrellis.hmm.emissions.statistics import Accumulator, StreamLayout, SufficientStatistics
from signtrellis.hmm.emissions.tied import TiedCovarianceEmission
from signtrellis.hmm.topology import Topology
from signtrellis.hmm.training_set import TrainingSet

GAUSSIAN = EmissionConfig(heavy_tails=False)
WORDS = np.repeat([0, 1], 3)
LAYOUT = StreamLayout(
    (slice(0, 4), slice(4, 8)),
    (3, 4),
    np.array([range(8), [4, 5, 6, 7, 0, 1, 2, 3]]),
    np.ones((2, 8)),
    np.array([0, -3.0]),
)
UNITS = {str(word): Topology.left_to_right(3, columns=np.flatnonzero(word == WORDS)) for word in (0, 1)}


def sequences(random, count, means):
    """The rows of each sequence, and their states."""
    for number in range(count):
        states = np.repeat(3 * (number % 2) + np.arange(3), random.integers(3, 8, 3))
        rows = means[states] + random.normal(size=(len(states), 8))
        rows[random.random(len(rows)) < 0.3, 4:] = np.nan
        yield rows.astype(np.float32), states


def pooled(pairs):
    sums = Accumulator(SufficientStatistics.empty(LAYOUT, 6))
    for rows, states in pairs:
        sums.add(rows.astype(float), rows[:, :0], np.zeros(len(rows)), np.arange(6), np.eye(6)[states])
    return sums.total()


def training_set(pairs):
    return TrainingSet([rows for rows, _ in pairs], [[str(states[0] // 3)] for _, states in pairs], UNITS)


@pytest.mark.parametrize("seed", range(5))
def test_statistics_add_up_to_those_of_all_the_frames(seed):
    random = np.random.default_rng(seed)
    pairs = list(sequences(random, 10, random.normal(size=(6, 8))))
    total = pooled(pairs[:3]) + pooled(pairs[3:])
    rows, states = (np.concatenate(part) for part in zip(*pairs, strict=True))
    np.testing.assert_allclose(total.visits, 5)
    for stream in LAYOUT.streams:
        seen = np.isfinite(rows[:, stream.start])
        means = np.array([rows[seen & (states == state), stream].mean(axis=0) for state in range(6)])
        residuals = rows[seen, stream] - means[states[seen]]
        np.testing.assert_allclose(total.means[:, stream], means, atol=1e-5)
        np.testing.assert_allclose(total.within[stream, stream], residuals.T @ residuals, atol=1e-3)


def test_log_likelihoods_are_gaussian_ratios_of_the_best_reading():
    random = np.random.default_rng(0)
    pairs = list(sequences(random, 10, 2 * random.normal(size=(6, 8))))
    emission, rows = TiedCovarianceEmission(pooled(pairs), WORDS, config=GAUSSIAN), pairs[0][0]
    expected = np.tile(LAYOUT.log_weights[:, None], (len(rows), 1, 6))
    for step, reading in np.ndindex(len(rows), 2):
        for stream, model, prior in zip(
            LAYOUT.streams, emission.streams, emission.stream_priors, strict=True
        ):
            centre, matrix, spread = prior.lda
            point = (rows[step, LAYOUT.orders[reading]][stream] - centre) @ matrix
            if np.isnan(point[0]):
                expected[step, reading] += GAUSSIAN.presence_weight * np.log(1 - model.presence[:6])
                continue
            own = [multivariate_normal(mean).logpdf(point) for mean in model.means[:6]]
            broad = multivariate_normal(cov=np.diag(1 + spread)).logpdf(point)
            expected[step, reading] += own - broad + GAUSSIAN.presence_weight * np.log(model.presence[:6])
    found = emission.log_likelihoods(emission.prepare(rows))
    np.testing.assert_allclose(found[:, :6], expected.max(axis=1), atol=1e-3)
    np.testing.assert_allclose(
        emission.log_likelihoods(emission.prepare(rows), np.array([1, 4])), found[:, [1, 4]], atol=1e-4
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("acoustic_scale", [1.0, 0.6])
def test_with_the_projection_held_the_objective_never_falls(seed, acoustic_scale):
    random = np.random.default_rng(seed)
    data = training_set(list(sequences(random, random.integers(2, 12), random.normal(size=(6, 8)))))
    start = TiedCovarianceEmission(
        SufficientStatistics.empty(LAYOUT, 6), WORDS, config=GAUSSIAN, acoustic_scale=acoustic_scale
    )
    rough = baum_welch(data, start, flat_start=True, max_iterations=0).emission
    trained = baum_welch(data, replace(rough, held=rough.stream_priors), max_iterations=12, tolerance=None)
    objectives = trained.report.objectives
    assert np.diff(objectives).min() > -1e-3
    assert objectives[-1] > objectives[0] + 1


def test_known_means_are_recovered_from_a_flat_start():
    random = np.random.default_rng(1)
    means = 3 * random.normal(size=(6, 8))
    start = TiedCovarianceEmission(SufficientStatistics.empty(LAYOUT, 6), WORDS)
    trained = baum_welch(
        training_set(list(sequences(random, 200, means))), start, flat_start=True, tolerance=None
    )
    np.testing.assert_allclose(trained.emission.statistics.means, means, atol=0.25)
    np.testing.assert_allclose(trained.emission.streams[1].presence[:6], 0.7, atol=0.07)


def test_one_constant_example_and_empty_states_stay_finite():
    rows = np.tile(np.array([1, 1, 1, 1, *[np.nan] * 4], np.float32), (3, 1))
    start = TiedCovarianceEmission(SufficientStatistics.empty(LAYOUT, 6), WORDS)
    emission = baum_welch(training_set([(rows, [0])]), start, flat_start=True, tolerance=None).emission
    far = np.random.default_rng(0).normal(0, 100, (5, 8)).astype(np.float32)
    assert np.isfinite(emission.log_likelihoods(emission.prepare(np.vstack([rows, far])))).all()


def test_an_embedding_adds_a_spherical_gaussian_ratio_and_nothing_where_it_is_missing():
    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    random = np.random.default_rng(0)
    pairs = list(sequences(random, 10, random.normal(size=(6, 8))))
    rows, states = (np.concatenate(part) for part in zip(*pairs, strict=True))
    embeddings = unit(random.normal(size=(6, 2, 5))[states] + random.normal(0, 0.3, (len(rows), 2, 5)))
    embeddings[3] = 0
    sums = Accumulator(SufficientStatistics.empty(replace(LAYOUT, embedding_width=5), 6))
    sums.add(rows.astype(float), embeddings[:, 0], np.zeros(len(rows)), np.arange(6), np.eye(6)[states])
    config = replace(GAUSSIAN, word_relevance=0, stream_weight=0.5, embedding_precision=20)
    emission = TiedCovarianceEmission(sums.total(), WORDS, config=config)
    prepared = emission.prepare(np.c_[rows, embeddings.reshape(len(rows), -1)])
    added = emission.by_permutation(prepared) - emission.by_permutation(emission.prepare(rows))

    cosine = config.background_cosine
    background = multivariate_normal([cosine, np.sqrt(1 - cosine**2), 0, 0, 0], 1 / 20).logpdf(np.eye(5)[0])
    for state in range(6):
        own = multivariate_normal(unit(embeddings[states == state, 0].sum(axis=0)), 1 / 20)
        expected = own.logpdf(embeddings) - background
        expected[3] = 0
        np.testing.assert_allclose(added[..., state], expected, atol=1e-3)
    assert not added[..., 6].any()
    for columns in [1, 4], [1, 6]:
        found = emission.by_permutation(prepared, np.array(columns))
        np.testing.assert_allclose(found, emission.by_permutation(prepared)[..., columns], atol=1e-4)

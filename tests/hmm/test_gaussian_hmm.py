import numpy as np
import pytest
from hmmlearn import hmm as peer
from scipy.stats import multivariate_normal

from signtrellis.hmm import GaussianHMM, Gaussians, ImpossibleSequenceError, Prior, Topology

COVARIANCES = {"diagonal": "diag", "full": "full", "shared": "tied"}
NO_PRIOR = Prior(mean=0, variance=0, weight=0, floor=1e-12)
each_covariance = pytest.mark.parametrize("covariance", COVARIANCES)


def draw_covariances(random, covariance, shape):
    if covariance == "diagonal":
        return random.uniform(0.5, 1.5, shape)
    roots = random.normal(size=(*(shape if covariance == "full" else shape[-1:]), shape[-1])) / 3
    return roots @ roots.swapaxes(-1, -2) + np.eye(shape[-1]) / 2


@each_covariance
def test_equals_hmmlearn_on_likelihood_path_posteriors_and_one_em_step(covariance):
    random = np.random.default_rng(0)
    start, *transitions = random.dirichlet(np.ones(4), size=5)
    means, covariances = random.normal(size=(4, 3)), draw_covariances(random, covariance, (4, 3))
    emission = Gaussians(means, covariances, covariance=covariance, prior=NO_PRIOR, scale=[1, 2, 5])
    ours = GaussianHMM(Topology.from_matrix(transitions, start=start), emission, transition_prior=0)
    theirs = peer.GaussianHMM(4, COVARIANCES[covariance], n_iter=1, init_params="", covars_prior=0)
    theirs.startprob_, theirs.transmat_, theirs.means_, theirs.covars_ = (
        start,
        transitions,
        means,
        covariances,
    )
    sequences = [ours.sample(length, random_state=random).observations for length in (60, 1, 90)]

    log_probability, states = theirs.decode(sequences[0])
    assert ours.score(sequences[0]) == pytest.approx(theirs.score(sequences[0]), abs=1e-9)
    assert ours.decode(sequences[0]).log_probability == pytest.approx(log_probability, abs=1e-9)
    assert ours.decode(sequences[0]).path.states.tolist() == states.tolist()
    np.testing.assert_allclose(ours.posteriors(sequences[0]), theirs.predict_proba(sequences[0]), atol=1e-10)

    ours.fit(sequences, max_iterations=1)
    theirs.fit(np.vstack(sequences), [60, 1, 90])
    np.testing.assert_allclose(np.exp(ours.topology.log_start), theirs.startprob_)
    np.testing.assert_allclose(ours.topology.matrix(), theirs.transmat_)
    np.testing.assert_allclose(ours.emission.means[:, 0], theirs.means_)
    np.testing.assert_allclose(ours.emission.covariances.squeeze(), theirs._covars_)


@each_covariance
def test_a_mixture_with_missing_streams_has_the_textbook_density(covariance):
    random = np.random.default_rng(1)
    means, covariances = random.normal(size=(2, 3, 5)), draw_covariances(random, covariance, (2, 3, 5))
    weights, seen = random.dirichlet(np.ones(3), size=2), random.random((2, 2))
    emission = Gaussians(
        means, covariances, covariance=covariance, weights=weights, streams=[2, 3], seen=seen, scale=3
    )
    frames = random.normal(size=(4, 5))
    frames[1, 0] = frames[2, 2:] = frames[3] = np.nan
    matrices = covariances[..., None] * np.eye(5) if covariance == "diagonal" else covariances
    matrices, expected = np.broadcast_to(matrices, (2, 3, 5, 5)), np.tile(weights, (4, 1, 1))
    for frame, column, component in np.ndindex(expected.shape):
        for stream, part in enumerate([slice(0, 2), slice(2, 5)]):
            gaussian = multivariate_normal(
                means[column, component, part], matrices[column, component, part, part]
            )
            present, missing = seen[column, stream], np.isnan(frames[frame, part]).any()
            expected[frame, column, component] *= (
                1 - present if missing else present * gaussian.pdf(frames[frame, part])
            )
    np.testing.assert_allclose(emission.score(frames), np.log(expected.sum(axis=2)))


@each_covariance
@pytest.mark.parametrize("n_components", [1, 2])
@pytest.mark.parametrize("topology", [Topology.left_to_right(4, 1), Topology.fully_connected(3)], ids=str)
@pytest.mark.parametrize(
    "prior", [Prior(), Prior(mean=3, variance=5, weight=2), Prior(variance=0, floor=0.3)]
)
def test_the_penalised_objective_never_falls(covariance, n_components, topology, prior):
    random = np.random.default_rng(2)
    sequences = [random.normal(size=(length, 4)).cumsum(axis=0) for length in (30, 12, 25)]
    for sequence in sequences:
        sequence[random.random(len(sequence)) < 0.3, 2:] = np.nan
    model = GaussianHMM(
        topology, covariance=covariance, n_components=n_components, streams=[2, 2], prior=prior
    )
    objectives = model.fit(sequences, max_iterations=25, tolerance=None).report.objectives
    assert len(objectives) == 25 and objectives[-1] > objectives[0]
    assert np.diff(objectives).min() > -1e-9


@each_covariance
def test_known_parameters_are_recovered(covariance):
    random = np.random.default_rng(3)
    transitions = np.array([[0.8, 0.2, 0], [0.1, 0.6, 0.3], [0.25, 0, 0.75]])
    means, seen = np.array([[0, 0, 1], [4, 1, -2], [8, -3, 0]]), np.array([[1, 0.9], [1, 0.5], [1, 0.7]])
    covariances = draw_covariances(random, covariance, (3, 3))
    emission = Gaussians(means, covariances, covariance=covariance, streams=[2, 1], seen=seen)
    frames = (
        GaussianHMM(Topology.from_matrix(transitions), emission).sample(5000, random_state=0).observations
    )
    model = GaussianHMM(Topology.fully_connected(3), covariance=covariance, streams=[2, 1]).fit([frames])
    order = model.emission.means[:, 0, 0].argsort()
    assert model.report.reason == "converged"
    np.testing.assert_allclose(model.topology.matrix()[order][:, order], transitions, atol=0.04)
    np.testing.assert_allclose(model.emission.means[order], emission.means, atol=0.12)
    np.testing.assert_allclose(model.emission.seen[order], seen, atol=0.04)
    found = model.emission.covariances[slice(None) if covariance == "shared" else order]
    np.testing.assert_allclose(found, emission.covariances, rtol=0.1, atol=0.1)


def test_a_mixture_is_recovered_from_known_states():
    means, weights = np.array([[[-3], [2]], [[0], [6]]]), [[0.3, 0.7], [0.6, 0.4]]
    truth = GaussianHMM(Topology.fully_connected(2), Gaussians(means, np.ones((2, 2, 1)), weights=weights))
    frames, states = truth.sample(3000, random_state=0)
    found = GaussianHMM(truth.topology, n_components=2).fit_supervised([frames], [states]).emission
    order = found.means[:, :, 0].argsort()
    np.testing.assert_allclose(np.sort(found.means, axis=1), means, atol=0.15)
    np.testing.assert_allclose(np.take_along_axis(found.weights, order, 1), weights, atol=0.03)


def test_supervised_fitting_counts():
    model = GaussianHMM(Topology.left_to_right(2), prior=NO_PRIOR, transition_prior=0)
    model.fit_supervised([[[1], [3], [10]], [[2], [2], [11], [12]]], [[0, 0, 1], [0, 0, 1, 1]])
    np.testing.assert_allclose(model.topology.matrix(), [[1 / 2, 1 / 2], [0, 1 / 3]])
    np.testing.assert_allclose(np.exp(model.topology.log_end), [0, 2 / 3])
    np.testing.assert_allclose(model.emission.means.ravel(), [2, 11])
    np.testing.assert_allclose(model.emission.covariances.ravel(), [1 / 2, 2 / 3])
    with pytest.raises(ImpossibleSequenceError, match="sequence 0"):
        model.fit_supervised([[[1], [3]]], [[1, 0]])


@each_covariance
@pytest.mark.parametrize("prior", [Prior(), NO_PRIOR._replace(floor=1e-4)])
@pytest.mark.parametrize("topology", [Topology.left_to_right(7, 2), Topology.fully_connected(5)], ids=str)
def test_one_short_example_with_constant_and_unseen_features_gives_no_nan(covariance, prior, topology):
    sequence = np.array([[0.0, 0.1, np.nan], [1, 0.1, np.nan], [1, 0.1, np.nan]])
    model = GaussianHMM(topology, covariance=covariance, n_components=2, streams=[2, 1], prior=prior)
    model.fit([sequence], max_iterations=10, tolerance=None)
    assert np.isfinite(model.emission.means).all() and np.isfinite(model.emission.covariances).all()
    assert np.inf > model.score(sequence) > model.score(np.full((5, 3), 7.0)) > -np.inf


def test_the_units_of_the_features_do_not_matter():
    frames = np.random.default_rng(4).normal(size=(80, 2)).cumsum(axis=0)
    moved = frames * [1e-6, 1e4] + [0, 1e9]
    plain, odd = (GaussianHMM(Topology.left_to_right(4)).fit([each]) for each in (frames, moved))
    np.testing.assert_allclose(plain.posteriors(frames), odd.posteriors(moved), atol=1e-6)


@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        ([], "sequence"),
        ([np.zeros((5, 2, 2))], "shape"),
        ([np.zeros((5, 2)), np.zeros((5, 3))], "sequence 1"),
        ([[[0, 1], [1, np.nan], [2, 0]]], "streams"),
        ([[[0, 1], [1, np.inf], [2, 0]]], "infinite"),
        ([np.zeros((1, 2))], "shorter"),
    ],
)
def test_bad_sequences_are_refused(sequences, message):
    with pytest.raises(ValueError, match=message):
        GaussianHMM(Topology.left_to_right(2)).fit(sequences)

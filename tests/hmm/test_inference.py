import numpy as np
import pytest
from scipy.special import logsumexp

from signtrellis.hmm.errors import ImpossibleSequenceError
from signtrellis.hmm.inference import (
    forward,
    forward_backward,
    log_backward,
    log_forward,
    occupancy,
    sample_path,
    viterbi,
)
from signtrellis.hmm.topology import Topology


def all_paths(frames, topology):
    """Every path as (log weight, states, entered flags, indices into all_log_weights)."""
    sources, targets = topology.all_arcs
    weights = topology.all_log_weights

    def walk(node, score, states, entered, used):
        for arc in np.flatnonzero((sources == node) & (weights > -np.inf)):
            to, total = targets[arc], score + weights[arc]
            if to == topology.n_nodes + 1:
                if len(states) == len(frames) and total > -np.inf:
                    yield total, states, entered, [*used, arc]
            elif to >= topology.n_states:
                yield from walk(to, total, states, entered, [*used, arc])
            elif len(states) < len(frames):
                total += frames[len(states), topology.columns[to]]
                yield from walk(to, total, [*states, to], [*entered, node >= topology.n_states], [*used, arc])

    return list(walk(topology.n_nodes, 0.0, [], [], []))


@pytest.mark.parametrize("spread", [1, 3000])
@pytest.mark.parametrize("seed", range(6))
def test_occupancy_is_the_posteriors_by_column(random_topology, seed, spread):
    random = np.random.default_rng(seed)
    topology = random_topology(random, n_states=3, n_junctions=seed % 3, spread=spread)
    frames = random.normal(size=(20, 3)) * spread
    expected = forward_backward(frames, topology, by_column=True).posteriors
    np.testing.assert_allclose(occupancy(frames, topology), expected, atol=1e-9)


@pytest.mark.parametrize("spread", [1, 3000])
@pytest.mark.parametrize("seed", range(25))
def test_equals_enumeration_of_all_paths(random_topology, seed, spread):
    random = np.random.default_rng(seed)
    topology = random_topology(random, n_states=3, n_junctions=seed % 3, spread=spread)
    frames = random.normal(size=(1 + seed % 4, 3)) * spread
    frames[random.random(frames.shape) < 0.1] = -np.inf
    paths = all_paths(frames, topology)
    smoothed = forward_backward(frames, topology)
    if not paths:
        assert forward(frames, topology).log_likelihoods[0] == smoothed.log_likelihoods[0] == -np.inf
        assert not smoothed.posteriors.any() and not smoothed.counts.any()
        with pytest.raises(ImpossibleSequenceError):
            viterbi(frames, topology)
        return

    total = logsumexp([path[0] for path in paths])
    posteriors, counts = np.zeros((len(frames), 3)), np.zeros_like(smoothed.counts)
    for score, states, _, used in paths:
        posteriors[np.arange(len(frames)), states] += np.exp(score - total)
        np.add.at(counts, used, np.exp(score - total))
    scored = forward(frames, topology)
    assert scored.log_likelihoods[0] == pytest.approx(total, abs=1e-9)
    assert logsumexp(scored.final[0] + topology.log_end) == pytest.approx(total, abs=1e-9)
    assert smoothed.log_likelihoods[0] == pytest.approx(total, abs=1e-9)
    np.testing.assert_allclose(smoothed.posteriors, posteriors, atol=1e-9)
    np.testing.assert_allclose(smoothed.counts, counts, atol=1e-9)
    joint = log_forward(frames, topology) + log_backward(frames, topology)
    np.testing.assert_allclose(np.exp(joint - total), posteriors, atol=1e-9)

    best, top = viterbi(frames, topology), max(path[0] for path in paths)
    assert best.log_probability == pytest.approx(top, abs=1e-9)
    winners = [(states, entered) for score, states, entered, _ in paths if score > top - 1e-9]
    assert (best.path.states.tolist(), best.path.entered.tolist()) in winners


def test_a_forced_end_state_thousands_of_nats_behind_is_exact():
    frames = np.tile([0.0, -5000, -9000], (6, 1))
    result = forward_backward(frames, Topology.left_to_right(3))
    assert result.log_likelihoods[0] == pytest.approx(-14000 + 6 * np.log(0.5), abs=1e-9)
    np.testing.assert_allclose(result.posteriors, np.eye(3)[[0, 0, 0, 0, 1, 2]], atol=1e-12)


@pytest.mark.parametrize("spread", [10, 30, 60, 100, 200, 400])
def test_posteriors_stay_exact_around_the_range_where_plain_scaling_fails(random_topology, spread):
    random = np.random.default_rng(spread)
    for topology in [Topology.left_to_right(9, 1), random_topology(random, 9, 2, spread / 10)] * 20:
        frames = random.normal(size=(30, 9)) * spread
        result, total = forward_backward(frames, topology), forward(frames, topology).log_likelihoods[0]
        expected = np.exp(log_forward(frames, topology) + log_backward(frames, topology) - total)
        assert result.log_likelihoods[0] == pytest.approx(total, abs=1e-9)
        np.testing.assert_allclose(result.posteriors, expected, atol=1e-9)
        assert result.counts @ (topology.all_arcs[1] < 9) == pytest.approx(30)


def test_a_batch_equals_its_sequences_and_an_impossible_one_adds_nothing():
    topology, lengths = Topology.left_to_right(4, 1, columns=[0, 1, 1, 2]), [9, 2, 0, 3000]
    frames = np.random.default_rng(0).normal(size=(sum(lengths), 3))
    batch = forward_backward(frames, topology, lengths=lengths)
    alone = [forward_backward(part, topology) for part in np.split(frames, np.cumsum(lengths)[:-1])]
    assert np.isinf(batch.log_likelihoods).tolist() == [False, True, True, False]
    np.testing.assert_allclose(batch.posteriors, np.vstack([one.posteriors for one in alone]))
    np.testing.assert_allclose(batch.counts, sum(one.counts for one in alone))
    np.testing.assert_allclose(forward(frames, topology, lengths=lengths).log_likelihoods, batch[0])
    tied = forward_backward(frames, topology, lengths=lengths, by_column=True)
    np.testing.assert_allclose(tied.posteriors, batch.posteriors @ np.eye(3)[topology.columns])


def test_a_million_frames_do_not_underflow():
    frames, topology = np.full((1_000_000, 2), -50.0), Topology.fully_connected(2)
    result = forward_backward(frames, topology)
    assert result.log_likelihoods[0] == pytest.approx(-5e7, rel=1e-12)
    assert np.abs(result.posteriors - 0.5).max() < 1e-9
    assert viterbi(frames, topology).log_probability == pytest.approx(-5e7 - 1e6 * np.log(2), rel=1e-9)


def test_sampled_paths_follow_their_weights(random_topology):
    random = np.random.default_rng(3)
    topology = random_topology(random, n_states=3, n_junctions=2)
    expected = forward_backward(np.zeros((3, 3)), topology).posteriors
    drawn = [sample_path(topology, 3, random_state=random) for _ in range(1000)]
    np.testing.assert_allclose(np.eye(3)[drawn].mean(axis=0), expected, atol=0.05)
    with pytest.raises(ImpossibleSequenceError):
        sample_path(Topology.left_to_right(4), 3)


@pytest.mark.parametrize(
    ("frames", "lengths", "message"),
    [
        (np.zeros((3, 1)), None, "shape"),
        (np.zeros(3), None, "shape"),
        (np.full((3, 2), np.nan), None, "nan"),
        (np.full((3, 2), np.inf), None, "inf"),
        (np.zeros((3, 2)), [2, 2], "lengths"),
        (np.zeros((3, 2)), [4, -1], "lengths"),
    ],
)
def test_bad_arrays_are_refused(frames, lengths, message):
    with pytest.raises(ValueError, match=message):
        forward(frames, Topology.fully_connected(2), lengths=lengths)


@pytest.mark.parametrize(
    ("arcs", "message"),
    [
        ([(0, 3, 1)], "node 3"),
        ([(2, 1, 1)], "higher"),
        ([(1, 1, 1)], "higher"),
        ([(0, 0, -1)], "zero or more"),
        ([(0, 0, np.inf)], "infinitely"),
    ],
)
def test_bad_arcs_are_refused(arcs, message):
    with pytest.raises(ValueError, match=message):
        Topology.from_arcs(1, arcs, start=[1, 0, 0])


def test_a_chain_with_skips_is_a_distribution_with_sparse_arcs():
    chain = Topology.left_to_right(5, 1, stay=0.7)
    np.testing.assert_allclose(chain.matrix().sum(axis=1) + np.exp(chain.log_end), 1)
    assert sorted(chain.targets - chain.sources) == [0] * 5 + [1] * 4 + [2] * 3

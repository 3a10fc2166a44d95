import tracemalloc

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from signtrellis.hmm.errors import ImpossibleSequenceError
from signtrellis.hmm.inference import log_forward, viterbi
from signtrellis.hmm.online import ForwardFilter, OnlineViterbi, join_paths
from signtrellis.hmm.topology import Topology


@pytest.fixture(params=range(6))
def problem(request, random_topology):
    random = np.random.default_rng(request.param)
    return random.normal(size=(200, 8)) * 3, random_topology(random, n_states=8, n_junctions=2)


def decode(decoder, blocks):
    return join_paths([*map(decoder.push, blocks), decoder.finish()])


def test_the_filter_equals_the_offline_forward_pass(problem):
    frames, topology = problem
    online, offline = ForwardFilter(topology), log_forward(frames * 300, topology)
    beliefs = [online.push(row) for row in frames * 300]
    np.testing.assert_allclose(beliefs, softmax(offline, axis=1), atol=1e-9)
    assert online.log_likelihood == pytest.approx(logsumexp(offline[-1]))


def test_online_viterbi_equals_offline_and_settles_on_the_way(problem):
    frames, topology = problem
    decoder, offline = OnlineViterbi(topology), viterbi(frames, topology).path
    pieces = [decoder.push(row) for row in frames]
    assert decoder.unsettled().start == len(join_paths(pieces).states) > 150
    np.testing.assert_equal(join_paths([*pieces, decoder.finish()]), offline)


@pytest.mark.parametrize(("beam", "max_lag"), [(4, None), (np.inf, 2), (6, 0)])
def test_blocks_equal_rows_and_the_path_is_allowed(beam, max_lag):
    random = np.random.default_rng(0)
    matrix = np.eye(8) + np.roll(np.eye(8), 1, axis=1)
    decoder = OnlineViterbi(Topology.from_matrix(matrix / 2), beam=beam, max_lag=max_lag)
    frames = random.normal(size=(300, 8))
    path = decode(decoder, frames)
    np.testing.assert_equal(decode(decoder, np.split(frames, [7, 7, 120])), path)
    assert len(path.states) == 300 and matrix[path.states[:-1], path.states[1:]].all()


def test_a_frame_is_reported_at_the_moment_the_paths_merge():
    decoder = OnlineViterbi(Topology.from_matrix([[0.9, 0.1], [0.1, 0.9]]))
    assert [len(decoder.push(row).states) for row in [[0, -1], [0, -1], [0, -1], [0, -1]]] == [0, 0, 0, 3]
    assert decoder.unsettled().states.tolist() == [0]


def test_paths_that_never_agree_are_decided_at_the_lag_limit():
    decoder = OnlineViterbi(Topology.from_matrix(np.eye(2)), max_lag=5)
    assert not decoder.push(np.tile([-0.1, 0], (5, 1))).states.size
    assert decoder.push([-0.1, 0]).states.tolist() == [1] * 6


def test_memory_is_flat():
    decoder = OnlineViterbi(Topology.from_matrix(np.eye(20) + 1e-30), max_lag=50)
    block = np.random.default_rng(0).normal(size=(1000, 20)) * 0.01
    decoder.push(block)
    tracemalloc.start()
    for _ in range(50):
        decoder.push(block)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 100_000 and len(decoder.unsettled().states) <= 50


def test_finish_prefers_an_end_state_but_does_not_need_one():
    decoder = OnlineViterbi(Topology.left_to_right(3))
    assert decode(decoder, np.tile([0, -9, -9], (3, 1))).states.tolist() == [0, 1, 2]
    assert decode(decoder, np.tile([0, -9, -9], (2, 1))).states.tolist() == [0, 0]
    assert decode(decoder, []).states.tolist() == []


def test_an_impossible_frame_is_refused_and_loses_nothing():
    chain = Topology.left_to_right(2)
    decoder, belief = OnlineViterbi(chain), ForwardFilter(chain)
    with pytest.raises(ImpossibleSequenceError, match="frame 1"):
        decoder.push([[0, 0], [-np.inf, -np.inf]])
    assert decode(decoder, [[0, 0]]).states.tolist() == [0, 1]
    with pytest.raises(ImpossibleSequenceError):
        belief.push([-np.inf, 0])
    assert belief.push([0, 0]).tolist() == [1, 0]


@pytest.mark.parametrize("n_open", [-2, 0, 1, 4])
def test_settling_commits_to_the_best_path_so_far(n_open):
    matrix = np.eye(8) + np.roll(np.eye(8), 1, axis=1)
    decoder, pieces = OnlineViterbi(Topology.from_matrix(matrix / 2)), []
    for row in np.random.default_rng(0).normal(size=(100, 8)):
        pieces.append(decoder.push(row))
        best = decoder.unsettled()
        pieces.append(decoder.settle(decoder.n_frames - n_open))
        np.testing.assert_equal(join_paths([pieces[-1], decoder.unsettled()]), best)
        assert len(decoder.unsettled().states) <= max(n_open, 0)
    states = join_paths([*pieces, decoder.finish()]).states
    assert len(states) == 100 and matrix[states[:-1], states[1:]].all()

from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from signtrellis.hmm.errors import GrammarError
from signtrellis.hmm.inference import forward, viterbi
from signtrellis.hmm.network import FILLER, WordSegmenter, build_network, word_segments
from signtrellis.hmm.ngram import learn_ngrams
from signtrellis.hmm.online import OnlineViterbi
from signtrellis.hmm.topology import Topology
from signtrellis.hmm.word_graph import WordGraph

UNITS = {"a": Topology.left_to_right(2), "b": Topology.left_to_right(1, columns=[2])}
REST = Topology.left_to_right(1, stay=0.9, columns=[3])


def showing(columns):
    return np.where(np.eye(4)[columns], 0.0, -30.0)


def test_words_may_follow_directly_twice_or_with_filler_between():
    network = build_network(WordGraph.loop("ab"), UNITS, REST, insertion_penalty=1)
    frames = showing([3, 0, 1, 0, 0, 1, 2, 2, 2, 3, 3, 2])
    expected = [("a", 1, 2), ("a", 3, 5), ("b", 6, 8), ("b", 11, 11)]
    path = viterbi(frames, network.topology).path
    assert word_segments(network, path) == expected
    assert network.state_in_unit[path.states[1:6]].tolist() == [0, 1, 0, 0, 1]
    assert network.word_of_state[path.states[0]] == FILLER

    decoder, segmenter = OnlineViterbi(network.topology, beam=20), WordSegmenter(network)
    live = [segment for row in frames for segment in segmenter.push(decoder.push(row))]
    assert live == expected[:3]
    assert segmenter.push(decoder.finish()) + segmenter.finish() == expected[3:]


def test_a_one_state_word_twice_is_two_words():
    network = build_network(WordGraph.sequence("bb"), UNITS)
    path = viterbi(showing([2, 2]), network.topology).path
    assert word_segments(network, path) == [("b", 0, 0), ("b", 1, 1)]


@pytest.mark.parametrize("seed", range(4))
def test_a_sentence_sums_over_every_way_to_cut_it(random_topology, seed):
    random = np.random.default_rng(seed)
    units = {word: random_topology(random, 3) for word in "ab"}
    filler = random_topology(random, 3, n_junctions=2)
    frames = random.normal(size=(6, 3))

    def piece(unit, part):
        score = forward(part, unit).log_likelihoods[0]
        return np.logaddexp(score, 0) if unit is filler and not len(part) else score

    chain = [filler, units["a"], filler, units["b"], filler]
    cuts = [cut for cut in product(range(7), repeat=4) if list(cut) == sorted(cut)]
    expected = logsumexp([sum(map(piece, chain, np.split(frames, cut))) for cut in cuts])
    network = build_network(WordGraph.sequence("ab"), units, filler, insertion_penalty=2)
    assert np.isfinite(expected)
    assert forward(frames, network.topology).log_likelihoods[0] == pytest.approx(expected - 4)


def test_one_pass_scores_every_word():
    frames = np.random.default_rng(0).normal(size=(9, 4))
    network = build_network(WordGraph.side_by_side("ab"), UNITS, REST)
    alone = [build_network(WordGraph.sequence(word), UNITS, REST).topology for word in "ab"]
    np.testing.assert_allclose(
        forward(frames, network.topology).final[0, network.exits[1:]],
        [forward(frames, topology).log_likelihoods[0] for topology in alone],
    )


@pytest.mark.parametrize("weight", [0, 3])
def test_the_language_model_is_weighted(weight):
    graph = learn_ngrams(["ab", "aab", "b"], order=3).to_graph("ab")
    frames = showing([2, 3, 0, 1, 3]) * 10
    plain = viterbi(frames, build_network(WordGraph.sequence("ba"), UNITS, REST).topology)
    weighted = viterbi(frames, build_network(graph, UNITS, REST, language_weight=weight).topology)
    assert weighted.log_probability == pytest.approx(plain.log_probability + weight * graph.score("ba"))


def test_a_large_loop_has_arcs_in_proportion_to_its_words_and_a_beam_visits_few():
    units = {str(n): Topology.left_to_right(3, columns=3 * n + np.arange(3)) for n in range(1000)}
    network = build_network(WordGraph.loop(units), units)
    assert len(network.topology.sources) == 7 * 1000
    decoder = OnlineViterbi(network.topology, beam=20)
    path = decoder.push(np.where(np.eye(3000)[[21, 22, 23, 2997, 2998, 2999]], 0.0, -30.0))
    assert word_segments(network, path) == [("7", 0, 2), ("999", 3, 5)] and decoder.n_active == 1


def test_units_that_are_missing_have_junctions_or_are_too_many_are_refused():
    with pytest.raises(GrammarError, match="'c'"):
        build_network(WordGraph.loop("c"), UNITS)
    with pytest.raises(ValueError, match="junctions"):
        build_network(WordGraph.loop("a"), {"a": Topology.from_arcs(1, [(1, 0, 1)], start=[0, 1])})
    with pytest.raises(GrammarError, match="limit"):
        build_network(WordGraph.sequence("a" * 20_001), {"a": Topology.left_to_right(100)})

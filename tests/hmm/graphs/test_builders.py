import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp

from signtrellis import hmm
from signtrellis.hmm import graphs

COIN = [0.5, 0.5]


def test_a_bayesian_network_explains_away():
    graph = graphs.from_bayesian_network(
        {
            "wet": (["rain", "sprinkler"], [[[1, 0], [0, 1]], [[0, 1], [0, 1]]]),
            "rain": ([], [0.8, 0.2]),
            "sprinkler": ([], COIN),
        }
    )
    wet = graphs.sum_product(graph.given("wet", 1))
    assert wet.log_partition == pytest.approx(np.log(0.6))
    assert wet["rain"][1] == pytest.approx(0.2 / 0.6)
    assert graphs.sum_product(graph.given(["wet", "sprinkler"], 1))["rain"][1] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ({"a": ([], [0.5, 0.6])}, "'a' must sum to 1"),
        ({"a": (["b"], [COIN, COIN])}, "parent 'b', which has no table"),
        ({"a": (["b"], [COIN, COIN]), "b": (["a"], [COIN, COIN])}, "no cycle: a -> b -> a"),
        ({"a": ([], COIN), "b": (["a"], COIN)}, "an axis for each name"),
        ({"a": ([], COIN), "b": (["a"], [COIN] * 3)}, "'a' has 2 states, but 3"),
    ],
)
def test_mistakes_in_a_bayesian_network_are_named(nodes, message):
    with pytest.raises(ValueError, match=message):
        graphs.from_bayesian_network(nodes)


def test_a_lone_name_is_a_clique():
    graph = graphs.from_markov_random_field({"rain": [1, 3]})
    assert_allclose(graphs.sum_product(graph)["rain"], [0.25, 0.75])


@pytest.mark.parametrize("with_edge_features", [False, True])
def test_a_conditional_random_field_is_log_linear(with_edge_features):
    random, edges = np.random.default_rng(0), [(0, 1), (2, 1), (1, 3)]
    features, weights = random.normal(size=(4, 5)), random.normal(size=(5, 3))
    if with_edge_features:
        edge_weights, edge_features = random.normal(size=(2, 3, 3)), random.normal(size=(3, 2))
        graph = graphs.from_conditional_random_field(features, weights, edges, edge_weights, edge_features)
    else:
        edge_weights, edge_features = random.normal(size=(1, 3, 3)), np.ones((3, 1))
        graph = graphs.from_conditional_random_field(features, weights, edges, edge_weights[0])
    scores = [
        sum(features[site] @ weights[:, label] for site, label in enumerate(labels))
        + sum(edge_features[e] @ edge_weights[:, labels[i], labels[j]] for e, (i, j) in enumerate(edges))
        for labels in itertools.product(range(3), repeat=4)
    ]
    assert graphs.sum_product(graph).log_partition == pytest.approx(logsumexp(scores))
    assert graphs.map_assignment(graph).energy == pytest.approx(-max(scores))


@pytest.mark.parametrize("topology", [hmm.Topology.left_to_right(4, 1), hmm.Topology.fully_connected(3)])
def test_an_unrolled_hmm_gives_forward_backward_and_viterbi(topology):
    random = np.random.default_rng(0)
    sequence, *training = random.normal(size=(6, 40, 2)) + np.linspace(0, 3, 40)[:, None]
    model = hmm.GaussianHMM(topology).fit(training, max_iterations=3)
    graph = graphs.from_hmm(model, sequence)
    marginals, best, path = graphs.sum_product(graph), graphs.map_assignment(graph), model.decode(sequence)
    assert marginals.log_partition == pytest.approx(model.score(sequence))
    assert_allclose(marginals[np.arange(40)], model.posteriors(sequence), atol=1e-9)
    assert np.array_equal(best.states, path.path.states)
    assert best.energy == pytest.approx(-path.log_probability)


@pytest.mark.parametrize("n_junctions", [0, 3])
@pytest.mark.parametrize("n_frames", [1, 25])
def test_sum_product_on_a_chain_is_forward_backward(random_topology, n_junctions, n_frames):
    compared = 0
    for seed in range(10):
        random = np.random.default_rng(seed)
        topology, scores = random_topology(random, 4, n_junctions), random.normal(size=(n_frames, 4))
        expected = hmm.forward_backward(scores, topology)
        if expected.log_likelihoods[0] == -np.inf:
            continue
        graph = graphs.from_trellis(scores, topology)
        marginals = graphs.sum_product(graph)
        assert marginals.log_partition == pytest.approx(expected.log_likelihoods[0])
        assert_allclose(marginals[np.arange(n_frames)], expected.posteriors, atol=1e-9)
        if n_frames > 1 and not n_junctions:
            uses = marginals.of_factors(graph.factors[-1]).sum(axis=0)[topology.sources, topology.targets]
            assert_allclose(uses, expected.counts[: len(uses)], atol=1e-9)
        compared += 1
    assert compared > 5

import numpy as np
import pytest
from numpy.testing import assert_allclose

from signtrellis.hmm.graphs import FactorGraph, chain_edges, grid_edges, map_assignment, sum_product

X = np.inf
# T5[w5, w2, w4] of the six-variable tree in Prince, "Computer Vision: Models, Learning, and Inference".
THREE_WAY = [
    [[0.4, 1.7, X, X], [2.3, 0.0, X, X], [X, X, X, X], [X, X, X, X]],
    [[0.0, 1.7, 3.7, X], [2.7, 0.3, 1.0, X], [2.3, 1.4, 0.2, X], [X, X, X, X]],
    [[X, X, X, X], [X, 0.3, 1.2, 2.3], [X, 1.7, 0.4, 1.4], [X, 1.7, 5.4, 0.4]],
    [[X, X, X, X], [X, X, X, X], [X, X, 0.4, 1.7], [X, X, 2.3, 0.0]],
]


def assert_exact(graph, truth):
    best, marginals = map_assignment(graph), sum_product(graph)
    assert best.energy == pytest.approx(truth.least)
    assert truth.energies[tuple(best.states)] == pytest.approx(truth.least)
    assert marginals.log_partition == pytest.approx(truth.log_partition)
    for variable in range(len(graph.state_counts)):
        assert_allclose(marginals[variable], truth.marginal(variable), atol=1e-10)
    for group in graph.factors:
        found = marginals.of_factors(group)
        for index in np.ndindex(group.scopes.shape[:-1]):
            assert_allclose(found[index], truth.marginal(*group.scopes[index]), atol=1e-10)


@pytest.mark.parametrize(
    "options",
    [{"forbidden": 0}, {"forbidden": 0.4}, {"whole_numbers": True}, {"scale": 0}, {"scale": 2000}],
    ids=["finite", "infinite costs", "ties", "nothing but ties", "potentials that underflow"],
)
def test_random_forests_equal_enumeration(random_graph, enumerate_graph, options):
    possible = 0
    for seed in range(60):
        graph = random_graph(seed, **options)
        truth = enumerate_graph(graph)
        if truth.least < np.inf:
            assert_exact(graph, truth)
            possible += 1
            continue
        for infer in (map_assignment, sum_product):
            with pytest.raises(ValueError, match="every assignment has infinite energy"):
                infer(graph)
    assert possible > 30


@pytest.mark.parametrize("seed", range(5))
def test_six_variable_tree_with_a_three_way_factor(enumerate_graph, seed):
    graph = FactorGraph()
    w = np.array([graph.add_variable(f"w{n}", states=4) for n in range(1, 7)])
    graph.add_factors(w[:, None], energies=np.random.default_rng(seed).uniform(0, 6, (6, 4)))
    step = np.abs(np.arange(4) - np.arange(4)[:, None])
    graph.add_factors([["w2", "w1"], ["w4", "w3"], ["w6", "w5"]], energies=np.where(step > 1, X, 2 * step))
    graph.add_factors(["w5", "w2", "w4"], energies=THREE_WAY)
    assert_exact(graph, enumerate_graph(graph))


@pytest.mark.parametrize("shared", [True, False])
def test_arrays_of_factors(enumerate_graph, shared):
    random, graph = np.random.default_rng(0), FactorGraph()
    left, right = graph.add_variables((2, 2), states=2), graph.add_variables((2, 2), states=3)
    tables = random.normal(size=(2, 3) if shared else (2, 2, 2, 3))
    graph.add_factors(np.stack([left, right], axis=-1), energies=tables)
    graph.add_factors(chain_edges(right), energies=random.normal(size=(3, 3)))
    graph.add_factors(left[..., None], energies=random.normal(size=2))
    assert_exact(graph, enumerate_graph(graph))


def test_huge_finite_costs_act_as_infinite_ones(random_graph, enumerate_graph):
    for seed in range(40):
        hard, soft = random_graph(seed), random_graph(seed)
        for group in soft.factors:
            group.energies[np.isinf(group.energies)] = 1.234e30
        if (truth := enumerate_graph(hard)).least < np.inf:
            assert_exact(soft, truth)


def test_a_graph_without_factors_is_uniform():
    graph = FactorGraph()
    variables = graph.add_variables(3, states=4)
    assert sum_product(graph).log_partition == pytest.approx(3 * np.log(4))
    assert_allclose(sum_product(graph)[variables], 0.25)
    assert map_assignment(graph).energy == 0


def test_a_long_chain_neither_underflows_nor_recurses():
    graph = FactorGraph()
    variables = graph.add_variables(100_000, states=2)
    graph.add_factors(chain_edges(variables), potentials=[[0.001, 0.002], [0.002, 0.001]])
    graph = graph.given(variables[-1], 1)
    assert sum_product(graph).log_partition == pytest.approx(99_999 * np.log(0.003))
    assert np.array_equal(map_assignment(graph).states, variables % 2)


@pytest.mark.parametrize("infer", [map_assignment, sum_product])
@pytest.mark.parametrize("edges", [grid_edges([[1, 2], [3, 4]]), [[0, 1], [1, 2], [2, 1]]])
def test_loops_are_refused(infer, edges):
    graph = FactorGraph()
    graph.add_variables(5, states=2)
    graph.add_factors(edges, energies=np.eye(2))
    with pytest.raises(ValueError, match=r"loop through variable [1-4].*loopy_"):
        infer(graph)

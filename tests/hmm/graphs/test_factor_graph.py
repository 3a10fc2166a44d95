import doctest
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from signtrellis.hmm import graphs
from signtrellis.hmm.graphs import FactorGraph, chain_edges, grid_edges, map_assignment, sum_product


@pytest.fixture
def graph():
    graph = FactorGraph()
    for name, states in [("a", 2), ("b", 2), ("c", 3)]:
        graph.add_variable(name, states=states)
    return graph


def test_the_example_in_the_docstring():
    failed, attempted = doctest.testmod(graphs)
    assert attempted and not failed


def test_potentials_are_exponentiated_energies(graph):
    graph.add_factors(["a", 1], potentials=[[1, 0], [np.e, 1]])
    assert [graph.energy([a, b, 0]) for a in range(2) for b in range(2)] == [0, np.inf, -1, 0]


def test_observing_leaves_the_graph_as_it_was(graph):
    pair = graph.add_factors(["a", "b"], potentials=[[1, 3], [2, 2]])
    observed = sum_product(graph.given(["a", "c"], [0, 2]))
    assert_allclose(observed.of_factors(pair), [[0.25, 0.75], [0, 0]])
    assert_allclose(observed["c"], [0, 0, 1])
    assert_allclose(sum_product(graph)["a"], 0.5)


def test_later_changes_reach_neither_the_graph_nor_its_results(graph):
    energies = np.array([0.0, 1.0])
    graph.add_factors(["a"], energies=energies)
    energies[0] = 9
    assert map_assignment(graph)["a"] == 0
    marginals = sum_product(graph)
    with pytest.raises(ValueError, match="not in the graph that inference was run on"):
        marginals.of_factors(graph.add_factors(["a", "b"], energies=np.eye(2)))


def test_edges_of_chains_and_grids():
    pixels = np.arange(6).reshape(2, 3)
    rows = [[0, 1], [1, 2], [3, 4], [4, 5]]
    assert chain_edges(pixels).tolist() == rows
    assert sorted(grid_edges(pixels).tolist()) == sorted([*rows, [0, 3], [1, 4], [2, 5]])
    assert len(grid_edges(np.arange(8).reshape(2, 2, 2))) == 12


def test_a_chain_of_one_has_no_pairs(graph):
    pairs = graph.add_factors(chain_edges([0]), energies=np.eye(2))
    assert sum_product(graph).of_factors(pairs).shape == (0, 2, 2)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g: g.add_variable("a", states=2), "not used before"),
        (lambda g: g.add_variables(2, states=0), "states must be a whole number"),
        (lambda g: g.add_factors(["a"]), "either energies or potentials"),
        (lambda g: g.add_factors(["a"], energies=[0, 0], potentials=[1, 1]), "either energies or potentials"),
        (lambda g: g.add_factors(["a"], energies=[0, np.nan]), "not NaN or -inf"),
        (lambda g: g.add_factors(["a"], energies=[0, -np.inf]), "not NaN or -inf"),
        (lambda g: g.add_factors(["a"], potentials=[1, -1]), "finite and not negative"),
        (lambda g: g.add_factors(["a"], potentials=[1, np.inf]), "finite and not negative"),
        (lambda g: g.add_factors("a", energies=[0, 0]), "list of one or more variables"),
        (lambda g: g.add_factors(["z"], energies=[0, 0]), "no variable named 'z'"),
        (lambda g: g.add_factors([3], energies=[0, 0]), "none numbered 3"),
        (lambda g: g.add_factors([-1], energies=[0, 0, 0]), "none numbered -1"),
        (lambda g: g.add_factors([0.5], energies=[0, 0]), "whole numbers or names"),
        (lambda g: g.add_factors(["a", "a"], energies=np.eye(2)), "twice"),
        (lambda g: g.add_factors(["a", "c"], energies=np.ones((3, 2))), r"shape \(2, 3\), got \(3, 2\)"),
        (lambda g: g.add_factors([["a"], ["c"]], energies=[0, 0]), "tables of one shape"),
        (lambda g: g.given("a", 2), "variable 0 has no state 2"),
        (lambda g: g.energy([0, 0]), r"shape \(3,\)"),
        (lambda g: sum_product(g)[["a", "c"]], "equally many states"),
        (lambda g: sum_product(FactorGraph()), "no variables"),
    ],
)
def test_mistakes_are_named(graph, mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(graph)
    assert not graph.factors


def test_the_recogniser_does_not_import_factor_graphs():
    script = """
import importlib, pkgutil, sys
from signtrellis.hmm import ForwardFilter, OnlineViterbi, baum_welch, build_network
from signtrellis.app import recognition
for module in pkgutil.walk_packages(recognition.__path__, recognition.__name__ + "."):
    importlib.import_module(module.name)
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"signtrellis.app.types", "signtrellis.hmm.online"} <= set(loaded)
    assert "signtrellis.hmm.graphs" not in loaded

import numpy as np
import pytest
from numpy.testing import assert_allclose

from signtrellis.hmm.graphs import (
    FactorGraph,
    gibbs_sample,
    grid_edges,
    loopy_max_product,
    loopy_sum_product,
)

EQUAL, DIFFERENT = [[0, np.inf], [np.inf, 0]], [[np.inf, 0], [0, np.inf]]
TRIANGLE = [[0, 1], [1, 2], [2, 0]]


def grid(shape, pair_energies, *, states=2, noise=1.0):
    graph = FactorGraph()
    pixels = graph.add_variables(shape, states=states)
    graph.add_factors(pixels[..., None], energies=np.random.default_rng(0).normal(0, noise, (*shape, states)))
    return graph, pixels, graph.add_factors(grid_edges(pixels), energies=pair_energies)


def triangle(pair_energies):
    graph = FactorGraph()
    graph.add_variables(3, states=len(pair_energies))
    graph.add_factors(TRIANGLE, energies=pair_energies)
    return graph


@pytest.mark.parametrize("damping", [0, 0.5])
@pytest.mark.parametrize("whole_numbers", [False, True])
def test_exact_on_trees(random_graph, enumerate_graph, damping, whole_numbers):
    for seed in range(30):
        graph = random_graph(seed, whole_numbers=whole_numbers)
        if (truth := enumerate_graph(graph)).least == np.inf:
            continue
        marginals = loopy_sum_product(graph, damping=damping, tolerance=1e-10)
        best = loopy_max_product(graph, damping=damping, tolerance=1e-10)
        assert marginals.converged and best.converged
        assert best.energy == pytest.approx(truth.least)
        for group in graph.factors:
            assert_allclose(marginals.of_factors(group), truth.marginal(*group.scopes), atol=1e-7)


def test_close_to_enumeration_on_random_loops(random_graph, enumerate_graph):
    errors, optimal = [], []
    for seed in range(60):
        graph = random_graph(seed, loops=3, forbidden=0.1, scale=0.5)
        if (truth := enumerate_graph(graph)).least == np.inf:
            continue
        marginals = loopy_sum_product(graph)
        assert marginals.converged
        for variable in range(7):
            assert (marginals[variable][truth.marginal(variable) > 0] > 0).all()
            errors.append(np.abs(marginals[variable] - truth.marginal(variable)).max())
        optimal.append(loopy_max_product(graph).energy == pytest.approx(truth.least))
    assert np.mean(errors) < 0.02
    assert np.mean(optimal) > 0.7


def test_a_small_grid_against_enumeration(enumerate_graph):
    graph, pixels, _ = grid((3, 4), 0.6 * (1 - np.eye(2)))
    truth = enumerate_graph(graph)
    expected = [truth.marginal(pixel) for pixel in pixels.flat]
    assert_allclose(loopy_sum_product(graph)[pixels.ravel()], expected, atol=0.01)
    assert_allclose(gibbs_sample(graph, 5000, random_state=0).marginals(pixels.ravel()), expected, atol=0.03)
    assert loopy_max_product(graph).energy == pytest.approx(truth.least)


def test_converged_means_that_factors_agree_with_their_variables():
    graph, _, pairs = grid((40, 40), 1 - np.eye(3), states=3)
    for max_iterations, converged in [(3, False), (500, True)]:
        marginals = loopy_sum_product(graph, max_iterations=max_iterations, tolerance=1e-6)
        disagreement = np.abs(marginals.of_factors(pairs).sum(axis=2) - marginals[pairs.scopes[:, 0]]).max()
        assert marginals.converged == converged == (disagreement < 1e-5)
        assert (marginals.iterations < max_iterations) == converged


def test_damping_calms_messages_that_would_swing_for_ever():
    graph = triangle(DIFFERENT)
    graph.add_factors([0], energies=[0, 1])
    assert not loopy_sum_product(graph, damping=0).converged
    assert loopy_sum_product(graph, damping=0.5, max_iterations=1000).converged


def test_ties_around_a_loop_are_broken_consistently():
    best = loopy_max_product(triangle(np.where(np.eye(3), np.inf, 0)))
    assert sorted(best.states) == [0, 1, 2]


def test_runaway_messages_are_not_taken_for_a_contradiction():
    graph, pixels, _ = grid((30, 30), EQUAL)
    assert loopy_max_product(graph, damping=0, tolerance=0).energy < np.inf
    assert_allclose(loopy_sum_product(graph, damping=0, tolerance=0)[pixels].sum(axis=-1), 1)


def test_contradictions_are_reported():
    graph = triangle(DIFFERENT)
    assert loopy_max_product(graph).energy == np.inf
    with pytest.raises(ValueError, match="pass a possible assignment"):
        gibbs_sample(graph)
    for infer in (loopy_sum_product, loopy_max_product):
        with pytest.raises(ValueError, match="every assignment has infinite energy"):
            infer(graph.given(0, 1))


@pytest.mark.parametrize("seed", range(4))
def test_gibbs_draws_from_the_joint_distribution(random_graph, enumerate_graph, seed):
    graph = random_graph(seed, loops=2, forbidden=0.1, scale=0.5)
    truth, samples = enumerate_graph(graph), gibbs_sample(graph, 8000, random_state=0)
    assert np.isfinite(truth.energies[tuple(samples.states.T)]).all()
    for group in graph.factors:
        counts = np.zeros(group.table_shape)
        np.add.at(counts, tuple(samples[group.scopes].T), 1)
        assert_allclose(counts / 8000, truth.marginal(*group.scopes), atol=0.03)


def test_burn_in_and_thinning_skip_sweeps_of_the_same_chain():
    graph, _, _ = grid((3, 3), np.eye(2))
    initial = np.zeros(9, int)
    every = gibbs_sample(graph, 20, burn_in=0, initial=initial, random_state=1)
    some = gibbs_sample(graph, 5, burn_in=5, thin=3, initial=initial, random_state=1)
    assert np.array_equal(some.states, every.states[7::3])
    assert not initial.any()


@pytest.mark.parametrize(
    ("infer", "option", "value"),
    [
        (loopy_sum_product, "damping", 1),
        (loopy_sum_product, "tolerance", np.nan),
        (loopy_max_product, "max_iterations", 0),
        (gibbs_sample, "samples", 0),
        (gibbs_sample, "burn_in", -1),
        (gibbs_sample, "thin", 1.5),
    ],
)
def test_bad_options_are_named(infer, option, value):
    with pytest.raises(ValueError, match=f"{option} must"):
        infer(triangle(np.eye(2)), **{option: value})

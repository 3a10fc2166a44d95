"""Gibbs sampling: redraw one variable at a time, given all the others."""

import numpy as np
from numpy.typing import ArrayLike

from ..jit import allocating_kernel, inlined
from .graph import FactorGraph, require_count
from .layout import Layout, edges_by_variable, lay_out
from .propagation import loopy_max_product
from .results import Samples


def gibbs_sample(
    graph: FactorGraph,
    samples: int = 1000,
    *,
    burn_in: int = 100,
    thin: int = 1,
    initial: ArrayLike | None = None,
    random_state: int | np.random.Generator | None = None,
) -> Samples:
    """Draw `samples` assignments, one every `thin` sweeps over the variables, after `burn_in` sweeps.

    The chain starts at `initial`, or else where a short run of max-product ends. It visits only the
    assignments that it can reach by changing one variable at a time without meeting an infinite energy.
    """
    require_count("samples", samples, least=1)
    require_count("burn_in", burn_in, least=0)
    require_count("thin", thin, least=1)
    if initial is None:
        initial = loopy_max_product(graph, max_iterations=10).states
    if graph.energy(initial) == np.inf:
        raise ValueError("the chain would start at infinite energy: pass a possible assignment as `initial`")

    layout, random = lay_out(graph), np.random.default_rng(random_state)
    start, edges = edges_by_variable(layout)
    states = np.array(initial, np.intp)
    drawn = np.empty((samples, len(states)), np.int16 if graph.state_counts.max() < 2**15 else np.intp)
    for index in range(samples):
        for _ in range(thin if index else burn_in + thin):
            _sweep(layout, start, edges, states, random.random(len(states)))
        drawn[index] = states
    return Samples(graph.copy(), drawn)


@allocating_kernel
def _sweep(
    layout: Layout, start: np.ndarray, edges: np.ndarray, states: np.ndarray, uniforms: np.ndarray
) -> None:
    energies = layout.local.copy()
    for variable in range(len(states)):
        first, end = layout.state_start[variable], layout.state_start[variable + 1]
        for index in range(start[variable], start[variable + 1]):
            edge = edges[index]
            factor = layout.edge_factor[edge]
            entry = layout.table_start[factor]
            for other in range(layout.edge_start[factor], layout.edge_start[factor + 1]):
                if other != edge:
                    entry += states[layout.edge_variable[other]] * layout.edge_stride[other]
            for state in range(end - first):
                energies[first + state] += layout.tables[entry + state * layout.edge_stride[edge]]
        states[variable] = _draw(energies[first:end], uniforms[variable])


@inlined
def _draw(energies: np.ndarray, uniform: float) -> int:
    """Pick a state with probability proportional to exp(-energy). Overwrites `energies`."""
    least, total = np.inf, 0.0
    for energy in energies:
        least = min(least, energy)
    for state in range(len(energies)):
        total += np.exp(least - energies[state])
        energies[state] = total
    state = 0
    while energies[state] <= uniform * total:
        state += 1
    return state

"""The compiled parts of Baum-Welch: the transitions' M-step, the stopping rule, and one whole loop."""

import numpy as np

from . import _gaussian_kernels as gaussians
from ._powers import split
from ._product_kernels import add_weighted, scores
from ._scaled_kernels import forward_backward
from ._sum_kernels import redo_declined
from .jit import kernel

GO_ON, CONVERGED, FELL = range(3)
# About as many prepared frames as stay in the cache between scoring them and summing them.
CACHED_FRAMES = 300


@kernel
def verdict(before: float, now: float, least_gain: float) -> int:
    """Whether to stop after this change in the objective. A `least_gain` of NaN never stops."""
    if not now - before < least_gain:
        return GO_ON
    return FELL if now - before < -1e-9 * (1 + abs(now)) else CONVERGED


@kernel
def weighted_arcs(lattice: tuple, weights: np.ndarray) -> tuple:
    """A lattice's arcs as the trellis kernels take them, counted by their place in `weights`."""
    first, source, target, fixed, parameter = lattice
    mantissas, exponents = np.empty(len(fixed)), np.empty(len(fixed))
    for arc in range(len(fixed)):
        mantissas[arc], exponents[arc] = split(fixed[arc] + weights[parameter[arc]])
    return first, source, target, mantissas, exponents, parameter


@kernel
def reestimate(
    weights: np.ndarray, initial: np.ndarray, distributions: np.ndarray, counts: np.ndarray, strength: float
) -> tuple:
    """The M-step for transitions, and the log prior of `weights`.

    Each distribution keeps its initial total, so a penalty built into a unit survives training.
    """
    updated, log_prior = weights.copy(), 0.0
    if strength == np.inf:
        return updated, log_prior
    odds = np.empty(len(weights))
    masses, totals = np.zeros(distributions[-1] + 1), np.zeros(distributions[-1] + 1)
    for index in range(len(weights)):
        odds[index] = np.exp(initial[index]) if initial[index] > -np.inf else 0.0
        masses[distributions[index]] += odds[index]
        totals[distributions[index]] += counts[index]
    for index in range(len(weights)):
        mass, total = masses[distributions[index]], totals[distributions[index]] + strength
        if odds[index] > 0 and total > 0:
            pseudo_count = strength * odds[index] / mass
            updated[index] = np.log(mass * (counts[index] + pseudo_count) / total)
            if pseudo_count > 0:
                log_prior += pseudo_count * (weights[index] - initial[index])
    return updated, log_prior


@kernel
def train_diagonal(
    emission: tuple, transitions: tuple, corpus: tuple, max_iterations: int, least_gain: float
) -> tuple:
    """Baum-Welch for one topology with a diagonal Gaussian in each column, without returning to Python.

    An iteration over a few short sequences takes less time than the interpreter's part in it would.
    """
    parameters, bounds, prior, log_scales = emission
    lattice, columns, initial, distributions, transition_prior = transitions
    prepared, offsets = corpus
    stride = 1 + CACHED_FRAMES * len(offsets) // (1 + len(prepared))
    weights, previous, outcome = initial, (parameters, initial), GO_ON
    objectives, totals, n_done = np.empty(max_iterations), np.zeros(len(offsets) - 1), 0
    while n_done < max_iterations and outcome == GO_ON:
        pulls = parameters[0] / parameters[1]
        table, objective = gaussians.coefficients(parameters, pulls, bounds, prior, log_scales, True)
        rows = table.reshape(len(table), -1)
        arcs, counts, sums = weighted_arcs(lattice, weights), np.zeros(len(weights)), np.zeros(rows.shape)
        for begin in range(0, len(totals), stride):
            edges = offsets[begin : begin + stride + 1]
            frames = prepared[edges[0] : edges[-1]]
            posteriors = np.zeros((len(frames), len(rows)))
            problem = arcs, columns, columns, scores(frames, rows), edges - edges[0], posteriors, counts
            found = forward_backward(*problem)
            redo_declined(*problem, found)
            for index in range(len(found)):
                totals[begin + index] = found[index]
                objective += found[index] if found[index] > -np.inf else 0.0
            add_weighted(sums, posteriors, frames)
        updated, log_prior = reestimate(weights, initial, distributions, counts, transition_prior)
        objectives[n_done] = objective + log_prior
        if n_done:
            outcome = verdict(objectives[n_done - 1], objectives[n_done], least_gain)
        n_done += 1
        if outcome == GO_ON:
            previous, weights = (parameters, weights), updated
            parameters = gaussians.m_step(sums.reshape(table.shape), bounds, prior, True, parameters)
    if outcome == FELL:
        parameters, weights = previous
    return parameters, weights, outcome, objectives[:n_done], totals

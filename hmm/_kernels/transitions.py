"""The transition weights that Baum-Welch shares between networks."""

import numpy as np

from ..jit import allocating_kernel
from .exact import split


@allocating_kernel
def weighted_arcs(arcs: tuple, weights: np.ndarray) -> tuple:
    """A training graph's arcs as the trellis kernels take them, counted by their place in `weights`."""
    first, source, target, fixed, parameter = arcs
    mantissas, exponents = np.empty(len(fixed)), np.empty(len(fixed))
    for arc in range(len(fixed)):
        mantissas[arc], exponents[arc] = split(fixed[arc] + weights[parameter[arc]])
    return first, source, target, mantissas, exponents, parameter


@allocating_kernel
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

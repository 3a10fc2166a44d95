"""Finding a chain of states anywhere in a stream of log-likelihoods.

This is Viterbi with explicit durations (Ferguson, 1980) and a free start. Each state adds the mean of its
steps, not their sum, so a slow and a quick rendition get the same score, and every part of the sign counts.
"""

from typing import NamedTuple

import numpy as np

from ...hmm.jit import allocating_kernel
from .config import SearchConfig


class Places(NamedTuple):
    """Stretches of steps that don't overlap, best first. Each field is (places,)."""

    first: np.ndarray
    stop: np.ndarray
    hypothesis: np.ndarray
    """1 where the footage is read in a mirror."""
    score: np.ndarray


def spot(frames: np.ndarray, usable: np.ndarray, duration: float, most: int, config: SearchConfig) -> Places:
    """The `most` best places in (steps, 2 mirror hypotheses, states) log-likelihoods.

    A state usually lasts `duration` steps. A place must hold two steps that are `usable`.
    """
    lengths = np.arange(1, round(config.slowest * duration) + 2)
    costs = config.pace_cost * np.log(lengths / duration) ** 2
    by_state = np.ascontiguousarray(frames.transpose(1, 2, 0), float)
    passes = [_best_by_end(own, costs, float(config.skip_cost)) for own in by_state]
    scores, firsts = map(np.array, zip(*passes, strict=True))
    scores[1] -= config.mirror_cost
    counted = np.r_[0, np.cumsum(usable)]
    scores[counted[1:] - counted[firsts] < 2] = -np.inf
    order = np.argsort(-scores, axis=None)[: np.isfinite(scores).sum()]
    hypotheses, lasts = np.divmod(order, max(len(frames), 1))
    kept = _without_overlaps(firsts[hypotheses, lasts], lasts + 1, len(frames), most)
    best = hypotheses[kept], lasts[kept]
    return Places(firsts[best], lasts[kept] + 1, hypotheses[kept], scores[best])


@allocating_kernel
def _best_by_end(by_state: np.ndarray, costs: np.ndarray, skip_cost: float) -> tuple:
    """For each step, the mean score and the first step of the best path that ends in it."""
    n_states, n_steps = by_state.shape
    scores, firsts = np.zeros(n_steps + 1), np.arange(n_steps + 1)
    for state in range(n_states):
        fits = by_state[state]
        # Backwards, so that the entries before `stop` are still those of the state before.
        for stop in range(n_steps, 0, -1):
            best = scores[stop] + fits[stop - 1] - skip_cost if state else -np.inf
            first, total = firsts[stop], 0.0
            for length in range(1, min(len(costs), stop) + 1):
                total += fits[stop - length]
                score = scores[stop - length] + total / length - costs[length - 1]
                if score > best:
                    best, first = score, firsts[stop - length]
            scores[stop], firsts[stop] = best, first
        scores[0] = -np.inf
    return scores[1:] / n_states, firsts[1:]


@allocating_kernel
def _without_overlaps(firsts: np.ndarray, stops: np.ndarray, n_steps: int, most: int) -> np.ndarray:
    taken, kept, count = np.zeros(n_steps, np.bool_), np.empty(most, np.int64), 0
    for index in range(len(firsts)):
        if count < most and not taken[firsts[index] : stops[index]].any():
            taken[firsts[index] : stops[index]] = True
            kept[count] = index
            count += 1
    return kept[:count]

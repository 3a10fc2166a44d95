"""Discriminative refinement: moving the means so that each take is told apart from its rivals.

This raises the conditional likelihood of the right sign (maximum mutual information) by extended
Baum-Welch steps.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...hmm.inference import forward_backward
from .chains import lone_chain
from .diagnostics import rivals
from .fitting import Utterance, by_chain
from .observations import LAYOUT
from .sign_models import SignModels

ITERATIONS, RIVALS = 3, 8
# Well below the calibrated scale, so that takes which are only just right count too.
SCALE = 0.3
STEP = 2.0


def refined(vocabulary: SignModels, takes: Sequence[Utterance]) -> SignModels:
    contests = rivals(vocabulary, RIVALS)
    groups = {
        own: (np.concatenate([takes[n].rows for n in numbers]), [len(takes[n].rows) for n in numbers])
        for own, numbers in by_chain(takes).items()
    }
    for _ in range(ITERATIONS):
        statistics = vocabulary.statistics
        pull, stake = np.zeros_like(statistics.means), np.zeros_like(statistics.seen)
        for own, (rows, lengths) in groups.items():
            _add_contest(vocabulary, contests[own], rows, lengths, pull, stake)
        inertia = (2 * stake + statistics.frames[:, None] + 5)[:, LAYOUT.stream_of_column]
        means = statistics.means + STEP * pull / inertia * (statistics.seen_by_column > 0)
        vocabulary = replace(vocabulary, statistics=replace(statistics, means=means))
    return vocabulary


def _add_contest(
    vocabulary: SignModels,
    chains: np.ndarray,
    rows: np.ndarray,
    lengths: list[int],
    pull: np.ndarray,
    stake: np.ndarray,
) -> None:
    """Add the gradient from the takes of `chains[0]`, joined in `rows`, against the other chains."""
    states = np.concatenate([vocabulary.states(index) for index in chains])
    emission = vocabulary.emission
    readings = emission.by_reading(emission.prepare(rows), np.r_[states, vocabulary.bounds[-1]])
    frames, sizes = readings.max(axis=1), vocabulary.lengths[chains]
    passes = [
        forward_backward(
            frames[:, np.r_[end - size : end, -1]], lone_chain(size), lengths=lengths, by_column=True
        )
        for size, end in zip(sizes.tolist(), np.cumsum(sizes), strict=True)
    ]
    scores = SCALE * np.array([one.log_likelihoods for one in passes]) / lengths
    surprise = (chains == chains[0])[:, None] - np.exp(scores - np.logaddexp.reduce(scores))
    weights = np.hstack(
        [
            np.repeat(own, lengths)[:, None] * one.posteriors[:, :-1]
            for own, one in zip(surprise, passes, strict=True)
        ]
    ).astype(np.float32)
    best = readings[..., :-1].argmax(axis=1)
    for reading, read in enumerate(LAYOUT.read(rows).transpose(1, 0, 2)):
        own, present = (weights * (best == reading)).T, np.isfinite(read[:, LAYOUT.firsts]).astype(np.float32)
        counts = (own @ present)[:, LAYOUT.stream_of_column]
        pull[states] += own @ np.where(np.isnan(read), 0, read) - counts * vocabulary.statistics.means[states]
        stake[states] += np.abs(own) @ present

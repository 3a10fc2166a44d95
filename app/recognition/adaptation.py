"""Carrying a new signer's habits over to the signs that they have not shown."""

from dataclasses import replace

import numpy as np

from ...hmm.pooled import Pooled
from .observations import LAYOUT
from .vocabulary import Vocabulary

# Variances, against that of one example's own noise: of the offset that all of a signer's states share,
# and of the offset that only states which look alike share.
SHARED, LOCAL = 0.1, 0.2
# The squared distance, as a share of the usual one between two states, over which likeness fades.
REACH = 0.5
MOST_WITNESSES = 1500


def adapted(earlier: Vocabulary, new: Pooled) -> Vocabulary:
    """Move every state's mean as the new statistics say that states like it have moved.

    This is Gaussian-process regression of the offsets on the states' places, stream by stream.
    """
    old, means = earlier.statistics, earlier.statistics.means.copy()
    for index, stream in enumerate(LAYOUT.streams):
        known = old.seen[:, index] > 0.5
        # How many examples stand behind each offset; the old mean is uncertain too.
        behind = [(it.visits * it.seen[:, index] / np.maximum(it.frames, 1e-9)) for it in (old, new)]
        witnesses = np.flatnonzero(known & (behind[0] > 0.5) & (behind[1] > 0.2))
        witnesses = witnesses[:: 1 + len(witnesses) // MOST_WITNESSES]
        if not len(witnesses):
            continue
        points = earlier.emission.streams[index].means[:-1][known]
        near = earlier.emission.streams[index].means[witnesses]
        squares = (points**2).sum(axis=1)[:, None] - 2 * points @ near.T + (near**2).sum(axis=1)
        kernel = SHARED + LOCAL * np.exp(-squares / (REACH * 2 * (points**2).sum(axis=1).mean() + 1e-9))
        # The states of one chain err together, so they share one example's worth of evidence.
        chains = earlier.chain_of_state[witnesses]
        together = (np.eye(len(chains)) + (chains[:, None] == chains)) / 2
        spread = np.sqrt(1 / behind[1][witnesses] + 1 / behind[0][witnesses])
        covariance = kernel[np.isin(np.flatnonzero(known), witnesses)] + together * np.outer(spread, spread)
        offsets = new.means[witnesses, stream] - old.means[witnesses, stream]
        means[known, stream] += kernel @ np.linalg.solve(covariance, offsets)
    return replace(earlier, statistics=replace(old, means=means))

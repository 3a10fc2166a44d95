"""How alike two chains are, judged from their means alone."""

import numpy as np

from ..types import BACKGROUND
from .observations import LAYOUT
from .sign_models import SignModels

PARTS = 4
# Two sets of three takes of one sign by one signer mostly lie closer than this.
TOO_CLOSE = 24.0


def outlines(vocabulary: SignModels) -> np.ndarray:
    """(chains, PARTS, features): each chain's mean row in equal parts of its time; NaN for an unused hand."""
    statistics, chain_of_state = vocabulary.statistics, vocabulary.chain_of_state
    starts, durations = vocabulary.bounds[:-1], vocabulary.durations
    elapsed = np.cumsum(durations) - durations
    progress = (elapsed + durations / 2 - elapsed[starts][chain_of_state]) / np.add.reduceat(
        durations, starts
    )[chain_of_state]
    parts = []
    for middle in (np.arange(PARTS) + 0.5) / PARTS:
        nearness = np.exp(-2 * (PARTS * (progress - middle)) ** 2)[:, None]
        weights = nearness * statistics.seen_by_column
        total = np.add.reduceat(weights, starts)
        used = total > 0.3 * np.add.reduceat(nearness * statistics.frames[:, None], starts)
        means = np.add.reduceat(weights * statistics.means, starts) / np.maximum(total, 1e-12)
        parts.append(np.where(used, means, np.nan))
    return np.stack(parts, axis=1).astype(np.float32)


def distances(vocabulary: SignModels, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The mean squared distance between two sets of outlines, in units of the noise."""

    def points(rows: np.ndarray) -> np.ndarray:
        prepared = vocabulary.emission.prepare(rows.reshape(-1, LAYOUT.width))[:, 0]
        return np.nan_to_num(prepared).reshape(len(rows), -1)

    a, b = points(first), points(second)
    return np.maximum((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T, 0) / PARTS


def too_alike(vocabulary: SignModels, chains: list[int]) -> dict[str, str]:
    """For each of these signs that has one, another sign that it is hard to tell from."""
    own, names = outlines(vocabulary), vocabulary.names
    apart = distances(vocabulary, own[chains], own)
    apart[np.arange(len(chains)), chains] = apart[:, [name == BACKGROUND for name in names]] = np.inf
    close = [(chain, row.argmin()) for chain, row in zip(chains, apart, strict=True) if row.min() < TOO_CLOSE]
    return {names[chain]: names[other] for chain, other in close if names[chain] != BACKGROUND}

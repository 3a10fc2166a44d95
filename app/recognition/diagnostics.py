"""Finding confusable and mirror-image signs, from the means of their states."""

import numpy as np

from ...features import hand_features
from ..types import BACKGROUND
from .config import TrainingConfig
from .observations import PAIR_STREAM, mirrored
from .sign_models import SignModels

PARTS = 4  # rows of a template


def templates(vocabulary: SignModels) -> np.ndarray:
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
    """(len(first), len(second)) mean squared distances between templates, in within-class deviations."""

    def points(rows: np.ndarray) -> np.ndarray:
        prepared = vocabulary.emission.prepare(rows.reshape(-1, hand_features.WIDTH))[:, 0]
        return np.nan_to_num(prepared).reshape(len(rows), -1)

    a, b = points(first), points(second)
    return np.maximum((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T, 0) / PARTS


def confusable_pairs(
    vocabulary: SignModels, chains: list[int], config: TrainingConfig
) -> list[tuple[str, str]]:
    """Each of these chains' signs with the sign nearest to it, if the two are hard to tell apart. Sorted."""
    own, names = templates(vocabulary), vocabulary.names
    apart = distances(vocabulary, own[chains], own)
    apart[np.arange(len(chains)), chains] = apart[:, [name == BACKGROUND for name in names]] = np.inf
    close = np.flatnonzero(apart.min(axis=1) < config.confusable_distance)
    pairs = [(names[chains[row]], names[apart[row].argmin()]) for row in close]
    return sorted({(min(pair), max(pair)) for pair in pairs if BACKGROUND not in pair})


def mirror_pairs(vocabulary: SignModels, config: TrainingConfig) -> list[tuple[str, str]]:
    """Signs that the mirror would turn into each other: one made by either hand, or two opposite sweeps."""
    own = templates(vocabulary)
    apart, in_mirror = distances(vocabulary, own, own), distances(vocabulary, mirrored(own), own)
    images = (in_mirror < config.mirror_image_distance) & (in_mirror < apart / 4)

    # Fingertip distances don't depend on which way the hand points.
    spans = np.nan_to_num(own[:, 1:-1, hand_features.HANDSHAPES[0]][..., hand_features.SPANS]).mean(axis=1)
    sweeps = _sweeps(vocabulary, config)
    opposite = np.outer(sweeps, sweeps) < 0
    for one, other in np.argwhere(opposite):
        opposite[one, other] = np.sqrt(np.mean((spans[one] - spans[other]) ** 2)) < config.same_handshape
    pairs = [
        (vocabulary.names[a], vocabulary.names[b]) for a, b in np.argwhere(np.triu(images | opposite, 1))
    ]
    return [pair for pair in pairs if BACKGROUND not in pair]


def _sweeps(vocabulary: SignModels, config: TrainingConfig) -> np.ndarray:
    """(chains,) 1 or -1 for one hand whose main stroke is a wide sweep to the right or left, else 0."""
    statistics, sweeps = vocabulary.statistics, np.zeros(len(vocabulary.names))
    rooted = statistics.means[:, hand_features.HANDSHAPES[0]][:, hand_features.VELOCITY]
    velocity = rooted * np.linalg.norm(rooted, axis=1, keepdims=True)
    for index in range(len(sweeps)):
        # The outer states are the way from and to rest.
        states = vocabulary.states(index)
        states = states[len(states) // 4 : len(states) - len(states) // 4]
        (x, y), time = velocity[states].T, vocabulary.durations[states]
        push = time @ (x * np.abs(x)) / (time @ (x**2 + y**2 / 2) + 1e-9)
        one_hand = statistics.seen[states, PAIR_STREAM].sum() < 0.3 * statistics.frames[states].sum()
        width = time @ np.maximum(x * np.sign(push), 0)
        if one_hand and abs(push) > config.sweep_purity and width > config.sweep_width:
            sweeps[index] = np.sign(push)
    return sweeps

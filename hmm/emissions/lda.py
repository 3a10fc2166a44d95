"""Linear discriminant analysis (Fisher, 1936) of each stream, with the HMM states as its classes."""

from typing import NamedTuple

import numpy as np

from .config import EmissionConfig
from .statistics import SufficientStatistics, blocks


class Moments(NamedTuple):
    """How observations vary, stream by stream. Those of a large corpus are the prior for a small one."""

    centre: np.ndarray
    """(width,)"""
    within_class: np.ndarray
    """(width, width) covariance within a state."""
    between_class: np.ndarray
    """(width, width) covariance of the states' means."""


class Lda(NamedTuple):
    """`(row[stream] - centre) @ matrix` has unit variance within a state, and `variances` between states."""

    centre: np.ndarray
    matrix: np.ndarray
    variances: np.ndarray


def moments_of(
    statistics: SufficientStatistics, config: EmissionConfig, prior: Moments | None = None
) -> Moments:
    """Estimate the moments. The fewer the statistics, the more the prior counts."""
    width = statistics.layout.width
    moments = Moments(np.zeros(width), np.zeros((width, width)), np.zeros((width, width)))
    presence = statistics.seen / np.maximum(statistics.frames, 1e-12)[:, None]
    repeats = np.maximum(statistics.visits - 0.95, 0) @ presence
    for index, stream in enumerate(statistics.layout.streams):
        shares = statistics.seen[:, index] / max(statistics.seen[:, index].sum(), 1e-12)
        centre, between = _mean_and_covariance(statistics.means[:, stream], shares)
        within = _within_class(statistics, index, config)
        if prior is not None:
            own = repeats[index] / (repeats[index] + config.within_class_relevance)
            within = own * within + (1 - own) * prior.within_class[stream, stream]
            states = presence[:, index].sum()
            own = states / (states + config.between_class_relevance)
            centre = own * centre + (1 - own) * prior.centre[stream]
            own *= 1 - config.between_class_prior_share
            between = own * between + (1 - own) * prior.between_class[stream, stream]
        moments.centre[stream] = centre
        moments.within_class[stream, stream], moments.between_class[stream, stream] = within, between
    return moments


def _mean_and_covariance(points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, covariance = np.zeros(points.shape[1]), np.zeros((points.shape[1], points.shape[1]))
    for block in blocks(len(points)):
        mean += shares[block] @ points[block]
    for block in blocks(len(points)):
        apart = (points[block] - mean) * np.sqrt(shares[block, None])
        covariance += apart.T @ apart
    return mean, covariance


def _within_class(statistics: SufficientStatistics, index: int, config: EmissionConfig) -> np.ndarray:
    stream, count = statistics.layout.streams[index], max(statistics.degrees_of_freedom[index], 1.0)
    plain = statistics.within[stream, stream] / count
    # An offset that lasts a whole sequence does not average out over its frames, so it counts extra.
    weighted = plain + config.between_sequence_weight * statistics.between_sequence[stream, stream] / count
    # That changes the shape only: a typical frame stays as far from its mean as before.
    ridge = 1e-3 * np.eye(len(plain))
    return weighted * np.trace(np.linalg.solve(weighted + ridge, plain + ridge)) / len(plain)


def fit_lda(moments: Moments, stream: slice, directions: int, shrinkage: float) -> Lda:
    """A stream's best `directions`, with its within-class covariance shrunk towards the diagonal."""
    within = moments.within_class[stream, stream]
    floor = shrinkage * np.abs(within.diagonal()) + 1e-5
    whitening = np.linalg.inv(np.linalg.cholesky((1 - shrinkage) * within + np.diag(floor))).T
    between, axes = np.linalg.eigh(whitening.T @ moments.between_class[stream, stream] @ whitening)
    widest = slice(None, -directions - 1, -1)
    return Lda(moments.centre[stream], whitening @ axes[:, widest], np.maximum(between[widest], 1e-3))

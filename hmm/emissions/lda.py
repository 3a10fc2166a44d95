"""The discriminant directions of a stream: where its states differ most, for the noise they share."""

from typing import NamedTuple

import numpy as np

from .statistics import SufficientStatistics

# An offset that lasts a whole sequence does not average out over its frames, so it counts this much extra.
DRIFT_WEIGHT = 4.0
DIAGONAL_SHARE = 0.45
# The prior is worth this many repeat visits to a state for the noise, and this many states for the spread.
PRIOR_VISITS, PRIOR_STATES = 150.0, 24.0
PRIOR_SPREAD_SHARE = 1 / 3


class Moments(NamedTuple):
    """How observations vary, stream by stream. Those of a large corpus are the prior for a small one."""

    centre: np.ndarray
    """(width,)"""
    noise: np.ndarray
    """(width, width) covariance within a state."""
    spread: np.ndarray
    """(width, width) covariance of the states' means."""


class Lda(NamedTuple):
    """`(row[stream] - centre) @ matrix` has unit noise, and variance `spread` between the states."""

    centre: np.ndarray
    matrix: np.ndarray
    spread: np.ndarray


def moments_of(statistics: SufficientStatistics, prior: Moments | None = None) -> Moments:
    """Estimate the moments, leaning on the prior as far as the statistics are thin."""
    width = statistics.layout.width
    moments = Moments(np.zeros(width), np.zeros((width, width)), np.zeros((width, width)))
    presence = statistics.seen / np.maximum(statistics.frames, 1e-12)[:, None]
    repeats = np.maximum(statistics.visits - 0.95, 0) @ presence
    for index, stream in enumerate(statistics.layout.streams):
        shares = statistics.seen[:, index] / max(statistics.seen[:, index].sum(), 1e-12)
        centre = shares @ statistics.means[:, stream]
        apart = (statistics.means[:, stream] - centre) * np.sqrt(shares)[:, None]
        spread, noise = apart.T @ apart, _noise(statistics, index)
        if prior is not None:
            own = repeats[index] / (repeats[index] + PRIOR_VISITS)
            noise = own * noise + (1 - own) * prior.noise[stream, stream]
            states = presence[:, index].sum()
            own = states / (states + PRIOR_STATES)
            centre = own * centre + (1 - own) * prior.centre[stream]
            own *= 1 - PRIOR_SPREAD_SHARE
            spread = own * spread + (1 - own) * prior.spread[stream, stream]
        moments.centre[stream] = centre
        moments.noise[stream, stream], moments.spread[stream, stream] = noise, spread
    return moments


def _noise(statistics: SufficientStatistics, index: int) -> np.ndarray:
    stream, count = statistics.layout.streams[index], max(statistics.degrees_of_freedom[index], 1.0)
    plain = statistics.within[stream, stream] / count
    weighted = plain + DRIFT_WEIGHT * statistics.drift[stream, stream] / count
    # Drift changes the shape only: a typical frame stays as far from its mean as before.
    ridge = 1e-3 * np.eye(len(plain))
    return weighted * np.trace(np.linalg.solve(weighted + ridge, plain + ridge)) / len(plain)


def project(moments: Moments, stream: slice, directions: int) -> Lda:
    """Linear discriminant analysis, with the noise shrunk towards its diagonal and floored."""
    noise = moments.noise[stream, stream]
    floor = DIAGONAL_SHARE * np.abs(noise.diagonal()) + 1e-5
    whitening = np.linalg.inv(np.linalg.cholesky((1 - DIAGONAL_SHARE) * noise + np.diag(floor))).T
    spread, axes = np.linalg.eigh(whitening.T @ moments.spread[stream, stream] @ whitening)
    widest = slice(None, -directions - 1, -1)
    return Lda(moments.centre[stream], whitening @ axes[:, widest], np.maximum(spread[widest], 1e-3))

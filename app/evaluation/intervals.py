"""95% confidence intervals, and percentages that add up."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from .word_errors import WordErrors

Interval = tuple[float, float]
_TAIL = 0.025
_Z = NormalDist().inv_cdf(1 - _TAIL)
_RESAMPLES = 1000


def wilson_interval(hits: int, total: int) -> Interval | None:
    """Of a share (Wilson, 1927). Written out, because `scipy.stats` is slow to import."""
    if not total:
        return None
    centre, spread = hits + _Z**2 / 2, _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    return max((centre - spread) / (total + _Z**2), 0.0), min((centre + spread) / (total + _Z**2), 1.0)


def poisson_interval(count: int) -> Interval:
    """Of the expected number of independent events (Garwood, 1936)."""
    from scipy.special import gammaincinv  # Slow to import, and needed only with background footage.

    return float(gammaincinv(count, _TAIL)) if count else 0.0, float(gammaincinv(count + 1, 1 - _TAIL))


def word_error_interval(sentences: Sequence[WordErrors]) -> Interval | None:
    """A bootstrap over whole sentences (Bisani and Ney, 2004), as errors come in runs.

    A few alike sentences would give it no width, so it is never narrower than for independent words.
    """
    errors, words = np.reshape([(it.errors, it.words) for it in sentences], (-1, 2)).astype(int).T
    if not (least := wilson_interval(int(min(errors.sum(), words.sum())), int(words.sum()))):
        return None
    random = np.random.default_rng(0)
    draws = (random.integers(len(words), size=len(words)) for _ in range(_RESAMPLES))
    low, high = np.quantile([errors[it].sum() / max(words[it].sum(), 1) for it in draws], [_TAIL, 1 - _TAIL])
    return min(float(low), least[0]), max(float(high), least[1])


def percentages_of(counts: Sequence[int]) -> list[float]:
    """Each count's share to one decimal place, rounded by the largest remainders so that the sum is 100."""
    tenths, remainders = np.divmod(1000 * np.array(counts), sum(counts))
    tenths[np.argsort(-remainders, kind="stable")[: 1000 - tenths.sum()]] += 1
    return (tenths / 10).tolist()

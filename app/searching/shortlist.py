"""The first pass: the stretches of footage that are worth the encoder's time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...features.hand_features import extract_features
from ...features.normalise import Normaliser
from ...features.recording import Recording
from ..recognition.observations import any_raised, mirrored
from .query import Query
from .spotting import spot

_BLOCK = 2048  # frames


class Excerpt(NamedTuple):
    """Consecutive steps of one input."""

    time: np.ndarray
    rows: np.ndarray
    """(steps, features)"""
    promise: np.ndarray
    """(steps,) the first pass's score of the best place that each step is in or near."""


def both_ways(rows: np.ndarray) -> np.ndarray:
    """(steps, 2, features): the rows as seen and mirrored."""
    return np.stack([rows, mirrored(rows)], axis=1)


def excerpts_of(query: Query, budget: int, recording: Recording) -> list[Excerpt]:
    """The most promising stretches of a recording: about `budget` steps at most."""
    config, normaliser, times, blocks, fits = query.config, Normaliser(), [], [], []
    for block in (slice(first, first + _BLOCK) for first in range(0, max(len(recording), 1), _BLOCK)):
        tracks = normaliser.push(recording.time[block], recording.hands[block], recording.face[block])
        times.append(tracks.time)
        blocks.append(extract_features(tracks))
        fits.append(query.coarse_fits(both_ways(blocks[-1])) / config.coarse_share)
    time, rows = np.concatenate(times), np.concatenate(blocks)
    places = spot(np.concatenate(fits), any_raised(rows), query.duration, budget, config)
    promise = np.full(len(rows), -np.inf)
    for first, stop, _, score in reversed(list(zip(*places, strict=True))):
        promise[max(first - query.context, 0) : stop + query.context] = score
    return [it for _, it in _best([(0, Excerpt(time, rows, promise))], budget)]


def shortlist(inputs: Iterable[list[Excerpt]], budget: int) -> list[tuple[int, Excerpt]]:
    """The best of all inputs' excerpts, each with its input's number. Few are held at a time."""
    kept, steps = [], 0
    for number, excerpts in enumerate(inputs):
        kept += [(number, it) for it in excerpts]
        if (steps := steps + sum(len(it.time) for it in excerpts)) > 2 * budget:
            kept, steps = _best(kept, budget), budget
    return _best(kept, budget)


def _best(excerpts: list[tuple[int, Excerpt]], budget: int) -> list[tuple[int, Excerpt]]:
    promises = np.concatenate([[], *(it.promise for _, it in excerpts)])
    least = np.sort(promises[np.isfinite(promises)])[-budget:].min(initial=np.inf)
    return [
        (number, Excerpt(*(values[first:stop].copy() for values in excerpt)))
        for number, excerpt in excerpts
        for first, stop in np.flatnonzero(np.diff(np.r_[False, excerpt.promise >= least, False])).reshape(
            -1, 2
        )
    ]

"""Gaussian emissions for few examples: all states share each stream's covariance.

Log-likelihoods are relative to one broad Gaussian over all states, so zero means "no better than anything
else". That Gaussian is also the last column.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np

from ..jit import inlined, kernel
from .lda import Lda, Moments, moments_of, project
from .statistics import Accumulator, SufficientStatistics

# Pseudo-frames that pull a state's mean to its word's mean and (over the spread) to the centre,
# and its chance of seeing a stream to its word's.
WORD_PULL, CENTRE_PULL, PRESENCE_PULL = 0.2, 2.0, 2.0
PRESENCE_LIMITS = (0.02, 0.98)
PRESENCE_WEIGHT = 0.5
TAIL_DEGREES = 8.0
WORST_FIT = -5.0
_TABLE_SIZE, _TABLE_REACH = 4096, 64


class StreamPrior(NamedTuple):
    """What the M-step holds fixed for one stream: the projection, and each state's priors."""

    projection: Lda
    means: np.ndarray
    precision: np.ndarray
    presence: np.ndarray


class StreamModel(NamedTuple):
    """One stream's parameters, in the projected space. The last row is the broad Gaussian's."""

    means: np.ndarray
    presence: np.ndarray
    terms: np.ndarray
    """(3, columns): the mean's squared length, and the log weights of presence and of absence."""


@dataclass(frozen=True, eq=False)
class TiedCovarianceEmission:
    """An `Emission` for `baum_welch`. While training, a row's last column must number its sequence.

    With `heavy_tails`, each Gaussian becomes a mixture of wider and narrower ones about the same mean, and
    no stream counts worse than `WORST_FIT`: better for recognition. Without, and with `held` given, each
    Baum-Welch step is an exact MAP step and `log_prior` completes its objective.
    """

    statistics: SufficientStatistics
    words: np.ndarray
    """(states,) the word that each state belongs to, numbered from 0 in order."""
    prior: Moments | None = None
    earlier: SufficientStatistics | None = None
    """Statistics from earlier training, which each M-step adds to its own."""
    heavy_tails: bool = True
    acoustic_scale: float = 1.0
    """Scales the log-likelihoods. Below 1, alignments are softer."""
    held: tuple[StreamPrior, ...] | None = None

    @cached_property
    def stream_priors(self) -> tuple[StreamPrior, ...]:
        if self.held is not None:
            return self.held
        statistics, moments = self.statistics, moments_of(self.statistics, self.prior)
        starts = np.flatnonzero(np.diff(self.words, prepend=-1))

        def by_word(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values, starts)[self.words]

        priors = []
        for index, stream in enumerate(statistics.layout.streams):
            projection = project(moments, stream, statistics.layout.directions[index])
            seen = statistics.seen[:, index, None]
            word_means = by_word(seen * self._centres(index, projection)) / (by_word(seen) + 1)
            precision = WORD_PULL + CENTRE_PULL / projection.spread
            presence = (by_word(seen[:, 0]) + 1) / (by_word(statistics.frames) + 2)
            priors.append(StreamPrior(projection, word_means * WORD_PULL / precision, precision, presence))
        return tuple(priors)

    def _centres(self, index: int, projection: Lda) -> np.ndarray:
        stream = self.statistics.layout.streams[index]
        return (self.statistics.means[:, stream] - projection.centre) @ projection.matrix

    @cached_property
    def streams(self) -> tuple[StreamModel, ...]:
        models, frames = [], self.statistics.frames
        for index, prior in enumerate(self.stream_priors):
            seen = self.statistics.seen[:, index]
            sums = seen[:, None] * self._centres(index, prior.projection) + prior.precision * prior.means
            means = np.vstack([sums / (seen[:, None] + prior.precision), 0 * prior.precision])
            presence = np.r_[
                np.clip((seen + PRESENCE_PULL * prior.presence) / (frames + PRESENCE_PULL), *PRESENCE_LIMITS),
                np.clip(seen.sum() / max(frames.sum(), 1e-12), 0.1, 0.9) if self.held is None else 0.5,
            ]
            terms = np.vstack([(means**2).sum(axis=1), PRESENCE_WEIGHT * np.log([presence, 1 - presence])])
            models.append(StreamModel(means.astype(np.float32), presence, terms.astype(np.float32)))
        return tuple(models)

    @cached_property
    def means(self) -> np.ndarray:
        """(columns, directions), laid out as a prepared reading is."""
        return np.hstack([model.means for model in self.streams])

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Where each stream lies in a prepared reading."""
        ends = np.cumsum([len(prior.precision) for prior in self.stream_priors]).tolist()
        return tuple(map(slice, [0, *ends], ends))

    @cached_property
    def _reader(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All readings and projections as one matrix, its offset, and the columns that show presence."""
        layout, width = self.statistics.layout, self.spans[-1].stop
        matrix = np.zeros((layout.width, len(layout.orders), width), np.float32)
        offset, witness = np.zeros(width, np.float32), np.zeros(matrix.shape[1:], int)
        for stream, span, prior in zip(layout.streams, self.spans, self.stream_priors, strict=True):
            offset[span] = prior.projection.centre @ prior.projection.matrix
            for reading, (order, signs) in enumerate(zip(layout.orders, layout.signs, strict=True)):
                matrix[order[stream], reading, span] = signs[stream, None] * prior.projection.matrix
                witness[reading, span] = order[stream.start]
        return matrix.reshape(layout.width, -1), offset, witness

    def prepare(self, observations: np.ndarray, previous: np.ndarray | None = None) -> np.ndarray:
        """(frames, readings, directions) projected; NaN where a stream is missing."""
        matrix, offset, witness = self._reader
        rows = observations[:, : len(matrix)]
        missing = np.isnan(rows)
        prepared = (np.where(missing, 0, rows) @ matrix).reshape(len(rows), *witness.shape) - offset
        prepared[missing.take(witness, axis=1)] = np.nan
        return prepared.astype(np.float32, copy=False)

    def by_reading(self, prepared: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """(frames, readings, columns) log-likelihoods, each reading's own log weight included."""
        flat = prepared.reshape(-1, prepared.shape[-1])
        n_columns = len(self.words) + 1 if columns is None else len(columns)
        totals = np.empty((*prepared.shape[:2], n_columns), np.float32)
        totals[:] = self.statistics.layout.log_weights[:, None]
        broad = n_columns - 1 if columns is None or columns[-1] == len(self.words) else -1
        for span, model, prior in zip(self.spans, self.streams, self.stream_priors, strict=True):
            means, terms = model.means, model.terms
            if columns is not None:
                means, terms = means[columns], terms.take(columns, axis=1)
            present = np.isfinite(flat[:, span.start])
            points = flat[present, span]
            table = _log_density_table(points.shape[1], self.heavy_tails)
            floor = WORST_FIT if self.heavy_tails else -np.inf
            arguments = points, points @ means.T, terms, prior.projection.spread, table, floor, broad
            _add_stream(totals.reshape(len(flat), n_columns), present, *arguments)
        return totals

    def log_likelihoods(self, prepared: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        return self.acoustic_scale * self.by_reading(prepared, columns).max(axis=1)

    def new_statistics(self) -> Accumulator:
        return Accumulator(self.statistics)

    def accumulate(
        self,
        statistics: Accumulator,
        observations: np.ndarray,
        prepared: np.ndarray,
        columns: np.ndarray,
        posteriors: np.ndarray,
    ) -> None:
        states, layout = columns[columns < len(self.words)], self.statistics.layout
        best = self.by_reading(prepared, states).argmax(axis=1)[:, None]
        weights = posteriors[:, None, : len(states)] * (best == np.arange(len(layout.orders))[:, None])
        used = weights.sum(axis=2) > 1e-6
        sequences = observations[np.nonzero(used)[0], -1]
        statistics.add(layout.read(observations)[used], sequences, states, weights[used])

    def maximised(self, statistics: Accumulator) -> Self:
        total = statistics.total()
        return replace(self, statistics=total if self.earlier is None else self.earlier + total)

    def log_prior(self) -> float:
        total = 0.0
        for model, prior in zip(self.streams, self.stream_priors, strict=True):
            total -= 0.5 * ((model.means[:-1] - prior.means) ** 2 @ prior.precision).sum()
            total += (
                PRESENCE_PULL * (np.array([prior.presence, 1 - prior.presence]) * model.terms[1:, :-1]).sum()
            )
        return self.acoustic_scale * float(total)


@cache
def _log_density_table(dimensions: int, heavy_tails: bool) -> np.ndarray:
    """The log density at evenly spaced squared distances, up to a constant."""
    scales = 2 ** np.arange(-3, 6.1, 0.5) if heavy_tails else np.ones(1)
    log_weights = -TAIL_DEGREES / 2 * (np.log(scales) + 1 / scales)
    squares = np.arange(_TABLE_SIZE)[:, None] * (_TABLE_REACH * (dimensions + 8) / _TABLE_SIZE)
    return np.logaddexp.reduce(log_weights - (dimensions * np.log(scales) + squares / scales) / 2, axis=1)


@inlined
def _look_up(table: np.ndarray, place: float) -> float:
    below = np.uint32(min(max(place, 0.0), _TABLE_SIZE - 2.0))
    return table[below] + (place - below) * (table[below + np.uint32(1)] - table[below])


@kernel
def _add_stream(
    totals: np.ndarray,
    present: np.ndarray,
    points: np.ndarray,
    products: np.ndarray,
    terms: np.ndarray,
    spread: np.ndarray,
    table: np.ndarray,
    floor: float,
    broad: int,
) -> None:
    """Add one stream's log-likelihood ratios. `points` and `products` have a row for each present frame."""
    per_square = _TABLE_SIZE / (_TABLE_REACH * (len(spread) + 8))
    widening, row = 0.0, 0
    for variance in spread:
        widening += 0.5 * np.log1p(variance)
    for frame in range(len(totals)):
        total = totals[frame]
        if not present[frame]:
            for column in range(len(total)):
                total[column] += terms[2, column]
            continue
        square = broad_square = 0.0
        for axis in range(len(spread)):
            square += points[row, axis] ** 2
            broad_square += points[row, axis] ** 2 / (1 + spread[axis])
        reference, product = _look_up(table, broad_square * per_square) - widening, products[row]
        for column in range(len(total) if broad < 0 else broad):
            ratio = (
                _look_up(table, (square - 2 * product[column] + terms[0, column]) * per_square) - reference
            )
            total[column] += max(ratio, floor) + terms[1, column]
        if broad >= 0:
            total[broad] += terms[1, broad]
        row += 1

"""Gaussian emissions for few examples: all states share each stream's covariance.

Means are MAP estimates (Gauvain and Lee, 1994) in each stream's LDA space. Log-likelihoods are relative to a
universal background model (Reynolds, Quatieri and Dunn, 2000): one Gaussian over all states, which is also
the last column. Zero therefore means that a state fits no better than the background.

An embedding is one more stream, with a spherical Gaussian about a mean of length one. Its log density is then
linear in the cosine between the two.
"""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np

from ..jit import inlined, kernel, lanes, larger, over_lanes, product_for, smaller
from .config import EmissionConfig
from .lda import Lda, Moments, fit_lda, moments_of
from .statistics import Accumulator, SufficientStatistics, blocks

_TABLE_SIZE, _TABLE_REACH = 4096, 64


class StreamPrior(NamedTuple):
    """What the M-step holds fixed for one stream: its LDA, and the priors of the states."""

    lda: Lda
    means: np.ndarray
    """(words, directions)"""
    precision: np.ndarray
    presence: np.ndarray
    """(states,)"""


class StreamModel(NamedTuple):
    """One stream's parameters, in the projected space. The last row is the background model's."""

    means: np.ndarray
    presence: np.ndarray
    terms: np.ndarray
    """(3, columns): the mean's squared length, and the log weights of presence and of absence."""


@dataclass(frozen=True, eq=False)
class TiedCovarianceEmission:
    """An `Emission` for `baum_welch`.

    Without heavy tails, and with `held` given, each Baum-Welch step is an exact MAP step and `log_prior`
    completes its objective.
    """

    needs_sequences = True

    statistics: SufficientStatistics
    words: np.ndarray
    """(states,) the word that each state belongs to, numbered from 0 in order."""
    prior: Moments | None = None
    earlier: SufficientStatistics | None = None
    """Statistics from earlier training, which each M-step adds to its own."""
    config: EmissionConfig = field(default_factory=EmissionConfig)
    acoustic_scale: float = 1.0
    """Scales the log-likelihoods. Below 1, alignments are softer."""
    held: tuple[StreamPrior, ...] | None = None

    @cached_property
    def stream_priors(self) -> tuple[StreamPrior, ...]:
        if self.held is not None:
            return self.held
        statistics, config = self.statistics, self.config
        moments = moments_of(statistics, config, self.prior)
        priors, by_word = [], self._by_word
        for index, stream in enumerate(statistics.layout.streams):
            lda = fit_lda(moments, stream, statistics.layout.directions[index], config.diagonal_shrinkage)
            seen = statistics.seen[:, index, None]
            word_means = by_word(seen * self._centres(index, lda)) / (by_word(seen) + 1)
            precision = config.word_relevance + config.centre_relevance / lda.variances
            presence = (by_word(seen[:, 0]) + 1) / (by_word(statistics.frames) + 2)
            means = word_means * config.word_relevance / precision
            priors.append(StreamPrior(lda, means, precision, presence[self.words]))
        return tuple(priors)

    def _by_word(self, values: np.ndarray) -> np.ndarray:
        """The sums over each word's states."""
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.words, prepend=-1)), dtype=float)

    def _centres(self, index: int, lda: Lda) -> np.ndarray:
        means = self.statistics.means[:, self.statistics.layout.streams[index]]
        centres = np.empty((len(means), lda.matrix.shape[1]))
        for block in blocks(len(means)):
            centres[block] = (means[block] - lda.centre) @ lda.matrix
        return centres

    @cached_property
    def streams(self) -> tuple[StreamModel, ...]:
        models, frames, config = [], self.statistics.frames, self.config
        relevance, floor = config.presence_relevance, config.presence_floor
        for index, prior in enumerate(self.stream_priors):
            seen = self.statistics.seen[:, index]
            sums = (
                seen[:, None] * self._centres(index, prior.lda) + (prior.precision * prior.means)[self.words]
            )
            means = np.vstack([sums / (seen[:, None] + prior.precision), 0 * prior.precision])
            presence = np.r_[
                np.clip((seen + relevance * prior.presence) / (frames + relevance), floor, 1 - floor),
                np.clip(seen.sum() / max(frames.sum(), 1e-12), 0.1, 0.9) if self.held is None else 0.5,
            ]
            log_presence = config.presence_weight * np.log([presence, 1 - presence])
            terms = np.vstack([(means**2).sum(axis=1), log_presence])
            models.append(StreamModel(means.astype(np.float32), presence, terms.astype(np.float32)))
        return tuple(models)

    def means_of(self, columns: np.ndarray) -> np.ndarray:
        """(len(columns), directions), laid out as one permutation of a prepared frame is."""
        return np.concatenate([model.means.take(columns, axis=0) for model in self.streams], axis=1)

    @cached_property
    def directions(self) -> np.ndarray:
        """(columns, embedding_width) each state's mean embedding, of length one. The background's is zero."""
        sums, frames = self.statistics.embeddings, self.statistics.frames[:, None]
        priors = self.config.word_relevance * self._by_word(sums) / (self._by_word(frames) + 1)
        directions = np.zeros((len(sums) + 1, sums.shape[1]), np.float32)
        for block in blocks(len(sums)):
            total = sums[block] + priors[self.words[block]]
            directions[:-1][block] = total / (np.linalg.norm(total, axis=1, keepdims=True) + 1e-12)
        return directions

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Where each stream lies in one permutation of a prepared frame."""
        ends = np.cumsum([len(prior.precision) for prior in self.stream_priors]).tolist()
        return tuple(map(slice, [0, *ends], ends))

    @cached_property
    def _projection(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """All permutations and LDAs as one matrix, its offset, and the columns that show presence."""
        layout, width = self.statistics.layout, self.spans[-1].stop
        matrix = np.zeros((layout.width, len(layout.orders), width), np.float32)
        offset, witness = np.zeros(width, np.float32), np.zeros(matrix.shape[1:], int)
        for stream, span, prior in zip(layout.streams, self.spans, self.stream_priors, strict=True):
            offset[span] = prior.lda.centre @ prior.lda.matrix
            for permutation, (order, signs) in enumerate(zip(layout.orders, layout.signs, strict=True)):
                matrix[order[stream], permutation, span] = signs[stream, None] * prior.lda.matrix
                witness[permutation, span] = order[stream.start]
        return matrix.reshape(layout.width, -1).T.copy(), offset, witness

    def prepare(self, observations: np.ndarray, previous: np.ndarray | None = None) -> np.ndarray:
        """(frames, permutations, directions) the streams projected, NaN where missing; then the embedding."""
        matrix, offset, witness = self._projection
        layout, width = self.statistics.layout, len(offset)
        prepared = np.empty((len(observations), len(witness), width + layout.embedding_width), np.float32)
        product = product_for(len(observations))
        for block in blocks(len(observations)):
            missing = np.isnan(rows := observations[block, : layout.width])
            streams = product(np.where(missing, 0, rows), matrix).reshape(len(rows), *witness.shape) - offset
            prepared[block, :, :width] = np.where(missing.take(witness, axis=1), np.nan, streams)
            prepared[block, :, width:] = layout.embeddings(observations[block])
        return prepared

    def by_permutation(self, prepared: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """(frames, permutations, columns) log-likelihoods, each permutation's own log weight included."""
        flat, config = prepared.reshape(-1, prepared.shape[-1]), self.config
        n_columns = len(self.words) + 1 if columns is None else len(columns)
        totals = np.zeros((len(flat), n_columns), np.float32)
        background = n_columns - 1 if columns is None or columns[-1] == len(self.words) else -1
        costs = config.max_stream_cost if config.heavy_tails else np.inf, float(config.outlier_cost)
        product, room = product_for(len(flat)), (np.empty(n_columns), np.empty(n_columns, np.uint32))
        for span, model, prior in zip(self.spans, self.streams, self.stream_priors, strict=True):
            present = np.isfinite(flat[:, span.start])
            points, means, terms = flat[present, span], model.means, model.terms
            if columns is not None:
                means, terms = means.take(columns, axis=0), terms.take(columns, axis=1)
            table = _log_density_table(points.shape[1], config.heavy_tails, config.tail_degrees)
            arguments = points, product(points, means), terms, prior.lda.variances, table, *costs, background
            _add_stream(totals, present, *arguments, *room)
        totals *= config.stream_weight
        if (embeddings := config.embedding_precision * flat[:, self.spans[-1].stop :]).size:
            totals += product(embeddings, self.directions if columns is None else self.directions[columns])
            states = totals if background < 0 else totals[:, :background]
            states -= config.background_cosine * np.linalg.norm(embeddings, axis=1, keepdims=True)
        totals = totals.reshape(*prepared.shape[:2], n_columns)
        totals += self.statistics.layout.log_weights[:, None].astype(np.float32)
        return totals

    def log_likelihoods(self, prepared: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """(frames, columns) those of each state's best permutation, times the acoustic scale."""
        return self.acoustic_scale * self.by_permutation(prepared, columns).max(axis=1)

    def new_statistics(self) -> Accumulator:
        return Accumulator(self.statistics)

    def accumulate(
        self,
        statistics: Accumulator,
        observations: np.ndarray,
        prepared: np.ndarray,
        columns: np.ndarray,
        posteriors: np.ndarray,
        sequences: np.ndarray | None = None,
    ) -> None:
        """`sequences` is (frames,) the number of each frame's sequence. By default they are all of one."""
        states, layout = columns[columns < len(self.words)], self.statistics.layout
        best = self.by_permutation(prepared, states).argmax(axis=1)[:, None]
        weights = posteriors[:, None, : len(states)] * (best == np.arange(len(layout.orders))[:, None])
        used = weights.sum(axis=2) > 1e-6
        sequences = (np.zeros(len(used)) if sequences is None else sequences)[np.nonzero(used)[0]]
        rows, embeddings = layout.permuted(observations)[used], layout.embeddings(observations)[used]
        statistics.add(rows, embeddings, sequences, states, weights[used])

    def maximised(self, statistics: Accumulator) -> Self:
        total = statistics.total()
        return replace(self, statistics=total if self.earlier is None else self.earlier + total)

    def log_prior(self) -> float:
        total = 0.0
        for model, prior in zip(self.streams, self.stream_priors, strict=True):
            total -= 0.5 * ((model.means[:-1] - prior.means[self.words]) ** 2 @ prior.precision).sum()
            presence = np.array([prior.presence, 1 - prior.presence]) * model.terms[1:, :-1]
            total += self.config.presence_relevance * presence.sum()
        return self.acoustic_scale * self.config.stream_weight * float(total)


@cache
def _log_density_table(dimensions: int, heavy_tails: bool, degrees: float) -> np.ndarray:
    """The log density, up to a constant, as a line's intercept and slope for even steps of squared distance.

    Heavy tails are a Student-t, written as a mixture of Gaussians of several widths about one mean.
    """
    scales = 2 ** np.arange(-3, 6.1, 0.5) if heavy_tails else np.ones(1)
    log_weights = -degrees / 2 * (np.log(scales) + 1 / scales)
    squares = np.arange(_TABLE_SIZE)[:, None] * (_TABLE_REACH * (dimensions + 8) / _TABLE_SIZE)
    terms = log_weights - (dimensions * np.log(scales) + squares / scales) / 2
    largest = terms.max(axis=1)
    values = largest + np.log(np.exp(np.maximum(terms - largest[:, None], -50)).sum(axis=1))
    slopes = np.diff(values)
    return np.c_[values[:-1] - slopes * np.arange(len(slopes)), slopes]


@inlined
def _line_at(place: float) -> np.uint32:
    return np.uint32(smaller(larger(place, 0.0), _TABLE_SIZE - 2.0))


@kernel
def _add_stream(
    totals: np.ndarray,
    present: np.ndarray,
    points: np.ndarray,
    products: np.ndarray,
    terms: np.ndarray,
    variances: np.ndarray,
    table: np.ndarray,
    max_cost: float,
    outlier_cost: float,
    background: int,
    values: np.ndarray,
    lines: np.ndarray,
) -> None:
    """Add one stream's log-likelihood ratios. `points` and `products` have a row for each present frame.

    `values` and `lines` are room for a number for each column.
    """
    n_states = totals.shape[1] if background < 0 else background
    per_square = _TABLE_SIZE / (_TABLE_REACH * (len(variances) + 8))
    widening, row = 0.0, 0
    for variance in variances:
        widening += 0.5 * np.log1p(variance)
    for frame in range(len(totals)):
        total = totals[frame]
        if not present[frame]:
            for column in lanes(len(total)):
                total[column] += terms[2, column]
            continue
        square = background_square = 0.0
        for axis in lanes(len(variances)):
            square += over_lanes(points[row, axis] ** 2)
            background_square += over_lanes(points[row, axis] ** 2 / (1 + variances[axis]))
        place = background_square * per_square
        line = _line_at(place)
        reference = table[line, 0] + table[line, 1] * place - widening
        # The look-up has a loop of its own, so that the other two compile to SIMD.
        for column in lanes(n_states):
            values[column] = (square - 2 * products[row, column] + terms[0, column]) * per_square
            lines[column] = _line_at(values[column])
        for column in lanes(n_states):
            values[column] = table[lines[column], 0] + table[lines[column], 1] * values[column]
        for column in lanes(n_states):
            capped = larger(values[column] - reference, -max_cost) + terms[1, column]
            total[column] += larger(capped, terms[2, column] - outlier_cost)
        if background >= 0:
            total[background] += terms[1, background]
        row += 1

"""Sufficient statistics for states that share one covariance in each observation stream."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

_BLOCK = 512


def blocks(count: int) -> list[slice]:
    """Of frames or states. Taken in these, a large corpus or vocabulary needs no large temporary arrays."""
    return [slice(first, first + _BLOCK) for first in range(0, count, _BLOCK)]


@dataclass(frozen=True, eq=False)
class StreamLayout:
    """How a row of observations divides into streams, and the permutations in which it may be read.

    A stream is NaN when it is missing. Permutation `p` of a row is `row[orders[p]] * signs[p]`. A state takes
    the permutation that fits it best, at a cost of `-log_weights[p]`.

    After the streams, a row may hold an embedding for each permutation: of length one, or zero if missing.
    """

    streams: tuple[slice, ...]
    """Consecutive, and covering the row."""
    directions: tuple[int, ...]
    """How many discriminant directions each stream keeps."""
    orders: np.ndarray
    signs: np.ndarray
    log_weights: np.ndarray
    embedding_width: int = 0

    @property
    def width(self) -> int:
        return self.streams[-1].stop

    @cached_property
    def firsts(self) -> np.ndarray:
        return np.array([stream.start for stream in self.streams])

    @cached_property
    def stream_of_column(self) -> np.ndarray:
        return np.searchsorted(self.firsts, np.arange(self.width), side="right") - 1

    def permuted(self, rows: np.ndarray) -> np.ndarray:
        """(frames, width) rows as (frames, permutations, width)."""
        return rows.take(self.orders, axis=1) * self.signs

    def embeddings(self, rows: np.ndarray) -> np.ndarray:
        """The (frames, permutations, embedding_width) embeddings of rows; zeros if they hold none."""
        shape = len(rows), len(self.orders), self.embedding_width
        return (
            rows[:, self.width :].reshape(shape)
            if rows.shape[1] > self.width
            else np.zeros(shape, rows.dtype)
        )


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    """What the frames of any number of sequences say about each state. Two of them add up."""

    layout: StreamLayout
    frames: np.ndarray
    """(states,) expected frames."""
    visits: np.ndarray
    """(states,) expected sequences."""
    seen: np.ndarray
    """(states, streams) expected frames in which the stream was present."""
    means: np.ndarray
    """(states, width); zero where nothing was seen. Like `embeddings`, it may be in single precision."""
    within: np.ndarray
    """(width, width) scatter of the frames about their states' means. Only each stream's own block counts."""
    between_sequence: np.ndarray
    """(width, width) the part of that scatter which all frames of a sequence have in common."""
    embeddings: np.ndarray
    """(states, embedding_width) sums."""

    @classmethod
    def empty(cls, layout: StreamLayout, n_states: int) -> Self:
        width = layout.width
        (frames, visits), (within, between_sequence) = np.zeros((2, n_states)), np.zeros((2, width, width))
        seen, means = np.zeros((n_states, len(layout.streams))), np.zeros((n_states, width))
        embeddings = np.zeros((n_states, layout.embedding_width))
        return cls(layout, frames, visits, seen, means, within, between_sequence, embeddings)

    @property
    def seen_by_column(self) -> np.ndarray:
        return self.seen[:, self.layout.stream_of_column]

    @property
    def degrees_of_freedom(self) -> np.ndarray:
        """(streams,) the frames behind `within`. A state's first visit mostly goes to place its mean."""
        return (1 - 0.9 / np.maximum(self.visits, 1)) @ self.seen

    def __add__(self, other: Self) -> Self:
        if not self.frames.any():
            return other
        mine, theirs = self.seen_by_column, other.seen_by_column
        share = theirs / np.maximum(mine + theirs, 1e-12)
        step = other.means - self.means
        apart = (step * np.sqrt(mine * share))[(self.frames > 0) & (other.frames > 0)]
        return type(self)(
            self.layout,
            self.frames + other.frames,
            self.visits + other.visits,
            self.seen + other.seen,
            self.means + share * step,
            self.within + other.within + apart.T @ apart,
            self.between_sequence + other.between_sequence,
            self.embeddings + other.embeddings,
        )

    def rearranged(self, states: np.ndarray) -> Self:
        """Only these states, in this order, with an empty one for -1. The covariance stays as it was."""
        picked = {
            name: np.concatenate([values, np.zeros((1, *values.shape[1:]))])[states]
            for name in ("frames", "visits", "seen", "means", "embeddings")
            for values in [getattr(self, name)]
        }
        fewer = replace(self, **picked)
        kept = fewer.degrees_of_freedom / np.maximum(self.degrees_of_freedom, 1e-12)
        scale = kept[self.layout.stream_of_column]
        return replace(fewer, within=self.within * scale, between_sequence=self.between_sequence * scale)


class Accumulator:
    """Adds up frames. A sequence's offset is from `reference`'s means."""

    def __init__(self, reference: SufficientStatistics) -> None:
        self._reference = reference
        # Until `total`, its means are sums and its scatter is about zero.
        self._raw = SufficientStatistics.empty(reference.layout, len(reference.frames))

    def add(
        self,
        rows: np.ndarray,
        embeddings: np.ndarray,
        sequences: np.ndarray,
        states: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        """Add rows and their embeddings with (rows, len(states)) weights.

        `sequences` numbers the sequence of each row.
        """
        raw, layout = self._raw, self._raw.layout
        present = np.isfinite(rows[:, layout.firsts]).astype(rows.dtype)
        rows, weights = np.where(np.isnan(rows), 0, rows), weights.astype(rows.dtype)
        members = (sequences == np.unique(sequences)[:, None]).astype(rows.dtype)
        raw.frames[states] += weights.sum(axis=0)
        raw.visits[states] += np.minimum(members @ weights, 1).sum(axis=0)
        raw.seen[states] += weights.T @ present
        raw.means[states] += weights.T @ rows
        raw.embeddings[states] += weights.T @ embeddings
        rooted = rows * np.sqrt(weights.sum(axis=1, keepdims=True))
        placed = self._reference.frames[states] > 0
        weights, means = weights[:, placed], self._reference.means[states[placed]].astype(rows.dtype)
        for index, stream in enumerate(layout.streams):
            raw.within[stream, stream] += rooted[:, stream].T @ rooted[:, stream]
            own = members * present[:, index]
            offsets = (own * weights.sum(axis=1)) @ rows[:, stream] - (own @ weights) @ means[:, stream]
            offsets /= np.sqrt((own @ weights).sum(axis=1, keepdims=True) + 2)
            raw.between_sequence[stream, stream] += offsets.T @ offsets

    def total(self) -> SufficientStatistics:
        raw = self._raw
        means = raw.means / np.maximum(raw.seen_by_column, 1e-12)
        within = raw.within.copy()
        for stream in raw.layout.streams:
            within[stream, stream] -= means[:, stream].T @ raw.means[:, stream]
        return replace(raw, means=means, within=within)

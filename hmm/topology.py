"""Which states may follow which, as sparse weighted arcs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

LOG2_E = float(np.log2(np.e))


def log_of(weights: ArrayLike) -> np.ndarray:
    """The logarithm of non-negative weights; zero gives minus infinity, which forbids."""
    weights = np.asarray(weights, dtype=float)
    if not (weights >= 0).all():
        raise ValueError(f"weights must be zero or more, got {weights.min()}")
    return np.log(weights, out=np.full(weights.shape, -np.inf), where=weights > 0)


class Topology:
    """The transition structure of an HMM or of a whole decoding network. Treat it as immutable.

    Nodes `0 .. n_states - 1` are states, which emit one frame each. The nodes after them are
    junctions, which emit nothing: N word ends reach N word starts through one junction with 2N arcs
    instead of N squared. An arc between two junctions must lead to the higher number.

    Arc `k` leads from `sources[k]` to `targets[k]`. `log_start` and `log_end` have an entry for each
    node. Weights need not sum to one. State `i` reads column `columns[i]` of the log-likelihood
    array, so states that share a column are tied.
    """

    def __init__(
        self,
        n_states: int,
        sources: ArrayLike,
        targets: ArrayLike,
        log_weights: ArrayLike,
        *,
        log_start: ArrayLike,
        log_end: ArrayLike,
        columns: ArrayLike | None = None,
    ) -> None:
        self.n_states = int(n_states)
        self.sources = np.asarray(sources, dtype=np.int64)
        self.targets = np.asarray(targets, dtype=np.int64)
        self.log_weights = np.asarray(log_weights, dtype=float)
        self.log_start = np.asarray(log_start, dtype=float)
        self.log_end = np.asarray(log_end, dtype=float)
        self.columns = np.arange(n_states) if columns is None else np.array(columns, dtype=np.int64)
        self.n_nodes = self.log_start.size
        self._validate()
        self.n_columns = int(self.columns.max()) + 1

    @classmethod
    def from_arcs(
        cls,
        n_states: int,
        arcs: Sequence[tuple[int, int, float]],
        *,
        start: ArrayLike,
        end: ArrayLike | None = None,
        columns: ArrayLike | None = None,
    ) -> Self:
        """Build from `(source, target, probability)` arcs. `start` has an entry for each node.

        Without `end`, a sequence may stop in any state at no cost.
        """
        sources, targets, weights = np.reshape(np.asarray(arcs, dtype=float), (-1, 3)).T
        log_start = log_of(start)
        log_end = log_of(np.arange(log_start.size) < n_states if end is None else end)
        return cls(
            n_states, sources, targets, log_of(weights), log_start=log_start, log_end=log_end, columns=columns
        )

    @classmethod
    def from_matrix(
        cls,
        transitions: ArrayLike,
        *,
        start: ArrayLike | None = None,
        end: ArrayLike | None = None,
        columns: ArrayLike | None = None,
    ) -> Self:
        """Build from a (states, states) matrix of probabilities; zeros cost nothing and stay zero."""
        matrix = np.asarray(transitions, dtype=float)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
            raise ValueError(f"transitions must be a square matrix, got shape {matrix.shape}")
        n_states = len(matrix)
        arcs = np.column_stack([*np.nonzero(matrix), matrix[matrix != 0]]).tolist()
        start = np.full(n_states, 1 / n_states) if start is None else start
        return cls.from_arcs(n_states, arcs, start=start, end=end, columns=columns)

    @classmethod
    def left_to_right(
        cls, n_states: int, skips: int = 0, *, stay: float = 0.5, columns: ArrayLike | None = None
    ) -> Self:
        """A chain that is entered at its first state and left from its last.

        A state repeats with probability `stay`, or moves on, jumping over at most `skips` states.
        Each jump is a quarter as likely as the next shorter one.
        """
        if n_states < 1 or skips < 0 or not 0 <= stay < 1:
            raise ValueError(f"need n_states >= 1, skips >= 0, 0 <= stay < 1; got {n_states, skips, stay}")
        step = np.arange(n_states) - np.arange(n_states)[:, None]
        moves = np.where((step > 0) & (step <= skips + 1), 0.25 ** np.abs(step), 0.0)
        moves[:-1] /= moves[:-1].sum(axis=1, keepdims=True)
        first, last = np.eye(n_states)[[0, -1]]
        matrix = stay * np.eye(n_states) + (1 - stay) * moves
        return cls.from_matrix(matrix, start=first, end=(1 - stay) * last, columns=columns)

    @classmethod
    def fully_connected(cls, n_states: int, *, columns: ArrayLike | None = None) -> Self:
        """Every state may start, follow any other and end, all equally likely."""
        if n_states < 1:
            raise ValueError(f"n_states must be at least 1, got {n_states}")
        return cls.from_matrix(np.full((n_states, n_states), 1 / n_states), columns=columns)

    @property
    def n_junctions(self) -> int:
        return self.n_nodes - self.n_states

    def matrix(self) -> np.ndarray:
        """The arcs' weights as a dense (nodes, nodes) matrix of probabilities."""
        matrix = np.zeros((self.n_nodes, self.n_nodes))
        np.add.at(matrix, (self.sources, self.targets), np.exp(self.log_weights))
        return matrix

    def replace(self, **changes: ArrayLike) -> Self:
        """A copy with other `log_weights`, `log_start`, `log_end` or `columns`."""
        kept = ("sources", "targets", "log_weights", "log_start", "log_end", "columns")
        return type(self)(self.n_states, **({name: getattr(self, name) for name in kept} | changes))

    def __repr__(self) -> str:
        return f"Topology({self.n_states} states, {self.n_junctions} junctions, {len(self.sources)} arcs)"

    def _validate(self) -> None:
        # The kernels don't check their indices, so everything is checked here.
        if not 1 <= self.n_states <= self.n_nodes:
            raise ValueError(f"n_states must be from 1 to the {self.n_nodes} nodes, got {self.n_states}")
        if not self.log_start.shape == self.log_end.shape == (self.n_nodes,):
            raise ValueError(f"start and end differ in shape: {self.log_start.shape}, {self.log_end.shape}")
        if not self.sources.shape == self.targets.shape == self.log_weights.shape == (self.sources.size,):
            raise ValueError("sources, targets and weights must be one-dimensional and equally long")
        if self.columns.shape != (self.n_states,) or self.columns.min() < 0:
            raise ValueError(f"columns must be {self.n_states} indices, got {self.columns}")
        nodes = np.concatenate([self.sources, self.targets])
        if (outside := nodes[(nodes < 0) | (nodes >= self.n_nodes)]).size:
            raise ValueError(f"an arc names node {outside[0]}, but there are only {self.n_nodes}")
        if ((self.targets >= self.n_states) & (self.targets <= self.sources)).any():
            raise ValueError("an arc between junctions must lead to a higher-numbered junction")
        if not (self.all_log_weights < np.inf).all():
            raise ValueError("weights must not be NaN or infinitely large")

    @cached_property
    def all_log_weights(self) -> np.ndarray:
        """The arcs' weights, then the start weights, then the end weights. Counts use this order."""
        return np.concatenate([self.log_weights, self.log_start, self.log_end])

    @cached_property
    def all_arcs(self) -> tuple[np.ndarray, np.ndarray]:
        """Sources and targets for `all_log_weights`, with two more nodes: the origin and the goal."""
        nodes = np.arange(self.n_nodes)
        origin, goal = np.full_like(nodes, self.n_nodes), np.full_like(nodes, self.n_nodes + 1)
        return np.concatenate([self.sources, origin, nodes]), np.concatenate([self.targets, nodes, goal])

    def _grouped(self, by: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        allowed = np.flatnonzero(self.all_log_weights > -np.inf)
        order = allowed[np.argsort(by[allowed], kind="stable")]
        return order, np.searchsorted(by[order], np.arange(self.n_nodes + 3)).astype(np.uint32)

    @cached_property
    def incoming(self) -> tuple[np.ndarray, ...]:
        """For the kernels, by target: each node's first arc; source, target, mantissa, exponent, index."""
        sources, targets = self.all_arcs
        order, first = self._grouped(targets)
        bits = self.all_log_weights[order] * LOG2_E
        exponent = np.floor(bits)
        ends = sources[order].astype(np.uint32), targets[order].astype(np.uint32)
        return first, *ends, np.exp2(bits - exponent), exponent, order

    @cached_property
    def outgoing(self) -> tuple[np.ndarray, ...]:
        """For the kernels, by source: first arc, target, log weight."""
        sources, targets = self.all_arcs
        order, first = self._grouped(sources)
        return first, targets[order].astype(np.uint32), self.all_log_weights[order]


def checked_frames(log_likelihoods: ArrayLike, topology: Topology) -> np.ndarray:
    """A contiguous (frames, columns) array that has every column the topology reads. No kernel checks."""
    frames = np.ascontiguousarray(log_likelihoods, dtype=float)
    if frames.ndim != 2 or frames.shape[1] < topology.n_columns:
        raise ValueError(
            f"log-likelihoods must have shape (frames, {topology.n_columns} or more), got {frames.shape}"
        )
    if frames.size and not frames.max() < np.inf:
        raise ValueError(f"log-likelihoods must be finite or minus infinity, got {frames.max()}")
    return frames

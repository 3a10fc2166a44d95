"""Filtering and decoding as the frames arrive, in bounded memory."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._kernels import exact
from ._kernels import viterbi as search
from .errors import ImpossibleSequenceError
from .topology import Topology, checked_frames


class Path(NamedTuple):
    """The states of consecutive frames, from frame `start` on."""

    states: np.ndarray
    entered: np.ndarray
    """Whether each frame's state was reached through a junction. True for frame 0."""
    start: int = 0


def join_paths(pieces: Iterable[Path]) -> Path:
    """One path from one or more consecutive pieces."""
    states, entered, starts = zip(*pieces, strict=True)
    return Path(np.concatenate(states), np.concatenate(entered), starts[0])


class ForwardFilter:
    """The probability of each state, given the frames so far."""

    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self.reset()

    def reset(self) -> None:
        """Begin a new sequence."""
        # Any frame will do: `push` overwrites its row.
        frame = np.zeros((1, self.topology.n_columns))
        self._trellis, _ = exact.whole_trellis(self.topology.incoming, self.topology.columns, frame)
        self.log_likelihood = 0.0
        """Of the frames so far, without end weights."""

    def push(self, row: ArrayLike) -> np.ndarray:
        """Take a frame's (columns,) log-likelihoods and return the (states,) belief.

        A frame that no path can produce raises ImpossibleSequenceError and changes nothing.
        """
        topology = self.topology
        frame = checked_frames(np.asarray(row)[None], topology)
        belief = np.empty(topology.n_states)
        gain = exact.filter_step(topology.incoming, topology.columns, frame, self._trellis, belief)
        if gain == -np.inf:
            raise ImpossibleSequenceError("no path through the topology can produce this frame")
        self.log_likelihood += gain
        return belief


class OnlineViterbi:
    """The best path, reported piece by piece as soon as all surviving paths agree (Forney, 1973).

    States `beam` nats or more behind the frame's best are dropped. When `max_lag` frames are unsettled,
    the best path so far decides the oldest of them. With an infinite beam and `max_lag=None`, the
    pieces make up exactly the best path.
    """

    def __init__(self, topology: Topology, *, beam: float = np.inf, max_lag: int | None = 1000) -> None:
        if not beam > 0 or (max_lag is not None and max_lag < 0):
            raise ValueError(f"beam must be positive and max_lag not negative, got {beam} and {max_lag}")
        self.topology = topology
        self.beam = float(beam)
        self.max_lag = max_lag
        self.reset()

    def reset(self) -> None:
        """Begin a new sequence."""
        n_states = self.topology.n_states
        # The one path so far stands at the origin and holds token 0, the root.
        origin = np.full(n_states, self.topology.n_nodes, np.uint32)
        self._active = origin, np.zeros(n_states), np.zeros(n_states, np.uint32)
        self._reached = self._new_workspace()
        self._tokens = np.zeros((1, 4), np.uint32)
        self._room = np.empty(n_states, np.uint32), np.empty(1, np.uint32)
        self._counters = np.zeros(5, np.int64)
        self._counters[search.N_ACTIVE] = 1
        self._unreported = np.empty(0, np.int32)
        self._n_reported = 0
        self.n_frames = 0
        self.best_score = 0.0
        """The log weight of the best path so far, without its end weight."""

    @property
    def n_active(self) -> int:
        """How many states are inside the beam."""
        return int(self._counters[search.N_ACTIVE])

    def push(self, rows: ArrayLike) -> Path:
        """Take a (columns,) row of log-likelihoods, or a (frames, columns) block. Returns what settled.

        A frame that no surviving path can produce raises ImpossibleSequenceError, and leaves the
        decoder as it was after the frame before.
        """
        topology = self.topology
        frames = checked_frames(np.atleast_2d(rows), topology)
        max_lag = np.iinfo(np.int64).max if self.max_lag is None else int(self.max_lag)
        while len(frames):
            if self._counters[search.N_FREE] < topology.n_states:
                self._add_tokens()
            state = self._active, self._reached, self._tokens, self._counters, self._room
            steps = np.empty(self._counters[search.LAG] + len(frames), np.int32)
            consumed, n_settled, gain = search.advance(
                topology.outgoing, topology.columns, frames, self.beam, max_lag, *state, steps
            )
            if not consumed:
                raise ImpossibleSequenceError(f"no surviving path can produce frame {self.n_frames}")
            self._unreported = np.concatenate([self._unreported, steps[:n_settled]])
            self.n_frames += consumed
            self.best_score += gain
            frames = frames[consumed:]
        return self._report()

    def settle(self, n_frames: int) -> Path:
        """Commit to the current best path for all frames before `n_frames`. Returns what that settles."""
        lag, n_open = self._counters[search.LAG], max(self.n_frames - int(n_frames), 0)
        if n_open < lag:
            search.commit(self._active, self._tokens, self._counters, self._room, n_open)
            steps = np.empty(lag, np.int32)
            count = search.take_settled(self._tokens, self._counters, steps)
            self._unreported = np.concatenate([self._unreported, steps[:count]])
        return self._report()

    def unsettled(self) -> Path:
        """The best path's frames that `push` has not yet returned. Later frames may change them."""
        _, scores, tokens = self._active
        return self._path_to(tokens[scores[: self.n_active].argmax()])

    def scores(self) -> np.ndarray:
        """The (nodes,) log weight of the best surviving path into each node, without end weights."""
        nodes, active_scores, _ = self._active
        scores = self._expanded()[0]
        scores[: self.topology.n_states] = -np.inf
        scores[nodes[: self.n_active]] = active_scores[: self.n_active]
        return scores[:-2] + self.best_score

    def finish(self) -> Path:
        """Return the rest of the best path that may end here, or else of the best path, and reset."""
        scores, links = self._expanded()
        rest = self._path_to(links[-1] >> 1) if scores[-1] > -np.inf else self.unsettled()
        self.reset()
        return rest

    def _new_workspace(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        width = self.topology.n_nodes + 2
        return np.empty(width + 1, np.uint32), np.full(width, -np.inf), np.zeros(width, np.int32)

    def _expanded(self) -> tuple[np.ndarray, np.ndarray]:
        reached = self._new_workspace()
        search.expand(self.topology.outgoing, self.topology.n_states, self._active, self.n_active, reached)
        return reached[1:]

    def _add_tokens(self) -> None:
        held = len(self._tokens)
        added = np.zeros((max(held, 8 * self.topology.n_states), 4), np.uint32)
        added[:, search.PARENT] = held + 1 + np.arange(len(added))
        added[-1, search.PARENT] = self._counters[search.FREE]
        self._tokens = np.concatenate([self._tokens, added])
        self._room = self._room[0], np.empty(len(self._tokens), np.uint32)
        self._counters[search.FREE] = held
        self._counters[search.N_FREE] += len(added)

    def _report(self) -> Path:
        piece = self._path(self._unreported)
        self._n_reported += len(self._unreported)
        self._unreported = self._unreported[:0]
        return piece

    def _path_to(self, token: int) -> Path:
        steps = np.empty(self._counters[search.LAG], np.int32)
        search.trace(self._tokens, int(token), steps)
        return self._path(np.concatenate([self._unreported, steps]))

    def _path(self, steps: np.ndarray) -> Path:
        return Path(steps >> 1, (steps & 1).astype(bool), self._n_reported)

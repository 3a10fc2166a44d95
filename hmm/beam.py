"""Forward-backward and Viterbi for a long known sentence, in time and memory that grow linearly.

The frames are taken a block at a time, and each block sees only a window of the sentence. A forward pass
places the windows and keeps the scores at the start of each. A backward pass then solves each block exactly,
between those scores and what the next block has settled (checkpointing: Grice, Hughey and Speck 1997).

The window has a fixed width, where the usual beam has a threshold on the score. A word that was not
said puts the right path far behind in score, but only one word away.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .errors import ImpossibleSequenceError
from .inference import forward, forward_backward, viterbi
from .network import Network
from .online import Path, join_paths
from .topology import Topology

# A posterior below this is treated as zero.
NEGLIGIBLE = 1e-8

Scorer = Callable[[slice, np.ndarray], np.ndarray]
"""Given a slice of the frames and sorted columns, their (frames, len(columns)) log-likelihoods."""


@dataclass(frozen=True)
class Beam:
    """How much of a long sentence is searched at each moment."""

    width: int = 128
    """States kept on each side of the likeliest place in the sentence."""
    block: int = 128
    """Frames between two moves of the window."""
    pull: float = 1.5
    """Nats for each state between a place and the expected one. It steers the window where the emissions
    say little, as at a flat start, and is no part of any result."""

    def __post_init__(self) -> None:
        if not (self.width >= 1 and self.block >= 1 and 0 <= self.pull < np.inf):
            raise ValueError(f"need width >= 1, block >= 1 and a finite pull >= 0, got {self}")


DEFAULT_BEAM = Beam()


class Block(NamedTuple):
    """The posteriors of some consecutive frames."""

    frames: slice
    columns: np.ndarray
    posteriors: np.ndarray
    """(frames, len(columns))"""


class _BeamWindow(NamedTuple):
    frames: slice
    nodes: np.ndarray
    """The nodes that the block may use, sorted, so that the states come first."""
    log_start: np.ndarray
    """For each of `nodes`, its forward score at the frame before the block."""


class _Problem(NamedTuple):
    """One block as the exact algorithms take it. Unless it is the first, row 0 is the frame before it."""

    log_likelihoods: np.ndarray
    topology: Topology
    columns: np.ndarray
    """The emission column behind each column of `log_likelihoods`."""
    arcs: np.ndarray
    """The sentence's arc behind each arc of `topology`."""


class BeamSearch:
    """The search of one sequence, the `frames` of some array, through the network of a `WordGraph.sequence`.

    The first pass expects an even pace, and each later pass expects the path of the one before. The
    window is widened whenever no path gets through it, so a sequence fails only if it is impossible.
    """

    def __init__(self, network: Network, frames: slice, beam: Beam = DEFAULT_BEAM) -> None:
        self._topology, self._beam, self._width = network.topology, beam, beam.width
        sizes = np.bincount(network.graph_nodes[: network.topology.n_states])
        # A node's place is the number of states up to the end of its word.
        self._places = sizes.cumsum()[network.graph_nodes]
        self._nodes = _Ranges(self._places)
        self._arcs = _Ranges(self._places[network.topology.targets])
        self._edges = np.r_[frames.start, frames.start + beam.block : frames.stop : beam.block, frames.stop]
        self._expected = np.interp(self._edges, [frames.start, frames.stop], [0, sizes.sum()])

    def forward_backward(
        self, score: Scorer, log_weights: np.ndarray, counts: np.ndarray
    ) -> tuple[float, Iterator[Block]]:
        """The log-likelihood, and the blocks from last to first: none if no path fits.

        `log_weights` takes the place of the network's (arcs,) weights. Each block, as it is taken, adds
        its expected uses of those arcs to `counts`.
        """
        self._topology = self._topology.replace(log_weights=log_weights)
        total, windows = self._forward(score, lambda *problem: forward(*problem).final[0])
        return total, self._smooth(score, windows, counts)

    def viterbi(self, score: Scorer) -> Path:
        """The best path. If it comes close to the window's edge, the search is repeated twice as wide."""
        while True:
            _, windows = self._forward(score, _best_scores)
            if not windows:
                raise ImpossibleSequenceError(f"no path of {np.ptp(self._edges)} frames reaches an end state")
            path = self._trace(score, windows)
            if not any(self._near_edge(window, path) for window in windows):
                return path
            self._width *= 2

    def _forward(self, score: Scorer, advance: Callable[..., np.ndarray]) -> tuple[float, list[_BeamWindow]]:
        """The log-likelihood and the windows. `advance` gives each node's score at the end of a block."""
        topology, total, windows = self._topology, 0.0, []
        held = np.flatnonzero(topology.log_start > -np.inf)
        scores = topology.log_start[held]
        for index, frames in enumerate(map(slice, self._edges, self._edges[1:])):
            now, then = self._expected[index : index + 2]
            places = self._places[held]
            centre = int(places[(scores - self._beam.pull * np.abs(places - now)).argmax()])
            nodes = self._nodes.between(centre - self._width, centre + self._width + max(then - now, 0))
            log_start = _looked_up(nodes, held, scores)
            if (best := log_start.max()) == -np.inf:
                break
            total += best
            windows.append(_BeamWindow(frames, nodes, log_start - best))
            problem = self._problem(score, windows[-1], np.zeros(len(nodes)))
            final = advance(problem.log_likelihoods, problem.topology)
            held, scores = nodes[: problem.topology.n_states], final[: problem.topology.n_states]
            if index == len(self._edges) - 2:
                total += np.logaddexp.reduce(final + topology.log_end[nodes])
                if total > -np.inf:
                    return float(total), windows
        if self._width >= topology.n_states:
            return -np.inf, []
        self._width *= 2
        return self._forward(score, advance)

    def _smooth(self, score: Scorer, windows: list[_BeamWindow], counts: np.ndarray) -> Iterator[Block]:
        """The backward pass of forward-backward."""
        ends = np.flatnonzero(self._topology.log_end > -np.inf)
        log_end = self._topology.log_end[ends]
        for index, window in reversed(list(enumerate(windows))):
            window = self._narrowed(window, ends)
            problem = self._problem(score, window, _looked_up(window.nodes, ends, log_end))
            _, by_state, uses = forward_backward(problem.log_likelihoods, problem.topology)
            counts[problem.arcs] += uses[: len(problem.arcs)]
            # The backward scores at the frame before: the posteriors there over the forward scores.
            likely = np.flatnonzero(by_state[0] > NEGLIGIBLE)
            ends, log_end = window.nodes[likely], np.log(by_state[0, likely]) - window.log_start[likely]
            self._expected[index] = by_state[0] @ self._places[window.nodes[: by_state.shape[1]]]

            visited = np.flatnonzero(by_state.max(axis=0) > NEGLIGIBLE)
            used, slots = np.unique(problem.topology.columns[visited], return_inverse=True)
            posteriors = np.zeros((len(by_state), len(used)))
            np.add.at(posteriors.T, slots, by_state.T[visited])
            yield Block(window.frames, problem.columns[used], posteriors[int(index > 0) :])

    def _trace(self, score: Scorer, windows: list[_BeamWindow]) -> Path:
        """The backward pass of Viterbi."""
        ends, pieces = np.flatnonzero(self._topology.log_end > -np.inf), []
        log_end = self._topology.log_end[ends]
        for index, window in reversed(list(enumerate(windows))):
            window = self._narrowed(window, ends)
            problem = self._problem(score, window, _looked_up(window.nodes, ends, log_end))
            path = viterbi(problem.log_likelihoods, problem.topology).path
            states, own = window.nodes[path.states], slice(int(index > 0), None)
            ends, log_end = states[:1], np.zeros(1)
            self._expected[index] = self._places[states[0]]
            pieces.append(Path(states[own], path.entered[own], int(window.frames.start)))
        return join_paths(reversed(pieces))

    def _narrowed(self, window: _BeamWindow, ends: np.ndarray) -> _BeamWindow:
        """The window without the words after those in which the block may end."""
        kept = self._places[window.nodes] <= self._places[ends].max()
        return _BeamWindow(window.frames, window.nodes[kept], window.log_start[kept])

    def _near_edge(self, window: _BeamWindow, path: Path) -> bool:
        states = path.states[window.frames.start - path.start : window.frames.stop - path.start]
        inside, visited = self._places[window.nodes], self._places[states]
        margin = self._width // 4
        first, last = np.clip([visited[0] - margin, visited[-1] + margin], *self._nodes.keys[[0, -1]])
        return first < inside.min() or last > inside.max()

    def _problem(self, score: Scorer, window: _BeamWindow, log_end: np.ndarray) -> _Problem:
        whole, nodes, places = self._topology, window.nodes, self._places[window.nodes]
        arcs = self._arcs.between(places.min(), places.max())
        arcs = arcs[self._places[whole.sources[arcs]] >= places.min()]
        columns, slots = np.unique(whole.columns[nodes[nodes < whole.n_states]], return_inverse=True)
        topology = Topology(
            len(slots),
            nodes.searchsorted(whole.sources[arcs]),
            nodes.searchsorted(whole.targets[arcs]),
            whole.log_weights[arcs],
            log_start=window.log_start,
            log_end=log_end,
            columns=slots,
        )
        before = np.zeros((int(window.frames.start > self._edges[0]), len(columns)))
        return _Problem(np.vstack([before, score(window.frames, columns)]), topology, columns, arcs)


class _Ranges:
    """Finds the items whose key lies in a range, without looking at the others."""

    def __init__(self, keys: np.ndarray) -> None:
        self._order = np.argsort(keys, kind="stable")
        self.keys = keys[self._order]

    def between(self, low: float, high: float) -> np.ndarray:
        """The items' numbers, sorted. Both ends of the range count."""
        first, stop = self.keys.searchsorted([int(low), int(high) + 1])
        return np.sort(self._order[first:stop])


def _looked_up(wanted: np.ndarray, nodes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The score of each wanted node, or minus infinity if it is not among the sorted `nodes`."""
    found = nodes.searchsorted(wanted).clip(max=len(nodes) - 1)
    return np.where(nodes[found] == wanted, scores[found], -np.inf)


def _best_scores(log_likelihoods: np.ndarray, topology: Topology) -> np.ndarray:
    """The (nodes,) score of the best path into each node."""
    try:
        return viterbi(log_likelihoods, topology).final
    except ImpossibleSequenceError:
        return np.full(topology.n_nodes, -np.inf)

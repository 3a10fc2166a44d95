"""Exact inference, as pure functions of a (frames, columns) log-likelihood array and a topology.

Where a function takes `lengths`, the array may hold several sequences one after another. A sequence
that no path can produce has log-likelihood minus infinity. Rabiner (1989) describes the algorithms.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._kernels import exact, scaled
from .errors import ImpossibleSequenceError
from .jit import is_interpreted
from .online import OnlineViterbi, Path, join_paths
from .topology import Topology, checked_frames


class Forward(NamedTuple):
    log_likelihoods: np.ndarray
    """(sequences,) log p(sequence), summed over all paths, with start and end weights."""
    final: np.ndarray
    """(sequences, nodes) log p(sequence, the path stands at this node), without end weights."""


class Posteriors(NamedTuple):
    log_likelihoods: np.ndarray
    """(sequences,) log p(sequence)."""
    posteriors: np.ndarray
    """(frames, states) p(state at this frame | its whole sequence); zeros for an impossible sequence."""
    counts: np.ndarray
    """The expected uses of each of `Topology.all_log_weights`, summed over the sequences."""


class BestPath(NamedTuple):
    log_probability: float
    """log p(sequence, path), with start and end weights."""
    path: Path
    final: np.ndarray
    """(nodes,) the log weight of the best path into each node, without end weights."""


def forward(log_likelihoods: ArrayLike, topology: Topology, *, lengths: ArrayLike | None = None) -> Forward:
    """Score sequences, in memory that does not grow with their length.

    >>> forward(np.zeros((2, 2)), Topology.left_to_right(2)).log_likelihoods.round(3)
    array([-1.386])
    """
    frames = checked_frames(log_likelihoods, topology)
    offsets = _offsets(lengths, len(frames))
    if is_interpreted() and len(offsets) > 2 and not np.diff(offsets, 2).any():
        abreast = np.stack(np.split(frames, len(offsets) - 1), axis=-1)
        (totals,), (final,) = exact.forward(topology.incoming, topology.columns, abreast, offsets[:2])
        return Forward(totals, final.T)
    return Forward(*exact.forward(topology.incoming, topology.columns, frames, offsets))


def forward_backward(
    log_likelihoods: ArrayLike,
    topology: Topology,
    *,
    lengths: ArrayLike | None = None,
    by_column: bool = False,
) -> Posteriors:
    """State posteriors and expected arc counts. `by_column` sums tied states into their columns.

    >>> forward_backward(np.zeros((3, 2)), Topology.left_to_right(2)).posteriors.round(3)
    array([[1. , 0. ],
           [0.5, 0.5],
           [0. , 1. ]])
    """
    frames = checked_frames(log_likelihoods, topology)
    offsets = _offsets(lengths, len(frames))
    slots = topology.columns if by_column else np.arange(topology.n_states)
    posteriors = np.zeros(frames.shape if by_column else (len(frames), topology.n_states))
    counts = np.zeros(len(topology.all_log_weights))
    totals = scaled.forward_backward(
        topology.incoming, topology.columns, slots, (frames, offsets, posteriors), counts
    )
    return Posteriors(totals, posteriors, counts)


def occupancy(log_likelihoods: ArrayLike, topology: Topology) -> np.ndarray:
    """One sequence's (frames, columns) posteriors, for a caller that runs `forward` but does not train.

    `forward_backward` is quicker, but takes several times as long to compile.
    """
    if is_interpreted():  # Nothing is compiled then.
        return forward_backward(log_likelihoods, topology, by_column=True).posteriors
    frames, columns = checked_frames(log_likelihoods, topology), topology.columns
    posteriors, counts = np.zeros(frames.shape), np.zeros(len(topology.all_log_weights))
    exact.forward_backward(topology.incoming, columns, columns, frames, posteriors, counts)
    return posteriors


def log_forward(log_likelihoods: ArrayLike, topology: Topology) -> np.ndarray:
    """The (frames, states) forward variables: log p(frames up to t, state at t)."""
    frames = checked_frames(log_likelihoods, topology)
    return exact.log_predictions(topology.incoming, topology.columns, frames) + frames[:, topology.columns]


def log_backward(log_likelihoods: ArrayLike, topology: Topology) -> np.ndarray:
    """The (frames, states) backward variables: log p(frames after t, the end | state at t)."""
    frames = checked_frames(log_likelihoods, topology)[::-1].copy()
    # The forward pass over reversed time, which needs the junctions in reverse order too.
    nodes = np.r_[: topology.n_states, topology.n_nodes - 1 : topology.n_states - 1 : -1]
    reverse = topology.replace(
        sources=nodes[topology.targets],
        targets=nodes[topology.sources],
        log_start=topology.log_end[nodes],
        log_end=topology.log_start[nodes],
    )
    return exact.log_predictions(reverse.incoming, reverse.columns, frames)[::-1]


def viterbi(log_likelihoods: ArrayLike, topology: Topology, *, beam: float = np.inf) -> BestPath:
    """The most probable path (Viterbi, 1967). Raises ImpossibleSequenceError if there is none.

    A finite `beam` drops states that fall so many nats behind: faster, but no longer exact.

    >>> viterbi([[0, -9], [0, -9], [0, -9]], Topology.left_to_right(2)).path.states.tolist()
    [0, 0, 1]
    """
    decoder = OnlineViterbi(topology, beam=beam, max_lag=None)
    settled = decoder.push(checked_frames(log_likelihoods, topology))
    final = decoder.scores()
    best = float((final + topology.log_end).max())
    if best == -np.inf:
        raise ImpossibleSequenceError(f"no path of {decoder.n_frames} frames reaches an end state")
    return BestPath(best, join_paths([settled, decoder.finish()]), final)


def sample_path(
    topology: Topology, n_frames: int, *, random_state: "int | np.random.Generator | None" = None
) -> np.ndarray:
    """Draw (n_frames,) states from the paths of exactly that length, in proportion to their weights."""
    random = np.random.default_rng(random_state)
    ahead = log_backward(np.zeros((n_frames, topology.n_columns)), topology)
    first, targets, log_weights = topology.outgoing
    states, node = np.empty(n_frames, int), topology.n_nodes
    for frame in range(n_frames):
        worth = np.concatenate([ahead[frame], np.full(topology.n_junctions + 2, -np.inf)])
        for junction in range(topology.n_nodes - 1, topology.n_states - 1, -1):
            arcs = slice(first[junction], first[junction + 1])
            worth[junction] = np.logaddexp.reduce(log_weights[arcs] + worth[targets[arcs]])
        while True:
            arcs = slice(first[node], first[node + 1])
            odds = log_weights[arcs] + worth[targets[arcs]]
            if not (odds > -np.inf).any():
                raise ImpossibleSequenceError(f"no path of {n_frames} frames reaches an end state")
            node = targets[arcs][np.argmax(odds + random.gumbel(size=len(odds)))]
            if node < topology.n_states:
                break
        states[frame] = node
    return states


def _offsets(lengths: ArrayLike | None, n_frames: int) -> np.ndarray:
    """Where each of the joined sequences begins, and where the last one ends."""
    lengths = np.asarray([n_frames] if lengths is None else lengths, dtype=np.int64)
    if lengths.ndim != 1 or lengths.sum() != n_frames or (lengths < 0).any():
        raise ValueError(f"lengths must be counts that sum to the {n_frames} frames, got {lengths}")
    return np.concatenate([[0], lengths.cumsum()])

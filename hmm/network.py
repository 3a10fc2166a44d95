"""Expanding a word graph into one topology, and reading words back from its paths."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from .errors import GrammarError
from .online import Path
from .topology import Topology
from .word_graph import EPSILON, WordGraph

FILLER = -1
MAX_STATES = 2_000_000


class Network(NamedTuple):
    """A word graph expanded into one topology, and what each of its parts stands for."""

    topology: Topology
    words: tuple[str, ...]
    word_of_state: np.ndarray
    """(states,) an index into `words`, or FILLER."""
    state_in_unit: np.ndarray
    """(states,) each state's number in its word's topology, or in the filler's."""
    exits: np.ndarray
    """For each node of the word graph, the junction at which a path has reached it and passed its filler."""
    parameters: np.ndarray
    """For each arc, its place in the joined `all_log_weights` of the words and then the filler, or -1."""
    graph_nodes: np.ndarray
    """(nodes,) the word graph's node that each node leads to, or waits at."""


class Segment(NamedTuple):
    """A word and the frames it covers, `last` included."""

    word: str
    first: int
    last: int


def _runs(begins: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges `begins[i] : begins[i] + counts[i]` joined, and the `i` that each entry came from."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return np.arange(len(owner)) + (begins - counts.cumsum() + counts)[owner], owner


class _Copies:
    """Copies of units laid out in one network, with their weights in one table."""

    def __init__(self, units: Sequence[Topology], unit_of_copy: np.ndarray, first_junction: int) -> None:
        sizes = np.array([(unit.n_states, unit.n_nodes, len(unit.sources)) for unit in units])
        self.n_states, self.n_nodes, _ = sizes[unit_of_copy].T
        n_junctions = self.n_nodes - self.n_states
        self.total_states, self.total_junctions = int(self.n_states.sum()), int(n_junctions.sum())
        if self.total_states > MAX_STATES:
            raise GrammarError(
                f"needs {self.total_states:,} states, more than the limit of {MAX_STATES:,}. Make it smaller."
            )
        self.first_state = self.n_states.cumsum() - self.n_states
        self.first_junction = self.total_states + first_junction + n_junctions.cumsum() - n_junctions

        self.weights = np.concatenate([unit.all_log_weights for unit in units])
        self.sources, self.targets = (
            np.concatenate([unit.all_arcs[end] for unit in units]) for end in (0, 1)
        )
        # Each unit's weights are three runs: arcs, starts and ends. Only the allowed ones are copied.
        self.allowed = np.flatnonzero(self.weights > -np.inf)
        bounds = np.searchsorted(self.allowed, np.r_[0, sizes[:, [2, 1, 1]].ravel().cumsum()])
        self.bounds = bounds[3 * unit_of_copy[:, None] + np.arange(4)]

        first_column = (sizes[:, 0].cumsum() - sizes[:, 0])[unit_of_copy]
        states, self.copy_of_state = _runs(first_column, self.n_states)
        self.columns = np.concatenate([unit.columns for unit in units])[states]

    def weights_of(self, copies: np.ndarray, run: int) -> tuple[np.ndarray, np.ndarray]:
        """Places in the table of these copies' arcs (run 0), starts (1) or ends (2), and whose each is."""
        places, owner = _runs(
            self.bounds[copies, run], self.bounds[copies, run + 1] - self.bounds[copies, run]
        )
        return self.allowed[places], owner

    def node(self, copies: np.ndarray, local: np.ndarray) -> np.ndarray:
        junction = local - self.n_states[copies]
        return np.where(
            junction < 0, self.first_state[copies] + local, self.first_junction[copies] + junction
        )


def build_network(
    graph: WordGraph,
    units: Mapping[str, Topology],
    filler: Topology | None = None,
    *,
    language_weight: float = 1.0,
    insertion_penalty: float = 0.0,
) -> Network:
    """Replace each word of the graph with its unit, and allow the filler before, between and after words.

    The graph's log weights are multiplied by `language_weight`, and each word costs `insertion_penalty`
    nats. Copies of a unit read the unit's own columns. Only the filler may have junctions, because a
    path through a junction is what marks a new word.
    """
    for word in graph.words:
        if word not in units:
            raise GrammarError(f"there is no model for the word {word!r}")
        if units[word].n_junctions:
            raise ValueError(f"the unit of {word!r} has junctions, which only the filler may have")
    if not graph.words and filler is None:
        raise ValueError("a network needs a word or a filler")
    parts = [units[word] for word in graph.words] + ([] if filler is None else [filler])
    spoken, n_nodes = graph.labels != EPSILON, graph.n_nodes

    # Arcs with the same word and target share one copy of the word. A filler is a copy that leads from
    # a node's arrival junction to its exit junction; without one the two are the same junction.
    keys, copy_of_arc = np.unique(graph.labels[spoken] * n_nodes + graph.targets[spoken], return_inverse=True)
    word_of_copy, target_of_copy = np.divmod(keys, n_nodes)
    pauses = keys[:0] if filler is None else np.union1d(target_of_copy, [graph.start])
    copies = _Copies(parts, np.r_[word_of_copy, np.full_like(pauses, len(graph.words))], len(pauses))
    exits = copies.total_states + len(pauses) + copies.total_junctions + np.arange(n_nodes)
    arrivals = exits.copy()
    arrivals[pauses] = copies.total_states + np.arange(len(pauses))
    every_copy = np.arange(len(keys) + len(pauses))
    entered = np.r_[copy_of_arc, every_copy[len(keys) :]]
    entered_from = np.r_[exits[graph.sources[spoken]], arrivals[pauses]]
    language = _scaled(graph.log_weights, language_weight)
    entry_weight = np.r_[language[spoken] - insertion_penalty, np.zeros(len(pauses))]
    left_to = np.r_[arrivals[target_of_copy], exits[pauses]]

    inner, inside = copies.weights_of(every_copy, 0)
    starts, entry = copies.weights_of(entered, 1)
    ends, left = copies.weights_of(every_copy, 2)
    groups = [
        (
            copies.node(inside, copies.sources[inner]),
            copies.node(inside, copies.targets[inner]),
            copies.weights[inner],
        ),
        (
            entered_from[entry],
            copies.node(entered[entry], copies.targets[starts]),
            copies.weights[starts] + entry_weight[entry],
        ),
        (copies.node(left, copies.sources[ends]), left_to[left], copies.weights[ends]),
        (arrivals[pauses], exits[pauses], np.zeros(len(pauses))),
        (exits[graph.sources[~spoken]], exits[graph.targets[~spoken]], language[~spoken]),
    ]
    sources, targets, weights = (np.concatenate(part) for part in zip(*groups, strict=True))
    log_start, log_end = np.full((2, exits[-1] + 1), -np.inf)
    log_start[arrivals[graph.start]] = 0.0
    log_end[exits] = _scaled(graph.log_final, language_weight)
    n_states, node_of_copy = copies.total_states, np.r_[target_of_copy, pauses]
    return Network(
        Topology(
            n_states, sources, targets, weights, log_start=log_start, log_end=log_end, columns=copies.columns
        ),
        graph.words,
        np.r_[word_of_copy, np.full_like(pauses, FILLER)][copies.copy_of_state],
        np.arange(n_states) - copies.first_state[copies.copy_of_state],
        exits,
        np.r_[inner, starts, ends, np.full(len(pauses) + (~spoken).sum(), -1)],
        np.r_[
            node_of_copy[copies.copy_of_state],
            pauses,
            node_of_copy.repeat(copies.n_nodes - copies.n_states),
            np.arange(n_nodes),
        ],
    )


def _scaled(log_weights: np.ndarray, factor: float) -> np.ndarray:
    """What is forbidden stays forbidden, even at a factor of zero."""
    return np.multiply(log_weights, factor, out=log_weights.copy(), where=log_weights > -np.inf)


class WordSegmenter:
    """Turns consecutive pieces of a network's path into words, each as soon as the path has left it."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.current: Segment | None = None
        """The word that the path so far ends in, if any."""

    def push(self, piece: Path) -> list[Segment]:
        """The words that ended in or just before this piece."""
        finished, labels = [], self.network.word_of_state[piece.states].tolist()
        for frame, label, entered in zip(count(piece.start), labels, piece.entered.tolist()):
            if entered:
                finished += self.finish()
            if label != FILLER:
                first = self.current.first if self.current else frame
                self.current = Segment(self.network.words[label], first, frame)
        return finished

    def finish(self) -> list[Segment]:
        """The word that the path ended in, if any."""
        last, self.current = self.current, None
        return [last] if last else []


def word_segments(network: Network, path: Path) -> list[Segment]:
    """The words of a whole path: what a `WordSegmenter` gives for it."""
    segmenter = WordSegmenter(network)
    return segmenter.push(path) + segmenter.finish()

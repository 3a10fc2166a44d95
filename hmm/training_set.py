"""Sequences laid out for training, and the transition weights that their networks share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .network import build_network
from .topology import Topology
from .word_graph import WordGraph

# Small enough that a batch's observations, likelihoods and posteriors stay in the processor's cache.
BATCH_FRAMES = 1024

Transcript = Sequence[str] | WordGraph


class Lattice(NamedTuple):
    """A transcript's network in the kernels' form, with each arc's weight left to be looked up."""

    arcs: tuple[np.ndarray, ...]
    """As `Topology.incoming`, but ending in each log weight's fixed part and the place of the rest."""
    columns: np.ndarray
    """The emission columns that the network reads."""
    slots: np.ndarray
    """Each state's place in `columns`."""


class Batch(NamedTuple):
    """Sequences with the same transcript."""

    lattice: Lattice
    sequences: np.ndarray
    frames: slice
    offsets: np.ndarray


class TrainingSet:
    """Sequences of (frames, features) observations, each with the words it contains.

    A transcript is a sequence of words, or a WordGraph where there is a choice. An empty one stands
    for the filler alone. The filler may come before, between and after the words.

    `observations` holds all the frames, grouped by transcript; sequence `i` is `observations[spans[i]]`.
    `weights` holds every unit's `all_log_weights`, then the filler's, then a zero.
    """

    def __init__(
        self,
        sequences: Sequence[ArrayLike],
        transcripts: Sequence[Transcript],
        units: Mapping[str, Topology],
        filler: Topology | None = None,
    ) -> None:
        if len(sequences) != len(transcripts) or not len(sequences):
            raise ValueError(
                f"need a transcript for each sequence, got {len(transcripts)} for {len(sequences)}"
            )
        self.units, self.filler = dict(units), filler
        self._parts: dict[str | None, Topology] = {**units, **({} if filler is None else {None: filler})}
        self.weights = np.concatenate([*(part.all_log_weights for part in self._parts.values()), [0.0]])
        self._places, begin = {}, 0
        for name, part in self._parts.items():
            self._places[name] = np.arange(begin, begin := begin + len(part.all_log_weights))

        groups = defaultdict(list)
        for index, transcript in enumerate(transcripts):
            if isinstance(transcript, str):
                raise ValueError(f"a transcript is a sequence of words, not the string {transcript!r}")
            groups[transcript if isinstance(transcript, WordGraph) else tuple(transcript)].append(index)
        arrays = [np.asarray(sequence) for sequence in sequences]
        for index, array in enumerate(arrays):
            if array.ndim != 2 or array.shape[1] != arrays[0].shape[1]:
                raise ValueError(f"sequence {index} has shape {array.shape}; all must be (frames, features)")
        self.observations = np.concatenate([arrays[index] for group in groups.values() for index in group])
        self.spans, end = [slice(0)] * len(arrays), 0
        self.batches: list[Batch] = []
        for transcript, group in groups.items():
            for index in group:
                self.spans[index] = slice(end, end := end + len(arrays[index]))
            self.batches += self._batches(self._lattice(transcript), group)

    def topologies(self, weights: np.ndarray) -> tuple[dict[str, Topology], Topology | None]:
        """The units and the filler, with their weights taken from a vector laid out as `weights` is."""

        def reweighted(name: str | None) -> Topology:
            part, own = self._parts[name], weights[self._places[name]]
            starts, ends = -2 * part.n_nodes, -part.n_nodes
            return part.replace(log_weights=own[:starts], log_start=own[starts:ends], log_end=own[ends:])

        return {word: reweighted(word) for word in self.units}, self.filler and reweighted(None)

    @cached_property
    def distributions(self) -> np.ndarray:
        """For each of `weights`, the number of the distribution it belongs to: the ways out of one node.

        Where a node's arcs sum to one by themselves, its end weight only says whether a sequence may
        stop there. It is then a distribution of its own, which training leaves as it is.
        """
        numbers, begin = [], 0
        for part in self._parts.values():
            nodes, own = np.arange(part.n_nodes), part.all_arcs[0] + begin
            leaving = np.bincount(part.sources, np.exp(part.log_weights), part.n_nodes)
            own[-part.n_nodes :] = begin + nodes + (part.n_nodes + 1) * (np.abs(leaving - 1) < 1e-6)
            numbers.append(own)
            begin += 2 * part.n_nodes + 1
        return np.concatenate([*numbers, [begin]])

    def _lattice(self, transcript: tuple[str, ...] | WordGraph) -> Lattice:
        word = transcript[0] if isinstance(transcript, tuple) and len(transcript) == 1 else None
        if self.filler is None and word is not None and word in self.units:
            topology, parameters = self.units[word], self._places[word]
        else:
            graph = transcript if isinstance(transcript, WordGraph) else WordGraph.sequence(transcript)
            network = build_network(graph, self.units, self.filler)
            zero = len(self.weights) - 1
            places = [self._places[name] for name in (*graph.words, None) if name in self._places]
            topology = network.topology
            parameters = np.full(len(topology.all_log_weights), zero)
            parameters[: len(topology.sources)] = np.concatenate([*places, [zero]])[network.parameters]
        first, source, target, _, _, order = topology.incoming
        fixed = topology.all_log_weights[order] - self.weights[parameters[order]]
        columns = np.flatnonzero(np.bincount(topology.columns))
        return Lattice(
            (first, source, target, fixed, parameters[order]), columns, columns.searchsorted(topology.columns)
        )

    def _batches(self, lattice: Lattice, group: list[int]) -> Iterator[Batch]:
        members: list[int] = []
        for index in group:
            members.append(index)
            frames = slice(self.spans[members[0]].start, self.spans[index].stop)
            if index == group[-1] or frames.stop - frames.start >= BATCH_FRAMES:
                offsets = [0, *(self.spans[member].stop - frames.start for member in members)]
                yield Batch(lattice, np.array(members), frames, np.array(offsets))
                members = []

"""Sequences laid out for training, and the transition weights that their networks share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .beam import DEFAULT_BEAM, Beam, BeamSearch
from .network import Network, build_network
from .topology import Topology
from .word_graph import WordGraph

# Small enough that a batch's observations, likelihoods and posteriors stay in the processor's cache.
BATCH_FRAMES = 1024

Transcript = Sequence[str] | WordGraph


class TrainingGraph(NamedTuple):
    """A transcript's network in the kernels' form, with each arc's weight left to be looked up."""

    arcs: tuple[np.ndarray, ...]
    """As `Topology.incoming`, but ending in each log weight's fixed part and the place of the rest."""
    columns: np.ndarray
    """The emission columns that the network reads."""
    slots: np.ndarray
    """Each state's place in `columns`."""


class LongSequence(NamedTuple):
    """A sequence whose transcript is searched with a beam."""

    sequence: int
    network: Network
    parameters: np.ndarray
    """For each of the network's arcs, the place of its weight in `TrainingSet.weights`."""


class Batch(NamedTuple):
    """Sequences with the same transcript."""

    graph: TrainingGraph
    sequences: np.ndarray
    frames: slice
    offsets: np.ndarray


class TrainingSet:
    """Sequences of (frames, features) observations, each with the words it contains.

    A transcript is a sequence of words, or a WordGraph where there is a choice. An empty one stands
    for the filler alone. The filler may come before, between and after the words. A sequence of words
    with more states than the `beam` holds is searched with it; `beam=None` keeps all training exact.

    `observations` holds all the frames, grouped by transcript; sequence `i` is `observations[spans[i]]`.
    `weights` holds every unit's `all_log_weights`, then the filler's, then a zero.
    """

    def __init__(
        self,
        sequences: Sequence[ArrayLike],
        transcripts: Sequence[Transcript],
        units: Mapping[str, Topology],
        filler: Topology | None = None,
        *,
        beam: Beam | None = DEFAULT_BEAM,
    ) -> None:
        if len(sequences) != len(transcripts) or not len(sequences):
            raise ValueError(
                f"need a transcript for each sequence, got {len(transcripts)} for {len(sequences)}"
            )
        self.units, self.filler, self.beam = dict(units), filler, beam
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
        checked_names(sequences)
        arrays = [np.asarray(sequence) for sequence in sequences]
        for index, array in enumerate(arrays):
            if array.ndim != 2 or array.shape[1] != arrays[0].shape[1]:
                raise ValueError(f"sequence {index} has shape {array.shape}; all must be (frames, features)")
        self.observations = np.concatenate([arrays[index] for group in groups.values() for index in group])
        self.spans, end = [slice(0)] * len(arrays), 0
        self.batches: list[Batch] = []
        self.long_sequences: list[LongSequence] = []
        for transcript, group in groups.items():
            for index in group:
                self.spans[index] = slice(end, end := end + len(arrays[index]))
            if self._is_long(transcript):
                self.long_sequences += [LongSequence(index, *self._network(transcript)) for index in group]
            else:
                self.batches += self._batches(self._graph(transcript), group)

    def topologies(self, weights: np.ndarray) -> tuple[dict[str, Topology], Topology | None]:
        """The units and the filler, with their weights taken from a vector laid out as `weights` is."""

        def reweighted(name: str | None) -> Topology:
            part, own = self._parts[name], weights[self._places[name]]
            starts, ends = -2 * part.n_nodes, -part.n_nodes
            return part.replace(log_weights=own[:starts], log_start=own[starts:ends], log_end=own[ends:])

        return {word: reweighted(word) for word in self.units}, self.filler and reweighted(None)

    def new_searches(self) -> list[BeamSearch]:
        """A search for each of `long_sequences`. Reused, it looks where it last found the path."""
        beam = self.beam or DEFAULT_BEAM
        return [BeamSearch(long.network, self.spans[long.sequence], beam) for long in self.long_sequences]

    @cached_property
    def sequence_of_frame(self) -> np.ndarray:
        """(frames,) the number of the sequence that each row of `observations` belongs to."""
        numbers = np.empty(len(self.observations), int)
        for index, span in enumerate(self.spans):
            numbers[span] = index
        return numbers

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

    def _is_long(self, transcript: tuple[str, ...] | WordGraph) -> bool:
        if self.beam is None or isinstance(transcript, WordGraph):
            return False
        n_states = sum(self.units[word].n_states for word in transcript if word in self.units)
        return len(transcript) > 1 and n_states > 2 * self.beam.width

    def _network(self, transcript: tuple[str, ...] | WordGraph) -> tuple[Network, np.ndarray]:
        """The transcript's network, and the place in `weights` of each arc's weight."""
        graph = transcript if isinstance(transcript, WordGraph) else WordGraph.sequence(transcript)
        network = build_network(graph, self.units, self.filler)
        places = [self._places[name] for name in (*graph.words, None) if name in self._places]
        return network, np.concatenate([*places, [len(self.weights) - 1]])[network.parameters]

    def _graph(self, transcript: tuple[str, ...] | WordGraph) -> TrainingGraph:
        word = transcript[0] if isinstance(transcript, tuple) and len(transcript) == 1 else None
        if self.filler is None and word is not None and word in self.units:
            topology, parameters = self.units[word], self._places[word]
        else:
            network, of_arcs = self._network(transcript)
            topology = network.topology
            parameters = np.r_[of_arcs, np.full(2 * topology.n_nodes, len(self.weights) - 1)]
        first, source, target, _, _, order = topology.incoming
        fixed = topology.all_log_weights[order] - self.weights[parameters[order]]
        columns = np.flatnonzero(np.bincount(topology.columns))
        return TrainingGraph(
            (first, source, target, fixed, parameters[order]), columns, columns.searchsorted(topology.columns)
        )

    def _batches(self, graph: TrainingGraph, group: list[int]) -> Iterator[Batch]:
        members: list[int] = []
        for index in group:
            members.append(index)
            frames = slice(self.spans[members[0]].start, self.spans[index].stop)
            if index == group[-1] or frames.stop - frames.start >= BATCH_FRAMES:
                offsets = [0, *(self.spans[member].stop - frames.start for member in members)]
                yield Batch(graph, np.array(members), frames, np.array(offsets))
                members = []


def checked_names(sequences: Iterable[ArrayLike], names: list | None = None) -> list | None:
    """The column names that all data frames among the sequences share with `names`, if there are any."""
    for index, sequence in enumerate(sequences):
        if (columns := getattr(sequence, "columns", None)) is None:
            continue
        if names is not None and list(columns) != names:
            raise ValueError(
                f"sequence {index} has the columns {list(columns)}, but {names} were expected. "
                "Select those columns, in that order."
            )
        names = list(columns)
    return names

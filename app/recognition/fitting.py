"""Baum-Welch for a vocabulary: on clips of one sign, and on sentences with only a transcript."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...hmm.baum_welch import baum_welch, e_step
from ...hmm.beam import BeamSearch
from ...hmm.emissions.statistics import SufficientStatistics
from ...hmm.network import build_network, word_segments
from ...hmm.training_set import TrainingSet
from ...hmm.word_graph import WordGraph
from .sign_models import SignModels, filler

# Few, soft steps: run to convergence, the states would fit the quirks of their few examples.
SHARPNESS = 0.6
CLIP_ITERATIONS, SENTENCE_ITERATIONS = 1, 10


class Utterance(NamedTuple):
    """Feature rows, and the chains that they pass through."""

    rows: np.ndarray
    chains: tuple[int, ...]
    signer: str | None = None


def _training_set(vocabulary: SignModels, takes: Sequence[Utterance]) -> TrainingSet:
    numbered = [
        np.column_stack([take.rows, np.full(len(take.rows), number, np.float32)])
        for number, take in enumerate(takes)
    ]
    used = {index for take in takes for index in take.chains}
    units = {str(index): vocabulary.unit(index) for index in sorted(used)}
    return TrainingSet(numbered, [list(map(str, take.chains)) for take in takes], units)


def flat_start(
    earlier: SignModels, takes: Sequence[Utterance], *, iterations: int | None = None
) -> SignModels:
    """Add takes from a flat start, in which only their transcripts say which frame belongs where."""
    if iterations is None:
        iterations = SENTENCE_ITERATIONS if any(len(take.chains) > 1 for take in takes) else CLIP_ITERATIONS
    start = replace(earlier.emission, earlier=earlier.statistics, acoustic_scale=SHARPNESS)
    trained = baum_welch(
        _training_set(earlier, takes),
        start,
        flat_start=True,
        max_iterations=iterations,
        tolerance=None,
        transition_prior=np.inf,
    )
    return replace(earlier, statistics=trained.emission.statistics)


def expected_statistics(vocabulary: SignModels, takes: Sequence[Utterance]) -> SufficientStatistics:
    """The E-step: the statistics of these takes alone."""
    emission = replace(vocabulary.emission, acoustic_scale=SHARPNESS)
    return e_step(_training_set(vocabulary, takes), emission).statistics.total()


def force_align(vocabulary: SignModels, sentence: Utterance) -> list[Utterance]:
    """A take for each sign of the sentence, where Viterbi places it."""
    if len(sentence.chains) == 1:
        return [sentence]
    units = {str(index): vocabulary.unit(index) for index in sentence.chains}
    graph = WordGraph.sequence(list(map(str, sentence.chains)))
    network = build_network(graph, units, filler(vocabulary.bounds[-1]))
    emission = vocabulary.emission
    prepared = emission.prepare(sentence.rows)
    path = BeamSearch(network, slice(0, len(prepared))).viterbi(
        lambda steps, columns: emission.log_likelihoods(prepared[steps], columns)
    )
    return [
        Utterance(sentence.rows[first : last + 1], (int(word),), sentence.signer)
        for word, first, last in word_segments(network, path)
    ]


def by_chain(takes: Sequence[Utterance]) -> dict[int, list[int]]:
    """The numbers of each chain's takes."""
    groups: dict[int, list[int]] = {}
    for number, take in enumerate(takes):
        groups.setdefault(take.chains[0], []).append(number)
    return groups

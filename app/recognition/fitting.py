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
from .config import DEFAULT_TRAINING, TrainingConfig
from .sign_models import SignModels, filler


class Utterance(NamedTuple):
    """(steps, features) rows, and the chains that they pass through in order."""

    rows: np.ndarray
    chains: tuple[int, ...]
    times: np.ndarray = np.zeros(0)
    """(steps,) on the clock of the recording. Only demonstrations need them."""
    mirrored: bool = False
    """Whether the rows are those of the recording's mirror image."""


def _training_set(vocabulary: SignModels, utterances: Sequence[Utterance]) -> TrainingSet:
    used = {index for it in utterances for index in it.chains}
    units = {str(index): vocabulary.unit(index) for index in sorted(used)}
    return TrainingSet(
        [it.rows for it in utterances], [list(map(str, it.chains)) for it in utterances], units
    )


def flat_start(
    earlier: SignModels,
    utterances: Sequence[Utterance],
    config: TrainingConfig = DEFAULT_TRAINING,
    *,
    iterations: int | None = None,
) -> SignModels:
    """Add utterances to `earlier`. At first, only their transcripts say which step belongs where."""
    if iterations is None:
        sentences = any(len(it.chains) > 1 for it in utterances)
        iterations = config.sentence_iterations if sentences else config.clip_iterations
    start = replace(earlier.emission, earlier=earlier.statistics, acoustic_scale=config.acoustic_scale)
    trained = baum_welch(
        _training_set(earlier, utterances),
        start,
        flat_start=True,
        max_iterations=iterations,
        tolerance=None,
        transition_prior=np.inf,
    )
    return replace(earlier, statistics=trained.emission.statistics)


def expected_statistics(
    vocabulary: SignModels, utterances: Sequence[Utterance], config: TrainingConfig = DEFAULT_TRAINING
) -> SufficientStatistics:
    """The E-step: the statistics of these utterances alone."""
    emission = replace(vocabulary.emission, acoustic_scale=config.acoustic_scale)
    return e_step(_training_set(vocabulary, utterances), emission).statistics.total()


def force_align(vocabulary: SignModels, sentence: Utterance) -> list[Utterance]:
    """An utterance for each sign of the sentence, where Viterbi places it."""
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
        Utterance(
            sentence.rows[first : last + 1], (int(word),), sentence.times[first : last + 1], sentence.mirrored
        )
        for word, first, last in word_segments(network, path)
    ]

from typing import NamedTuple

import numpy as np
import pytest

from signtrellis.hmm import (
    Beam,
    Gaussians,
    Topology,
    TrainingSet,
    WordGraph,
    build_network,
    viterbi,
    word_segments,
)
from signtrellis.hmm.baum_welch import align, baum_welch, e_step

UNITS = {word: Topology.left_to_right(2, columns=[2 * n, 2 * n + 1]) for n, word in enumerate("abc")}
REST = Topology.from_arcs(1, [(1, 0, 1), (0, 0, 0.5)], start=[0, 0.2], end=[0.5, 0], columns=[6])
MEANS = 4 * np.eye(7)
STAY = np.array([0.8, 0.6, 0.7, 0.7, 0.6, 0.8, 0.75])


def sentence(words, random):
    columns = [6, *(column for word in words for column in UNITS[word].columns), 6]
    return random.normal(MEANS[np.repeat(columns, random.geometric(1 - STAY[columns]))])


@pytest.fixture(scope="module")
def corpus():
    random = np.random.default_rng(0)
    transcripts = [list(random.choice(list("abc"), random.integers(1, 4))) for _ in range(300)]
    return [sentence(words, random) for words in transcripts], transcripts


@pytest.fixture(scope="module")
def trained(corpus):
    data = TrainingSet(*corpus, UNITS, REST)
    return baum_welch(data, Gaussians.flat(data.observations, 7, covariance="shared"), flat_start=True)


def test_words_are_learned_from_transcripts_alone(trained):
    assert trained.report.reason == "converged" and np.diff(trained.report.objectives).min() > 0
    np.testing.assert_allclose(trained.emission.means[:, 0], MEANS, atol=0.2)
    stays = np.concatenate([unit.matrix().diagonal() for unit in trained.units.values()])
    np.testing.assert_allclose(stays, STAY[:6], atol=0.05)
    assert trained.filler.matrix()[0, 0] == pytest.approx(STAY[6], abs=0.05)
    assert np.exp(trained.filler.log_start).sum() == pytest.approx(0.2)

    network = build_network(WordGraph.loop("abc"), trained.units, trained.filler)
    frames = trained.emission.score(sentence("cbbac", np.random.default_rng(1)))
    assert [found.word for found in word_segments(network, viterbi(frames, network.topology).path)] == list(
        "cbbac"
    )


def test_alignments_come_in_the_order_given_and_use_only_their_own_columns(corpus, trained):
    data = TrainingSet(*corpus, UNITS, REST)
    alignments = align(data, trained.emission, trained.weights)
    totals = e_step(data, trained.emission, trained.weights).log_likelihoods
    assert [each.log_likelihood for each in alignments] == totals.tolist()
    for frames, words, alignment, span in zip(*corpus, alignments, data.spans, strict=True):
        assert (data.observations[span] == frames).all()
        assert set(alignment.columns) == {6}.union(*(UNITS[word].columns for word in words))
        np.testing.assert_allclose(alignment.posteriors.sum(axis=1), np.ones(len(frames)))


def test_a_transcript_may_be_empty_or_offer_a_choice(trained):
    random = np.random.default_rng(2)
    data = TrainingSet(
        [sentence("", random), sentence("b", random)], [[], WordGraph.one_word("ab")], UNITS, REST
    )
    rest, choice = align(data, trained.emission)
    assert rest.columns.tolist() == [6]
    assert set(choice.columns[choice.posteriors.argmax(axis=1)]) == {2, 3, 6}


def test_the_report_says_why_it_stopped_and_what_it_left_out(corpus):
    data = TrainingSet([np.zeros((3, 7)), *corpus[0][:20]], [["a", "c"], *corpus[1][:20]], UNITS, REST)
    steps = []
    flat = Gaussians.flat(data.observations, 7)
    result = baum_welch(data, flat, max_iterations=2, transition_prior=np.inf, progress=steps.append)
    assert (result.report.reason, result.report.impossible, steps) == ("iteration limit", [0], [0.5, 1])
    np.testing.assert_array_equal(result.weights, data.weights)


def test_a_falling_objective_is_not_called_convergence(corpus):
    class Spoiled(Gaussians):
        def maximised(self, statistics):
            return Spoiled(self.means + 1, self.covariances, centre=self.centre)

    first = Spoiled(MEANS, np.ones((7, 7)))
    result = baum_welch(TrainingSet(*corpus, UNITS, REST), first)
    assert result.report.reason == "objective fell" and result.emission is first


@pytest.mark.parametrize("beam", [None, Beam(width=1, block=4)])
def test_an_emission_may_ask_for_the_sequence_of_each_frame(corpus, beam):
    class Counting(Gaussians):
        needs_sequences = True

        def new_statistics(self):
            return np.zeros(20)

        def accumulate(self, statistics, observations, prepared, columns, posteriors, sequences):
            np.add.at(statistics, sequences, observations[:, 0])

    sequences, transcripts = corpus[0][:20], corpus[1][:20]
    data = TrainingSet(sequences, transcripts, UNITS, REST, beam=beam)
    found = e_step(data, Counting(MEANS, np.ones((7, 7)))).statistics
    np.testing.assert_allclose(found, [frames[:, 0].sum() for frames in sequences])


def test_an_emission_needs_only_the_methods_of_the_protocol():
    class Poisson(NamedTuple):
        rates: np.ndarray

        def prepare(self, observations, previous=None):
            return observations

        def log_likelihoods(self, prepared, columns):
            return prepared * np.log(self.rates[columns]) - self.rates[columns]

        def new_statistics(self):
            return np.zeros((2, len(self.rates)))

        def accumulate(self, statistics, observations, prepared, columns, posteriors):
            statistics[:, columns] += observations[:, 0] @ posteriors, posteriors.sum(axis=0)

        def maximised(self, statistics):
            return Poisson(statistics[0] / statistics[1])

        def log_prior(self):
            return 0.0

    counts = np.random.default_rng(0).poisson(np.repeat([2, 9], [15, 25]), (30, 40))[..., None]
    data = TrainingSet(counts, [["a"]] * 30, {"a": UNITS["a"]})
    trained = baum_welch(data, Poisson(np.ones(2)), flat_start=True)
    np.testing.assert_allclose(trained.emission.rates, [2, 9], rtol=0.1)

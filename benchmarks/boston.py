"""Word error rate on RWTH-BOSTON-104, from hand positions alone: python benchmarks/boston.py

The features and model sizes were chosen by cross-validation on the 161 training sentences, and each
run chooses the language weight and insertion penalty in the same way. The 40 test sentences are decoded
whole, under the database's trigram model; their word boundaries are not read.

That trigram was estimated from the training sentences (326 of its 328 bigrams are theirs), so tuning
with it would be optimistic. Each fold learns its own trigram from its own training part instead.
The test is easier than held-out training sentences: 26 of its 40 sentences are also signed, in other
recordings, in the training set, against 58 of 161 across the folds.
"""

import csv
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from corpora import corpora_folder
from scipy.signal import savgol_filter

from signtrellis import hmm
from signtrellis.app.evaluation.word_errors import total_word_errors
from signtrellis.hmm.baum_welch import baum_welch
from signtrellis.hmm.emissions.gaussian import cluster
from signtrellis.hmm.estimators import even_columns

FRAMES_PER_STATE = 2
N_FILLER_STATES = 6
N_FOLDS = 5
# Each state's full covariance is pulled towards the pooled one by this many frames.
POOLED_FRAMES = 20
LANGUAGE_WEIGHTS = (14, 18, 24, 32)
INSERTION_PENALTIES = (-20, -10, 0, 10)
BEAM_PER_LANGUAGE_WEIGHT = 20


class Sentence(NamedTuple):
    signer: str
    features: np.ndarray
    words: list[str]
    """With a trailing digit for each variant of a sign."""
    spans: list[slice]
    """Empty for a test sentence."""


def gloss(word: str) -> str:
    return word.rstrip("0123456789")


def motion(track: np.ndarray, window: int, order: int) -> np.ndarray:
    """Both hands' velocity or acceleration, with its length square-rooted."""
    change = savgol_filter(track, window, 2, deriv=order, axis=0)
    return change / np.repeat(np.sqrt(np.hypot(change[:, ::2], change[:, 1::2]) + 0.3), 2, axis=1)


def features_of(points: np.ndarray) -> np.ndarray:
    """From (frames, 6) pixel positions of the left hand, the right hand and the nose."""
    hands, nose, frames = points[:, :4], points[:, 4:], np.arange(len(points))
    placed, velocity = hands - np.tile(nose, 2), motion(hands, 5, 1)
    left, right = placed[:, :2], placed[:, 2:]
    return np.column_stack(
        [
            placed,
            velocity,
            np.hypot(velocity[:, ::2], velocity[:, 1::2]),
            motion(hands, 7, 2),
            motion(hands, 13, 1),
            np.log(10 + np.linalg.norm([left - right, right], axis=2)).T,
            savgol_filter(nose, 7, 2, deriv=1, axis=0),
            *(right.take(frames + shift, axis=0, mode="clip") - right for shift in (-5, 5)),
        ]
    )


def read_sentences(folder: Path, part: str) -> list[Sentence]:
    table = np.loadtxt(folder / "hands_condensed.csv", delimiter=",", skiprows=1)
    videos = defaultdict(list)
    for row in csv.DictReader((folder / f"{part}_words.csv").read_text().splitlines()):
        videos[int(row["video"])].append(row)
    return [
        Sentence(
            rows[0]["speaker"],
            features_of(table[table[:, 0] == video, 2:]),
            [row["word"] for row in rows],
            [slice(int(row["startframe"]), int(row["endframe"]) + 1) for row in rows if part == "train"],
        )
        for video, rows in videos.items()
    ]


def chains(lengths: dict[str, float]) -> tuple[dict[str, hmm.Topology], hmm.Topology]:
    """A chain for each word, by its length in frames, and a filler that has the first columns."""
    units, n_columns = {}, N_FILLER_STATES
    for word, length in lengths.items():
        n_states = max(2, round(length / FRAMES_PER_STATE))
        units[word] = hmm.Topology.left_to_right(n_states, 1, columns=n_columns + np.arange(n_states))
        n_columns += n_states
    moves = 0.8 * np.eye(N_FILLER_STATES) + 0.1 / N_FILLER_STATES
    return units, hmm.Topology.from_matrix(moves, end=np.full(N_FILLER_STATES, 0.1))


class Recogniser:
    """Word models, begun from the training sentences' word boundaries and refined on whole sentences."""

    def __init__(self, training: list[Sentence]) -> None:
        signing, lengths = defaultdict(list), defaultdict(list)
        for sentence in training:
            signing[sentence.signer].append(
                sentence.features[sentence.spans[0].start : sentence.spans[-1].stop]
            )
            for word, span in zip(sentence.words, sentence.spans, strict=True):
                lengths[word].append(span.stop - span.start)
        self.signers = {
            name: (np.vstack(own).mean(axis=0), np.vstack(own).std(axis=0)) for name, own in signing.items()
        }
        units, filler = chains({word: float(np.mean(own)) for word, own in lengths.items()})
        n_columns = max(unit.n_columns for unit in units.values())

        labels = [np.full(len(sentence.features), -1) for sentence in training]
        for sentence, own in zip(training, labels, strict=True):
            for word, span in zip(sentence.words, sentence.spans, strict=True):
                own[span] = even_columns(units[word], len(own[span]))
        columns, frames = np.concatenate(labels), np.vstack([self.standardised(each) for each in training])
        between = columns < 0
        columns[between] = cluster(frames[between], N_FILLER_STATES, np.random.default_rng(0))

        # With the pooled covariance whitened away, the emissions' prior of unit variance stands for it.
        means = hmm.Gaussians.flat(frames, n_columns).fitted(frames, columns).means[:, 0]
        self.whitening = np.linalg.inv(np.linalg.cholesky(np.cov((frames - means[columns])[~between].T))).T
        emission = hmm.Gaussians(
            np.zeros_like(means),
            np.tile(np.eye(frames.shape[1]), (n_columns, 1, 1)),
            covariance="full",
            prior=hmm.Prior(variance=POOLED_FRAMES),
        ).fitted(frames @ self.whitening, columns)
        sequences = [self.standardised(each) @ self.whitening for each in training]
        data = hmm.TrainingSet(sequences, [each.words for each in training], units, filler)
        self.trained = baum_welch(data, emission, max_iterations=1, transition_prior=10)

    def standardised(self, sentence: Sentence) -> np.ndarray:
        mean, deviation = self.signers[sentence.signer]
        return (sentence.features - mean) / deviation

    def word_graph(self, language: hmm.NGrams) -> hmm.WordGraph:
        """The language model's graph, with an arc for each variant of a sign."""
        graph, variants = language.to_graph(map(gloss, self.trained.units)), defaultdict(list)
        for word in self.trained.units:
            variants[graph.words.index(gloss(word))].append(word)
        arcs = zip(graph.sources, graph.targets, graph.labels, graph.log_weights, strict=True)
        return hmm.WordGraph.from_arcs(
            [
                (source, target, word, weight)
                for source, target, label, weight in arcs
                for word in variants.get(label, [None])
            ],
            dict(enumerate(graph.log_final)),
            start=graph.start,
        )

    def transcribe(
        self, sentences: list[Sentence], language: hmm.NGrams, settings: list[tuple[int, int]]
    ) -> list[list[tuple[list[str], list[str]]]]:
        """For each (language weight, insertion penalty), each sentence's true and recognised glosses."""
        emission, units, filler, *_ = self.trained
        scores = [emission.score(self.standardised(each) @ self.whitening) for each in sentences]
        truths, graph, results = (
            [list(map(gloss, each.words)) for each in sentences],
            self.word_graph(language),
            [],
        )
        for weight, penalty in settings:
            network = hmm.build_network(
                graph, units, filler, language_weight=weight, insertion_penalty=penalty
            )
            decoder = hmm.OnlineViterbi(network.topology, beam=BEAM_PER_LANGUAGE_WEIGHT * weight)
            paths = [hmm.join_paths([decoder.push(each), decoder.finish()]) for each in scores]
            found = [[gloss(segment.word) for segment in hmm.word_segments(network, path)] for path in paths]
            results.append(list(zip(truths, found, strict=True)))
        return results


def trigram_of(sentences: list[Sentence]) -> hmm.NGrams:
    return hmm.learn_ngrams([list(map(gloss, each.words)) for each in sentences], order=3, discount=0.6)


def main() -> None:
    folder = corpora_folder() / "boston104"
    training, test = read_sentences(folder, "train"), read_sentences(folder, "test")
    settings = list(product(LANGUAGE_WEIGHTS, INSERTION_PENALTIES))
    held_out = {setting: [] for setting in settings}
    for fold in range(N_FOLDS):
        rest = [sentence for index, sentence in enumerate(training) if index % N_FOLDS != fold]
        results = Recogniser(rest).transcribe(training[fold::N_FOLDS], trigram_of(rest), settings)
        for setting, pairs in zip(settings, results, strict=True):
            held_out[setting] += pairs
    best = min(settings, key=lambda setting: total_word_errors(held_out[setting]).rate)
    supplied = hmm.parse_arpa((folder / "ukn.3.lm").read_text())
    recogniser = Recogniser(training)
    rows = [
        ("training, held out", held_out[best], " | "),
        ("test, supplied trigram", recogniser.transcribe(test, supplied, [best])[0], "30% | 17.9%"),
        ("test, learned trigram", recogniser.transcribe(test, trigram_of(training), [best])[0], " | "),
    ]

    print(f"Language weight {best[0]} and insertion penalty {best[1]}, from cross-validation.\n")
    print("| sentences | words | substituted | deleted | inserted | word error rate | required | goal |")
    print("|---|---|---|---|---|---|---|---|")
    for name, pairs, targets in rows:
        errors = total_word_errors(pairs)
        counts = errors.words, errors.substitutions, errors.deletions, errors.insertions
        print(f"| {name} | {' | '.join(map(str, counts))} | {errors.rate:.1%} | {targets} |")


if __name__ == "__main__":
    main()

"""Continuous signing, training on sentences, and adding a signer, with default settings.

python benchmarks/streams.py [sfinge] [include50] [sentences] [adaptation] [--peers]

With --peers, a classifier in a sliding window runs on the streams too.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, product

import numpy as np
import peers
from corpora import best_candidate, corpora_folder, first_signs, joined, load_corpus
from sklearn.ensemble import ExtraTreesClassifier

from signtrellis.app.evaluation.word_errors import total_word_errors
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.decoder import transcribe_recording
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.observations import observe, raised
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Detection, Example
from signtrellis.features.geometry import PALM
from signtrellis.features.normalise import RATE
from signtrellis.features.recording import Recording

# The peer gets the best of these on the test streams themselves: window, threshold, windows in a row.
WINDOWS, THRESHOLDS, RUNS, HOP = (15, 22, 30), np.arange(0.05, 0.9, 0.05), (1, 2, 3, 5), 2
Setting = tuple[int, float, int]


def sliding_window(
    training: Sequence[Example], streams: Sequence[Recording]
) -> Iterator[tuple[Setting, list[list[Detection]]]]:
    """For each setting, what extra trees, trained on the clips' middles, find in each stream."""
    clips = [observe(example.recording) for example in training]
    fill = peers.Features(clips)
    for window in WINDOWS:
        vectors, labels = [], []
        for rows, example in zip(clips, training, strict=True):
            if len(shown := np.flatnonzero(raised(rows).any(axis=1))):
                for first in (shown[0] + shown[-1] - window) // 2 + np.array([-4, 0, 4]):
                    vectors.append(
                        peers.summary(fill(rows[np.arange(first, first + window).clip(0, len(rows) - 1)]))
                    )
                    labels.append(example.signs[0])
        trees = ExtraTreesClassifier(200, random_state=0).fit(vectors, labels)
        scored = []
        for stream in streams:
            rows = observe(stream)
            spans = [rows[first : first + window] for first in range(0, max(len(rows) - window, 1), HOP)]
            shown = np.array([raised(span).any() for span in spans])
            scored.append(trees.predict_proba([peers.summary(fill(span)) for span in spans]) * shown[:, None])
        for threshold, run in product(THRESHOLDS, RUNS):
            setting = (window, round(float(threshold), 2), run)
            yield setting, [_events(it, trees.classes_, setting) for it in scored]


def _events(probabilities: np.ndarray, signs: np.ndarray, setting: Setting) -> list[Detection]:
    (window, threshold, run), found, hop = setting, [], 0
    for label, group in groupby(
        np.where(probabilities.max(axis=1) >= threshold, probabilities.argmax(axis=1), -1)
    ):
        length = len(list(group))
        start, end = hop * HOP / RATE, ((hop + length - 1) * HOP + window) / RATE
        if label >= 0 and length >= run:
            if found and found[-1].sign == signs[label] and found[-1].end > start:
                found[-1] = found[-1]._replace(end=end)
            else:
                found.append(Detection(str(signs[label]), start, end, 1.0, end))
        hop += length
    return found


def sfinge(with_peer: bool) -> None:
    truth = defaultdict(list)
    with (corpora_folder() / "landmarks" / "sfinge-events.csv").open() as file:
        for row in csv.DictReader(file):
            truth[row["name"]].append((row["sign"], float(row["start"]), float(row["end"])))
    training, streams = load_corpus("sfinge-gestures").examples, load_corpus("sfinge-streams").examples

    def count_hits(found: list[list[Detection]]) -> int:
        hits = 0
        for stream, detections in zip(streams, found, strict=True):
            unmet = list(truth[stream.name])
            for it in detections:
                met = [
                    event
                    for event in unmet
                    if event[0] == it.sign and it.start < event[2] and it.end > event[1]
                ]
                if met:
                    unmet.remove(met[0])
                    hits += 1
        return hits

    def f1(found: list[list[Detection]]) -> float:
        return 2 * count_hits(found) / (sum(map(len, found)) + sum(map(len, truth.values())))

    model, recordings = train_model(training).model, [stream.recording for stream in streams]
    print(f"sfinge-streams, event F1: {f1([transcribe_recording(model, it) for it in recordings]):.3f}")
    five = train_model(first_signs(training, 5, takes=3)).model
    found = [transcribe_recording(five, it) for it in recordings]
    hits, events = count_hits(found), sum(event[0] in five.signs for own in truth.values() for event in own)
    print(f"  five gestures, three takes: {hits} of {events} found, {sum(map(len, found)) - hits} false")
    if with_peer:
        score, setting = max((f1(found), setting) for setting, found in sliding_window(training, recordings))
        print(f"  sliding window {setting}: {score:.3f}")


def include50(with_peer: bool) -> None:
    ours, theirs, delays = [], defaultdict(list), []
    for fold, (training, test) in enumerate(load_corpus("include50").folds()):
        test = [test[index] for index in np.random.default_rng(fold).permutation(len(test))]
        (stream, bounds), signed = joined(test), [example.signs[0] for example in test]
        found = transcribe_recording(train_model(training).model, stream)
        ours.append((signed, [it.sign for it in found]))
        depths = (stream.hands[:, :, PALM, 1].mean(axis=2) - stream.face[:, 1:2]) / stream.face[:, 2:]
        up = stream.time[(depths < 4).any(axis=1)]
        for sign, start, end in zip(signed, bounds, bounds[1:], strict=False):
            own = [it for it in found if it.sign == sign and start <= (it.start + it.end) / 2 < end]
            delays += [it.emitted - last for it in own[:1] for last in up[(up >= start) & (up < end)][-1:]]
        for setting, (events,) in sliding_window(training, [stream]) if with_peer else ():
            theirs[setting].append((signed, [it.sign for it in events]))
    errors = total_word_errors(ours)
    print(f"include50 streams, word error rate: {errors.rate:.1%} {errors}")
    print(f"  delay: median {np.median(delays):.2f} s, 95% within {np.percentile(delays, 95):.2f} s")
    if with_peer:
        rate, setting = min((total_word_errors(pairs).rate, setting) for setting, pairs in theirs.items())
        print(f"  sliding window {setting}: {rate:.1%}")


def _top_1(model: Model, test: Sequence[Example]) -> list[bool]:
    return [best_candidate(classify_recording(model, it.recording)).sign == it.signs[0] for it in test]


def sentences() -> None:
    """Train on clips joined in fours, knowing only each four's transcript."""
    for name in ("include50", "lsa25"):
        hits = []
        for fold, (training, test) in enumerate(load_corpus(name).folds()):
            order = np.random.default_rng(fold).permutation(len(training))
            fours = [[training[index] for index in four] for four in np.array_split(order, len(order) // 4)]
            told = [Example(joined(four)[0], tuple(it.signs[0] for it in four)) for four in fours]
            hits += _top_1(train_model(told).model, test)
        print(f"{name}, trained on sentences alone: top-1 {np.mean(hits):.1%}")


def adaptation() -> None:
    """Each test signer adds one take of a third of the signs to a model of one take. The rest are tested."""
    for name in ("lsa25", "home"):
        hits = defaultdict(list)
        for training, test in load_corpus(name).folds(1):
            base = train_model(training).model
            for signer, third in product(sorted({example.signer for example in test}), range(3)):
                own = [example for example in test if example.signer == signer]
                signs = sorted({it.signs for it in own if it.signs[0] in base.signs})[third::3]
                shown = [next(it for it in own if it.signs == sign) for sign in signs]
                rest = [it for it in own if it.name not in {example.name for example in shown}]
                for when, model in (("before", base), ("after", train_model(shown, base=base).model)):
                    for example, hit in zip(rest, _top_1(model, rest), strict=True):
                        hits["shown" if example.signs in signs else "other", when].append(hit)
        print(f"{name}:", ", ".join(f"{it[0]} signs {it[1]} {np.mean(hits[it]):.1%}" for it in sorted(hits)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    parts = {part.__name__: partial(part, options.peers) for part in (sfinge, include50)}
    parts |= {part.__name__: partial(part) for part in (sentences, adaptation)}
    for chosen in options.parts or parts:
        parts[chosen]()


if __name__ == "__main__":
    main()

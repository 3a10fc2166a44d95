"""What is reported and what is not, at the default sensitivity.

python benchmarks/rejection.py [untaught] [one_take] [talking] [strangers] [changes] [backwards] [belief]
"""

import sys
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from corpora import ISOLATED, backwards, best_candidate, first_signs, load_corpus
from scipy.spatial.transform import Rotation
from sklearn.metrics import roc_auc_score

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.decoder import Decoder, transcribe_recording
from signtrellis.app.recognition.handedness import hand_dominance
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.observations import observe, raised, trimmed
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording


def models(name: str, shots: int | None) -> Iterator[tuple[Model, list[Example]]]:
    return ((train_model(training).model, test) for training, test in load_corpus(name).folds(shots))


def outcomes(model: Model, test: Sequence[Example]) -> list[tuple[bool, bool]]:
    """For each clip, whether it was named rightly, and whether wrongly."""
    named = [classify_recording(model, example.recording).sign for example in test]
    return [(sign in it.signs, sign not in (*it.signs, None)) for sign, it in zip(named, test, strict=True)]


def named(name: str, shots: int) -> str:
    right, wrong = np.mean([it for fold in models(name, shots) for it in outcomes(*fold)], axis=0)
    return f"{right:.1%} named rightly, {wrong:.1%} wrongly"


def untaught() -> None:
    """Every other sign is taught, from three takes."""
    for name in ISOLATED[:5]:
        rows = []
        for training, test in load_corpus(name).folds(3):
            taught = set(sorted({example.signs for example in training})[::2])
            model = train_model([it for it in training if it.signs in taught]).model
            for example in test:
                result = classify_recording(model, example.recording)
                rows.append(
                    (
                        example.signs in taught,
                        best_candidate(result).probability,
                        result.sign is not None,
                        result.sign in example.signs,
                    )
                )
        known, probability, accepted, right = map(np.array, zip(*rows, strict=True))
        print(
            f"{name}: untaught accepted {accepted[~known].mean():.1%}, "
            f"taught named rightly {right[known].mean():.1%}, "
            f"AUROC {roc_auc_score(known, probability):.3f}; of the reports {right[accepted].mean():.0%} are "
            f"right, at a mean stated {probability[accepted].mean():.0%}"
        )


def one_take() -> None:
    for name in ISOLATED[:5]:
        print(f"{name}, one take: {named(name, 1)}")


def false_signs_an_hour(model: Model) -> float:
    streams = [example.recording for example in load_corpus("talking").examples]
    return (
        3600
        * sum(len(transcribe_recording(model, it)) for it in streams)
        / sum(it.time[-1] for it in streams)
    )


def talking() -> None:
    """Each webcam fold's first five signs, and the default starter, while people only talk."""
    rates, hits = [], []
    for training, test in load_corpus("webcam").folds(3):
        model = train_model(first_signs(training, 5)).model
        rates.append(false_signs_an_hour(model))
        hits += [right for right, _ in outcomes(model, [it for it in test if it.signs[0] in model.signs])]
    print(f"five webcam signs: {np.mean(hits):.1%} named rightly; {np.mean(rates):.1f} false signs an hour")
    print(f"  even folds {np.mean(rates[::2]):.1f}, odd {np.mean(rates[1::2]):.1f}, worst {max(rates):.1f}")
    print(f"asl: {false_signs_an_hour(load_model('asl')):.1f} false signs an hour")


def strangers() -> None:
    for shots in (1, 3):
        print(f"home, {shots} a sign from one person, on the others: {named('home', shots)}")


def with_idle_hand(recording: Recording) -> Recording:
    """The free hand is a still, mirrored copy of the other as it first appears, beside the chest."""
    side = int(hand_dominance(observe(recording)) < 0)
    hands, (x, y, width) = recording.hands.copy(), np.nanmedian(recording.face, axis=0)
    first = hands[np.isfinite(hands[:, side, 0, 0]).argmax(), side]
    idle = (first - first[9]) * (-1, 1, 1) + (x + (1 - 2 * side) * 1.2 * width, y + 1.8 * width, 0)
    hands[np.isfinite(hands[:, side, 0, 0]), 1 - side] = idle
    return Recording(recording.time, hands, recording.face)


def from_the_side(recording: Recording) -> Recording:
    """Each hand turned by 25 degrees, as a camera to one side sees it."""
    knuckles = recording.hands[:, :, 9:10]
    turn = Rotation.from_euler("y", 25, degrees=True).as_matrix()
    return Recording(
        recording.time, knuckles * (0.9, 1, 1) + (recording.hands - knuckles) @ turn, recording.face
    )


CHANGES: dict[str, Callable[[Recording], Recording]] = {
    "unchanged": lambda it: it,
    "with an idle second hand": with_idle_hand,
    "from the side": from_the_side,
    "at 0.6 of the pace": lambda it: Recording(it.time / 0.6, it.hands, it.face),
    "at 1.6 times the pace": lambda it: Recording(it.time / 1.6, it.hands, it.face),
}


def changes() -> None:
    """The one-handed test clips of webcam, changed as another person's would be."""
    hits = {name: [] for name in CHANGES}
    for model, test in models("webcam", 3):
        test = [it for it in test[::3] if raised(observe(it.recording)).sum(axis=0).min() == 0]
        for name, change in CHANGES.items():
            hits[name] += outcomes(model, [it._replace(recording=change(it.recording)) for it in test])
    print(
        "webcam, named rightly:",
        ", ".join(f"{name} {np.mean(it, axis=0)[0]:.1%}" for name, it in hits.items()),
    )


def travels(recording: Recording) -> bool:
    """Whether the leading palm goes at least a face width one way, in the middle half of the clip."""
    rows = trimmed(observe(recording))
    places = rows[len(rows) // 4 : len(rows) - len(rows) // 4, :2]
    places = places[np.isfinite(places[:, 0])]
    way = np.linalg.norm(np.diff(places, axis=0), axis=1).sum()
    return len(places) > 3 and bool(np.linalg.norm(places[-1] - places[0]) > max(1, 0.7 * way))


def reversed_signs() -> None:
    for name in ("include50", "lsa25", "wlasl100"):
        hits = []
        for model, test in models(name, 3):
            directed = [
                it._replace(recording=backwards(it.recording)) for it in test if travels(it.recording)
            ]
            hits += [right for right, _ in outcomes(model, directed)]
        print(f"{name}: {np.mean(hits):.1%} of {len(hits)} clips played backwards are taken for their sign")


def belief() -> None:
    """How often a sign that the window shows at 90% or more is then not reported, on strangers' clips."""
    decoder, broken = Decoder(load_model("asl")), []
    for example in load_corpus("citizen").examples:
        shown, reported = set(), set()
        for landmarks in example.recording:
            reported |= {it.sign for it in decoder.push(landmarks)}
            shown |= {it.sign for it in decoder.belief.leading if it.probability >= 0.9}
        reported |= {it.sign for it in decoder.finish()}
        broken += [sign not in reported for sign in shown]
    print(f"asl on citizen: {sum(broken)} of {len(broken)} signs shown at 90% were not reported")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (untaught, one_take, talking, strangers, changes, belief)}
    PARTS["backwards"] = reversed_signs
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()

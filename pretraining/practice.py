"""Learn models/practice.json: how good attempts differ from a sign's demonstration, and how each fault does.

    python -m pretraining.practice

The attempts are WLASL's clips of signs that the encoder never saw, each held out of the model that judges it.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier

from benchmarks.corpora import backwards, load_corpus
from pretraining import spoiling
from pretraining.data import by_sign, wlasl_signs
from signtrellis.app.practice.comparison import references, travel
from signtrellis.app.practice.evidence import Evidence, gather
from signtrellis.app.practice.judge import PARTS, WEIGHTS
from signtrellis.app.recognition.demonstrations import Demonstrations
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording

FOLDS, USED_FOLDS = 5, 4
NETWORKS, HIDDEN, PENALTY = 3, 24, 1.2
STILL = 0.13  # hand sizes that the palm and the fingertips of a held pose range over, at most
DIRECTED = 0.2  # hand sizes between the halves of a sign that is another when it is played backwards
Attempt = tuple[np.ndarray, list[str]]
"""Its numbers, and what is wrong with it: parts, or "sign" if it is another one."""


def is_still(evidence: Evidence) -> bool:
    """Whether the sign or the attempt is a held pose, which freezing does not spoil."""
    pair = evidence.comparison.pairs[0]
    return bool(min(travel(it).max() for it in (pair.made, pair.shown)) < STILL)


def is_directed(evidence: Evidence) -> bool:
    """Whether both the sign and the attempt end elsewhere than they began. A tap is the same backwards."""
    pair, trends = evidence.comparison.pairs[0], []
    for hand in pair.made, pair.shown:
        tips = hand.outline[:, 4::4] + (hand.location @ [1, 1j])[:, None]
        first, last = np.array_split(tips, 2)
        trends.append(np.sqrt((abs(first.mean(axis=0) - last.mean(axis=0)) ** 2).mean()))
    return bool(min(trends) > DIRECTED)


def spoiled(
    good: Recording, evidence: Evidence, donors: list[Recording], random: Generator
) -> Iterator[tuple[Recording | None, list[str]]]:
    def turned(recording: Recording) -> Recording:
        axis = "zzzyyx"[random.integers(6)]
        degrees = random.choice([-1, 1]) * random.choice([random.uniform(70, 110), random.uniform(110, 180)])
        main = int(evidence.comparison.mirrored != evidence.comparison.swapped)
        return spoiling.turned(recording, axis, degrees, (main,) if random.random() < 0.3 else (0, 1))

    yield (reshaped := spoiling.other_handshape(good, donors, random)), ["handshape"]
    for _ in range(1 + (random.random() < 0.5)):
        yield turned(good), ["orientation"]
    yield spoiling.turned(good, "xyz"[random.integers(3)], random.uniform(-22, 22)), []
    if reshaped and random.random() < 0.4:
        yield turned(reshaped), ["handshape", "orientation"]
    if evidence.comparison.offset is not None:
        for _ in range(2):
            yield spoiling.moved(good, random.uniform(1.8, 2.6), random), ["location"]
        yield spoiling.moved(good, random.uniform(0.2, 0.6), random), []
        yield reshaped and spoiling.moved(reshaped, 2.5, random), ["handshape", "location"]
    pair = evidence.comparison.pairs[0]
    if not is_still(evidence):
        by_wrist = min(travel(it)[0] for it in (pair.made, pair.shown)) > 3 * STILL and random.random() < 0.4
        yield spoiling.frozen(good, random, fingers_too=not by_wrist), ["movement"]
    elif travel(pair.shown).max() < 0.6 * STILL:
        yield spoiling.frozen(good, random), []
    if is_directed(evidence):
        yield backwards(good), ["movement"]
    if min(evidence.comparison.both_hands) > 0.5:
        yield spoiling.one_handed(good, int(random.random() < 0.7)), ["hands"]
        if random.random() < 0.5:
            yield spoiling.badly_tracked(good, int(not evidence.comparison.mirrored), random), []


def attempts(model: Model, tests: list[Example], random: Generator) -> Iterator[Attempt]:
    variants, donors = cache(partial(references, model)), [it.recording for it in tests]
    for test in tests:
        good, (sign,) = test.recording, test.signs
        if random.random() < 0.1:
            good = Recording(good.time, good.hands * (1, 1, 0), good.face)
        evidence = gather(model, sign, variants(sign), good)
        if evidence is None or not evidence.comparison.pairs:
            continue
        other = model.signs[random.integers(len(model.signs))]
        if other != sign and (found := gather(model, other, variants(other), good)):
            yield found.numbers, ["sign"]
        if evidence.likeliest.sign != sign:  # Most of these are a variant that the model never saw.
            continue
        yield evidence.numbers, []
        for recording, faults in spoiled(good, evidence, donors, random):
            if recording and (found := gather(model, sign, variants(sign), recording)):
                yield found.numbers, faults


def held_out_attempts() -> Iterator[list[Attempt]]:
    """For each fold. One fold's model has no encoder, and another's no demonstrations either."""
    tested, random = by_sign(load_corpus("wlasl100").examples), np.random.default_rng(0)
    signs = (
        by_sign(it for it in load_corpus("wlasl2000").examples if it.signs[0] in tested) | wlasl_signs()[1]
    )
    for fold in range(USED_FOLDS):
        for vocabulary in (list(signs.values())[half::2] for half in (0, 1)):
            kind = fold if vocabulary[0] is next(iter(signs.values())) else None
            clips = [(number % FOLDS == fold, it) for own in vocabulary for number, it in enumerate(own)]
            model = train_model([it for held, it in clips if not held], encoder=kind not in (0, 1)).model
            if kind == 1:
                model = replace(
                    model, vocabulary=replace(model.vocabulary, demonstrations=Demonstrations.empty())
                )
            yield list(attempts(model, [it for held, it in clips if held], random))


def fitted(numbers: np.ndarray, labels: np.ndarray) -> list[list]:
    """The mean of several perceptrons as one's weights and biases, with the standardisation folded in."""
    mean, deviation, networks = numbers.mean(axis=0), numbers.std(axis=0) + 0.02, []
    for seed in range(NETWORKS):
        network = MLPClassifier(
            (HIDDEN,), alpha=PENALTY, learning_rate_init=0.002, max_iter=400, random_state=seed
        )
        network.fit((numbers - mean) / deviation, labels)
        networks.append((*network.coefs_, *network.intercepts_))
    first, second, first_bias, second_bias = zip(*networks, strict=True)
    first = np.hstack(first) / deviation[:, None]
    layers = (
        first,
        np.hstack(first_bias) - mean @ first,
        np.vstack(second) / NETWORKS,
        np.mean(second_bias, axis=0),
    )
    return [layer.round(3).tolist() for layer in layers]


def learn(found: list[Attempt]) -> dict[str, list]:
    numbers = np.array([it for it, _ in found])
    parts = np.array([[part in faults for part in PARTS] for _, faults in found])
    is_good, is_other = (np.array([faults == it for _, faults in found]) for it in ([], ["sign"]))
    return {"good": fitted(numbers, is_good), "faults": fitted(numbers[~is_other], parts[~is_other])}


if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps(learn([it for fold in held_out_attempts() for it in fold])) + "\n")

"""Rebuild everything in models/: the prior, the four starters and their cards.

python benchmarks/build_models.py [prior] [asl] [asl300] [isl] [dgs]
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from corpora import CREDITS, PRIOR_CORPORA, fair_prior, load_corpus
from scipy.spatial.transform import Rotation

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.diagnostics import distances, templates
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.model_file import MODELS, load_model
from signtrellis.app.recognition.prior_training import learn_prior
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording

# The signs of the demo recordings, which `asl` must have.
DEMO_SIGNS = ("again", "book", "eat", "learn", "milk", "please", "school", "student", "walk", "want", "yes")
# The signs of wlasl300 that a first course might teach; `asl` takes the most reliable.
EVERYDAY = """
apple baby bad ball banana bath bathroom bed bird black blue boy brother brown candy cat chair cheese child
coffee cold color computer cook cookie cow cry dance deaf doctor dog door drink family father fine finish fish
flower forget friend full game girl good green happy hat have headache hearing help home hot house know like
man meet money more mother movie name need new no now orange paper pencil pink pizza play purple rabbit read
red restaurant sad same shirt sick sister small table tea teacher tell thin time tired wait water what when
where white who why woman work write yellow yesterday
""".split()  # noqa: SIM905
ASL_SIGNS, NEIGHBOURS, FOLDS, COPIES = 50, 6, 4, 6


class Starter(NamedTuple):
    language: str
    corpus: str
    terms: str
    limits: str


_ASL_TERMS = "**Not for commercial use**: WLASL is under the Computational Use of Data Agreement (C-UDA)."
_ASL_LIMITS = (
    "The clips come from sign dictionaries on the web: slow, clear, one sign at a time, with about six "
    "examples of each. Some names cover several variants of a sign. The source has no face landmarks, so "
    "places on the face are approximate. Most test signers also appear in training, so expect less on "
    "a new signer. Clips that occur more than once in the source were dropped. "
    "Each clip was also shown as five other cameras might see it."
)
STARTERS = {
    "asl": Starter("American Sign Language", "wlasl300", _ASL_TERMS, _ASL_LIMITS),
    "asl300": Starter("American Sign Language", "wlasl300", _ASL_TERMS, _ASL_LIMITS),
    "isl": Starter(
        "Indian Sign Language",
        "include50",
        "INCLUDE is reported as CC BY 4.0.",
        "A few signers, standing, filmed in one school. The test clips are from other takes, which stand in "
        "for other signers. Some signs often lose their hands in the source's tracking.",
    ),
    "dgs": Starter(
        "German Sign Language",
        "dgs30",
        "Apache-2.0.",
        "Signed at webcams by volunteers. The source names no signers, so the test signers also appear in "
        "training: expect less on a new signer.",
    ),
}


def split(corpus: str) -> tuple[list[Example], list[Example]]:
    """The first stored fold, without the clips that occur more than once."""
    copies = Counter(example.recording.fingerprint for example in load_corpus(corpus).examples)
    training, test = (
        [example for example in part if copies[example.recording.fingerprint] == 1]
        for part in next(load_corpus(corpus).folds())
    )
    return training, test


def most_reliable(training: Sequence[Example]) -> set[str]:
    """The demo's signs, and the everyday signs that cross-validation on the training clips trusts most."""
    pool = sorted((it for it in training if it.signs[0] in {*EVERYDAY, *DEMO_SIGNS}), key=lambda it: it.signs)
    trust = defaultdict(list)
    for fold in range(FOLDS):
        model = train_model([example for n, example in enumerate(pool) if n % FOLDS != fold]).model
        for example in pool[fold::FOLDS]:
            candidates = dict(classify_recording(model, example.recording).candidates)
            trust[example.signs[0]].append(candidates.get(example.signs[0], 0.0))
    # A sign that is easily taken for one of the demo's would spoil that one too.
    vocabulary = train_model(pool).model.vocabulary
    every, demo = templates(vocabulary), [vocabulary.chain_of_sign[sign] for sign in DEMO_SIGNS]
    nearest = distances(vocabulary, every[demo], every).argsort(axis=1)[:, : 1 + NEIGHBOURS]
    others = trust.keys() - {vocabulary.names[index] for index in nearest.ravel()}
    # One imagined miss, so that a sign with few clips can't win by luck.
    ranked = sorted(others, key=lambda sign: (-np.mean([*trust[sign], 0]), sign))
    return {*DEMO_SIGNS, *ranked[: ASL_SIGNS - len(DEMO_SIGNS)]}


def from_another_camera(recording: Recording, random: np.random.Generator) -> Recording:
    """The clip as a webcam might see it: from another angle, framed otherwise, and tracked less well."""
    turn = Rotation.from_rotvec(random.normal(0, (20, 12, 6)), degrees=True).as_matrix()
    wrists = recording.hands[:, :, :1]
    hands = (recording.hands - wrists) @ turn.T + wrists * random.normal(1, 0.1) + random.normal(0, 0.04, 3)
    hands += random.normal(0, 0.0015, hands.shape)
    if random.random() < 0.5:
        # A tracker often finds only one of two hands that touch.
        palms = hands[:, :, 9, :2]
        touching = np.linalg.norm(palms[:, 0] - palms[:, 1], axis=1) < 0.15
        hands[touching & (random.random(len(hands)) < 0.8), random.integers(2)] = np.nan
    return Recording(recording.time, hands, recording.face)


def for_any_camera(training: Sequence[Example]) -> Model:
    """Train on each clip and on COPIES - 1 changed ones, which together count as one example."""
    random, views = np.random.default_rng(0), []
    for it in training:
        views += [
            it,
            *(it._replace(recording=from_another_camera(it.recording, random)) for _ in range(COPIES - 1)),
        ]
    model = train_model(views).model
    vocabulary = model.vocabulary
    counts = ("frames", "visits", "seen", "within", "between_sequence")
    statistics = replace(
        vocabulary.statistics, **{it: getattr(vocabulary.statistics, it) / COPIES for it in counts}
    )
    examples = np.maximum(np.round(vocabulary.examples / COPIES), 1).astype(int)
    return replace(model, vocabulary=replace(vocabulary, statistics=statistics, examples=examples))


def build_starter(name: str) -> None:
    starter = STARTERS[name]
    training, test = split(starter.corpus)
    signs = most_reliable(training) if name == "asl" else {example.signs[0] for example in training}
    if name == "asl":
        # The default starter needs every example it can get, so only half the test clips are kept back.
        test = sorted(test, key=lambda example: example.signs)
        training, test = training + test[1::2], test[::2]
    training = [example for example in training if example.signs[0] in signs]
    # Turning a hand needs its depth, which only this corpus has.
    has_depth = np.isfinite(training[0].recording.hands[..., 2]).any()
    model = (
        for_any_camera(training)
        if has_depth
        else train_model(training, prior=fair_prior(starter.corpus)).model
    )
    credit = f"Signs: {CREDITS[starter.corpus]} {model.credit}"
    # Recordings from our tracker are not mirrored, whatever the source's were.
    replace(model, credit=credit, left_handed=False).save(MODELS / f"{name}.model")
    (MODELS / f"{name}.md").write_text(card(name, len(training), test), encoding="utf-8")


def card(name: str, n_training: int, test: Sequence[Example]) -> str:
    starter, model = STARTERS[name], load_model(name)
    results = [(example.signs[0], classify_recording(model, example.recording)) for example in test]
    known = [(sign, result) for sign, result in results if sign in model.signs]
    others = [result.sign is None for sign, result in results if sign not in model.signs]
    rows = {
        "right sign first": [sign in dict(result.candidates[:1]) for sign, result in known],
        "right sign among the first five": [sign in dict(result.candidates) for sign, result in known],
        "named rightly at the default sensitivity": [result.sign == sign for sign, result in known],
        "named wrongly at the default sensitivity": [
            result.sign not in (sign, None) for sign, result in known
        ],
        "signs outside the vocabulary that are rejected": others,
    }
    table = "\n".join(
        f"| {what} | {np.mean(hits):.1%} | {len(hits)} |" for what, hits in rows.items() if hits
    )
    return f"""# The `{name}` starter

{len(model.signs)} signs of {starter.language}.
It recognises this vocabulary; it does not translate the language.

## Data and credit

Trained on {n_training} clips of landmarks: from the first stored fold of `{starter.corpus}`.

{model.credit}

## Terms

{starter.terms} The terms also apply to models that you build on it with `--from {name}`.

## Accuracy

On test clips of that fold that were used neither to train it nor to choose its signs.

| | share | clips |
|---|--:|--:|
{table}

## Limits

{starter.limits}

## Signs

{", ".join(model.signs)}

`python benchmarks/{Path(__file__).name} {name}` rebuilds the model and this card.
"""


def build_prior() -> None:
    credit = "Prior: " + " ".join(CREDITS[corpus] for corpus in PRIOR_CORPORA)
    learn_prior([load_corpus(corpus).examples for corpus in PRIOR_CORPORA], credit).save(MODELS / "prior.npz")


if __name__ == "__main__":
    for target in sys.argv[1:] or ["prior", *STARTERS]:
        build_prior() if target == "prior" else build_starter(target)
        print(f"built {target}", file=sys.stderr)

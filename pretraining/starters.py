"""Build the starters in models/, and their cards.

python -m pretraining.starters [asl] [asl300] [asl2000] [alphabet] [isl] [dgs]
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import corpora_folder, load_corpus
from pretraining.alphabet import letter_clips
from pretraining.data import CREDITS, by_sign
from signtrellis.app.extraction import load_recording
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.pretrained import MODELS
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example

# What a first course teaches. The list was written before any of it was tested.
FIRST_SIGNS = {
    "greetings": "hello, bye, please, thank you, sorry, yes, no, name, nice, meet, fine, good, bad",
    "the class": "again, slow, help, understand, know, learn, sign, deaf, hearing",
    "school": "teacher, student, school, book",
    "questions": "what, where, when, who, why, how",
    "people": "me, you, my, your, mother, father, brother, sister, baby, family, friend, boy, girl",
    "home": "home, work, bathroom, car, dog, cat, eat, drink, water, milk, coffee, apple",
    "doing": "more, finish, want, need, like, love, have, go, come, stop, wait, play, sleep, walk",
    "feelings": "happy, sad, angry, tired, sick, hungry, hot, cold",
    "time": "today, tomorrow, yesterday, now, morning, night, time",
    "colours": "red, blue, green, yellow, black, white",
    "numbers": "one, two, three, four, five, six, seven, eight, nine, ten",
}
Split = tuple[list[Example], list[Example]]


def american(signs: set[str] | None = None) -> Split:
    """WLASL's clips of these signs, and all of citizen's clips, labelled as WLASL spells them."""
    training = [it for it in load_corpus("wlasl2000").examples if signs is None or it.signs[0] in signs]
    spelling = {it.signs[0].replace(" ", ""): it.signs for it in training}
    return training, [
        it._replace(signs=spelling.get(it.signs[0], it.signs)) for it in load_corpus("citizen").examples
    ]


def first_course() -> Split:
    training, test = american({sign for signs in FIRST_SIGNS.values() for sign in signs.split(", ")})
    # One clip by each of several further signers.
    for clips in by_sign(load_corpus("greetings").examples).values():
        training += list(
            {it.signer: it for it in sorted(clips, key=lambda it: min(len(it.recording), 45))}.values()
        )[:8]
    return training, test


def letters() -> Split:
    videos = sorted(corpora_folder().glob("videos/fingerspelling/letters/*/*.mp4"))
    return letter_clips(np.random.default_rng(0)), [
        Example(load_recording(it), (it.parent.name,)) for it in videos
    ]


class Starter(NamedTuple):
    about: str
    split: Callable[[], Split]
    sources: tuple[str, ...]
    tested_on: str
    limits: str


_CITIZEN = (
    "Clips of ASL Citizen (Desai et al., 2023): strangers at their own webcams. Some make another variant of "
    "the sign than WLASL has, and count as errors."
)
_DICTIONARY = (
    "The clips come from sign dictionaries on the web: slow, clear, one sign at a time, with about six "
    "examples of each. Some names cover several variants of a sign, and some signs have several names. Most "
    "clips have no face landmarks, so places on the face are approximate."
)
STARTERS = {
    "asl": Starter(
        "that a beginner learns first in American Sign Language",
        first_course,
        ("wlasl", "greetings"),
        _CITIZEN,
        _DICTIONARY,
    ),
    "asl300": Starter(
        "of American Sign Language",
        lambda: american(set(by_sign(load_corpus("wlasl300").examples))),
        ("wlasl",),
        _CITIZEN,
        _DICTIONARY,
    ),
    "asl2000": Starter(
        "of American Sign Language, for looking a sign up with `classify --top N`",
        american,
        ("wlasl",),
        _CITIZEN,
        _DICTIONARY,
    ),
    "alphabet": Starter(
        "of American fingerspelling",
        letters,
        ("alphabet-stills", "wlasl"),
        "Videos of three other signers, from SakuraGone/ASL_Finger_Spelling.",
        "It is made from one person's stills, changed to stand for other hands and cameras, and from a few "
        "filmed letters. Z's movement is drawn, not filmed. It needs letters that are held; fluent "
        "fingerspelling is too fast for it. The fists (A, E, M, N, S and T) are easily confused.",
    ),
    "isl": Starter(
        "of Indian Sign Language",
        lambda: next(load_corpus("include50").folds()),
        ("include50",),
        "The test clips of the corpus's first fold: other takes, which stand in for other signers.",
        "A few signers, standing, filmed in one school. Some signs often lose their hands in the "
        "source's tracking.",
    ),
    "dgs": Starter(
        "of German Sign Language",
        lambda: next(load_corpus("dgs30").folds()),
        ("dgs30",),
        "The test clips of the corpus's first fold. Their signers also appear in training.",
        "Signed at webcams by volunteers. Expect less on a new signer than the table says.",
    ),
}


def compact(model: Model) -> Model:
    """With its large arrays rounded, far below their noise, so that the file packs small."""
    vocabulary, statistics = model.vocabulary, model.vocabulary.statistics
    grids = {"means": 16, "embeddings": 16, "frames": 256, "seen": 256, "visits": 64}
    rounded = {
        name: np.round(getattr(statistics, name) * steps) / steps + 0.0 for name, steps in grids.items()
    }
    # A hand that a state hardly ever saw says nothing, and takes as much room as one that it always saw.
    rounded["means"][statistics.seen_by_column < 0.1] = 0
    rounded["seen"][statistics.seen < 0.1] = 0
    statistics = replace(statistics, **rounded)
    exemplars = vocabulary.exemplars._replace(vectors=np.round(64 * vocabulary.exemplars.vectors) / 64 + 0.0)
    return replace(model, vocabulary=replace(vocabulary, statistics=statistics, exemplars=exemplars))


def build_starter(name: str) -> None:
    starter = STARTERS[name]
    training, test = starter.split()
    model = compact(train_model(training).model)
    credit = f"Signs: {' '.join(CREDITS[source] for source in starter.sources)} {model.credit}"
    # Recordings from our tracker are not mirrored, whatever the source's were.
    replace(model, credit=credit, left_handed=False).save(MODELS / f"{name}.model")
    (MODELS / f"{name}.md").write_text(card(name, len(training), test), encoding="utf-8")


def card(name: str, n_training: int, test: Sequence[Example]) -> str:
    starter, model = STARTERS[name], load_model(name)
    results = [(example.signs[0], classify_recording(model, example.recording)) for example in test]
    known = [(sign, result) for sign, result in results if sign in model.vocabulary.chain_of_sign]
    others = [result.sign is None for sign, result in results if sign not in model.vocabulary.chain_of_sign]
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
    terms = (
        "**Not for commercial use**: its signs are averages of WLASL's clips, and WLASL's authors "
        "forbid commercial use of their data."
        if "wlasl" in starter.sources
        else "Its signs may be used commercially, with credit. It also holds [the encoder](encoder.md)."
    )
    listing = (
        ", ".join(model.signs)
        if len(model.signs) <= 300
        else f"`signtrellis show --model {name}` lists them."
    )
    return f"""# The `{name}` starter

{len(model.signs):,} signs {starter.about}.
It recognises this vocabulary; it does not translate the language.

## Data and credit

Trained on {n_training:,} clips of landmarks.

{model.credit}

## Terms

{terms} The terms also apply to models that you build on it with `--from {name}`.

## Accuracy

{starter.tested_on} None was trained on.

| | share | clips |
|---|--:|--:|
{table}

## Limits

{starter.limits}

## Signs

{listing}

`python -m pretraining.starters {name}` rebuilds the model and this card.
"""


if __name__ == "__main__":
    for target in sys.argv[1:] or STARTERS:
        build_starter(target)
        print(f"built {target}", file=sys.stderr)

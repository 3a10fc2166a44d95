"""From labelled recordings to a model."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Literal, NamedTuple

import numpy as np

from ...features.errors import SigntrellisError
from ...features.normalise import RATE
from ...hmm.emissions.statistics import SufficientStatistics
from ..types import BACKGROUND, Example
from .calibration import PLAIN_WEIGHTS, CalibrationSample, cases_of, fit_weights
from .chains import chain_length
from .diagnostics import too_alike
from .fitting import Utterance, by_chain, expected_statistics, flat_start, force_align
from .handedness import CLEAR_LEAN, facing_one_way, lean, mirror_pairs
from .model import Model, TrainingPrior
from .model_file import shipped_prior
from .observations import LAYOUT, any_raised, mirrored, observe, trimmed
from .sign_models import SignModels

FEWEST_STEPS = 2
MOST_PAIRS_NAMED = 5
FOLDS = 3
MOST_HELD_OUT = 300
# How firmly the weights of the evidence hold to the prior's.
STIFFNESS = 25.0
DECOY_STEPS, MOST_DECOYS = int(2 * RATE), 100


class Training(NamedTuple):
    model: Model
    notes: list[str]
    """Lines for the user."""


def train_model(
    examples: Sequence[Example],
    *,
    base: Model | None = None,
    prior: TrainingPrior | Literal["shipped"] | None = "shipped",
    progress: Callable[[float], None] | None = None,
) -> Training:
    """Train a model, or add to a copy of `base`, which brings its own prior."""
    report = progress or (lambda _: None)
    # Inside a sentence, the background is merely what lies between its signs.
    examples = [
        example._replace(signs=tuple(sign for sign in example.signs if sign != BACKGROUND) or (BACKGROUND,))
        for example in examples
    ]
    if base is not None:
        start, weights, credit = base.vocabulary, base.weights, base.credit
    else:
        prior = shipped_prior() if isinstance(prior, str) else prior
        start = no_signs(prior)
        weights, credit = (prior.weights, prior.credit) if prior else (PLAIN_WEIGHTS, "")
    earlier, takes, notes = takes_of(examples, start)
    if not takes and base is not None:
        return Training(base, notes)
    report(0.15)

    left_handed = base.left_handed if base else False
    leaning = np.mean([lean(take.rows) for take in takes])
    if (base is None or base.mirrors) and abs(leaning) > CLEAR_LEAN:
        left_handed = bool(leaning < 0)
    if left_handed:
        takes = [take._replace(rows=mirrored(take.rows)) for take in takes]

    vocabulary, takes, cases = fit_vocabulary(earlier, takes, report)
    weights = fit_weights(cases, weights, STIFFNESS) if cases else weights
    pairs = mirror_pairs(vocabulary) if base is None or base.mirrors else []
    notes += [
        f"'{one}' and '{other}' mirror each other, so this model never tries the mirror image by itself. "
        "A signer who leads with the other hand needs --hand."
        for one, other in pairs[:1]
    ]
    notes += _likeness_notes(too_alike(vocabulary, sorted({take.chains[0] for take in takes})))
    sentences = tuple(example.signs for example in examples if len(example.signs) > 1)
    model = Model(
        vocabulary,
        weights,
        left_handed=left_handed,
        mirrors=not pairs and (base is None or base.mirrors),
        sentences=(base.sentences if base else ()) + sentences,
        credit=credit,
    )
    report(1.0)
    return Training(model, notes)


def _likeness_notes(alike: dict[str, str]) -> list[str]:
    pairs = sorted({tuple(sorted(pair)) for pair in alike.items()})
    listed = ", ".join(f"'{one}' and '{other}'" for one, other in pairs[:MOST_PAIRS_NAMED])
    more = f" ({len(pairs)} pairs in all)" if len(pairs) > MOST_PAIRS_NAMED else ""
    return [f"These look very alike and may be confused: {listed}{more}."] if pairs else []


def no_signs(prior: TrainingPrior | None) -> SignModels:
    none = np.zeros(0, int)
    return SignModels((), none, none, SufficientStatistics.empty(LAYOUT, 0), prior.moments if prior else None)


def takes_of(examples: Sequence[Example], start: SignModels) -> tuple[SignModels, list[Utterance], list[str]]:
    """The vocabulary with an untrained chain for each new sign, the usable takes, and notes on the rest."""
    usable, background, notes = [], [], []
    for number, example in enumerate(examples, 1):
        rows = trimmed(observe(example.recording))
        shown = rows[any_raised(rows)]
        if example.signs == (BACKGROUND,):
            background += np.array_split(shown, max(round(len(shown) / DECOY_STEPS), 1))
        elif len(shown) >= FEWEST_STEPS * len(example.signs):
            usable.append((example, rows if len(example.signs) == 1 else shown))
        else:
            cause = (
                "no hand was raised for long enough" if example.recording.shows_hand else "no hand was seen"
            )
            notes.append(f"{example.name or f'Example {number}'}: left out, because {cause}.")

    durations: dict[str, list[float]] = {}
    for example, rows in usable:
        for sign in example.signs:
            durations.setdefault(sign, []).append(len(rows) / len(example.signs))
    labelled = {sign for example in examples for sign in example.signs}
    for sign in sorted(labelled - {*durations, *start.names, BACKGROUND}):
        notes.append(f"'{sign}' is not in the model, because none of its clips shows a raised hand.")
    if not durations and not start.names:
        raise SigntrellisError(
            "No clip of a sign shows a raised hand. Film the hands in view, in good light."
        )

    new = sorted(durations.keys() - set(start.names))
    decoys = [rows for rows in background if len(rows) >= FEWEST_STEPS]
    decoys = [decoys[n] for n in np.linspace(0, len(decoys) - 1, min(len(decoys), MOST_DECOYS)).astype(int)]
    lengths = [chain_length(durations[sign]) for sign in new] + [chain_length([len(rows)]) for rows in decoys]
    vocabulary = start.extended([*new, *[BACKGROUND] * len(decoys)], lengths)
    takes = [
        Utterance(rows, tuple(vocabulary.chain_of_sign[sign] for sign in example.signs), example.signer)
        for example, rows in usable
    ]
    takes += [
        Utterance(rows, (index,)) for index, rows in enumerate(decoys, len(vocabulary.names) - len(decoys))
    ]
    return vocabulary, takes, notes


def fit_vocabulary(
    earlier: SignModels, takes: list[Utterance], report: Callable[[float], None]
) -> tuple[SignModels, list[Utterance], list[CalibrationSample]]:
    """The vocabulary with the takes added; the takes as single signs, all one way round; held-out cases."""
    takes = facing_one_way(earlier, takes)
    rough = flat_start(earlier, takes)
    takes = [sign for take in takes for sign in force_align(rough, take)]
    report(0.35)

    folds = _folds(earlier, takes)
    parts = {fold: expected_statistics(rough, members) for fold, members in folds.items()}

    def without(held_out: int | None) -> SignModels:
        kept = [fold for fold in folds if fold != held_out]
        counts = Counter(take.chains[0] for fold in kept for take in folds[fold])
        examples = earlier.examples + [counts[index] for index in range(len(earlier.names))]
        statistics = reduce(add, (parts[fold] for fold in kept), earlier.statistics)
        return replace(earlier, examples=examples, statistics=statistics)

    vocabulary, cases = without(None), []
    for fold, members in folds.items():
        report(0.5 + 0.3 * len(cases) / (2 * min(len(takes), MOST_HELD_OUT)))
        rescore = vocabulary if fold == FOLDS else without(fold)
        if fold == FOLDS:
            members = [take for take in members if earlier.names[take.chains[0]] == BACKGROUND]
        for take in members[:: 1 + len(takes) // MOST_HELD_OUT]:
            cases += cases_of(rescore, take)
    return vocabulary, takes, cases


def _folds(earlier: SignModels, takes: Sequence[Utterance]) -> dict[int, list[Utterance]]:
    """Deal each sign's takes into folds. Fold number FOLDS holds the takes that are alone in their chain."""
    folds: dict[int, list[Utterance]] = {}
    for index, numbers in by_chain(takes).items():
        # Neighbouring takes, and those of one signer, are too alike to test each other.
        numbers.sort(key=lambda number: takes[number].signer or "")
        alone = len(numbers) + earlier.examples[index] == 1
        for place, number in enumerate(numbers):
            folds.setdefault(FOLDS if alone else place * FOLDS // len(numbers), []).append(takes[number])
    return folds

"""Learning a prior from large corpora."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.emissions.lda import Moments, moments_of
from ..types import Example
from .calibration import PLAIN_WEIGHTS, CalibrationSample, cases_of, fit_weights
from .fitting import Utterance, expected_statistics, flat_start
from .model import TrainingPrior
from .sign_models import SignModels
from .training import no_signs, takes_of

# Practice vocabularies, as (signs, examples of each), and the clips that each is tested on.
PRACTICE = ((2, 3), (3, 1), (4, 3), (6, 2), (8, 8), (12, 3), (25, 1), (25, 3), (25, 12))
TESTS, STIFFNESS = 80, 100.0
FEWEST_SIGNS, FEWEST_EXAMPLES = 8, 4


def learn_prior(corpora: Sequence[Sequence[Example]], credit: str = "") -> TrainingPrior:
    """Learn from corpora of single signs, each with many signs and signers. Each corpus counts equally.

    The weights of the evidence come from practice vocabularies. Each is drawn from half of a corpus's
    signs, and trained with moments that have not seen those signs, as a user's will be.
    """
    random = np.random.default_rng(0)
    signs = [_by_sign(corpus) for corpus in corpora]
    moments = [_moments(corpus) for corpus in corpora]
    cases: list[CalibrationSample] = []
    for index, own in enumerate(signs):
        for half in (0, 1):
            others = [*moments[:index], *moments[index + 1 :]]
            others.append(_moments([example for sign in own[1 - half :: 2] for example in sign]))
            start = no_signs(TrainingPrior(_mean(others), PLAIN_WEIGHTS, ""))
            for size, shots in PRACTICE:
                drawn = [own[half::2][n] for n in random.permutation(len(own[half::2]))[:size]]
                cases += _practice(start, drawn, shots, random)
    return TrainingPrior(_mean(moments), fit_weights(cases, PLAIN_WEIGHTS, STIFFNESS), credit)


def _by_sign(corpus: Sequence[Example]) -> list[list[Example]]:
    groups: dict[tuple[str, ...], list[Example]] = {}
    for example in sorted(corpus, key=lambda example: example.signer or ""):
        groups.setdefault(example.signs, []).append(example)
    usable = [
        group for signs, group in sorted(groups.items()) if len(signs) == 1 and len(group) >= FEWEST_EXAMPLES
    ]
    if len(usable) < FEWEST_SIGNS:
        raise SigntrellisError(
            f"A prior needs {FEWEST_SIGNS} signs with {FEWEST_EXAMPLES} examples in each corpus. Add more."
        )
    return usable


def _fitted(examples: Sequence[Example], start: SignModels) -> SignModels:
    earlier, takes, _ = takes_of(examples, start)
    counts = np.bincount([take.chains[0] for take in takes], minlength=len(earlier.names))
    return replace(
        earlier, examples=counts, statistics=expected_statistics(flat_start(earlier, takes), takes)
    )


def _moments(examples: Sequence[Example]) -> Moments:
    return moments_of(_fitted(examples, no_signs(None)).statistics)


def _mean(moments: Sequence[Moments]) -> Moments:
    return Moments(*(np.mean(values, axis=0) for values in zip(*moments, strict=True)))


def _practice(
    start: SignModels, signs: list[list[Example]], shots: int, random: np.random.Generator
) -> list[CalibrationSample]:
    """Teach each sign from a few examples; test on others, by other signers where there are any."""
    taught, tests = [], []
    for examples in signs:
        first = random.integers(len(examples))
        turned = examples[first:] + examples[:first]
        shown = [turned[n] for n in random.permutation(len(turned) * 2 // 3)[:shots]]
        rest = turned[len(turned) * 2 // 3 :]
        taught += shown
        tests += [example for example in rest if example.signer not in {it.signer for it in shown}] or rest
    vocabulary = _fitted(taught, start)
    tests = [
        tests[n] for n in random.permutation(len(tests))[:TESTS] if tests[n].signs[0] in vocabulary.names
    ]
    takes: list[Utterance] = takes_of(tests, vocabulary)[1]
    return [case for take in takes for case in cases_of(vocabulary, take)]

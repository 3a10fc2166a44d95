"""Learning a prior from large corpora."""

from collections.abc import Sequence

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.emissions.lda import Moments, moments_of
from ..types import Example
from .calibration import CalibrationSample, calibration_samples, fit_weights
from .config import TrainingConfig
from .fitting import expected_statistics, flat_start
from .model import TrainingPrior
from .rescoring import INITIAL_WEIGHTS
from .sign_models import SignModels
from .training import training_data, with_clips

# Simulated vocabularies, as (signs, examples of each), and the most clips that each is tested on.
VOCABULARIES, TESTS = ((2, 3), (3, 1), (4, 3), (6, 2), (8, 8), (12, 3), (25, 1), (25, 3), (25, 12)), 80
FEWEST_SIGNS, FEWEST_EXAMPLES = 8, 4
# There are many more samples than in one training run, so the penalty is larger.
PRIOR_TRAINING = TrainingConfig(l2_penalty=100.0)


def learn_prior(
    corpora: Sequence[Sequence[Example]], credit: str = "", config: TrainingConfig = PRIOR_TRAINING
) -> TrainingPrior:
    """Learn from corpora of single signs, each with many signs and signers. Each corpus counts equally.

    The rescoring weights come from simulated vocabularies. Each is drawn from half of a corpus's
    signs, and trained with moments that have not seen those signs, as a user's will be.
    """

    def moments_in(examples: Sequence[Example]) -> Moments:
        return moments_of(_fitted(examples, None, config).statistics, config.model)

    random = np.random.default_rng(0)
    signs = [_by_sign(corpus) for corpus in corpora]
    moments = [moments_in(corpus) for corpus in corpora]
    samples: list[CalibrationSample] = []
    for index, own in enumerate(signs):
        for half in (0, 1):
            unused = moments_in([example for sign in own[1 - half :: 2] for example in sign])
            prior = _mean([*moments[:index], *moments[index + 1 :], unused])
            for size, shots in VOCABULARIES:
                drawn = [own[half::2][n] for n in random.permutation(len(own[half::2]))[:size]]
                samples += _simulate(prior, drawn, shots, random, config)
    return TrainingPrior(_mean(moments), fit_weights(samples, INITIAL_WEIGHTS, config), credit)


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


def _fitted(examples: Sequence[Example], prior: Moments | None, config: TrainingConfig) -> SignModels:
    earlier, clips, *_ = training_data(examples, SignModels.empty(prior, config.model), config)
    return with_clips(earlier, clips, expected_statistics(flat_start(earlier, clips, config), clips, config))


def _mean(moments: Sequence[Moments]) -> Moments:
    return Moments(*(np.mean(values, axis=0) for values in zip(*moments, strict=True)))


def _simulate(
    prior: Moments,
    signs: list[list[Example]],
    shots: int,
    random: np.random.Generator,
    config: TrainingConfig,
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
    vocabulary = _fitted(taught, prior, config)
    tests = [
        tests[n] for n in random.permutation(len(tests))[:TESTS] if tests[n].signs[0] in vocabulary.names
    ]
    clips = training_data(tests, vocabulary, config).utterances
    return [sample for clip in clips for sample in calibration_samples(vocabulary, clip, config)]

"""Learning a prior from large corpora."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.emissions.lda import Moments, moments_of
from ..types import Example
from .config import DEFAULT_TRAINING, TrainingConfig
from .model import TrainingPrior
from .training import train_model

FEWEST_SIGNS, FEWEST_EXAMPLES = 8, 4


def learn_prior(
    corpora: Sequence[Sequence[Example]], credit: str = "", config: TrainingConfig = DEFAULT_TRAINING
) -> TrainingPrior:
    """Learn from corpora of single signs, each with many signs and signers. Each corpus counts equally."""
    moments = []
    for corpus in corpora:
        counts = Counter(example.signs for example in corpus if len(example.signs) == 1)
        if sum(count >= FEWEST_EXAMPLES for count in counts.values()) < FEWEST_SIGNS:
            raise SigntrellisError(
                f"A prior needs {FEWEST_SIGNS} signs with {FEWEST_EXAMPLES} examples in each corpus. "
                "Add more."
            )
        vocabulary = train_model(corpus, prior=None, encoder=False, config=config).model.vocabulary
        moments.append(moments_of(vocabulary.statistics, vocabulary.config))
    return TrainingPrior(Moments(*(np.mean(values, axis=0) for values in zip(*moments, strict=True))), credit)

"""Adapting to a new signer who shows only some of the signs.

Everything that a person does resembles their own takes a little, so the signs that they showed would attract
their other signs. The shown signs therefore get a handicap. They can afford it: when that person does make
one, it fits their own take far better than any other sign fits.
"""

from collections.abc import Mapping

import numpy as np

from .config import TrainingConfig
from .exemplars import Exemplars
from .sign_models import SignModels


def handicaps_after(earlier: SignModels, takes: Exemplars, config: TrainingConfig) -> np.ndarray:
    """(chains,) each chain's handicap in log odds, once these takes are added to `earlier`.

    It grows with how much more a sign's new takes resemble each other than its old ones. More takes by the
    same person, or takes by many people, therefore add none.
    """
    shown, gaps = np.intersect1d(takes.chains, earlier.exemplars.chains), []
    for chain in shown:
        new, old = (it.vectors[it.chains == chain] for it in (takes, earlier.exemplars))
        mutual = (new @ new.T)[np.triu_indices(len(new), 1)]
        gaps.append((mutual.mean() if len(mutual) else config.own_cosine) - (new @ old.T).max(axis=1).mean())
    handicaps = earlier.handicaps.copy()
    if gaps:
        handicap = min(config.handicap_scale * float(np.mean(gaps)), config.max_handicap)
        handicaps[shown] = np.maximum(handicaps[shown], handicap)
    return handicaps


def with_handicaps(probabilities: Mapping[str, float], vocabulary: SignModels) -> dict[str, float]:
    """The same total, shared out afresh: a handicap changes which sign it is, never whether it is one."""
    before = np.array(list(probabilities.values()))
    after = before * np.exp(-vocabulary.handicaps[[vocabulary.chain_of_sign[it] for it in probabilities]])
    return dict(zip(probabilities, (after * before.sum() / max(after.sum(), 1e-300)).tolist(), strict=True))

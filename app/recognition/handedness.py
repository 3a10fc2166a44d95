"""Which way round a signer is. Chains are kept right-handed; a left-hander is read in a mirror."""

from collections.abc import Sequence

import numpy as np

from ...features import description
from ...hmm.inference import forward
from .chains import lone_chain
from .fitting import Take
from .likeness import distances, outlines
from .observations import mirrored, raised, speeds
from .results import BACKGROUND
from .vocabulary import Vocabulary

# A lean beyond this says that one hand leads.
CLEAR_LEAN = 0.15


def lean(rows: np.ndarray) -> float:
    """From -1 if the left hand does all the work to 1 if the right does."""
    right, left = (np.sqrt(speeds(rows)) + 0.1 * raised(rows)).sum(axis=0)
    return float((right - left) / max(right + left, 1e-9))


def better_way(vocabulary: Vocabulary, take: Take) -> Take:
    """The take or its mirror image, whichever fits its chain better."""
    emission, columns = vocabulary.emission, np.r_[vocabulary.states(take.chains[0]), vocabulary.bounds[-1]]

    def fit(rows: np.ndarray) -> float:
        frames = emission.log_likelihoods(emission.prepare(rows), columns)
        return forward(frames - frames[:, -1:], lone_chain(len(columns) - 1)).log_likelihoods[0]

    return take._replace(rows=max(take.rows, mirrored(take.rows), key=fit))


def mirror_pairs(vocabulary: Vocabulary) -> list[tuple[str, str]]:
    return []

"""Finding a take that is unlike the other takes of its sign.

The takes are compared with each other and not with a model, which would have learned the odd one too.
So the shipped encoder serves every folder, and nothing of it enters the folder's model.
"""

from collections.abc import Sequence

import numpy as np

from ...features.hand_features import WIDTH
from ...features.recording import Recording
from ..recognition.exemplars import pooled
from ..recognition.observations import embedded, mirrored, observe, trimmed
from ..recognition.pretrained import shipped_encoder
from .config import TAKE_CONFIG, TakeConfig


def odd_takes(takes: Sequence[Recording], config: TakeConfig = TAKE_CONFIG) -> list[int]:
    """The places of the odd takes. Of two takes that differ, neither can be called the odd one."""
    if len(takes) < 3:
        return []
    return np.flatnonzero(agreement(np.array([exemplar(take) for take in takes])) < config.agreement).tolist()


def exemplar(take: Recording) -> np.ndarray:
    """(4, width) the take as seen, and with its hands swapped, mirrored or both. Zeros with no hand up."""
    rows, (encoder, _) = trimmed(observe(take)), shipped_encoder()
    embeddings = embedded(np.stack([rows, mirrored(rows)], axis=1), encoder)[..., WIDTH:]
    return pooled(embeddings.reshape(len(rows), 4, encoder.width))


def agreement(exemplars: np.ndarray) -> np.ndarray:
    """(takes,) each take's cosine with its nearest neighbour, as a share of what is usual among the others.

    `exemplars` is (takes, views, width). A sign that is made in two ways has neighbours for each.
    """
    cosines = (exemplars @ exemplars[:, 0].T).max(axis=1)
    cosines = np.maximum(cosines, cosines.T)
    np.fill_diagonal(cosines, 0)
    nearest = cosines.max(axis=1)
    usual = np.array([np.median(np.delete(nearest, take)) for take in range(len(nearest))])
    return nearest / np.maximum(usual, 1e-6)

"""The example as a sign HMM, with the recogniser's features, encoder and emissions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...features.encoder import Encoder
from ...features.errors import SigntrellisError
from ...features.normalise import RATE
from ...features.recording import Recording
from ..recognition.config import DEFAULT_TRAINING
from ..recognition.fitting import Utterance, flat_start
from ..recognition.observations import any_raised, embedded_clips, observe, trimmed
from ..recognition.pretrained import shipped_encoder, shipped_prior
from ..recognition.sign_models import SignModels
from .config import DEFAULT_SEARCH, SearchConfig

_BLOCK = 1024  # steps that are scored at once, so that they stay in the processor's cache
_OUTWEIGHS_ANY_DATA = 1e9


class Query:
    """The sign in a clip, between `start` and `end` seconds, ready to be compared with footage."""

    def __init__(
        self, clip: Recording, start: float = 0.0, end: float = np.inf, config: SearchConfig = DEFAULT_SEARCH
    ) -> None:
        self.config, self.example = config, clip.between(start, end)
        if len(clip) and not len(self.example):
            raise SigntrellisError(
                f"the example has no frame from {start:g} s to {end:g} s. It lasts {clip.time[-1]:.1f} s."
            )
        self.rows = trimmed(observe(self.example))
        if any_raised(self.rows).sum() < DEFAULT_TRAINING.min_steps:
            raise SigntrellisError("no hand is raised in the example. Film the hands in view, in good light.")
        if len(self.rows) > config.longest_query * RATE:
            raise SigntrellisError(
                f"the example lasts {len(self.rows) / RATE:.0f} s, too long for one sign. "
                "Name it before the footage, or cut it with --start and --end."
            )
        self.encoder = shipped_encoder()[0]
        self._coarse = _chain_of([self.rows], None)
        self.n_states = int(self._coarse.lengths[0])
        self.duration = len(self.rows) / self.n_states
        """Of a state, in steps."""
        self.context = max(config.context, len(self.rows) // 2)
        """Steps on each side of a place. Enough to leave no hole between two pieces of one rendition."""

    def coarse_fits(self, rows: np.ndarray) -> np.ndarray:
        """(steps, 2, states) log-likelihood ratios of (steps, 2 mirror hypotheses, features) rows."""
        return _fits(self._coarse, rows)

    def fits(self, rows: np.ndarray, others: Sequence[np.ndarray] = ()) -> np.ndarray:
        """The same for `embedded` rows. `others` are further examples, as embedded (steps, features) rows."""
        own = embedded_clips([self.rows], self.encoder)
        return _fits(_chain_of([*own, *others], self.encoder), rows)


def _chain_of(clips: Sequence[np.ndarray], encoder: Encoder | None) -> SignModels:
    # A few clips say little of how signs vary, so the covariances and the background are the prior's.
    config = replace(
        DEFAULT_TRAINING.model,
        within_class_relevance=_OUTWEIGHS_ANY_DATA,
        between_class_relevance=_OUTWEIGHS_ANY_DATA,
        min_states=min(DEFAULT_TRAINING.model.min_states, len(clips[0])),
    )
    empty = SignModels.empty(shipped_prior().moments, config, encoder).extended(["query"], [len(clips[0])])
    return flat_start(empty, [Utterance(rows, (0,)) for rows in clips], iterations=0)


def _fits(chain: SignModels, rows: np.ndarray) -> np.ndarray:
    fits = np.empty((*rows.shape[:2], chain.bounds[-1]), np.float32)
    for first in range(0, len(rows), _BLOCK):
        scores = chain.log_likelihoods(rows[first : first + _BLOCK])
        fits[first : first + _BLOCK] = scores[..., :-1] - scores[..., -1:]
    return fits

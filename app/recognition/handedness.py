"""Which hand a signer leads with. Sign HMMs are stored right-handed; a left-hander is read in a mirror."""

from typing import NamedTuple

import numpy as np

from ..types import Hand
from .config import MirrorConfig
from .model import Model
from .observations import mirrored, raised, speeds


class MirrorPosterior(NamedTuple):
    """The belief that a signer is to be read in a mirror. Training, clips and streams all use it."""

    log_odds: float
    """Infinite if the hand is known."""
    config: MirrorConfig

    @classmethod
    def expecting(
        cls, left_handed: bool, config: MirrorConfig, *, certain: bool = False
    ) -> "MirrorPosterior":
        """The prior for a signer who is thought, or known, to be left-handed or right-handed."""
        return cls((np.inf if certain else config.prior) * (1 if left_handed else -1), config)

    @property
    def log_probabilities(self) -> np.ndarray:
        """Of each of the `hypotheses`."""
        return np.zeros(1) if np.isinf(self.log_odds) else -np.logaddexp(0, [self.log_odds, -self.log_odds])

    def hypotheses(self, rows: np.ndarray) -> np.ndarray:
        """(steps, hypotheses, features): the rows as seen and mirrored, or one way if the hand is known."""
        if np.isinf(self.log_odds):
            return (mirrored(rows) if self.log_odds > 0 else rows)[:, None]
        return np.concatenate([rows[:, None], mirrored(rows)[:, None]], axis=1)

    def log_likelihood_ratio(self, gain: float = 0.0, dominance: float = 0.0) -> float:
        """The evidence for the mirror if it fits `gain` nats a step better, given the `hand_dominance`."""
        return self.config.fit_scale * gain - self.config.dominance_scale * dominance

    def updated(self, log_likelihood_ratio: float) -> "MirrorPosterior":
        return self._replace(log_odds=self.log_odds + log_likelihood_ratio)

    def carried_over(self) -> "MirrorPosterior":
        """The prior for a stream's next sign."""
        limit = np.inf if np.isinf(self.log_odds) else self.config.limit
        return self._replace(log_odds=min(max(self.log_odds, -limit), limit))


def mirror_prior(model: Model, hand: Hand, config: MirrorConfig) -> MirrorPosterior:
    """The belief before any sign is seen: the user's `hand` if given, or else the training signers'."""
    if hand == "auto":
        return MirrorPosterior.expecting(model.left_handed, config)
    return MirrorPosterior.expecting(hand == "left", config, certain=True)


def forbidden_readings(model: Model, n_hypotheses: int) -> np.ndarray:
    """(n_hypotheses, chains) true where a one-way sign would be read in the mirror of its teaching."""
    forbidden = np.zeros((n_hypotheses, len(model.vocabulary.names)), bool)
    if n_hypotheses > 1:
        forbidden[int(not model.left_handed)] = model.vocabulary.one_way
    return forbidden


def hand_dominance(rows: np.ndarray) -> float:
    """From -1 if the left hand does all the moving in the (steps, features) rows, to 1 if the right does."""
    right, left = (np.sqrt(speeds(rows)) + 0.1 * raised(rows)).sum(axis=0)
    return float((right - left) / max(right + left, 1e-9))

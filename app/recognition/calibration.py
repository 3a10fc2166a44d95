"""Learning the rescoring weights, by maximising the conditional likelihood of held-out clips."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ..types import BACKGROUND
from .config import TrainingConfig
from .fitting import Utterance
from .rescoring import FEATURES, n_best, no_sign_features, score_segment, segment_features
from .sign_models import SignModels


class CalibrationSample(NamedTuple):
    """The hypotheses for one segment, with the answer known."""

    features: np.ndarray
    """(hypotheses, len(FEATURES))"""
    correct: np.ndarray
    """(hypotheses,) which are right answers."""
    weight: float


def calibration_samples(
    vocabulary: SignModels, clip: Utterance, config: TrainingConfig
) -> list[CalibrationSample]:
    """A held-out clip of one sign, scored as if that sign were untaught and, unless background, as taught."""
    (own,), scores = clip.chains, score_segment(vocabulary, clip.rows)
    chains = n_best(scores, vocabulary.config.n_best + 1)
    features, others = segment_features(vocabulary, scores, chains), chains != own
    untaught = features[np.append(others, True)]
    untaught[-1] = no_sign_features(vocabulary, scores, np.delete(scores.fits, own))
    no_sign = np.array([*(vocabulary.names[index] == BACKGROUND for index in chains[others]), True])
    samples = [CalibrationSample(untaught, no_sign, config.untaught_weight)]
    if vocabulary.names[own] != BACKGROUND:
        # If the sign is not among the N best, "no sign" is the best answer left.
        samples.append(CalibrationSample(features, np.append(~others, others.all()), 1.0))
    return samples


def fit_weights(
    samples: Sequence[CalibrationSample], start: np.ndarray, config: TrainingConfig
) -> np.ndarray:
    """The (len(FEATURES),) weights that best explain the samples, with an L2 penalty about `start`."""
    if not samples:
        return start
    penalties = np.array([config.bias_l2_penalty if it == "bias" else config.l2_penalty for it in FEATURES])
    features = np.concatenate([sample.features for sample in samples])
    correct = np.concatenate([sample.correct for sample in samples])
    sizes, shares = np.array([len(it.correct) for it in samples]), np.array([it.weight for it in samples])

    def log_sum(scores: np.ndarray) -> tuple[float, np.ndarray]:
        """The weighted total of each sample's log-sum-exp, and its gradient."""
        totals = np.logaddexp.reduceat(scores, np.cumsum(sizes) - sizes)
        posteriors = np.exp(scores - totals.repeat(sizes))
        return float(shares @ totals), (shares.repeat(sizes) * posteriors) @ features

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, pull = features @ weights, penalties * (weights - start)
        every, right = log_sum(scores), log_sum(np.where(correct, scores, -np.inf))
        return every[0] - right[0] + float(pull @ (weights - start)) / 2, every[1] - right[1] + pull

    return minimize(loss, start, jac=True, method="BFGS", tol=1e-3).x

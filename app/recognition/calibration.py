"""Weighing evidence into probabilities, with weights learned by conditional likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..types import BACKGROUND
from .fitting import Utterance
from .rescoring import CUES, SHORTLIST, Evidence, as_if_untaught, gather, score, shortlist
from .sign_models import SignModels

# People mostly make signs that they have taught: an untaught one counts for this much of a taught one.
UNTAUGHT_WEIGHT = 0.1
LOOSE_TIE = 0.5
# Where learning starts: about one for each cue.
_UNLIKE_ONE = {
    "fit": 1.5,
    "few examples": 1.5,
    "any order": -1.0,
    "pace": 0.3,
    "angle": 0.5,
    "none": 4.0,
    "unseen": -1.0,
}
PLAIN_WEIGHTS = np.array([_UNLIKE_ONE.get(cue, 1.0) for cue in CUES])


class CalibrationSample(NamedTuple):
    """A stretch's evidence, with the answer known."""

    cues: np.ndarray
    correct: np.ndarray
    """Which rows of `cues` are right answers."""
    weight: float


def probabilities(evidence: Evidence, weights: np.ndarray) -> np.ndarray:
    """Of each chain of the evidence, and last of "no sign"."""
    scores = evidence.cues @ weights
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def cases_of(vocabulary: SignModels, take: Utterance) -> list[CalibrationSample]:
    """What a take teaches that the vocabulary was not trained on: its sign, and an untaught one."""
    (own,), scored = take.chains, score(vocabulary, take.rows)
    taught = gather(vocabulary, scored, shortlist(scored, SHORTLIST + 1))
    untaught = as_if_untaught(vocabulary, scored, taught, own)
    no_sign = np.array([*(vocabulary.names[index] == BACKGROUND for index in untaught.chains), True])
    cases = [CalibrationSample(untaught.cues, no_sign, UNTAUGHT_WEIGHT)]
    if vocabulary.names[own] != BACKGROUND:
        # A sign that missed the shortlist would be misnamed, so "no sign" is the best answer left.
        correct = np.r_[taught.chains == own, own not in taught.chains]
        cases.append(CalibrationSample(taught.cues, correct, 1.0))
    return cases


def fit_weights(cases: Sequence[CalibrationSample], start: np.ndarray, stiffness: float) -> np.ndarray:
    """Maximise the cases' conditional likelihood by Newton's method, with the weights tied to `start`.

    The constant for "no sign" is tied loosely, so that the other weights need not bend to set a threshold.
    """
    ties = np.array([LOOSE_TIE if cue == "none" else stiffness for cue in CUES])
    cues = np.zeros((len(cases), SHORTLIST + 2, len(CUES)))
    offered, correct = np.zeros((2, *cues.shape[:2]), bool)
    for index, case in enumerate(cases):
        rows = slice(len(case.cues))
        cues[index, rows], offered[index, rows], correct[index, rows] = case.cues, True, case.correct
    shares = np.array([case.weight for case in cases])

    def softmax(weights: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = np.where(among, cues @ weights, -np.inf)
        total = np.logaddexp.reduce(scores, axis=1)
        return np.exp(scores - total[:, None]), total

    def loss(weights: np.ndarray) -> float:
        misfit = shares @ (softmax(weights, offered)[1] - softmax(weights, correct)[1])
        return float(misfit + ties @ (weights - start) ** 2 / 2)

    weights = start
    for _ in range(30):
        given, wanted = softmax(weights, offered)[0], softmax(weights, correct)[0]
        gradient = np.einsum("n,nk,nkc->c", shares, given - wanted, cues) + ties * (weights - start)
        apart = (cues - given[:, None] @ cues) * np.sqrt(shares[:, None] * given)[..., None]
        apart = apart.reshape(-1, len(CUES))
        step = np.linalg.solve(apart.T @ apart + np.diag(ties), gradient)
        before = loss(weights)
        while np.abs(step).max() > 1e-4 and loss(weights - step) > before:
            step /= 2
        weights = weights - step
        if np.abs(step).max() < 1e-3:
            break
    return weights

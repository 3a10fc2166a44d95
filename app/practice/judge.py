"""Judging an attempt at a known sign: whether it passes, and which parts are wrong.

Two small perceptrons read the `Evidence`. One gives the odds that the attempt is good, and the other those of
a fault in each part. Their joint score meets the recogniser's own decision.
"""

import json
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...features.recording import Recording
from ..recognition.config import check_settings
from ..recognition.model import Model
from ..recognition.pretrained import MODELS
from ..recognition.rescoring import is_accepted
from ..types import Candidate, Hand
from .comparison import Comparison, references
from .config import PRACTICE_CONFIG, PracticeConfig
from .evidence import Evidence, gather

PARTS = ("handshape", "orientation", "location", "movement", "hands")
WEIGHTS = MODELS / "practice.json"


class Verdict(NamedTuple):
    target: str
    passed: bool
    score: float
    """The probability that the attempt is good."""
    faults: tuple[str, ...]
    """Of `PARTS`, worst first. None if it passed, or if no one part is to blame."""
    evidence: Evidence | None
    """None if no hand was raised."""


def judge(
    model: Model,
    target: str,
    recording: Recording,
    *,
    hand: Hand = "auto",
    sensitivity: float = 0.5,
    config: PracticeConfig = PRACTICE_CONFIG,
) -> Verdict:
    """Judge a recording of one attempt at the sign `target`."""
    check_settings(hand, sensitivity)
    evidence = gather(model, target, references(model, target, config), recording, hand, config)
    if evidence is None or not evidence.comparison.pairs:
        return Verdict(target, False, 0.0, ("hands",), evidence)
    good, faults = (_logits(name, evidence.numbers) for name in ("good", "faults"))
    score = float(expit((good[0] - np.logaddexp.reduce(faults)) / 2))
    passed = is_accepted(Candidate(target, score), sensitivity)
    return Verdict(
        target, passed, score, () if passed else _faults(evidence.comparison, faults, config), evidence
    )


def _faults(comparison: Comparison, log_odds: np.ndarray, config: PracticeConfig) -> tuple[str, ...]:
    logits = dict(zip(PARTS, log_odds, strict=True))
    made, shown = comparison.both_hands
    if comparison.offset is None:
        del logits["location"]
    if shown < config.two_handed or made > shown / 2:
        del logits["hands"]
    worst, *others = sorted(logits, key=lambda part: -logits[part])
    others = [part for part in others if expit(logits[part]) >= config.sure_fault]
    return (worst, *others) if expit(logits[worst]) >= config.likely_fault else ()


@cache
def _networks() -> dict[str, list[np.ndarray]]:
    return {name: list(map(np.array, layers)) for name, layers in json.loads(WEIGHTS.read_bytes()).items()}


def _logits(network: str, numbers: np.ndarray) -> np.ndarray:
    first, first_bias, second, second_bias = _networks()[network]
    return np.maximum(numbers @ first + first_bias, 0) @ second + second_bias

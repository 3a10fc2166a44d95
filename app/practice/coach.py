"""Taking a learner through a round: each attempt is judged, reported and kept for its replay."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...features.geometry import FACE_WIDTH_IN_HANDS, NOMINAL_NOSE, hand_sizes, is_resting
from ...features.recording import Recording
from ..recognition.demonstrations import POSES, drawn_signer, signed_span
from ..recognition.model import Model
from ..recognition.variants import matching_poses
from ..types import Hand
from .advice import Advice, advise
from .comparison import Comparison
from .judge import Verdict, judge
from .rounds import Round

_EVEN_PACE = 0.3  # mixed into a replay's pace, so that it never stands still or leaves a part out


class Review(NamedTuple):
    verdict: Verdict
    advice: list[Advice]
    attempt: Recording


class Coach:
    def __init__(
        self, model: Model, signs: Round, report: Callable[[Review], None], hand: Hand, sensitivity: float
    ) -> None:
        self.model, self.round = model, signs
        self.left_handed = hand == "left" or (hand == "auto" and model.left_handed)
        """How the learner last passed, which is how signs are shown."""
        self._report, self._sensitivity = report, sensitivity
        self._hand: Hand = hand

    def review(self, attempt: Recording) -> tuple[Review, bool]:
        """Judge an attempt at the round's target. Also returns whether the round has moved on."""
        assert self.round.target is not None
        verdict = judge(
            self.model, self.round.target, attempt, hand=self._hand, sensitivity=self._sensitivity
        )
        if verdict.passed and verdict.evidence and verdict.evidence.comparison.both_hands[1] == 0:
            self.left_handed = verdict.evidence.comparison.mirrored
        review, moved_on = Review(verdict, advise(verdict), attempt), self.round.record(verdict)
        self._report(review)
        return review, moved_on


def side_by_side(comparison: Comparison, attempt: Recording) -> tuple[Recording, Recording]:
    """The sign with the learner's leading hand, and the attempt at its size and aligned with it in time."""
    reference, clips = comparison.reference, (comparison.reference.poses, comparison.attempt)
    poses = matching_poses(np.array([[it.hands for it in clips]]), np.array([[it.shown for it in clips]]))[
        0, 1
    ]
    poses = (1 - _EVEN_PACE) * poses + _EVEN_PACE * np.arange(POSES)
    times = np.interp(poses, np.arange(POSES), comparison.attempt.times)
    times = np.interp(reference.recording.time, reference.poses.times, times)

    faces = attempt.face[np.isfinite(attempt.face).all(axis=1)]
    guess = (
        NOMINAL_NOSE.real,
        NOMINAL_NOSE.imag,
        FACE_WIDTH_IN_HANDS * np.nanmedian(hand_sizes(attempt.hands)),
    )
    x, y, width = np.median(faces, axis=0) if len(faces) else guess
    hands = (np.array([attempt.at(time).hands for time in times]) - (x, y, 0)) / width
    hands[is_resting(hands[:, :, 9, 1], float(len(faces) > 0))] = np.nan
    shown = reference.recording.mirrored() if comparison.mirrored else reference.recording
    made, span = drawn_signer(shown.time, hands), signed_span(shown)
    return shown.between(*span).from_start(), made.between(*span).from_start()

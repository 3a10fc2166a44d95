"""Noticing movements that were not recognised, so that they can be explained and corrected."""

import math
from collections.abc import Sequence

from ...features.recording import Landmarks
from ..api import Recogniser, classify
from ..teaching.cutter import Take, TakeCutter
from ..types import Detection


class Misses:
    """The decoder names the stretches that it turns down, but not those like no sign at all."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._cutter = TakeCutter()
        self._rejected: Detection | None = None
        self._explained_until = -math.inf

    def push(self, landmarks: Landmarks, detections: Sequence[Detection]) -> Detection | None:
        """A miss that has just ended, under the sign it looked most like."""
        if not self._cutter.hands_up:
            self._cutter.arm(landmarks.time)
        outcome = self._cutter.push(landmarks)
        if outcome is not None:
            self._cutter.arm(math.inf)  # Hands that stay up are one miss, not many.
        return self._judge(outcome if isinstance(outcome, Take) else None, detections)

    def finish(self, detections: Sequence[Detection]) -> Detection | None:
        outcome, self._cutter = self._cutter.finish(), TakeCutter()
        return self._judge(outcome if isinstance(outcome, Take) else None, detections)

    def _judge(self, movement: Take | None, detections: Sequence[Detection]) -> Detection | None:
        model, rejected = self._recogniser.model, self._recogniser.rejected
        fresh, self._rejected = rejected if rejected != self._rejected else None, rejected
        if latest := detections[-1] if detections else fresh:
            self._explained_until = latest.end
            return None if detections else fresh
        if model is None or movement is None or movement.start <= self._explained_until:
            return None
        for sign, probability in classify(movement.recording, model).candidates[:1]:
            return Detection(sign, movement.start, movement.end, probability, movement.end)
        return None

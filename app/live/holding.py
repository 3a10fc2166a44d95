"""How long a pose is held.

Viterbi can't say: its best path stays in a sign when the hand takes a shape that is no sign at all.
"""

from dataclasses import dataclass

import numpy as np

from ...features.geometry import PALM, hand_sizes, raised_hands
from ...features.recording import Landmarks
from ..types import Detection

_TIPS = [4, 8, 12, 16, 20]


@dataclass(frozen=True)
class HoldConfig:
    lag: float = 0.15  # seconds; a sign that is reported this soon after its last frame has not ended
    reshaping: float = 0.6  # hand sizes by which a fingertip may move against its palm
    travel: float = 1.5  # hand sizes by which the palm may move
    grace: float = 0.25  # seconds for which the pose may be lost, as trackers drop frames


HOLD_CONFIG = HoldConfig()


class HeldPose:
    """The raised hands of the frame at which `detection` was reported."""

    def __init__(self, detection: Detection, landmarks: Landmarks, config: HoldConfig = HOLD_CONFIG) -> None:
        self._config, self._seen_at = config, landmarks.time
        under_way = detection.emitted - detection.end <= config.lag
        hands = landmarks.hands[raised_hands(landmarks) & under_way]
        self._sizes, (self._palms, self._tips) = hand_sizes(hands), _palms_and_tips(hands)

    def lasts(self, landmarks: Landmarks) -> bool:
        """Whether each of those hands still has its shape and place, whichever side it is taken for."""
        if not len(self._sizes):
            return False
        config, (palms, tips) = self._config, _palms_and_tips(landmarks.hands)
        travel = np.linalg.norm(palms[:, None] - self._palms, axis=-1) / self._sizes
        reshaping = np.linalg.norm(tips[:, None] - self._tips, axis=-1).max(axis=-1) / self._sizes
        if ((travel <= config.travel) & (reshaping <= config.reshaping)).any(axis=0).all():
            self._seen_at = landmarks.time
        return landmarks.time - self._seen_at <= config.grace


def _palms_and_tips(hands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of (n, 21, 3) hands: the (n, 2) palm centres, and the (n, 5, 2) fingertips from there."""
    palms = hands[:, list(PALM), :2].mean(axis=1)
    return palms, hands[:, _TIPS, :2] - palms[:, None]

"""What the user is told about the stream: the recent signs, and why nothing is recognised."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...features.geometry import hand_sizes, raised_hands
from ...features.recording import Landmarks, Recording
from ..api import Recogniser, classify
from ..messages import Notice, quoted
from ..teaching.config import TAKE_CONFIG
from ..teaching.cutter import Refusal, Take, TakeCutter
from ..types import Detection, Hand

TOO_DARK = Notice("Too dark. Add some light, or uncover the camera", "warning")
TOO_FAR = Notice("Too far away. Come closer", "warning")
NO_HANDS = Notice("No hands in view")
RESTING = Notice("Hands at rest. Raise them to sign")


@dataclass(frozen=True)
class FeedbackConfig:
    """When hints and captions show."""

    patience: float = 2.0
    """Seconds that a cause must last before it is named. A warning comes in half the time."""
    miss_shown: float = 3.0
    """Seconds that the name of a missed sign stays up."""
    caption_pause: float = 4.0
    """Seconds without a sign that clear the captions."""
    tail: float = 2.0
    """Seconds after a sign in which a miss is only the hands going down, or reaching for the keyboard."""
    dark: int = 45
    """Of 255: what all but the brightest twentieth of a dark picture stays below."""
    far_hand: float = 0.025
    far_face: float = 0.055
    """In picture heights: a smaller hand or face is too far away."""


FEEDBACK_CONFIG = FeedbackConfig()


class Attempt(NamedTuple):
    """A movement that was reported as a sign, or missed. A miss bears the sign it looked most like."""

    detection: Detection
    recording: Recording
    reported: bool


class Feedback:
    """Follows a stream and its recogniser, which was given `hand`. All that it remembers is bounded."""

    def __init__(self, recogniser: Recogniser, hand: Hand, config: FeedbackConfig = FEEDBACK_CONFIG) -> None:
        self.history: deque[Detection] = deque(maxlen=24)
        self.captions: deque[Detection] = deque(maxlen=12)
        self.attempt: Attempt | None = None
        """The latest movement, which the user may correct."""
        self.movement: Take | None = None
        """The latest stretch from raising the hands to lowering them or holding still."""
        self._recogniser, self._config = recogniser, config
        self._hand: Hand = hand
        self._cutter = TakeCutter()
        self._cause: Notice | None = None
        self._miss: Detection | None = None
        self._rejected: Detection | None = None
        self.now = self._cause_since = self._miss_until = self._explained_until = -math.inf

    @property
    def hint(self) -> Notice | None:
        """Why nothing is recognised, if that has lasted long enough to say."""
        if self._miss and self.now < self._miss_until:
            return Notice(f"Not recognised. Looked most like {quoted(self._miss.sign)}", "warning")
        patience = self._config.patience / (2 if self._cause in (TOO_DARK, TOO_FAR) else 1)
        return self._cause if self.now - self._cause_since >= patience else None

    def observe(self, landmarks: Landmarks, image: np.ndarray | None) -> None:
        """Take every tracked frame, with its BGR picture if there is one."""
        self.now, cause = landmarks.time, self._cause_in(landmarks, image)
        if cause != self._cause:
            self._cause, self._cause_since = cause, self.now
            if cause is None:  # A new try has begun.
                self._miss = None

    def push(self, landmarks: Landmarks, detections: Sequence[Detection]) -> None:
        """Take a frame that went to the recogniser, with the signs that it reported."""
        if not self._cutter.hands_up:
            self._cutter.armed_at = landmarks.time
        outcome = self._cutter.push(landmarks)
        if outcome is not None:
            self._cutter.armed_at = math.inf  # Hands that stay up are one miss, not many.
        self._update(detections, outcome)

    def finish(self, detections: Sequence[Detection]) -> None:
        """Take the signs that the recogniser reported when its stream was ended."""
        self._update(detections, self._cutter.finish())

    def retract(self, attempt: Attempt) -> None:
        """Forget a sign that the user has corrected."""
        for shown in (self.history, self.captions):
            if attempt.detection in shown:
                shown.remove(attempt.detection)
        self.attempt = None

    def _update(self, detections: Sequence[Detection], movement: Take | Refusal | None) -> None:
        if isinstance(movement, Take):
            self.movement = movement
        if self.captions and self.now - self.captions[-1].emitted > self._config.caption_pause:
            self.captions.clear()
        self.history.extend(detections)
        self.captions.extend(detections)
        rejected = self._recogniser.rejected if self._recogniser.rejected != self._rejected else None
        self._rejected = self._recogniser.rejected
        if detections:
            self._cause_since, self._miss = self.now, None
            self._keep(detections[-1], reported=True)
            self._explained_until = detections[-1].end
        elif miss := rejected or self._nearest_sign(movement):
            self._miss, self._miss_until = miss, self.now + self._config.miss_shown
            if not self.captions or miss.start - self.captions[-1].end >= self._config.tail:
                self._keep(miss, reported=False)
            self._explained_until = miss.end
        elif self.attempt and self.now <= self.attempt.detection.end + TAKE_CONFIG.margin:
            self._keep(self.attempt.detection, reported=self.attempt.reported)

    def _nearest_sign(self, movement: Take | Refusal | None) -> Detection | None:
        """The decoder names the stretches that it rejects, but passes over those like no sign at all."""
        model = self._recogniser.model
        if model is None or not isinstance(movement, Take) or movement.start <= self._explained_until:
            return None
        for sign, probability in classify(movement.recording, model, hand=self._hand).candidates[:1]:
            return Detection(sign, movement.start, movement.end, probability, movement.end)
        return None

    def _keep(self, detection: Detection, *, reported: bool) -> None:
        recording = self._cutter.excerpt(
            detection.start - TAKE_CONFIG.margin, detection.end + TAKE_CONFIG.margin
        )
        self.attempt = Attempt(detection, recording, reported) if recording.shows_hand else None

    def _cause_in(self, landmarks: Landmarks, image: np.ndarray | None) -> Notice | None:
        if landmarks.shows_hand:
            if not (raised := raised_hands(landmarks, TAKE_CONFIG.rest_depth)).any():
                return RESTING
            return TOO_FAR if hand_sizes(landmarks.hands)[raised].max() < self._config.far_hand else None
        if image is not None and (thumbnail(image, 24) < self._config.dark).mean() > 0.95:
            return TOO_DARK
        return TOO_FAR if landmarks.face[2] < self._config.far_face else NO_HANDS


def thumbnail(image: np.ndarray, rows: int) -> np.ndarray:
    """A sparse grid of about `rows` rows of a (height, width, 3) picture, as signed numbers."""
    step = max(1, len(image) // rows)
    return image[::step, ::step].astype(np.int16)

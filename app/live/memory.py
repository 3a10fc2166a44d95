"""What the live window remembers of the stream. All of it is bounded."""

import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ...features.recording import Landmarks, Recording
from ..teaching.cutter import MARGIN, excerpt
from ..types import Detection

KEPT_SECONDS = 20.0
CAPTION_SECONDS = 4.0
"""A pause this long clears the captions."""


class Attempt(NamedTuple):
    """The latest sign, whether it was reported or turned down."""

    detection: Detection
    recording: Recording
    reported: bool


class Memory:
    def __init__(self) -> None:
        self.history: deque[Detection] = deque(maxlen=24)
        self.captions: deque[Detection] = deque(maxlen=12)
        self.attempt: Attempt | None = None
        self._frames: deque[Landmarks] = deque()

    def push(self, landmarks: Landmarks, detections: Sequence[Detection], miss: Detection | None) -> None:
        if not self._frames or landmarks.time > self._frames[-1].time:
            self._frames.append(landmarks)
        while self._frames[0].time < landmarks.time - KEPT_SECONDS:
            self._frames.popleft()
        if self.captions and landmarks.time - self.captions[-1].emitted > CAPTION_SECONDS:
            self.captions.clear()
        self.history.extend(detections)
        self.captions.extend(detections)

        last = self.attempt
        if detections:
            self._keep(detections[-1], reported=True)
        elif miss and not self._is_tail_of_sign(miss):
            self._keep(miss, reported=False)
        elif last and landmarks.time <= last.detection.end + MARGIN:
            self._keep(last.detection, reported=last.reported)

    def retract(self, attempt: Attempt) -> None:
        """Forget a sign that the user has corrected."""
        for shown in (self.history, self.captions):
            if attempt.detection in shown:
                shown.remove(attempt.detection)
        if self.attempt and self.attempt.detection == attempt.detection:
            self.attempt = None

    def _is_tail_of_sign(self, miss: Detection) -> bool:
        """Lowering the hands, or reaching for the keyboard, must not replace a sign still in the captions."""
        return bool(self.captions) and miss.start - self.captions[-1].end < CAPTION_SECONDS / 2

    def _keep(self, detection: Detection, *, reported: bool) -> None:
        recording = excerpt(self._frames, detection.start - MARGIN, detection.end + MARGIN)
        self.attempt = Attempt(detection, recording, reported) if recording.shows_hand else None


class FrameRate:
    """Frames a second, by the wall clock. The figure changes once a second, so that it can be read."""

    def __init__(self) -> None:
        self.value: float | None = None
        self._since: float | None = None
        self._frames = 0

    def tick(self) -> None:
        now = time.monotonic()
        if self._since is None:
            self._since = now
            return
        self._frames += 1
        if now - self._since >= 1:
            self.value, self._since, self._frames = self._frames / (now - self._since), now, 0

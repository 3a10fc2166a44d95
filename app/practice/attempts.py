"""Cutting a stream of landmarks into attempts, as teaching cuts it into takes."""

import math
from dataclasses import replace

import numpy as np

from ...features.geometry import StillnessTimer, raised_hands
from ...features.recording import Landmarks, Recording
from ..teaching.config import TAKE_CONFIG
from ..teaching.cutter import Refusal, Take, TakeCutter
from .config import PRACTICE_CONFIG, PracticeConfig


class AttemptCutter:
    """A pose that is held on is one attempt. The next begins when the hands have been down, or move again."""

    def __init__(self, config: PracticeConfig = PRACTICE_CONFIG) -> None:
        self._cutter = TakeCutter(replace(TAKE_CONFIG, rest=config.rest, early=0.0))
        self._stillness, self._deaf_until = StillnessTimer(), -math.inf

    @property
    def under_way(self) -> bool:
        return self._cutter.hands_up and self._cutter.armed_at < math.inf

    def push(self, landmarks: Landmarks) -> Take | Refusal | None:
        """The attempt that ends with this frame, or the reason why it can't be judged."""
        cutter, now = self._cutter, landmarks.time
        raised = raised_hands(landmarks, cutter.config.rest_depth)
        moved_at = self._stillness.push(np.where(raised[:, None, None], landmarks.hands, np.nan), now)
        if not cutter.hands_up or (not self.under_way and moved_at > self._deaf_until):
            cutter.armed_at = now
        if (outcome := cutter.push(landmarks)) is not None:
            self.discard(now + cutter.config.pause)
        return outcome

    def discard(self, until: float) -> None:
        """Forget what the hands are doing. If they stay up, ignore them until this time."""
        self._cutter.armed_at, self._deaf_until = math.inf, until

    def finish(self) -> Take | Refusal | None:
        """The attempt that the end of the stream cuts off."""
        return self._cutter.finish()


def attempts_in(recording: Recording, config: PracticeConfig = PRACTICE_CONFIG) -> list[Recording]:
    """Each attempt in a file. A short clip that has no clear one, perhaps as it is signed low, is one."""
    cutter = AttemptCutter(config)
    found = [it.recording for it in [*map(cutter.push, recording), cutter.finish()] if isinstance(it, Take)]
    is_clip = recording.shows_hand and np.ptp(recording.time) <= TAKE_CONFIG.longest
    return found or ([recording] if is_clip else [])

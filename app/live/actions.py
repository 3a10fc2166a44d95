"""Which signs may act: arming, the bar for acting, cooldowns, and the release of what is held."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...features.recording import Landmarks
from ..messages import Notice, quoted
from ..outputs import Actor
from ..outputs.key_map import DEFAULT_COOLDOWN, KEY_ACTIONS, Binding
from ..types import Detection
from .config import ACTION_CONFIG, ActionConfig
from .holding import HeldPose


class _Hold(NamedTuple):
    detection: Detection
    pose: HeldPose
    actors: list[Actor]


class Actions:
    """Stands between the recogniser and every output that acts. Times are the stream's.

    Unless `armed` is false, it starts armed if no sign of the key map can arm it. That arming never lapses.
    """

    def __init__(
        self,
        actors: Sequence[Actor],
        bindings: Mapping[str, Binding],
        say: Callable[[Notice], None],
        config: ActionConfig = ACTION_CONFIG,
        *,
        armed: bool = True,
    ) -> None:
        self._actors, self._bindings, self._say, self._config = actors, bindings, say, config
        self._arming_signs = [sign for sign, it in bindings.items() if it.action == "arm"]
        self._toggles = all(it.action != "disarm" for it in bindings.values())
        self.armed = armed and not self._arming_signs
        self._begun, self._lapse = False, math.inf
        self._now = self._used_at = 0.0
        self._interrupted_at = -math.inf
        self._acted_at: dict[str, float] = {}
        self._hold: _Hold | None = None
        for actor in actors:
            actor.show_armed(self.armed)

    @property
    def held(self) -> str | None:
        """The sign whose pose is being held."""
        return self._hold.detection.sign if self._hold else None

    @property
    def seconds_left(self) -> float:
        """Until arming lapses, if no sign acts."""
        return self._used_at + self._lapse - self._now

    @property
    def presses_keys(self) -> bool:
        return self.armed and any(it.action in KEY_ACTIONS for it in self._bindings.values())

    @property
    def how_to_arm(self) -> str:
        return f"Sign {quoted(self._arming_signs[0])} to arm" if self._arming_signs else "Press K to arm"

    def use(self, signs: Sequence[str]) -> None:
        for actor in self._actors:
            actor.use(signs)

    def toggle(self) -> None:
        """For the window's key."""
        self._set_armed(not self.armed, self._config.key_lapse)

    def push(self, landmarks: Landmarks, detections: Sequence[Detection]) -> None:
        """Take every tracked frame, with the signs that it settled."""
        if not self._begun:
            self._begun = True
            if self._bindings or any(it.cautious for it in self._actors):
                self._announce()
        elif landmarks.time - self._now > self._config.silence:  # As when the computer has slept.
            self.interrupt()
        self._now = landmarks.time
        if self._hold and not self._hold.pose.lasts(landmarks):
            self.release()
        if self.armed and not self._hold and self.seconds_left <= 0:
            self._set_armed(False, cause=f" after {self._lapse:g} s without an action")
        for detection in detections:
            self._consider(detection, landmarks)
        if hold := self._hold:
            self._used_at = self._now
            for actor in hold.actors:
                actor.hold(hold.detection, self._now)

    def release(self) -> None:
        """End the hold, if there is one."""
        hold, self._hold = self._hold, None
        if hold:
            for actor in hold.actors:
                actor.release(hold.detection)

    def interrupt(self) -> None:
        """The pictures have stopped: let go, let arming lapse, and act on no sign that was begun before."""
        self._interrupted_at = self._now
        self.release()
        if self.armed and (self._lapse < math.inf or self._arming_signs):
            self._set_armed(False, cause=", because the pictures stopped")

    def close(self) -> None:
        """Let go and disarm, at the end of the run."""
        self._interrupted_at, self.armed = math.inf, False
        self.release()
        for actor in self._actors:
            actor.show_armed(False)

    def _consider(self, detection: Detection, landmarks: Landmarks) -> None:
        sign, binding = detection.sign, self._bindings.get(detection.sign)
        if detection.start <= self._interrupted_at or sign == self.held:
            return
        self.release()
        cooldown = binding.cooldown if binding else DEFAULT_COOLDOWN
        rested = detection.emitted - self._acted_at.get(sign, -math.inf) >= cooldown
        action = binding.action if binding and rested else None
        if action == "disarm" or (action == "arm" and self.armed and self._toggles):
            # Stopping is safe, so it needs no more certainty than a caption.
            self._acted_at[sign] = detection.emitted
            if self.armed:
                self._set_armed(False)
        elif action == "arm":
            if self._is_certain(detection):
                self._set_armed(True, self._config.sign_lapse)
                self._act(detection, landmarks, True)
        elif self.armed:
            cautious = any(it.cautious and it.wants(sign) for it in self._actors)
            self._act(detection, landmarks, cautious and rested and self._is_certain(detection))

    def _is_certain(self, detection: Detection) -> bool:
        """Tells the user if it is not."""
        certain = detection.confidence >= self._config.certainty
        if not certain:
            sure = f"{math.floor(100 * detection.confidence)}% sure"
            needed = f"acting needs {100 * self._config.certainty:g}%"
            self._say(Notice(f"{quoted(detection.sign)} did not act: {sure}, and {needed}."))
        return certain

    def _act(self, detection: Detection, landmarks: Landmarks, certain: bool) -> None:
        if certain:
            self._acted_at[detection.sign] = detection.emitted
        if actors := [it for it in self._actors if it.wants(detection.sign) and (certain or not it.cautious)]:
            self._hold = _Hold(detection, HeldPose(detection, landmarks), actors)
            self._used_at = self._now
            for actor in actors:
                actor.send(detection)
            if not self._hold.pose.lasts(landmarks):
                self.release()

    def _set_armed(self, armed: bool, lapse: float = math.inf, cause: str = "") -> None:
        self.release()
        self.armed, self._lapse, self._used_at = armed, lapse, self._now
        for actor in self._actors:
            actor.show_armed(armed)
        self._announce(cause)

    def _announce(self, cause: str = "") -> None:
        if not self.armed:
            self._say(Notice(f"Disarmed{cause}. {self.how_to_arm}."))
        elif self._lapse < math.inf:
            self._say(Notice(f"Armed, until no sign has acted for {self._lapse:g} s.", "good"))
        else:
            self._say(Notice("Armed: signs act.", "good"))

"""Looping an animation, with pause, slow motion and single steps."""

SPEED, SLOW_SPEED = 0.6, 0.25
"""Slower than life, so that it can be followed."""
PAUSE = 0.5
"""Seconds at the first pose and at the last."""
STEP = 1 / 15
"""Seconds of the sign."""


class Playback:
    def __init__(self, duration: float) -> None:
        self.slow = False
        self.restart(duration)

    def restart(self, duration: float) -> None:
        """Begin a sign that lasts this many seconds in life."""
        self.duration, self.paused = max(duration, STEP), False
        self._moment = -PAUSE * self._speed

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return min(max(self._moment / self.duration, 0.0), 1.0)

    @property
    def period(self) -> float:
        """The seconds that one loop takes."""
        return self.duration / self._speed + 2 * PAUSE

    @property
    def status(self) -> str:
        return "Paused" if self.paused else "Slow motion" if self.slow else ""

    def advance(self, seconds: float) -> None:
        if not self.paused:
            self._moment = (
                (self._moment / self._speed + PAUSE + seconds) % self.period - PAUSE
            ) * self._speed

    def press(self, key: str) -> None:
        self.paused ^= key == "space"
        self.slow ^= key == "s"
        if key in (",", "."):
            self._moment, self.paused = self.progress * self.duration + (STEP if key == "." else -STEP), True

    @property
    def _speed(self) -> float:
        return SLOW_SPEED if self.slow else SPEED

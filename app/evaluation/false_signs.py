"""False signs an hour, on footage in which nobody signs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from ..messages import counted
from .intervals import Interval, poisson_interval
from .trials import Trial

_HOUR = 3600


class FalseSigns(NamedTuple):
    by_sign: dict[str, int]
    """The most frequent first."""
    seconds: float

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> Self | None:
        """None if no footage was watched by a model that had not learned it."""
        watched = [trial.watched for trial in trials if trial.watched]
        counts = Counter(sign for it in watched for sign in it.signs)
        seconds = sum(it.seconds for it in watched)
        return cls(dict(counts.most_common()), seconds) if seconds else None

    @property
    def total(self) -> int:
        return sum(self.by_sign.values())

    @property
    def per_hour(self) -> float:
        return self.total * _HOUR / self.seconds

    @property
    def interval(self) -> Interval:
        low, high = poisson_interval(self.total)
        return low * _HOUR / self.seconds, high * _HOUR / self.seconds

    @property
    def meaning(self) -> str:
        length = f"{self.seconds:.0f} s" if self.seconds < 120 else f"{self.seconds / 60:.0f} minutes"
        return f"{counted(self.total, 'sign')} in {length} of background that the model had not learned"

    def as_json(self) -> dict[str, Any]:
        rate = {"per_hour": self.per_hour, "interval": list(self.interval)}
        return rate | {"seconds": self.seconds, "signs": self.by_sign}

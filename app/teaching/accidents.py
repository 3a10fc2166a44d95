"""Which sign is likeliest to fire by accident, judged on the user's own footage of not signing."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..messages import Notice, counted, quoted
from ..recognition.decoder import transcribe_recording
from ..recognition.model import Model
from ..types import BACKGROUND, Example
from .folder import learn


class Accidents(NamedTuple):
    """What a model that had not learned the footage made of it."""

    seconds: float
    fired: Counter[str]
    closest: str | None
    """The sign that fired most, or else came closest to it. None if nothing was like any sign."""

    @property
    def notice(self) -> Notice:
        footage = f"{self.seconds:.0f} s of not signing"
        if self.closest is None:
            return Notice(f"Nothing in {footage} looked like a sign", "good")
        verdict = f"Likeliest to fire by accident: {quoted(self.closest)}."
        if times := self.fired[self.closest]:
            return Notice(f"{verdict} It fired {counted(times, 'time')} in {footage}", "warning")
        return Notice(f"{verdict} No sign fired in {footage}", "good")


def find_accidents(takes: Sequence[Example], base: Model | None) -> Accidents | None:
    """Learn the takes of signs alone, and run that model on the others. None if either kind is missing.

    A model that has learned the footage ignores it, and so says nothing about the next ten seconds.
    """
    idle = [it.recording for it in takes if it.signs == (BACKGROUND,)]
    footage = [recording for recording in idle if not (base and base.learned_from(recording))]
    model = learn([it for it in takes if it.signs != (BACKGROUND,)], base).model if footage else None
    if model is None:
        return None
    found = [it for recording in footage for it in transcribe_recording(model, recording)]
    fired = Counter(it.sign for it in found)
    found = found or [it for one in footage for it in transcribe_recording(model, one, sensitivity=1.0)]
    closest = max(found, key=lambda it: (fired[it.sign], it.confidence)).sign if found else None
    return Accidents(sum(float(it.time[-1] - it.time[0]) for it in footage), fired, closest)

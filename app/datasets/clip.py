"""A labelled stretch of a file, before it is read."""

import math
from pathlib import Path
from typing import Literal, NamedTuple

SplitName = Literal["train", "val", "test"]


class Clip(NamedTuple):
    path: Path
    signs: tuple[str, ...]
    signer: str | None = None
    start: float | None = None
    end: float | None = None
    is_sentence: bool = False
    """Whether it came as a transcript, even of one sign."""
    split: SplitName | None = None
    """Where the data set itself puts it."""
    person: str | None = None
    """Whose it is, of several people in the picture: a name such as "left"."""

    @property
    def name(self) -> str:
        if self.start is None and self.end is None:
            return str(self.path)
        end = "end" if self.end is None else f"{self.end:g} s"
        return f"{self.path} ({self.start or 0:g} s to {end})"

    @property
    def span(self) -> tuple[float, float]:
        return -math.inf if self.start is None else self.start, math.inf if self.end is None else self.end

    def overlaps(self, other: "Clip") -> bool:
        """Whether the two share at least a fifth of the shorter one's time, were they in one file."""
        (start, end), (other_start, other_end) = self.span, other.span
        shared = min(end, other_end) - max(start, other_start)
        return shared >= min(end - start, other_end - other_start) / 5

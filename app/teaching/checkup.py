"""Checking a folder after a lesson: is a take unlike the others, and does a sign fire by accident?"""

from pathlib import Path
from typing import NamedTuple

from ...features.recording import Recording
from ..messages import quoted
from ..types import BACKGROUND
from .accidents import Accidents, find_accidents
from .folder import TakeFolder
from .odd_takes import odd_takes


class ReviewedTake(NamedTuple):
    sign: str
    number: int
    """Its place among the sign's takes, from 1."""
    path: Path
    recording: Recording
    odd: bool

    @property
    def seconds(self) -> float:
        return float(self.recording.time[-1])

    @property
    def doubt(self) -> str:
        """What to say of an odd take."""
        return f"Take {self.number} of {quoted(self.sign)} looks unlike the others"


class Checkup(NamedTuple):
    odd: list[ReviewedTake]
    accidents: Accidents | None
    """Only if it is news: after footage of not signing, or if the sign that was taught fires most."""


def reviewed_takes(folder: TakeFolder, sign: str) -> list[ReviewedTake]:
    """The sign's takes that can be read. Takes of not signing are meant to differ, so none of them is odd."""
    paths, takes = folder.takes().get(sign, []), folder.load(sign)
    odd = [] if sign == BACKGROUND else odd_takes([take.recording for take in takes.values()])
    return [
        ReviewedTake(sign, paths.index(path) + 1, path, take.recording, place in odd)
        for place, (path, take) in enumerate(takes.items())
    ]


def check_up(folder: TakeFolder, sign: str) -> Checkup:
    """What to tell the user who has just taught `sign`."""
    accidents = None
    if BACKGROUND in folder.takes():
        accidents = find_accidents(list(folder.load().values()), folder.base())
    is_news = accidents and (sign == BACKGROUND or (accidents.closest == sign and accidents.fired))
    return Checkup(
        [take for take in reviewed_takes(folder, sign) if take.odd], accidents if is_news else None
    )

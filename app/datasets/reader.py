"""What every reader of labels is given, and what it returns."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...features.errors import OnError, raise_error
from ...features.io.assumed import USUAL, Assumed
from .clip import Clip


class Request(NamedTuple):
    """What the user has said about the data."""

    tiers: Sequence[str] = ()
    video: str | None = None
    """Part of the name of the video to use, of those that an ELAN file links."""
    layout: str | None = None
    assumed: Assumed = USUAL
    on_error: OnError = raise_error


class Labels(NamedTuple):
    clips: list[Clip]
    source: str
    """Where the labels were found. It follows the words "Labels from"."""


Reader = Callable[[Path, Request], Labels]

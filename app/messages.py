"""Plain text for the terminal and the window."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .types import BACKGROUND

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Notice(NamedTuple):
    """A line for the user. The window colours it by its tone."""

    text: str
    tone: Literal["plain", "good", "warning", "recording"] = "plain"


class LessonView(NamedTuple):
    """What the user is told about a lesson at one moment."""

    sign: str
    taken: int
    takes: int
    instruction: Notice
    countdown: int | None


def printable(text: str) -> str:
    """`text` with the characters that would steer a terminal, or reorder the line, written as escapes."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def counted(count: int, noun: str) -> str:
    """Such as "1 sign" or "2 signs"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def quoted(sign: str) -> str:
    """A sign's name within a sentence."""
    return "“not signing”" if sign == BACKGROUND else f"“{sign}”"


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first `most` names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")

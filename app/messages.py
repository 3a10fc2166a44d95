"""Plain text for the terminal and the window."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..features.io.address import without_secrets
from .types import BACKGROUND

COMPILING = "Compiling for this computer. Only the first run waits for this…"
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
    """`text` with the characters that would steer a terminal, or reorder the line, written as escapes.

    A camera's address loses its password.
    """
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), without_secrets(text))


def shell_words(*words: object) -> str:
    """The words of a command that the user may paste, quoted for this system's shell."""
    return " ".join(map(_windows_word if sys.platform == "win32" else shlex.quote, map(str, words)))


def _windows_word(word: str) -> str:
    """Double quotes serve cmd.exe and PowerShell, but for the variables that each expands inside them."""
    if re.fullmatch(r"[\w.\\/:=+-]+", word):
        return word
    in_cmd = "PROMPT" in os.environ
    if not in_cmd and re.search("[$`“”„]", word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # Backslashes are doubled where a quote will follow them.
    parts = word.split("%") if in_cmd else [word]
    doubled = (re.sub(r'(\\+)(?="|$)', r"\1\1", part).replace('"', '""') for part in parts)
    return "^%".join(f'"{part}"' if part or not word else "" for part in doubled)


def counted(count: int, noun: str) -> str:
    """Such as "1 sign" or "2 signs"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def quoted(sign: str) -> str:
    """A sign's name within a sentence."""
    return "“not signing”" if sign == BACKGROUND else f"“{sign}”"


def listed(names: Sequence[str], most: int = 12) -> str:
    """The first `most` names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def clock(seconds: float) -> str:
    """Such as "1:02.50"."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"

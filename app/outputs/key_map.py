"""The CSV file that says what each sign does: press keys, start a program, or arm the others."""

import os
import re
import shlex
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

from ...features.errors import SigntrellisError, located
from ..datasets import known_sign, normalise_sign
from ..tables import decimal_marks, read_table

DEFAULT_COOLDOWN = 1.0
_COOLDOWNS = {"repeat": 0.25, "hold": 0.0}
"""Seconds. A pose may be reported on its way up and again when it is still, and the second must hold."""
KEY_ACTIONS = ("press", "hold", "repeat", "type")
MODIFIERS = ("ctrl", "shift", "alt", "cmd")
NAMED_KEYS = (
    *MODIFIERS,
    *("space", "enter", "tab", "esc", "backspace", "delete", "caps_lock"),
    *("left", "right", "up", "down", "home", "end", "page_up", "page_down"),
    *("media_play_pause", "media_next", "media_previous"),
    *("media_volume_up", "media_volume_down", "media_volume_mute"),
    *(f"f{number}" for number in range(1, 21)),
)
"""pynput's names for the keys that it has on every system."""
_SPELLINGS = {
    **{name.replace("_", ""): name for name in NAMED_KEYS},
    **{name.removeprefix("media").replace("_", ""): name for name in NAMED_KEYS},
    **dict.fromkeys(("command", "win", "windows", "super", "meta"), "cmd"),
    **{"control": "ctrl", "option": "alt", "return": "enter", "escape": "esc", "del": "delete"},
    **{"spacebar": "space", "pgup": "page_up", "pgdn": "page_down", "mute": "media_volume_mute"},
    **{"plus": "+", "comma": ",", "semicolon": ";"},
}
_COLUMNS = {"sign": ("label", "gloss"), "key": ("keys", "action"), "cooldown": ("cool_down",)}


class Binding(NamedTuple):
    action: Literal["press", "hold", "repeat", "type", "run", "arm", "disarm"]
    arguments: tuple[str, ...]
    """Keys pressed together, each a character or one of `NAMED_KEYS`; characters to type; or a command."""
    cooldown: float


def read_key_map(path: str | Path, signs: Collection[str] | None = None) -> dict[str, Binding]:
    """Each sign's binding. Given a model's `signs`, any other sign is refused."""
    rows = read_table(path, "key map", _COLUMNS, required=[("sign",), ("key",)])
    marks = decimal_marks(rows, ["cooldown"])
    bindings = {}
    for row in rows:
        with located(row.place):
            row.check_width()
            cooldown = row.seconds("cooldown", marks)
            sign = normalise_sign(row.cells["sign"])
            sign = sign if signs is None else known_sign(sign, signs)
            binding = _binding(row.cells["key"], cooldown)
            if bindings.setdefault(sign, binding) != binding:
                raise SigntrellisError(f"'{sign}' already has another key. Keep one row for each sign.")
    return bindings


def _binding(text: str, cooldown: float | None) -> Binding:
    word, colon, rest = (part.strip() for part in text.partition(":"))
    action = word.casefold()
    if cooldown is None:
        cooldown = _COOLDOWNS.get(action, DEFAULT_COOLDOWN)
    if not colon and action in ("arm", "disarm"):
        return Binding(action, (), cooldown)
    if colon and action == "type":
        return Binding(action, tuple(rest), cooldown)
    if colon and action == "run":
        return Binding(action, _command(rest), cooldown)
    if colon and action in ("hold", "repeat"):
        return Binding(action, _keys(rest), cooldown)
    return Binding("press", _keys(text), cooldown)


def _command(text: str) -> tuple[str, ...]:
    """Words part at spaces, and quotes join them. A backslash is only a character, as in Windows paths."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        words = [os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word for word in lexer]
    except ValueError as error:
        raise SigntrellisError(
            "the command has an unclosed quote. Put double quotes around a word that has an apostrophe."
        ) from error
    if not words:
        raise SigntrellisError("the command is missing. Write it after run:")
    if not (program := shutil.which(words[0])):
        raise SigntrellisError(
            f"'{words[0]}' is not a program that can be run. Give its full path, in quotes if it has spaces."
        )
    return program, *words[1:]


def _keys(text: str) -> tuple[str, ...]:
    # A plus sign parts two keys, unless it is the last key itself.
    keys = [_key(name.strip()) for name in re.split(r"(?<=[^+\s])\s*\+", text)]
    # People write Ctrl+C for a C without Shift.
    return tuple(key.lower() if len(keys) > 1 else key for key in keys)


def _key(name: str) -> str:
    if len(name) == 1:
        return name
    if key := _SPELLINGS.get(re.sub(r"[\s_-]|arrow", "", name.casefold())):
        return key
    problem = f"'{name}' is not a key" if name else "the key is missing"
    raise SigntrellisError(
        f"{problem}. Write a character, a name like space, left or f5, ctrl+c, "
        "hold:KEY, repeat:KEY, type:TEXT or run:COMMAND."
    )

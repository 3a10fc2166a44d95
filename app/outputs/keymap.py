"""The CSV file that says which key each sign presses."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

from ...features.errors import SigntrellisError
from ..datasets.names import known_sign, normalise_sign
from ..tables import decimal_marks, read_table

DEFAULT_COOLDOWN = 1.0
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
    action: Literal["press", "type", "arm", "disarm"]
    keys: tuple[str, ...]
    """To press: keys held together, each a character or one of `NAMED_KEYS`. To type: the characters."""
    cooldown: float


def read_key_map(path: str | Path, signs: Collection[str] | None = None) -> dict[str, Binding]:
    """Each sign's binding. Given a model's `signs`, any other sign is refused."""
    rows = read_table(path, "key map", _COLUMNS, required=[("sign",), ("key",)])
    marks = decimal_marks(rows, ["cooldown"])
    bindings = {}
    for row in rows:
        row.check_width()
        cooldown = row.seconds("cooldown", marks)
        try:
            sign = normalise_sign(row.cells["sign"])
            sign = sign if signs is None else known_sign(sign, signs)
            binding = _binding(row.cells["key"], DEFAULT_COOLDOWN if cooldown is None else cooldown)
        except SigntrellisError as error:
            raise SigntrellisError(f"{row.place}: {error}") from error
        if bindings.setdefault(sign, binding) != binding:
            raise SigntrellisError(
                f"{row.place}: '{sign}' already has another key. Keep one row for each sign."
            )
    return bindings


def _binding(text: str, cooldown: float) -> Binding:
    word = text.casefold()
    if word == "arm" or word == "disarm":
        return Binding(word, (), cooldown)
    if word.startswith("type:"):
        return Binding("type", tuple(text[len("type:") :].lstrip()), cooldown)
    # A plus sign parts two keys, unless it is the last key itself.
    keys = [_key(name.strip()) for name in re.split(r"(?<=[^+\s])\s*\+", text)]
    # People write Ctrl+C for a C without Shift.
    return Binding("press", tuple(key.lower() if len(keys) > 1 else key for key in keys), cooldown)


def _key(name: str) -> str:
    if len(name) == 1:
        return name
    if key := _SPELLINGS.get(re.sub(r"[\s_-]|arrow", "", name.casefold())):
        return key
    problem = f"'{name}' is no key" if name else "the key is missing"
    raise SigntrellisError(
        f"{problem}. Write a character, a name like space, left or f5, ctrl+c, or type:TEXT."
    )

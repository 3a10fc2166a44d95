"""Signs as key presses in whichever program has the focus, and the CSV file that maps signs to keys."""

import logging
import math
import re
from collections.abc import Collection
from pathlib import Path
from typing import Literal, NamedTuple

from ...features.errors import SigntrellisError, import_extra, located
from ..datasets import known_sign, normalise_sign
from ..tables import decimal_marks, read_table
from ..types import Detection
from .sinks import Sink

_log = logging.getLogger(__name__)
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


class KeyPresses(Sink):
    """Presses keys only while `armed`. Unless told otherwise it starts disarmed if a sign can arm it."""

    def __init__(
        self, map_path: str | Path, signs: Collection[str] | None = None, *, armed: bool | None = None
    ) -> None:
        self._bindings = read_key_map(map_path, signs)
        actions = {binding.action for binding in self._bindings.values()}
        self._arming_toggles = "disarm" not in actions
        self.armed = "arm" not in actions if armed is None else armed
        self._last_acted: dict[str, float] = {}
        try:
            self._pynput = import_extra("pynput.keyboard", "keys", map_path)
        except ImportError as error:
            raise SigntrellisError(
                f"{map_path}: keys can't be pressed without a desktop. Run this in one (on Linux, with X11)."
            ) from error
        self._keyboard = self._pynput.Controller()

    def send(self, detection: Detection) -> None:
        binding = self._bindings.get(detection.sign)
        idle = detection.emitted - self._last_acted.get(detection.sign, -math.inf)
        if not binding or idle < binding.cooldown:
            return
        if binding.action in ("arm", "disarm"):
            self.armed = binding.action == "arm" and not (self.armed and self._arming_toggles)
            _log.warning("Key presses are %s.", "on" if self.armed else "off")
        elif self.armed:
            self._press(binding)
        else:
            return
        self._last_acted[detection.sign] = detection.emitted

    def _press(self, binding: Binding) -> None:
        keyboard = self._keyboard
        try:
            if binding.action == "type":
                keyboard.type("".join(binding.keys))
                return
            *held, last = (key if len(key) == 1 else self._pynput.Key[key] for key in binding.keys)
            with keyboard.pressed(*held):
                keyboard.tap(last)
        except (keyboard.InvalidKeyException, keyboard.InvalidCharacterException):
            _log.warning("This keyboard can't press %s. Change the key map.", "+".join(binding.keys))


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
            binding = _binding(row.cells["key"], DEFAULT_COOLDOWN if cooldown is None else cooldown)
            if bindings.setdefault(sign, binding) != binding:
                raise SigntrellisError(f"'{sign}' already has another key. Keep one row for each sign.")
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
    problem = f"'{name}' is not a key" if name else "the key is missing"
    raise SigntrellisError(
        f"{problem}. Write a character, a name like space, left or f5, ctrl+c, or type:TEXT."
    )

"""Signs as key presses in whichever program has the focus."""

import logging
import math
from collections.abc import Collection
from pathlib import Path

from ...features.errors import SigntrellisError
from ...features.extras import import_extra
from ..types import Detection
from .keymap import Binding, read_key_map
from .sinks import Sink

_log = logging.getLogger(__name__)


class KeyPresses(Sink):
    """Presses keys only while `armed`. Unless told otherwise it starts disarmed if a sign can arm it."""

    def __init__(
        self, map_path: str | Path, signs: Collection[str] | None = None, *, armed: bool | None = None
    ) -> None:
        self._bindings = read_key_map(map_path, signs)
        actions = {binding.action: sign for sign, binding in self._bindings.items()}
        self.arming_sign = actions.get("arm")
        self._arming_toggles = "disarm" not in actions
        self.armed = self.arming_sign is None if armed is None else armed
        self._last_acted: dict[str, float] = {}
        try:
            self._pynput = import_extra("pynput.keyboard", "keys", map_path)
        except ImportError as error:
            raise SigntrellisError(
                f"{map_path}: keys can't be pressed without a desktop. Run this in one (on Linux, with X11)."
            ) from error
        self._keyboard = self._pynput.Controller()

    def toggle_armed(self) -> bool:
        self.armed = not self.armed
        return self.armed

    def send(self, detection: Detection) -> None:
        binding = self._bindings.get(detection.sign)
        if (
            not binding
            or detection.emitted - self._last_acted.get(detection.sign, -math.inf) < binding.cooldown
        ):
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

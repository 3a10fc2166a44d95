"""Signs as key presses in whichever program has the focus."""

import json
import logging
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from ...features.errors import SigntrellisError, import_extra
from ..types import Detection
from .key_map import KEY_ACTIONS, Binding
from .sinks import Actor

_log = logging.getLogger(__name__)


class KeyPresses(Actor):
    """Presses the keys of the `bindings` that were read from `map_path`."""

    def __init__(self, bindings: Mapping[str, Binding], map_path: str | Path) -> None:
        self._bindings = {sign: it for sign, it in bindings.items() if it.action in KEY_ACTIONS}
        try:
            self._pynput = import_extra("pynput.keyboard", "keys", map_path)
        except ImportError as error:
            raise SigntrellisError(
                f"{map_path}: keys can't be pressed without a desktop. Run this in one (on Linux, with X11)."
            ) from error
        # HIServices comes with pynput, which asks it only before listening to keys.
        if sys.platform == "darwin" and not import_module("HIServices").AXIsProcessTrusted():
            _log.warning(
                "macOS will drop the key presses. Allow your terminal in System Settings > "
                "Privacy & Security > Accessibility, and start again."
            )
        self._keyboard = self._pynput.Controller()
        self._down: list[Any] = []
        self._pressed_at = 0.0
        self._guard = _start_guard() if any(it.action == "hold" for it in bindings.values()) else None

    def wants(self, sign: str) -> bool:
        return sign in self._bindings

    def send(self, detection: Detection) -> None:
        binding, self._pressed_at = self._bindings[detection.sign], detection.emitted
        with self._warning_if_invalid(binding):
            if binding.action == "type":
                self._keyboard.type("".join(binding.arguments))
            elif binding.action == "hold":
                keys = [self._key(name, physical=True) for name in binding.arguments]
                self._tell_guard(keys)
                for key in keys:
                    self._keyboard.press(key)
                    self._down.append(key)
            else:
                *modifiers, last = map(self._key, binding.arguments)
                with self._keyboard.pressed(*modifiers):
                    self._keyboard.tap(last)

    def hold(self, detection: Detection, now: float) -> None:
        binding = self._bindings[detection.sign]
        if binding.action == "repeat" and now - self._pressed_at >= binding.cooldown:
            self.send(detection._replace(emitted=now))

    def release(self, detection: Detection) -> None:
        self._release_all()

    def close(self) -> None:
        self._release_all()
        if self._guard:
            self._guard.communicate()

    def _release_all(self) -> None:
        while self._down:
            self._keyboard.release(self._down.pop())
        self._tell_guard([])

    def _key(self, name: str, *, physical: bool = False) -> Any:
        if len(name) > 1:
            return self._pynput.Key[name]
        # On X11, pynput sends a character to one window. Only a key that is named by its keysym stays down.
        if physical and sys.platform == "linux" and name.isascii() and name.isalnum():
            return self._pynput.KeyCode.from_vk(ord(name.lower()))
        return self._pynput.KeyCode.from_char(name)

    def _tell_guard(self, keys: Sequence[Any]) -> None:
        if self._guard and self._guard.stdin:
            names = [key.name if isinstance(key, self._pynput.Key) else [key.vk, key.char] for key in keys]
            with suppress(OSError):  # A service manager stops every process at once.
                self._guard.stdin.write(f"{json.dumps(names)}\n".encode())

    @contextmanager
    def _warning_if_invalid(self, binding: Binding) -> Iterator[None]:
        try:
            yield
        except (self._keyboard.InvalidKeyException, self._keyboard.InvalidCharacterException):
            _log.warning("This keyboard can't press %s. Change the key map.", "+".join(binding.arguments))


def _start_guard() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("key_guard.py"))],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Out of reach of Ctrl-C, and of the terminal's closing.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )

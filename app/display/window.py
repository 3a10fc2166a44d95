"""A window, and what the user does in it."""

import os
import sys
from itertools import product
from typing import Literal, NamedTuple, Self

import pygame

from ...features.errors import SigntrellisError
from . import theme
from .canvas import Canvas, painting

UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")
"""What SDL falls back on when there is no screen."""


class NoDisplayError(SigntrellisError):
    """There is no screen, or it refuses to open a window."""


class Input(NamedTuple):
    kind: Literal["close", "key", "text"]
    value: str = ""
    """A key's name, such as "q" or "escape", or the text that was typed."""


class Window:
    """For the main thread only. `size` is in points; `instead` is the advice if there is no display."""

    def __init__(self, title: str, size: tuple[int, int], *, instead: str) -> None:
        self._size = size
        _start_video(instead)
        desktop = pygame.display.get_desktop_sizes()[0]
        fit = min(1.0, 0.96 * desktop[0] / size[0], 0.9 * desktop[1] / size[1])
        try:
            fitted = round(size[0] * fit), round(size[1] * fit)
            self._window = pygame.Window(title, fitted, resizable=True, allow_high_dpi=True)
            self._window.get_surface()
        except pygame.error as error:
            pygame.display.quit()
            raise NoDisplayError(f"A window can't be opened ({error}). {instead}") from error
        self._window.minimum_size = (size[0] // 3, size[1] // 3)
        self._window.set_icon(_icon())
        self.accept_text(False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._window.destroy()
        pygame.display.quit()

    def canvas(self) -> Canvas:
        surface = self._window.get_surface()
        return Canvas(surface, min(surface.width / self._size[0], surface.height / self._size[1]))

    def flip(self) -> None:
        self._window.flip()

    def accept_text(self, wanted: bool) -> None:
        """Only while a name is being typed: an input method would otherwise swallow the command keys."""
        if wanted:
            pygame.key.start_text_input()
            pygame.key.set_repeat(400, 40)
        else:
            pygame.key.stop_text_input()
            pygame.key.set_repeat()

    def inputs(self) -> list[Input]:
        """What has happened since the last call."""
        return [found for event in pygame.event.get() if (found := _read_event(event))]


def _read_event(event: pygame.Event) -> Input | None:
    if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
        return Input("close")
    if event.type == pygame.TEXTINPUT:
        return Input("text", event.text)
    if event.type != pygame.KEYDOWN:
        return None
    if event.key == pygame.K_c and event.mod & pygame.KMOD_CTRL:
        return Input("close")
    if event.key == pygame.K_v and event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
        return Input("text", " ".join(pygame.scrap.get_text().split()))
    name = pygame.key.name(event.key, use_compat=False).lower()
    if not name.isascii() and pygame.KSCAN_A <= event.scancode <= pygame.KSCAN_Z:
        name = chr(ord("a") + event.scancode - pygame.KSCAN_A)  # A Cyrillic, Greek or Arabic layout.
    return Input("key", "return" if event.key == pygame.K_KP_ENTER else name)


def _start_video(instead: str) -> None:
    problem = NoDisplayError(f"There is no display to open a window on. {instead}")
    os.environ.setdefault("SDL_IME_SHOW_UI", "1")  # Input methods draw their own candidates.
    # Sizes in points and a surface in pixels, as on a Mac. Otherwise Windows stretches a small picture.
    os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")
    if sys.platform == "linux":
        if not any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")):
            raise problem
        if os.environ.get("DISPLAY"):
            os.environ.setdefault("SDL_VIDEODRIVER", "x11")
            # Shared memory is cheaper than passing each finished picture through OpenGL.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    try:
        pygame.display.init()
    except pygame.error as error:
        raise problem from error
    driver = pygame.display.get_driver()
    if driver in UNSEEN_DRIVERS and driver != os.environ.get("SDL_VIDEODRIVER"):
        pygame.display.quit()
        raise problem


def _icon() -> pygame.Surface:
    """The best path through a trellis."""
    canvas = Canvas(pygame.Surface((64, 64), depth=32))
    with painting(canvas, canvas.bounds, theme.PANEL) as brush:
        for node in product((16, 32, 48), repeat=2):
            brush.stroke([node], 6, theme.FAINT)
        brush.stroke([(16, 48), (32, 16), (48, 32)], 7, theme.MINT)
    return canvas.surface

"""How a sign is made: a figure that plays a model's mean poses, in a window or as a GIF."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import pygame
from PIL import Image

from ...features.io.files import atomic_path
from ...features.recording import Recording
from . import theme
from .canvas import Box, Canvas
from .figure import Framing, draw_figure
from .widgets import FOOTER, MARGIN, RADIUS, draw_keys
from .window import Window

WINDOW_SIZE = (720, 700)
GIF_SIZE = (480, 500)
HEADER = 76
RATE = 25
SPEED = 0.6
"""Slower than life, so that it can be followed."""
PAUSE = 0.5
"""Seconds at the first pose and at the last."""

KEYS = (("←", "Previous"), ("→", "Next"), ("Space", "Pause"), ("Q", "Quit"))


class Animation:
    def __init__(self, sign: str, poses: Recording) -> None:
        self.sign = sign
        self._poses = poses.from_start()
        self._framing = Framing.around(poses)
        self._motion = max(float(self._poses.time[-1]) / SPEED, 1 / RATE)
        self.frames = round((self._motion + 2 * PAUSE) * RATE)

    def draw(self, canvas: Canvas, card: Box, frame: int, aside: str = "") -> None:
        progress = min(max((frame % self.frames / RATE - PAUSE) / self._motion, 0.0), 1.0)
        stage = Box(card.left, card.top + HEADER, card.width, card.height - HEADER - 5)
        canvas.surface.fill(theme.NIGHT)
        canvas.surface.fill(theme.PANEL, canvas.pixels(card))
        draw_figure(canvas, self._poses.at(progress * self._poses.time[-1]), self._framing, stage)
        canvas.text(self.sign, (card.left + 24, card.top + 34), 28, bold=True, width=card.width - 140)
        canvas.text(
            "As in a mirror: green is your main hand", (card.left + 24, card.top + 64), 13, theme.MUTED
        )
        canvas.text(aside, (card.right - 24, card.top + 36), 14, theme.MUTED, align=1)
        canvas.surface.fill(theme.RAISED, canvas.pixels(Box(stage.bottomleft, (card.width, 5))))
        canvas.surface.fill(theme.MINT, canvas.pixels(Box(stage.bottomleft, (card.width * progress, 5))))


def write_gif(path: Path, animation: Animation) -> None:
    canvas = Canvas(pygame.Surface(GIF_SIZE, depth=32))
    pictures = []
    for frame in range(animation.frames):
        animation.draw(canvas, canvas.bounds, frame)
        picture = Image.frombytes("RGB", GIF_SIZE, pygame.image.tobytes(canvas.surface, "RGB"))
        pictures.append(picture.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    with atomic_path(path) as scratch:
        pictures[0].save(
            scratch, "GIF", save_all=True, append_images=pictures[1:], duration=1000 // RATE, loop=0
        )


def play(signs: Sequence[str], first: str, poses_of: Callable[[str], Recording]) -> None:
    """Loop `first` in a window; the arrow keys go through the other signs."""
    index, frame, playing = signs.index(first), 0, True
    animation = Animation(first, poses_of(first))
    with Window(
        "signtrellis", WINDOW_SIZE, instead="Add -o sign.gif to write an animation instead."
    ) as window:
        while True:
            due = time.monotonic() + 1 / RATE
            for event in window.inputs():
                if event.kind == "close" or event.value in ("q", "escape"):
                    return
                playing ^= event.value == "space"
                if event.value in ("left", "right"):
                    index = (index + (1 if event.value == "right" else -1)) % len(signs)
                    animation, frame, playing = Animation(signs[index], poses_of(signs[index])), 0, True
            canvas = window.canvas()
            card = Box(
                MARGIN, MARGIN, canvas.bounds.width - 2 * MARGIN, canvas.bounds.height - MARGIN - FOOTER
            )
            animation.draw(canvas, card, frame, f"{index + 1} of {len(signs)}")
            canvas.round_corners(card, RADIUS, theme.NIGHT)
            draw_keys(canvas, KEYS)
            window.flip()
            frame += playing
            time.sleep(max(0.0, due - time.monotonic()))

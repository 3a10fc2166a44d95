"""How a sign is made: a figure and close-ups that play its demonstration, in a window or as a GIF."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import pygame
from PIL import Image

from ...features.io.files import atomic_path
from ...features.recording import Recording
from . import theme
from .canvas import Box, Canvas
from .close_up import CloseUp
from .figure import Framing, draw_figure
from .playback import Playback
from .widgets import FOOTER, MARGIN, RADIUS, draw_keys, draw_progress
from .window import Window

WINDOW_SIZE = (960, 700)
GIF_SIZE = (720, 500)
HEADER = 76
RATE = 25

KEYS = (
    ("←", "Previous"),
    ("→", "Next"),
    ("Space", "Pause"),
    ("S", "Slow motion"),
    (",  .", "Step"),
    ("Q", "Quit"),
)


class Animation:
    """`poses` are right-handed."""

    def __init__(self, sign: str, poses: Recording, *, left_handed: bool = False) -> None:
        self.sign, self.duration = sign, float(poses.time[-1] - poses.time[0])
        self._poses = (poses.mirrored() if left_handed else poses).from_start()
        self._framing, self._close_up = Framing.around(self._poses), CloseUp(self._poses)
        self._legend = f"As in a mirror: {'blue' if left_handed else 'green'} is your main hand"

    def draw(self, canvas: Canvas, card: Box, progress: float, aside: str = "") -> None:
        moment, side = progress * self.duration, round(0.5 * card.width)
        stage = Box(card.left, card.top + HEADER, card.width - side, card.height - HEADER - 5)
        canvas.surface.fill(theme.PANEL, canvas.pixels(card))
        draw_figure(canvas, self._poses.at(moment), self._framing, stage)
        self._close_up.draw(canvas, Box(stage.right, stage.top, side, stage.height), moment)
        canvas.text(self.sign, (card.left + 24, card.top + 34), 28, bold=True, width=card.width - 240)
        canvas.text(self._legend, (card.left + 24, card.top + 64), 13, theme.MUTED)
        canvas.text(aside, (card.right - 24, card.top + 36), 14, theme.MUTED, align=1)
        draw_progress(canvas, Box(stage.bottomleft, (card.width, 5)), progress)


def write_gif(path: Path, animation: Animation) -> None:
    canvas, playback = Canvas(pygame.Surface(GIF_SIZE, depth=32)), Playback(animation.duration)
    pictures = []
    for _ in range(round(playback.period * RATE)):
        animation.draw(canvas, canvas.bounds, playback.progress)
        playback.advance(1 / RATE)
        picture = Image.frombytes("RGB", GIF_SIZE, pygame.image.tobytes(canvas.surface, "RGB"))
        pictures.append(picture.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    with atomic_path(path) as scratch:
        pictures[0].save(
            scratch, "GIF", save_all=True, append_images=pictures[1:], duration=1000 // RATE, loop=0
        )


def play(signs: Sequence[str], first: str, animation_of: Callable[[str], Animation]) -> None:
    """Loop `first` in a window; the arrow keys go through the other signs."""
    index, animation = signs.index(first), animation_of(first)
    playback = Playback(animation.duration)
    with Window(
        "signtrellis", WINDOW_SIZE, instead="Add -o sign.gif to write an animation instead."
    ) as window:
        while True:
            began = time.monotonic()
            for event in window.inputs():
                if event.kind == "close" or event.value in ("q", "escape"):
                    return
                playback.press(event.value)
                if event.value in ("left", "right"):
                    index = (index + (1 if event.value == "right" else -1)) % len(signs)
                    animation = animation_of(signs[index])
                    playback.restart(animation.duration)
            canvas = window.canvas()
            card = Box(
                MARGIN, MARGIN, canvas.bounds.width - 2 * MARGIN, canvas.bounds.height - MARGIN - FOOTER
            )
            canvas.surface.fill(theme.NIGHT)
            animation.draw(
                canvas, card, playback.progress, f"{playback.status}     {index + 1} of {len(signs)}"
            )
            canvas.round_corners(card, RADIUS, theme.NIGHT)
            draw_keys(canvas, KEYS)
            window.flip()
            time.sleep(max(0.0, began + 1 / RATE - time.monotonic()))
            playback.advance(time.monotonic() - began)

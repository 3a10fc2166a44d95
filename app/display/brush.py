"""Thick, rounded strokes. pygame can't smooth their edges, so they are painted large and scaled down."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import pygame

from .canvas import Box, Canvas, Point
from .theme import Colour

_MOST_PIXELS = 2_000_000
"""Beyond this, pixels are fine enough to go without."""


class Brush:
    def __init__(self, surface: pygame.Surface, corner: Point, scale: float) -> None:
        self._surface, self._corner, self._scale = surface, pygame.Vector2(*corner), scale

    def polygon(self, points: Sequence[Point], colour: Colour) -> None:
        pygame.draw.polygon(self._surface, colour, self._pixels(points))

    def stroke(self, points: Sequence[Point], width: float, colour: Colour) -> None:
        """A line through `points`, with round joints and ends. One point makes a disc."""
        pixels, radius = self._pixels(points), max(1, round(width * self._scale / 2))
        for start, end in pairwise(pixels):
            if start != end:
                side = (end - start).normalize().rotate(90) * (radius - 0.5)
                pygame.draw.polygon(
                    self._surface, colour, [start + side, end + side, end - side, start - side]
                )
        for pixel in pixels:
            pygame.draw.circle(self._surface, colour, (pixel.x + 0.5, pixel.y + 0.5), radius)

    def _pixels(self, points: Sequence[Point]) -> list[pygame.Vector2]:
        return [(pygame.Vector2(*point) - self._corner) * self._scale for point in points]


@contextmanager
def painting(canvas: Canvas, box: Box, background: Colour) -> Iterator[Brush]:
    """Paint over `box`, in the canvas's points."""
    area = canvas.pixels(box)
    factor = 2 if 4 * area.width * area.height <= _MOST_PIXELS else 1
    large = pygame.Surface((factor * area.width, factor * area.height), 0, canvas.surface)
    large.fill(background)
    yield Brush(large, box.topleft, factor * canvas.scale)
    canvas.surface.blit(pygame.transform.smoothscale(large, area.size), area)

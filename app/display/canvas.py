"""Drawing in points rather than pixels, so that a layout holds at any window size."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pygame

from .text import render_text
from .theme import BRIGHT, Colour

Point = Sequence[float]
Box = pygame.FRect

_MOST_PIXELS = 2_000_000
"""The largest area that a brush supersamples. Beyond it, pixels are fine enough."""


@lru_cache(maxsize=96)
def _rounded(size: tuple[int, int], radius: int, colour: Colour, alpha: int) -> pygame.Surface:
    """A box with smooth corners; pygame's own are jagged."""
    corner = max(min(radius, size[0] // 2, size[1] // 2), 0.5)
    # How far each column and row lies outside the box that the corners' centres span.
    x, y = (np.maximum(abs(np.arange(side) + 0.5 - side / 2) - (side / 2 - corner), 0) for side in size)
    box = pygame.Surface(size, pygame.SRCALPHA)
    box.fill(colour)
    pygame.surfarray.pixels_alpha(box)[:] = alpha * np.clip(corner + 0.5 - np.hypot(x[:, None], y), 0, 1)
    return box


@lru_cache(maxsize=4)
def _corner_mask(radius: int, colour: Colour) -> pygame.Surface:
    mask = _rounded((2 * radius, 2 * radius), radius, colour, 255).copy()
    alpha = pygame.surfarray.pixels_alpha(mask)
    np.subtract(255, alpha, out=alpha)
    return mask


class Canvas:
    """A surface on which one point is `scale` pixels."""

    def __init__(self, surface: pygame.Surface, scale: float = 1.0) -> None:
        self.surface = surface
        self.scale = scale
        self.bounds = Box(0, 0, surface.width / scale, surface.height / scale)

    def pixels(self, box: Box) -> pygame.Rect:
        return pygame.Rect([round(value * self.scale) for value in box])

    def box(self, box: Box, colour: Colour, radius: float = 0, opacity: float = 1.0) -> None:
        area = self.pixels(box)
        if area.width <= 0 or area.height <= 0:
            return
        if opacity < 1 or area.height < 64:
            size = (area.width, area.height)
            self.surface.blit(_rounded(size, round(radius * self.scale), colour, round(255 * opacity)), area)
        else:  # Filling is several times cheaper than blending.
            behind = self.surface.get_at(area.clip(self.surface.get_rect()).topleft)
            self.surface.fill(colour, area)
            self.round_corners(box, radius, (behind.r, behind.g, behind.b))

    def round_corners(self, box: Box, radius: float, behind: Colour) -> None:
        """Round off what has been drawn in `box`."""
        area, size = self.pixels(box), round(radius * self.scale)
        for right, bottom in ((0, 0), (0, 1), (1, 0), (1, 1)) if size else ():
            corner = (area.right - size if right else area.left, area.bottom - size if bottom else area.top)
            self.surface.blit(_corner_mask(size, behind), corner, (right * size, bottom * size, size, size))

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        pygame.draw.aacircle(self.surface, colour, self._point(centre), max(1.0, radius * self.scale))

    def line(self, start: Point, end: Point, width: float, colour: Colour) -> None:
        thickness = max(1, round(width * self.scale))
        pygame.draw.aaline(self.surface, colour, self._point(start), self._point(end), thickness)

    def text_width(self, text: str, size: float, *, bold: bool = False, width: float | None = None) -> float:
        return self._render(text, size, BRIGHT, bold, width).width / self.scale

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: Colour = BRIGHT,
        *,
        bold: bool = False,
        align: float = 0.0,
        width: float | None = None,
    ) -> float:
        """Write a line at its left (`align` 0), centre (0.5) or right (1) point. Returns where it ends."""
        picture = self._render(text, size, colour, bold, width)
        x, y = self._point(at)
        left = round(x - align * picture.width)
        self.surface.blit(picture, (left, round(y - picture.height / 2)))
        return (left + picture.width) / self.scale

    def _render(
        self, text: str, size: float, colour: Colour, bold: bool, width: float | None
    ) -> pygame.Surface:
        limit = None if width is None else round(width * self.scale)
        return render_text(text, max(1, round(size * self.scale)), colour, bold=bold, width=limit)

    def _point(self, point: Point) -> tuple[float, float]:
        return point[0] * self.scale, point[1] * self.scale


class Brush:
    """Thick, rounded strokes. pygame can't smooth their edges, so they are painted large and scaled down."""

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

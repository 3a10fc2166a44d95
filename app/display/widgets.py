"""Pieces that several screens share."""

from collections.abc import Sequence

from ..messages import Notice
from . import theme
from .canvas import Box, Canvas, Point

MARGIN = 16
RADIUS = 14
FOOTER = 52
TONES = {"plain": theme.MUTED, "good": theme.MINT, "warning": theme.AMBER, "recording": theme.CORAL}


def draw_notice(canvas: Canvas, notice: Notice, centre: Point, room: float, size: float = 16) -> None:
    """A pill with a coloured dot."""
    room -= 4 * size
    pill = Box(0, 0, canvas.text_width(notice.text, size, width=room) + 3.2 * size, 2.4 * size)
    pill.center = centre
    canvas.box(pill, theme.NIGHT, pill.height / 2, 0.86)
    canvas.disc((pill.left + 1.2 * size, pill.centery), 0.28 * size, TONES[notice.tone])
    canvas.text(notice.text, (pill.left + 2.1 * size, pill.centery), size, width=room)


def draw_captions(canvas: Canvas, signs: Sequence[str], stage: Box) -> None:
    """Subtitles along the bottom of `stage`: the newest sign bright, and as many before it as fit."""
    size, gap, padding = 32, 16, 22
    room = stage.width - 2 * (MARGIN + padding)
    shown: list[tuple[str, float]] = []
    total = -gap
    for sign in reversed(signs):
        width = canvas.text_width(sign, size, bold=True, width=room)
        if shown and total + gap + width > room:
            break
        shown.append((sign, width))
        total += gap + width
    if not shown:
        return
    band = Box(0, 0, total + 2 * padding, 62)
    band.midbottom = (stage.centerx, stage.bottom - 22)
    canvas.box(band, theme.NIGHT, RADIUS, 0.86)
    right = band.right - padding
    for age, (sign, width) in enumerate(shown):
        colour = theme.MUTED if age else theme.BRIGHT
        canvas.text(sign, (right, band.centery), size, colour, bold=True, align=1, width=room)
        right -= width + gap


def draw_progress(canvas: Canvas, bar: Box, share: float) -> None:
    canvas.surface.fill(theme.RAISED, canvas.pixels(bar))
    canvas.surface.fill(theme.MINT, canvas.pixels(Box(bar.topleft, (bar.width * share, bar.height))))


def draw_keys(canvas: Canvas, keys: Sequence[tuple[str, str]]) -> float:
    """Key caps with their meanings, along the footer. Returns where they end."""
    left, middle = float(MARGIN), canvas.bounds.bottom - FOOTER / 2
    for key, meaning in keys:
        cap = Box(left, middle - 12, max(24, canvas.text_width(key, 12, bold=True) + 14), 24)
        canvas.box(cap, theme.RAISED, 6)
        canvas.text(key, cap.center, 12, bold=True, align=0.5)
        left = canvas.text(meaning, (cap.right + 8, middle), 14, theme.MUTED) + 22
    return left

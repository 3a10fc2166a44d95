"""Figures that play side by side: the candidates for a sign, or the takes of one."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from ...features.recording import Recording
from ..messages import Notice
from . import theme
from .canvas import Box, Canvas
from .figure import Framing, draw_figure
from .widgets import RADIUS, TONES

SIDE_BY_SIDE = 3
HEADER, LABEL, GAP = 40, 44, 10
PAUSE = 0.5
"""Seconds at the first pose and at the last."""


class Player(NamedTuple):
    name: str
    note: Notice
    recording: Recording
    """On a clock that begins at zero."""
    framing: Framing

    @classmethod
    def of(cls, name: str, note: Notice, recording: Recording) -> Self:
        return cls(name, note, recording.from_start(), Framing.around(recording))


class Gallery(NamedTuple):
    """What the players show at one moment."""

    title: str
    aside: str
    players: Sequence[Player]
    """At most `SIDE_BY_SIDE`."""
    played: float
    """Seconds. The players start together, and again when the longest has ended."""
    selected: int | None = None


def draw_gallery(canvas: Canvas, gallery: Gallery, box: Box) -> None:
    """Draw the title, and the players under it."""
    middle = box.top + HEADER / 2
    room = box.width - canvas.text_width(gallery.aside, 13) - 24
    canvas.text(gallery.title, (box.left + 4, middle), 17, bold=True, width=room)
    canvas.text(gallery.aside, (box.right - 4, middle), 13, theme.MUTED, align=1)
    longest = max((float(player.recording.time[-1]) for player in gallery.players), default=0.0)
    moment, step = gallery.played % (longest + 2 * PAUSE) - PAUSE, (box.width + GAP) / SIDE_BY_SIDE
    for place, player in enumerate(gallery.players):
        card = Box(box.left + place * step, box.top + HEADER, step - GAP, box.height - HEADER)
        _draw_player(canvas, player, card, moment, selected=place == gallery.selected)


def _draw_player(canvas: Canvas, player: Player, card: Box, moment: float, *, selected: bool) -> None:
    edge, inner = theme.BRIGHT if selected else theme.PANEL, card.inflate(-6, -6)
    stage = Box(inner.left, inner.top, inner.width, inner.height - LABEL)
    seconds = float(player.recording.time[-1])
    moment = min(max(moment, 0.0), seconds)
    canvas.surface.fill(edge, canvas.pixels(card))
    canvas.surface.fill(theme.PANEL, canvas.pixels(inner))
    draw_figure(canvas, player.recording.at(moment), player.framing, stage)
    for share, colour in ((1.0, theme.RAISED), (moment / max(seconds, 1e-6), theme.MUTED)):
        canvas.surface.fill(colour, canvas.pixels(Box(stage.bottomleft, (stage.width * share, 3))))
    middle, (note, tone) = inner.bottom - LABEL / 2 + 1, player.note
    room = inner.width - canvas.text_width(note, 13) - 32
    canvas.text(player.name, (inner.left + 12, middle), 18, bold=True, width=room)
    canvas.text(note, (inner.right - 12, middle), 13, TONES[tone], align=1)
    canvas.round_corners(inner, RADIUS - 3, edge)
    canvas.round_corners(card, RADIUS, theme.NIGHT)

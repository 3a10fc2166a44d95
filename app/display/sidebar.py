"""The panel beside the picture: beliefs and recent signs, or the course of a lesson."""

from collections.abc import Sequence

from ..messages import LessonView
from ..types import BACKGROUND, Belief, Detection
from . import theme
from .canvas import Box, Canvas
from .view import View
from .widgets import RADIUS, draw_segments

PADDING = 20
BARS = 4
WORTH_SHOWING = 0.01
UNDER_WAY = 0.25
"""The belief from which a sign's states light up."""

SIGN_STEPS = (
    ("Start with your hands down", "or out of the picture."),
    ("Make the sign once", "at your usual speed."),
    ("Lower your hands", "or hold a still pose for a moment."),
)
BACKGROUND_STEPS = (
    ("Move as you usually do", "Type, drink, scratch your nose."),
    ("Keep your hands in view", "but make none of your signs."),
)


def draw_sidebar(canvas: Canvas, view: View, panel: Box) -> None:
    canvas.box(panel, theme.PANEL, RADIUS)
    inner = panel.inflate(-2 * PADDING, -2 * PADDING)
    canvas.text("signtrellis", (inner.left, inner.top + 10), 20, bold=True, width=inner.width)
    canvas.text(view.subtitle, (inner.left, inner.top + 35), 13, theme.MUTED, width=inner.width)
    canvas.box(Box(inner.left, inner.top + 60, inner.width, 1), theme.RAISED)
    rest = Box(inner.left, inner.top + 84, inner.width, inner.height - 84)
    if view.lesson:
        _draw_lesson(canvas, view.lesson, rest)
    else:
        _draw_belief(canvas, view.belief, rest)
        _draw_history(canvas, view.history, Box(rest.left, rest.top + 290, rest.width, rest.height - 290))


def _heading(canvas: Canvas, text: str, box: Box, top: float, aside: str = "") -> None:
    canvas.text(text.upper(), (box.left, top), 11, theme.MUTED, bold=True)
    canvas.text(aside, (box.right, top), 12, theme.MUTED, align=1)


def _draw_belief(canvas: Canvas, belief: Belief | None, box: Box) -> None:
    leading = belief.leading if belief and belief.leading and belief.leading[0][1] >= WORTH_SHOWING else []
    _heading(canvas, "Being signed now", box, box.top)
    for rank in range(BARS):
        middle = box.top + 30 + 44 * rank
        track = Box(box.left, middle + 14, box.width, 6)
        canvas.box(track, theme.RAISED, 3)
        if rank < len(leading):
            sign, probability = leading[rank]
            ink, paint = (theme.MUTED, theme.FAINT) if rank else (theme.BRIGHT, theme.MINT)
            canvas.text(sign, (box.left, middle), 16, ink, bold=not rank, width=box.width - 52)
            canvas.text(f"{probability:.0%}", (box.right, middle), 14, ink, align=1)
            canvas.box(Box(track.topleft, (max(6, track.width * probability), 6)), paint, 3)
        elif not rank:
            canvas.text("no sign", (box.left, middle), 16, theme.FAINT)

    top, row = box.top + 218, Box(box.left, box.top + 238, box.width, 14)
    if belief and leading and leading[0].probability >= UNDER_WAY:
        _heading(canvas, "Progress", box, top, f"state {round(belief.state) + 1} of {belief.states}")
        draw_segments(canvas, row, belief.states, belief.state + 1, theme.MINT)
    else:
        _heading(canvas, "Progress", box, top)
        canvas.box(row, theme.RAISED, 3)


def _draw_history(canvas: Canvas, history: Sequence[Detection], box: Box) -> None:
    _heading(canvas, "Recognised", box, box.top)
    if not history:
        canvas.text("nothing yet", (box.left, box.top + 28), 15, theme.FAINT)
    rows = int((box.height - 10) // 27)
    for age, detection in enumerate(list(reversed(history))[:rows]):
        middle, ink = box.top + 28 + 27 * age, theme.MUTED if age else theme.BRIGHT
        canvas.text(detection.sign, (box.left, middle), 15, ink, width=box.width - 52)
        canvas.text(f"{detection.confidence:.0%}", (box.right, middle), 14, ink, align=1)


def _draw_lesson(canvas: Canvas, lesson: LessonView, box: Box) -> None:
    background = lesson.sign == BACKGROUND
    _heading(canvas, "Teaching", box, box.top)
    name = "not signing" if background else lesson.sign
    canvas.text(name, (box.left, box.top + 36), 30, theme.MINT, bold=True, width=box.width)
    _heading(canvas, "Takes", box, box.top + 88, f"{lesson.taken} of {lesson.takes}")
    draw_segments(canvas, Box(box.left, box.top + 108, box.width, 14), lesson.takes, lesson.taken, theme.MINT)
    _heading(canvas, "How", box, box.top + 162)
    for index, (step, detail) in enumerate(BACKGROUND_STEPS if background else SIGN_STEPS):
        middle = box.top + 196 + 58 * index
        canvas.disc((box.left + 12, middle + 8), 12, theme.RAISED)
        canvas.text(str(index + 1), (box.left + 12, middle + 8), 12, bold=True, align=0.5)
        canvas.text(step, (box.left + 36, middle), 15, width=box.width - 36)
        canvas.text(detail, (box.left + 36, middle + 21), 13, theme.MUTED, width=box.width - 36)
    canvas.text("Only landmarks are saved, never video.", (box.left, box.bottom - 6), 12, theme.MUTED)

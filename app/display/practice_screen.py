"""The practice window's layout: the model beside the learner, the verdict under them, and the summary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...features.normalise import RATE
from ...features.recording import Landmarks, Recording
from ..messages import Notice
from ..practice.advice import Advice
from ..practice.rounds import Result, headline, outcome
from . import theme
from .canvas import Box, Canvas
from .close_up import CloseUp
from .figure import Framing, draw_figure
from .live_screen import draw_signer
from .marks import draw_marks
from .widgets import FOOTER, MARGIN, RADIUS, TONES, draw_keys, draw_notice, draw_progress

SIZE = (1116, 700)
HEADER, VERDICT, INSET = 56, 118, 140
MOST_ADVICE, SUMMARY_ROWS = 3, 14
KEYS = (("→", "Next sign"), ("Space", "Pause"), ("S", "Slow motion"), (",  .", "Step"), ("Q", "Finish"))


class Figures(NamedTuple):
    """The model, and perhaps an attempt on the same clock and at the same size."""

    model: Recording
    attempt: Recording | None
    framing: Framing
    close_up: CloseUp
    """Sized for the model's hands."""

    @classmethod
    def of(cls, model: Recording, attempt: Recording | None = None) -> "Figures":
        hands = np.concatenate([it.hands for it in (model, attempt) if it])
        both = Recording(np.arange(len(hands)) / RATE, hands, np.tile(model.face[0], (len(hands), 1)))
        return cls(model, attempt, Framing.around(both), CloseUp(model))


class PracticeView(NamedTuple):
    sign: str
    aside: str
    figures: Figures
    progress: float
    headline: Notice
    advice: Sequence[Advice]
    image: np.ndarray | None = None
    """BGR, not mirrored. Without one, `landmarks` are drawn as a figure."""
    landmarks: Landmarks | None = None
    notice: Notice | None = None


def draw_practice_screen(canvas: Canvas, view: PracticeView) -> None:
    bounds, figures = canvas.bounds, view.figures
    width, height = (bounds.width - 3 * MARGIN) / 2, bounds.height - HEADER - VERDICT - FOOTER - MARGIN
    left, right = (Box(x, HEADER, width, height) for x in (MARGIN, width + 2 * MARGIN))
    canvas.surface.fill(theme.NIGHT)
    canvas.text(view.sign, (MARGIN + 4, HEADER / 2), 30, bold=True, width=width)
    canvas.text(view.aside, (right.right - 4, HEADER / 2), 14, theme.MUTED, align=1)

    moment = view.progress * float(figures.model.time[-1])
    _draw_poses(canvas, figures.model, figures, left, moment)
    canvas.surface.set_clip(canvas.pixels(right))
    if figures.attempt:
        _draw_poses(canvas, figures.attempt, figures, right, moment)
        for advice in view.advice[:MOST_ADVICE]:
            draw_marks(canvas, advice, figures.model, figures.attempt, moment, figures.framing.onto(right))
    else:
        draw_signer(canvas, view.image, view.landmarks, Framing(), right)
    canvas.surface.set_clip(None)
    for stage, label in (left, "Model"), (right, "Your attempt" if figures.attempt else "You"):
        if stage is left or figures.attempt:
            draw_progress(canvas, Box(stage.left, stage.bottom - 5, stage.width, 5), view.progress)
        draw_notice(canvas, Notice(label), (stage.centerx, stage.top + 24), stage.width, 13)
        canvas.round_corners(stage, RADIUS, theme.NIGHT)
    if view.notice:
        draw_notice(canvas, view.notice, (bounds.centerx, right.bottom - 36), bounds.width, 15)
    _draw_verdict(canvas, view, Box(MARGIN, left.bottom + MARGIN, bounds.width - 2 * MARGIN, VERDICT))
    draw_keys(canvas, KEYS)


def _draw_poses(canvas: Canvas, poses: Recording, figures: Figures, stage: Box, moment: float) -> None:
    """With a close-up of each hand in the upper corner on its side."""
    landmarks = poses.at(moment)
    draw_figure(canvas, landmarks, figures.framing, stage)
    for side, left in enumerate((stage.right - INSET - 8, stage.left + 8)):
        figures.close_up.draw_hand(canvas, Box(left, stage.top + 8, INSET, INSET), landmarks.hands, side)


def _draw_verdict(canvas: Canvas, view: PracticeView, box: Box) -> None:
    canvas.box(box, theme.PANEL, RADIUS)
    text, tone = view.headline
    colour = theme.BRIGHT if tone == "plain" else TONES[tone]
    canvas.text(text, (box.left + 28, box.centery), 30, colour, bold=True, width=190)
    lines = view.advice[:MOST_ADVICE]
    for row, advice in enumerate(lines):
        left, middle = box.left + 230, box.centery + 32 * (row - (len(lines) - 1) / 2)
        if advice.part:
            canvas.text(advice.part.capitalize(), (left, middle), 15, theme.AMBER, bold=True)
            left += 108
        canvas.text(advice.text, (left, middle), 18, width=box.right - left - 16)


def draw_summary(canvas: Canvas, results: Sequence[Result]) -> None:
    """The signs that went worst come first, in case not all fit."""
    card = Box(MARGIN, MARGIN, canvas.bounds.width - 2 * MARGIN, canvas.bounds.height - MARGIN - FOOTER)
    canvas.surface.fill(theme.NIGHT)
    canvas.box(card, theme.PANEL, RADIUS)
    canvas.text(headline(results), (card.left + 40, card.top + 52), 30, bold=True)
    ranked = sorted(results, key=lambda it: it.passed / it.attempts if it.attempts else 2)
    for row, result in enumerate(ranked[:SUMMARY_ROWS]):
        middle = card.top + 112 + 35 * row
        colour = theme.MINT if result.passed else theme.AMBER if result.attempts else theme.FAINT
        canvas.disc((card.left + 47, middle), 6, colour)
        canvas.text(result.sign, (card.left + 68, middle), 19, bold=True, width=260)
        canvas.text(outcome(result), (card.left + 350, middle), 17, theme.MUTED)
        canvas.text(result.faults and f"Work on: {result.faults}", (card.left + 530, middle), 17)
    if (more := len(results) - SUMMARY_ROWS) > 0:
        canvas.text(f"and {more} more, in the terminal", (card.left + 68, card.bottom - 28), 15, theme.MUTED)
    draw_keys(canvas, [("Q", "Close")])

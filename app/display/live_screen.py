"""The live window's layout: the picture with what lies over it, the sidebar and the footer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pygame

from ...features.recording import Landmarks
from ..messages import LessonView, Notice
from ..types import BACKGROUND, Belief, Detection
from . import theme
from .canvas import Box, Canvas
from .figure import Framing, ViewTransform, draw_figure, draw_skeletons
from .gallery import Gallery, draw_gallery
from .widgets import FOOTER, MARGIN, RADIUS, draw_captions, draw_keys, draw_notice

SIZE = (1116, 644)
"""In points. A 4:3 picture fills the stage."""
SIDEBAR = 300
GALLERY = 340
"""The height that a gallery takes from the picture. It covers none of it."""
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


class Question(NamedTuple):
    """A request for a sign's name."""

    title: str
    hint: str
    typed: str = ""


class Arming(NamedTuple):
    """Whether signs act, and a few words on what will change that."""

    armed: bool
    detail: str


class View(NamedTuple):
    """What the window shows at one moment."""

    subtitle: str = ""
    image: np.ndarray | None = None
    """BGR, not mirrored. Without one, a figure is drawn in `framing`."""
    framing: Framing = Framing()
    landmarks: Landmarks | None = None
    belief: Belief | None = None
    captions: Sequence[Detection] = ()
    history: Sequence[Detection] = ()
    notice: Notice | None = None
    lesson: LessonView | None = None
    question: Question | None = None
    keys: Sequence[tuple[str, str]] = ()
    status: str = ""
    frame_rate: float | None = None
    arming: Arming | None = None
    gallery: Gallery | None = None


def draw_live_screen(canvas: Canvas, view: View) -> None:
    """Draw the whole window."""
    bounds = canvas.bounds
    stage = Box(MARGIN, MARGIN, bounds.width - SIDEBAR - 3 * MARGIN, bounds.height - MARGIN - FOOTER)
    canvas.surface.fill(theme.NIGHT)
    _draw_sidebar(canvas, view, Box(stage.right + MARGIN, MARGIN, SIDEBAR, stage.height))
    if view.gallery:
        draw_gallery(canvas, view.gallery, Box(stage.left, stage.bottom - GALLERY, stage.width, GALLERY))
        stage.height -= GALLERY + MARGIN / 2
    if view.arming and view.arming.armed:  # A frame that can be seen from across the room.
        canvas.box(stage.inflate(16, 16), theme.CORAL, RADIUS + 8)
    _draw_stage(canvas, view, stage)
    left, middle = draw_keys(canvas, view.keys), bounds.bottom - FOOTER / 2
    right = bounds.right - MARGIN
    if view.frame_rate is not None:
        canvas.text(f"{view.frame_rate:.0f} fps", (right, middle), 13, theme.MUTED, align=1)
        right -= 64
    canvas.text(view.status, (right, middle), 13, theme.MUTED, align=1, width=right - left)


def _draw_stage(canvas: Canvas, view: View, stage: Box) -> None:
    canvas.surface.set_clip(canvas.pixels(stage))
    draw_signer(canvas, view.image, view.landmarks, view.framing, stage)

    if view.question:
        _draw_question(canvas, view.question, stage)
    elif view.lesson:
        _draw_lesson(canvas, view.lesson, stage)
    elif not view.gallery:
        draw_captions(canvas, [detection.sign for detection in view.captions], stage)
    if view.notice and not (view.gallery and view.gallery.title == view.notice.text):
        draw_notice(canvas, view.notice, (stage.centerx, stage.top + 36), stage.width - MARGIN)
    canvas.round_corners(stage, RADIUS, theme.CORAL if view.arming and view.arming.armed else theme.NIGHT)
    canvas.surface.set_clip(None)


def draw_signer(
    canvas: Canvas, image: np.ndarray | None, landmarks: Landmarks | None, framing: Framing, stage: Box
) -> None:
    """The BGR `image` with the hands on it, or else a figure. The canvas must be clipped to `stage`."""
    canvas.surface.fill(theme.PANEL)
    if image is not None:
        picture = _draw_picture(canvas, image, stage)
        if landmarks is not None:
            draw_skeletons(canvas, landmarks, ViewTransform(picture.center, picture.height))
    elif landmarks is not None:
        draw_figure(canvas, landmarks, framing, stage)


def _draw_picture(canvas: Canvas, image: np.ndarray, stage: Box) -> Box:
    """Show all of `image`, mirrored. Returns where it lies."""
    from ...features.io.opencv import cv2  # Recordings are shown without it.

    picture = Box(0, 0, image.shape[1], image.shape[0]).fit(stage)
    area = canvas.pixels(picture)
    size = (max(area.width, 1), max(area.height, 1))
    mirrored = cv2.cvtColor(cv2.flip(cv2.resize(image, size), 1), cv2.COLOR_BGR2BGRA)
    surface = pygame.image.frombuffer(mirrored.data, size, "BGRA")
    surface.set_alpha(None)
    canvas.surface.blit(surface, area)
    return picture


def _draw_lesson(canvas: Canvas, lesson: LessonView, stage: Box) -> None:
    if lesson.countdown is not None:
        dial = Box(0, 0, 148, 148)
        dial.center = stage.center
        canvas.box(dial, theme.NIGHT, 74, 0.78)
        canvas.text(str(lesson.countdown), dial.center, 80, bold=True, align=0.5)
    draw_notice(canvas, lesson.instruction, (stage.centerx, stage.bottom - 52), stage.width - MARGIN, 22)


def _draw_question(canvas: Canvas, question: Question, stage: Box) -> None:
    canvas.box(stage, theme.NIGHT, 0, 0.55)
    card = Box(0, 0, 520, 188)
    card.center = stage.center
    canvas.box(card, theme.PANEL, RADIUS, 0.99)
    inner = card.inflate(-56, -48)
    canvas.text(question.title, (inner.left, inner.top + 12), 20, bold=True, width=inner.width)
    field = Box(inner.left, inner.top + 44, inner.width, 56)
    canvas.box(field, theme.MINT, 10)
    canvas.box(field.inflate(-4, -4), theme.NIGHT, 8)
    end = canvas.text(question.typed, (field.left + 16, field.centery), 24, width=field.width - 36)
    canvas.box(Box(end + 2, field.centery - 14, 2, 28), theme.MINT)
    canvas.text(question.hint, (inner.left, inner.bottom - 12), 14, theme.MUTED, width=inner.width)


def _draw_sidebar(canvas: Canvas, view: View, panel: Box) -> None:
    canvas.box(panel, theme.PANEL, RADIUS)
    inner = panel.inflate(-2 * PADDING, -2 * PADDING)
    canvas.text("signtrellis", (inner.left, inner.top + 10), 20, bold=True, width=inner.width)
    canvas.text(view.subtitle, (inner.left, inner.top + 35), 13, theme.MUTED, width=inner.width)
    canvas.box(Box(inner.left, inner.top + 60, inner.width, 1), theme.RAISED)
    rest = Box(inner.left, inner.top + 84, inner.width, inner.height - 84)
    if view.lesson:
        _draw_lesson_panel(canvas, view.lesson, rest)
    else:
        if view.arming:
            _draw_arming(canvas, view.arming, Box(rest.left, rest.top - 12, rest.width, 62))
            rest = Box(rest.left, rest.top + 76, rest.width, rest.height - 76)
        _draw_belief(canvas, view.belief, rest)
        _draw_history(canvas, view.history, Box(rest.left, rest.top + 290, rest.width, rest.height - 290))


def _draw_arming(canvas: Canvas, arming: Arming, card: Box) -> None:
    paint, ink = (theme.CORAL, theme.NIGHT) if arming.armed else (theme.RAISED, theme.BRIGHT)
    canvas.box(card, paint, 10)
    canvas.text("ARMED" if arming.armed else "DISARMED", (card.left + 14, card.top + 20), 18, ink, bold=True)
    canvas.text(arming.detail, (card.left + 14, card.top + 44), 13, ink, width=card.width - 28)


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
        _draw_segments(canvas, row, belief.states, belief.state + 1)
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


def _draw_lesson_panel(canvas: Canvas, lesson: LessonView, box: Box) -> None:
    background = lesson.sign == BACKGROUND
    _heading(canvas, "Teaching", box, box.top)
    name = "not signing" if background else lesson.sign
    canvas.text(name, (box.left, box.top + 36), 30, theme.MINT, bold=True, width=box.width)
    _heading(canvas, "Takes", box, box.top + 88, f"{lesson.taken} of {lesson.takes}")
    _draw_segments(canvas, Box(box.left, box.top + 108, box.width, 14), lesson.takes, lesson.taken)
    _heading(canvas, "How", box, box.top + 162)
    for index, (step, detail) in enumerate(BACKGROUND_STEPS if background else SIGN_STEPS):
        middle = box.top + 196 + 58 * index
        canvas.disc((box.left + 12, middle + 8), 12, theme.RAISED)
        canvas.text(str(index + 1), (box.left + 12, middle + 8), 12, bold=True, align=0.5)
        canvas.text(step, (box.left + 36, middle), 15, width=box.width - 36)
        canvas.text(detail, (box.left + 36, middle + 21), 13, theme.MUTED, width=box.width - 36)
    canvas.text("Only landmarks are saved, never video.", (box.left, box.bottom - 6), 12, theme.MUTED)


def _draw_segments(canvas: Canvas, row: Box, count: int, filled: float) -> None:
    """`count` segments side by side, lit up to `filled`."""
    gap = min(4.0, row.width / count / 3)
    step = (row.width + gap) / count
    for index in range(count):
        lit = round(min(max(filled - index, 0), 1) * 4) / 4
        segment = Box(row.left + index * step, row.top, step - gap, row.height)
        canvas.box(segment, theme.blend(theme.RAISED, theme.MINT, lit), 3)

"""The live window's layout: the picture with what lies over it, the sidebar and the footer."""

import numpy as np
import pygame

from ..messages import LessonView
from . import theme
from .canvas import Box, Canvas
from .figure import ViewTransform, draw_figure, draw_skeletons
from .sidebar import draw_sidebar
from .view import Question, View
from .widgets import FOOTER, MARGIN, RADIUS, draw_captions, draw_keys, draw_notice

SIZE = (1116, 644)
"""In points. A 4:3 picture fills the stage."""
SIDEBAR = 300


def draw_live_screen(canvas: Canvas, view: View) -> None:
    """Draw the whole window."""
    bounds = canvas.bounds
    stage = Box(MARGIN, MARGIN, bounds.width - SIDEBAR - 3 * MARGIN, bounds.height - MARGIN - FOOTER)
    canvas.surface.fill(theme.NIGHT)
    _draw_stage(canvas, view, stage)
    draw_sidebar(canvas, view, Box(stage.right + MARGIN, MARGIN, SIDEBAR, stage.height))
    left, middle = draw_keys(canvas, view.keys), bounds.bottom - FOOTER / 2
    right = bounds.right - MARGIN
    if view.frame_rate is not None:
        canvas.text(f"{view.frame_rate:.0f} fps", (right, middle), 13, theme.MUTED, align=1)
        right -= 64
    canvas.text(view.status, (right, middle), 13, theme.MUTED, align=1, width=right - left)


def _draw_stage(canvas: Canvas, view: View, stage: Box) -> None:
    canvas.surface.set_clip(canvas.pixels(stage))
    canvas.surface.fill(theme.PANEL)
    if view.image is not None:
        picture = _draw_picture(canvas, view.image, stage)
        if view.landmarks is not None:
            draw_skeletons(canvas, view.landmarks, ViewTransform(picture.center, picture.height))
    elif view.landmarks is not None:
        draw_figure(canvas, view.landmarks, view.framing, stage)

    if view.question:
        _draw_question(canvas, view.question, stage)
    elif view.lesson:
        _draw_lesson(canvas, view.lesson, stage)
    else:
        draw_captions(canvas, [detection.sign for detection in view.captions], stage)
    if view.notice:
        draw_notice(canvas, view.notice, (stage.centerx, stage.top + 36), stage.width - MARGIN)
    canvas.round_corners(stage, RADIUS, theme.NIGHT)
    canvas.surface.set_clip(None)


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

"""Marking a fault on the replay of an attempt."""

from itertools import pairwise

import numpy as np

from ...features.geometry import hand_sizes
from ...features.recording import Recording
from ..practice.advice import Advice
from . import theme
from .canvas import Canvas
from .figure import FINGERS, PALM, ViewTransform


def draw_marks(
    canvas: Canvas, advice: Advice, model: Recording, attempt: Recording, moment: float, view: ViewTransform
) -> None:
    """The recordings are on one clock and at one size."""
    made, shown = (it.at(moment).hands[advice.side] for it in (attempt, model))
    if advice.part == "hands" and np.isfinite(shown[:, :2]).all():
        for chain in (PALM, *FINGERS):
            _line(canvas, view(shown[chain]), 3)
    if not np.isfinite(made[:, :2]).all():
        return
    palm = made[PALM, :2].mean(axis=0)
    if advice.part == "handshape":
        for digit in advice.digits or range(5):
            _line(canvas, view(made[FINGERS[digit]]), 6)
    elif advice.part == "orientation":
        turn = np.linspace(0.3, 5.6, 24)
        _arrow(canvas, view(palm + 1.2 * hand_sizes(made) * np.c_[np.cos(turn), np.sin(turn)]))
    elif advice.part == "location":
        _arrow(canvas, view(np.array([palm, palm + np.multiply(advice.shift, attempt.face[0, 2])])))
    elif advice.part == "movement":
        path = model.hands[model.time <= moment, advice.side, 9, :2]
        _arrow(canvas, view(path[np.isfinite(path[:, 0])]))


def _line(canvas: Canvas, points: np.ndarray, width: float) -> None:
    for start, end in pairwise(points.tolist()):
        canvas.line(start, end, width, theme.AMBER)
        canvas.disc(end, width / 2, theme.AMBER)


def _arrow(canvas: Canvas, points: np.ndarray) -> None:
    _line(canvas, points, 4)
    behind = [it for it in points - points[-1:] if np.hypot(*it) > 6]
    if behind:
        barbs = 16 * np.exp(1j * (np.angle(complex(*behind[-1])) + np.array([0.5, -0.5])))
        first, second = points[-1] + np.c_[np.real(barbs), np.imag(barbs)]
        _line(canvas, np.array([first, points[-1], second]), 4)

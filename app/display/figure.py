"""Landmarks as a picture: skeletons over a video, or a whole figure where there is no video."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pygame

from ...features.recording import Landmarks, Recording
from . import theme
from .canvas import Box, Brush, Canvas, painting
from .widgets import draw_captions

FINGERS = ([1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [17, 18, 19, 20])
PALM = [0, 1, 5, 9, 13, 17, 0]
TIPS = [finger[-1] for finger in FINGERS]

FRAME_POINTS = 540
"""The shorter side of an annotated frame, so that lines and letters keep their proportion at any size."""

BODY = (44, 53, 69)
ARMS = (60, 71, 91)
SKIN = (78, 91, 114)


class ViewTransform(NamedTuple):
    """From landmark units to points on a canvas."""

    origin: tuple[float, float]
    zoom: float
    mirrored: bool = True

    def __call__(self, points: np.ndarray) -> np.ndarray:
        flip = np.array([-1.0 if self.mirrored else 1.0, 1.0])
        # Far beyond any window; SDL would walk every pixel of a longer line.
        return np.clip(points[..., :2] * flip * self.zoom + self.origin, -4000, 8000)


class Framing(NamedTuple):
    """The part of the landmarks' space that is worth showing."""

    x: float = 0.0
    y: float = 0.0
    width: float = 4 / 3
    height: float = 1.0

    @classmethod
    def around(cls, recording: Recording) -> "Framing":
        """The signer from the head to the waist, and all that the hands do above it."""
        points = recording.hands[..., :2].reshape(-1, 2)
        points = points[np.isfinite(points).all(axis=1)]
        faces = recording.face[np.isfinite(recording.face).all(axis=1)]
        if len(faces):
            x, y, width = np.median(faces, axis=0)
            body = np.array([[x - 2 * width, y - 1.3 * width], [x + 2 * width, y + 3.4 * width]])
            points = np.concatenate([points[points[:, 1] < y + 3.8 * width], body])
        if not len(points):
            return cls()
        low, high = points.min(axis=0), points.max(axis=0)
        return cls(*((low + high) / 2).tolist(), *np.maximum((high - low) * 1.14, 0.1).tolist())

    def onto(self, box: Box) -> ViewTransform:
        zoom = min(box.width / self.width, box.height / self.height)
        return ViewTransform((box.centerx + self.x * zoom, box.centery - self.y * zoom), zoom)


def _seen_hands(landmarks: Landmarks, transform: ViewTransform) -> list[tuple[int, np.ndarray]]:
    return [
        (slot, transform(hand)) for slot, hand in enumerate(landmarks.hands) if np.isfinite(hand[:, :2]).all()
    ]


def _palm_length(hand: np.ndarray) -> float:
    """Robust to a palm seen edge-on."""
    return float(
        max(np.linalg.norm(hand[PALM] - hand[0], axis=1).max(), 1.4 * np.linalg.norm(hand[5] - hand[17]))
    )


def draw_skeletons(canvas: Canvas, landmarks: Landmarks, transform: ViewTransform) -> None:
    """The hands as thin lines, to lie over a picture."""
    for slot, hand in _seen_hands(landmarks, transform):
        width = float(np.clip(_palm_length(hand) / 22, 3, 5))
        bones = [bone for chain in (PALM, *FINGERS) for bone in pairwise(hand[chain].tolist())]
        # The dark edge keeps them visible on any background.
        for colour, edge in ((theme.blend(theme.HANDS[slot], theme.NIGHT, 0.7), 2), (theme.HANDS[slot], 0)):
            for start, end in bones:
                canvas.line(start, end, width + edge, colour)
        for tip in hand[TIPS].tolist():
            canvas.disc(tip, 1.3 * width, theme.BRIGHT)


def draw_figure(canvas: Canvas, landmarks: Landmarks, framing: Framing, stage: Box) -> None:
    """Only the face's place and the hands are measured; the body is drawn to fit them."""
    transform = framing.onto(stage)
    hands = _seen_hands(landmarks, transform)
    unit = 0.0
    with painting(canvas, stage, theme.PANEL) as brush:
        if np.isfinite(landmarks.face).all():
            unit = min(float(landmarks.face[2]) * transform.zoom, 400.0)
            _draw_body(brush, transform(landmarks.face), unit, {slot: hand[0] for slot, hand in hands})
        for slot, hand in reversed(hands):
            finger = float(np.clip(max(0.19 * _palm_length(hand), 0.11 * unit), 3, 60))
            _draw_glove(brush, hand, landmarks.hands[slot, :, 2], finger, theme.HANDS[slot])


def draw_close_up(canvas: Canvas, hands: np.ndarray, framing: Framing, stage: Box, hand_size: float) -> None:
    """(2, 21, 3) hands alone, with fingers slim enough to tell apart."""
    transform = framing.onto(stage)
    with painting(canvas, stage, theme.PANEL) as brush:
        for slot, hand in reversed(_seen_hands(Landmarks(0.0, hands, np.empty(0)), transform)):
            finger = float(np.clip(0.16 * hand_size * transform.zoom, 3, 60))
            _draw_glove(brush, hand, hands[slot, :, 2], finger, theme.HANDS[slot])


def _draw_body(brush: Brush, nose: np.ndarray, unit: float, wrists: dict[int, np.ndarray]) -> None:
    """`unit` is the face's width."""

    def at(x: float, y: float) -> list[float]:
        return (nose + unit * np.array([x, y])).tolist()

    trunk = [at(-0.85, 1.42), at(0.85, 1.42), at(0.62, 6), at(-0.62, 6)]
    brush.polygon(trunk, BODY)
    brush.stroke([*trunk, trunk[0]], 0.66 * unit, BODY)
    brush.stroke([at(0, 0.4), at(0, 1.05)], 0.46 * unit, ARMS)
    brush.stroke([at(0, -0.22), at(0, 0.1)], 1.1 * unit, SKIN)
    for side in (-1, 1):
        brush.stroke([at(0.21 * side, -0.22)], 0.1 * unit, theme.PANEL)
    brush.stroke([at(x, 0.33 - 2.2 * x * x) for x in (-0.15, -0.08, 0, 0.08, 0.15)], 0.04 * unit, theme.PANEL)
    for slot in (1, 0):
        side = -1 if slot else 1
        wrist = wrists[slot].tolist() if slot in wrists else at(1.45 * side, 5.2)
        reach_x, reach_y = (np.array(wrist) - nose) / max(unit, 1e-6)
        # The elbow hangs below the shoulder, and swings out and up after the wrist.
        elbow = at(side * (1.38 + 0.25 * max(side * reach_x - 1, 0)), min(3.3, 2.5 + 0.3 * reach_y))
        brush.stroke([at(1.02 * side, 1.42), elbow], 0.56 * unit, ARMS)
        brush.stroke([elbow, wrist], 0.42 * unit, SKIN if slot in wrists else ARMS)


def _draw_glove(
    brush: Brush, hand: np.ndarray, depth: np.ndarray, width: float, colour: theme.Colour
) -> None:
    edge, palm = theme.blend(colour, theme.NIGHT, 0.72), theme.blend(colour, theme.NIGHT, 0.25)
    outline = hand[PALM].tolist()
    brush.stroke(outline, width * 1.2 + 3, edge)
    brush.polygon(outline, palm)
    brush.stroke(outline, width * 1.2, palm)
    for finger in sorted(FINGERS, key=lambda it: (np.nan_to_num(depth[it[1:]]).mean(), it), reverse=True):
        points = hand[finger].tolist()
        brush.stroke(points, width + 3, edge)
        brush.stroke(points, width, colour)
        brush.stroke(points[-1:], width * 0.56, theme.blend(colour, theme.BRIGHT, 0.75))


def annotate(image: np.ndarray, landmarks: Landmarks | None, caption: str | None) -> np.ndarray:
    """A copy of the BGR `image`, not mirrored, with the hands and `caption` drawn on it. Needs no display."""
    annotated = np.array(image, np.uint8, order="C")
    height, width = annotated.shape[:2]
    canvas = Canvas(
        pygame.image.frombuffer(annotated.data, (width, height), "BGR"), min(width, height) / FRAME_POINTS
    )
    if landmarks is not None:
        draw_skeletons(canvas, landmarks, ViewTransform(canvas.bounds.center, canvas.bounds.height, False))
    draw_captions(canvas, [caption] if caption else [], canvas.bounds)
    return annotated

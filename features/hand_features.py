"""The numbers that describe a step of `Trajectories`, and how they change in a mirror.

A row holds each hand's place, each hand's shape and movement, and the relation of the two. The left
hand is described by its mirror image, so that a right and a left hand doing the same look alike.
A block is NaN where its hand is not raised.
"""

import numpy as np

from ._jit import inner, kernel, spliced
from .geometry import hand_size, palm_centre
from .normalise import Trajectories

VERSION = 1
"""Models record which description they were trained on."""

_TIPS = (4, 8, 12, 16, 20)
BONE_ROOTS = (0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19)
"""Bone `i` goes from this point to point `i + 1`."""
BONE_LENGTHS = np.array(
    [
        (0.36, 0.38, 0.3, 0.25),
        (1.0, 0.4, 0.24, 0.2),
        (0.96, 0.44, 0.27, 0.21),
        (0.9, 0.41, 0.25, 0.2),
        (0.85, 0.32, 0.2, 0.17),
    ]
)
"""Of a standard hand, in hand sizes, by finger."""
_SPANS = np.array(
    [(a, b) for a in _TIPS for b in _TIPS if a < b]
    + [(0, tip) for tip in _TIPS]
    + [(4, knuckle) for knuckle in (5, 9, 13, 17)]
)

# Each block begins with its vectors as x, y pairs.
_LOCATION_VECTORS, _SHAPE_VECTORS, _PAIR_VECTORS = 4, 38, 1
_LOCATION, _SHAPE, _PAIR = 2 * _LOCATION_VECTORS + 6, 2 * _SHAPE_VECTORS + 32, 2 * _PAIR_VECTORS
_HAND = _LOCATION + _SHAPE + 1
WIDTH = 2 * _HAND + _PAIR

HANDS = (slice(0, _HAND), slice(_HAND, 2 * _HAND))
LOCATIONS = tuple(slice(hand.start, hand.start + _LOCATION) for hand in HANDS)
HANDSHAPES = tuple(slice(hand.start + _LOCATION, hand.stop - 1) for hand in HANDS)
RESTS = tuple(slice(hand.stop - 1, hand.stop) for hand in HANDS)
PAIR = slice(2 * _HAND, WIDTH)
# Within a handshape block.
VELOCITY, SPANS = slice(0, 2), slice(2 * _SHAPE_VECTORS + 7, 2 * _SHAPE_VECTORS + 7 + len(_SPANS))
ROOT_SPEEDS = (2 * _SHAPE_VECTORS + 4, _SHAPE - 1)
"""The square roots of the palm's speed, and of the fingertips' about it."""


def _hand_flip() -> tuple[np.ndarray, np.ndarray]:
    """The order and signs that turn a hand's numbers into those of its mirror image."""
    order, signs = np.arange(_HAND), np.ones(_HAND, np.float32)
    signs[: 2 * _LOCATION_VECTORS : 2] = signs[_LOCATION : _LOCATION + 2 * _SHAPE_VECTORS : 2] = -1
    signs[_LOCATION + 2 * _SHAPE_VECTORS :][:2] = -1
    order[2 * _LOCATION_VECTORS : _LOCATION] = (
        order[2 * _LOCATION_VECTORS : _LOCATION].reshape(2, 3)[:, ::-1].ravel()
    )
    return order, signs


def permutation(*, mirrored: bool, swapped: bool) -> tuple[np.ndarray, np.ndarray]:
    """`row[order] * signs` is the row of the mirror image, or of the same hands with their sides swapped."""
    order, signs = _hand_flip() if swapped else (np.arange(_HAND), np.ones(_HAND, np.float32))
    exchanged = mirrored != swapped
    hands = [order + hand.start for hand in (HANDS[::-1] if exchanged else HANDS)]
    pair = np.tile([-1 if swapped else 1, -1 if exchanged else 1], _PAIR_VECTORS)
    return np.r_[*hands, PAIR], np.r_[signs, signs, pair].astype(np.float32)


def played_backwards(rows: np.ndarray) -> np.ndarray:
    """About the (steps, ..., WIDTH) rows that a clip played backwards gives: every movement changes sign."""
    tips, scalars = 2 * _SHAPE_VECTORS - 6 * len(_TIPS), 2 * _SHAPE_VECTORS
    moving = np.r_[
        :4, *(range(at + 2, at + 6) for at in range(tips, scalars, 6)), scalars + 1, SPANS.stop : _SHAPE - 1
    ]
    backwards = rows[::-1].copy()
    for hand in HANDSHAPES:
        backwards[..., hand.start + moving] *= -1
    return backwards


def extract_features(trajectories: Trajectories) -> np.ndarray:
    """(steps, WIDTH) float32."""
    rows = np.full((len(trajectories.time), WIDTH), np.nan, np.float32)
    _extract(trajectories.motion, trajectories.size, trajectories.resting, np.empty((3, 21), complex), rows)
    return rows


def hand_from(numbers: np.ndarray, size: float) -> np.ndarray:
    """The 21 points, as x + iy, of a right hand of the given size that has about these numbers."""
    vectors = numbers[_LOCATION : _LOCATION + 2 * _SHAPE_VECTORS].astype(float).view(complex)
    bones, tips = vectors[2:22].reshape(5, 4), vectors[23::3]
    fingers = np.cumsum(bones * BONE_LENGTHS, axis=1)
    fingers -= (palm := fingers[1:, 0].sum() / 5)
    # Directions say nothing of foreshortening, so each finger is bent to end where its tip was.
    fingers += (tips - fingers[:, -1])[:, None] * np.linspace(0, 1, 4)
    return complex(*numbers[:2]) + size * np.r_[-palm, fingers.ravel()]


@inner
def _rooted(vector: complex) -> complex:
    """The same direction with the square root of the length, so that small differences count too."""
    return vector * (1 / np.sqrt(abs(vector) + 1e-3))


@inner
def _put(row: np.ndarray, at: int, vector: complex) -> int:
    row[at], row[at + 1] = vector.real, vector.imag
    return at + 2


@spliced
def _put_location(hand: np.ndarray, row: np.ndarray) -> None:
    at = 0
    for vector in (palm_centre(hand), hand[8], _rooted(hand[8]), _rooted(hand[4])):
        at = _put(row, at, vector)
    # Nearness of the index tip to six spots on the face, where a small step changes the sign.
    for y in (-0.5, 0.5):
        for x in (-1.0, 0.0, 1.0):
            row[at] = np.exp(-(abs(hand[8] - complex(x, y)) ** 2))
            at += 1


@spliced
def _put_handshape(motion: np.ndarray, usual_size: float, row: np.ndarray) -> None:
    hand, velocity, lead = motion[0], motion[1], motion[2]
    palm, palm_velocity, palm_lead = palm_centre(hand), palm_centre(velocity), palm_centre(lead)
    own_size = hand_size(hand)
    size = np.sqrt(own_size * usual_size)
    scale = 1 / size  # Complex division is slow to compile.

    at = 0
    for vector in (palm_velocity, palm_lead):
        at = _put(row, at, _rooted(vector))
    for bone in range(21):
        vector = hand[bone + 1] - hand[BONE_ROOTS[bone]] if bone < 20 else hand[5] - hand[17]
        at = _put(row, at, vector * (1 / (abs(vector) + 0.05 * size)))
    for tip in _TIPS:
        at = _put(row, at, (hand[tip] - palm) * scale)
        at = _put(row, at, _rooted((velocity[tip] - palm_velocity) * scale))
        at = _put(row, at, _rooted((lead[tip] - palm_lead) * scale))

    # The two numbers that change sign in a mirror: which way the palm faces, and which way its path bends.
    turn = _rooted(palm_lead).conjugate() * _rooted(palm_velocity)
    row[at] = ((hand[5] - hand[0]).conjugate() * (hand[17] - hand[0])).imag / size**2
    row[at + 1], row[at + 2], row[at + 3] = turn.imag, turn.real, np.log(own_size / usual_size)
    row[at + 4] = np.sqrt(abs(palm_velocity))
    at = _put(row, at + 5, complex(np.sqrt(abs(palm_velocity.real)), np.sqrt(abs(palm_velocity.imag))))
    for span in range(len(_SPANS)):
        row[at] = np.sqrt(abs(hand[_SPANS[span, 0]] - hand[_SPANS[span, 1]]) / size)
        at += 1
    finger_speed = 0.0
    for tip in _TIPS:
        moved, outwards = (velocity[tip] - palm_velocity) * scale, hand[tip] - hand[0]
        row[at] = _rooted((moved * outwards.conjugate()).real / (abs(outwards) + 1e-6) + 0j).real
        finger_speed += abs(moved) / len(_TIPS)
        at += 1
    row[at] = np.sqrt(finger_speed)


@kernel
def _extract(
    motion: np.ndarray, sizes: np.ndarray, resting: np.ndarray, own: np.ndarray, rows: np.ndarray
) -> None:
    """`own` is room for one hand's motion, as a right hand's."""
    for step in range(len(rows)):
        for side in range(2):
            if resting[step, side]:
                rows[step, (side + 1) * _HAND - 1] = 0.0
            if resting[step, side] or np.isnan(motion[step, side, 0, 0].real):
                continue
            for kind in range(3):
                for point in range(21):
                    value = motion[step, side, kind, point]
                    own[kind, point] = -value.conjugate() if side else value
            _put_location(own[0], rows[step, side * _HAND :])
            _put_handshape(own, sizes[step], rows[step, side * _HAND + _LOCATION :])
        between = palm_centre(motion[step, 0, 0]) - palm_centre(motion[step, 1, 0])
        if not (np.isnan(between.real) or resting[step, 0] or resting[step, 1]):
            _put(rows[step], 2 * _HAND, between)

"""Measuring how an attempt differs from a sign's demonstrations, part by part.

Handshape, orientation and location are compared whatever the order of the poses. Only movement depends on it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...features.recording import Recording
from ..recognition.demonstrations import UNIT
from ..recognition.fitting import Utterance
from ..recognition.handedness import hand_dominance
from ..recognition.model import Model
from ..recognition.observations import timed_rows
from ..recognition.variants import KeyPoses, key_poses
from ..recognition.warping import warp
from .config import PRACTICE_CONFIG, PracticeConfig
from .parts import REACH, TIPS, HandParts, hand_parts

_HAND_MEASURES = 26


class Reference(NamedTuple):
    """One variant of the sign."""

    recording: Recording
    poses: KeyPoses
    faces: int
    """How many of its clips showed where it is made. 0 if it is made anywhere, as a letter is."""
    scatter: float
    """How far they were from the usual place, in face widths."""


class HandPair(NamedTuple):
    side: int
    made: HandParts
    shown: HandParts
    distances: np.ndarray
    """(6, shown poses, made poses): of the handshape and its worst digit; of the two axes; of the outline as
    it is, and once it is turned to fit."""


class Comparison(NamedTuple):
    """The attempt, read as a right-hander's, beside the variant that it is closest to."""

    reference: Reference
    attempt: KeyPoses
    mirrored: bool
    swapped: bool
    """Whether its lone hand is read as the other one."""
    pairs: list[HandPair]
    """The hands that both show, the main hand first."""
    with_depth: bool

    @property
    def offset(self) -> np.ndarray | None:
        """(2,) face widths from the sign's place to the attempt's. None unless both are known."""
        if not (self.reference.faces and self.attempt.size and self.pairs):
            return None
        sizes = self.attempt.size, self.reference.poses.size
        places = [[np.median(it.location, axis=0) for it in (pair.made, pair.shown)] for pair in self.pairs]
        return np.mean([made * sizes[0] - shown * sizes[1] for made, shown in places], axis=0)

    @property
    def both_hands(self) -> tuple[float, float]:
        """The shares of the attempt's poses, and of the reference's, that show both hands."""
        return self.attempt.shown.all(axis=1).mean(), self.reference.poses.shown.all(axis=1).mean()


def references(model: Model, sign: str, config: PracticeConfig = PRACTICE_CONFIG) -> list[Reference]:
    """The sign's variants. An older model has only mean poses, and can't say whether it saw a face."""
    own = model.vocabulary.demonstrations
    found = [(own.recording(n), own.faces[n], own.scatter[n] * UNIT) for n in own.of(model.chain(sign))]
    # A sign has too few clips to show that it is made anywhere, so the model's other signs count too.
    made, usual = [], UNIT * np.median(own.scatter) if found else 0.0
    for recording, faces, scatter in found or [(model.mean_poses(sign), 0, 0.0)]:
        # Without the face, no hand counts as at rest, however low the sign's place was guessed to be.
        times, rows = timed_rows(Recording(recording.time, recording.hands, recording.face * np.nan))
        made.append(
            Reference(
                recording,
                key_poses(Utterance(rows, (), times), recording),
                faces * (max(scatter, usual) <= config.anywhere),
                scatter,
            )
        )
    return made


def compare(
    variants: list[Reference], clips: list[Utterance], recording: Recording, config: PracticeConfig
) -> Comparison:
    """The closest of each variant with each of `clips`: the ways of reading `recording`, likeliest first."""
    return min(_comparisons(variants, clips, recording, config), key=lambda it: it[0])[1]


def _comparisons(
    variants: list[Reference], clips: list[Utterance], recording: Recording, config: PracticeConfig
) -> Iterator[tuple[float, Comparison]]:
    depth = all(np.nan_to_num(it.hands[..., 2]).any() for it in (recording, variants[0].recording))
    shown = [[hand_parts(it.poses, side, depth, config) for side in (0, 1)] for it in variants]
    for clip in clips:
        poses, handicap = key_poses(clip, recording), -config.mirror_cost * hand_dominance(clip.rows)
        made = [hand_parts(poses, side, depth, config) for side in (0, 1)]
        # Mirrored and swapped at once, a hand that is turned round would pass for the other hand.
        for swapped in (False, True) if None in made and clip is clips[0] else (False,):
            order = slice(None, None, -1 if swapped else 1)
            attempt = poses._replace(hands=poses.hands[:, order], shown=poses.shown[:, order])
            for rank, (variant, own) in enumerate(zip(variants, shown, strict=True)):
                hands = enumerate(zip(made[order], own, strict=True))
                pairs = [HandPair(side, a, b, _distances(a, b)) for side, (a, b) in hands if a and b]
                misfits = [np.median(it.distances[[0, 4]].sum(axis=0).min(axis=0)) for it in pairs]
                cost = (np.mean(misfits) if pairs else np.inf) + handicap + config.rare_cost * rank
                comparison = Comparison(variant, attempt, clip.mirrored, swapped, pairs, depth)
                cost += config.swap_cost * swapped + config.hands_cost * abs(
                    np.subtract(*comparison.both_hands)
                )
                yield float(cost), comparison


def _distances(made: HandParts, shown: HandParts) -> np.ndarray:
    spans = abs(shown.handshape[:, None] - made.handshape)
    axes = np.linalg.norm(shown.orientation[:, None] - made.orientation, axis=3)
    products = shown.outline.conj() @ made.outline.T
    squares = (abs(shown.outline) ** 2).sum(axis=1)[:, None] + (abs(made.outline) ** 2).sum(axis=1)
    outlines = np.sqrt(np.maximum(squares - 2 * np.stack([np.real(products), abs(products)]), 0) / 21)
    shapes = np.sqrt((spans**2).mean(axis=2)), spans[..., REACH].max(axis=2)
    return np.stack([*shapes, axes[..., 0], axes[..., 1], *outlines])


def measures(comparison: Comparison) -> np.ndarray:
    """The numbers from which the judge tells a good attempt from each fault."""
    reference, offset = comparison.reference, comparison.offset
    hands = np.zeros((2, _HAND_MEASURES))
    for own, pair in zip(hands, comparison.pairs, strict=False):
        nearest = (np.median(pair.distances.min(axis=axis), axis=1) for axis in (1, 2))
        own[:] = np.r_[1, *nearest, _movement(pair)]
    location = np.zeros(8)
    if offset is not None:
        hand, size = comparison.pairs[0].shown.location, reference.poses.size
        far = np.linalg.norm(offset)
        usual = np.median(hand[:, 1]) * size, hand.std(axis=0).sum() * size, reference.scatter
        location[:] = (
            1 / reference.faces,
            far,
            abs(offset[0]),
            offset[1],
            far / (1 + reference.scatter),
            *usual,
        )
    made, shown = comparison.both_hands
    return np.r_[hands.ravel(), location, made, shown, made == 0, comparison.with_depth]


def travel(hand: HandParts) -> np.ndarray:
    """(2,) how far the palm ranges, and how far the fingertips range about it."""
    tips = np.sqrt(hand.outline[:, TIPS].var(axis=0).mean())
    return np.array([np.linalg.norm(hand.location.std(axis=0)), tips])


def _course(hand: HandParts) -> np.ndarray:
    """(n, 8) what changes during the sign: the palm's place and three fingertips, each about its mean."""
    tips = hand.outline[:, TIPS[:3]]
    course = np.c_[hand.location, np.real(tips), np.imag(tips)]
    return course - course.mean(axis=0)


def misfits(pair: HandPair) -> np.ndarray:
    """The mean distance of the attempt's course from the sign's once aligned, forwards and backwards."""
    made, shown, ways = _course(pair.made), _course(pair.shown), []
    for course in shown, made, made[::-1]:
        course = course / (0.1 + np.linalg.norm(course.std(axis=0)))
        ways.append(np.c_[course, 2 * np.diff(course, axis=0, prepend=course[:1])])
    distances = np.linalg.norm(ways[0][:, None] - np.stack(ways[1:])[:, None], axis=3)
    return np.take_along_axis(distances, warp(distances)[..., None], axis=2).mean(axis=(1, 2))


def _movement(pair: HandPair) -> np.ndarray:
    hands = pair.made, pair.shown
    courses = [_course(it) for it in hands]
    forwards, backwards = misfits(pair)
    ranges = np.log(np.r_[*map(travel, hands)] + 0.03)
    lengths = [np.log(np.linalg.norm(np.diff(it, axis=0), axis=1).sum() + 0.5) for it in courses]
    trends = [np.linspace(-1, 1, len(it)) @ it / len(it) for it in courses]
    turns = [(it[:-1, 0] * it[1:, 1] - it[:-1, 1] * it[1:, 0]).sum() for it in courses]
    spreads = [it[:, :2].T @ it[:, :2] / ((it[:, :2] ** 2).sum() + 0.02 * len(it)) for it in courses]
    agreements = np.array([trends[0] @ trends[1], turns[0] * turns[1]])
    change = np.linalg.norm(pair.shown.handshape.std(axis=0))
    return np.r_[
        forwards,
        forwards - backwards,
        ranges,
        lengths,
        np.cbrt(agreements),
        np.linalg.norm(spreads[0] - spreads[1]),
        np.linalg.norm(trends[0] - trends[1]),
        change,
    ]

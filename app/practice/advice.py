"""Putting each fault into plain words. Left and right are the learner's own, as in the mirrored window."""

from typing import NamedTuple

import numpy as np

from ..messages import quoted
from .comparison import Comparison, HandPair, misfits, travel
from .config import PRACTICE_CONFIG, PracticeConfig
from .judge import Verdict
from .parts import GAPS, REACH

_FINGERS = ("index", "middle", "ring", "little")
# By the picture's axes, for a hand that points along each and against it.
_POINTING = (("to your left", "to your right"), ("down", "up"), ("towards you", "forwards"))


class Advice(NamedTuple):
    part: str
    """One of `PARTS`, or empty if no one part is to blame."""
    text: str
    side: int = 0
    """The hand that it is about: 0 for the learner's right."""
    digits: tuple[int, ...] = ()
    """From 0 for the thumb."""
    shift: tuple[float, float] = (0.0, 0.0)
    """Face widths in the picture that the hands should move."""


def advise(verdict: Verdict, config: PracticeConfig = PRACTICE_CONFIG) -> list[Advice]:
    """What to change, the most important first. Nothing, for an attempt that passed."""
    if verdict.passed:
        return []
    if verdict.evidence is None or not verdict.evidence.comparison.pairs:
        return [Advice("hands", "Raise your hands well into the picture")]
    comparison, likeliest = verdict.evidence.comparison, verdict.evidence.likeliest
    if not verdict.faults:
        other = likeliest.sign != verdict.target and likeliest.probability > 0.5
        cause = f"That looked like {quoted(likeliest.sign)}" if other else "No one part stands out"
        return [Advice("", f"{cause}. Compare with the model, and try again")]
    return [_ADVISERS[part](comparison, config) for part in verdict.faults]


def _side(comparison: Comparison, pair: HandPair) -> int:
    return pair.side ^ comparison.mirrored


def _worst(comparison: Comparison, rows: list[int]) -> tuple[HandPair, str]:
    """The hand that these rows of `distances` blame most, and the word that tells it from the other."""
    pair = max(comparison.pairs, key=lambda it: np.median(it.distances[rows].sum(axis=0).min(axis=0)))
    return pair, ("right ", "left ")[_side(comparison, pair)] if len(comparison.pairs) > 1 else ""


def _fingers(numbers: np.ndarray, which: str) -> str:
    *others, last = (_FINGERS[number] for number in numbers)
    if len(others) == 3:
        return f"your {which}fingers"
    return f"your {which}{', '.join(others)} and {last} fingers" if others else f"your {which}{last} finger"


def _handshape(comparison: Comparison, config: PracticeConfig) -> Advice:
    pair, which = _worst(comparison, [0])
    change = np.median(pair.shown.handshape[pair.distances[0].argmin(axis=0)] - pair.made.handshape, axis=0)
    reach = change[REACH]
    least = max(config.finger_change, abs(reach).max() / 3)
    out, bent = np.flatnonzero(reach[1:] > least), np.flatnonzero(reach[1:] < -least)
    steps = []
    if len(out):
        steps.append(f"open your {which}hand" if len(out) == 4 else f"straighten {_fingers(out, which)}")
    if len(bent):
        steps.append(f"curl {_fingers(bent, which)}")
    if abs(reach[0]) > least:
        steps.append(f"stick your {which}thumb out" if reach[0] > 0 else f"bring your {which}thumb in")
    digits = np.flatnonzero(abs(reach) > least).tolist()
    if not steps and abs(gap := change[GAPS][at := int(abs(change[GAPS]).argmax())]) > config.spread_change:
        pair_of = _fingers(np.array([at, at + 1]), which)
        steps, digits = [f"spread {pair_of}" if gap > 0 else f"hold {pair_of} together"], [at + 1, at + 2]
    text = ", and ".join(steps) or f"shape your {which}hand as the model does"
    return Advice("handshape", text.capitalize(), _side(comparison, pair), tuple(digits))


def _orientation(comparison: Comparison, config: PracticeConfig) -> Advice:
    pair, which = _worst(comparison, [2, 3])
    directions = []
    for hand in pair.made, pair.shown:
        along, across = hand.orientation.swapaxes(0, 1)
        palm = np.cross(along, across) * (1 if pair.side else -1)
        directions.append(np.median([palm, along], axis=1) * (-1 if comparison.mirrored else 1, 1, 1))
    steps = []
    for phrase, made, shown in zip(("palm faces", "knuckles point"), *directions, strict=True):
        axis = abs(shown).argmax()
        # A hand that turns during the sign, or is held aslant, has no one direction to name.
        if abs(shown[axis]) > config.clear_direction and made[axis] / shown[axis] < config.clear_direction:
            steps.append(f"the {phrase} {_POINTING[axis][int(shown[axis] < 0)]}")
    how = f"so that {' and '.join(steps)}" if steps else "as the model does"
    return Advice("orientation", f"Turn your {which}hand {how}", _side(comparison, pair))


def _location(comparison: Comparison, config: PracticeConfig) -> Advice:
    assert comparison.offset is not None
    x, y = (comparison.offset * (1 if comparison.mirrored else -1, -1)).tolist()
    ways = [(y, "lower" if y > 0 else "higher"), (x, f"further to your {'left' if x > 0 else 'right'}")]
    named = [way for length, way in ways if abs(length) >= max(abs(x), abs(y)) / 2]
    side = _side(comparison, comparison.pairs[0])
    return Advice("location", f"Make the sign {' and '.join(named)}", side, shift=(x, y))


def _movement(comparison: Comparison, config: PracticeConfig) -> Advice:
    pair = comparison.pairs[0]
    (made, shown), (forwards, backwards) = (travel(pair.made), travel(pair.shown)), misfits(pair)
    if made.sum() < config.too_still * shown.sum():
        text = (
            f"Move {'your hand' if shown[0] > shown[1] else 'your fingers or wrist'} more, as the model does"
        )
    elif backwards < config.reversed * forwards:
        text = "Make the movement the other way round"
    elif made.sum() > config.too_large * shown.sum():
        text = "Make the movement smaller"
    else:
        text = "Follow the model's movement from start to end"
    return Advice("movement", text, _side(comparison, pair))


def _hands(comparison: Comparison, config: PracticeConfig) -> Advice:
    missing = int(comparison.attempt.shown.sum(axis=0).argmin()) ^ comparison.mirrored
    return Advice("hands", "Use both hands, and keep both in view", missing)


_ADVISERS = {
    "handshape": _handshape,
    "orientation": _orientation,
    "location": _location,
    "movement": _movement,
    "hands": _hands,
}

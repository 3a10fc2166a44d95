"""Following the hands at a steady rate, in the signer's own frame of reference.

Points are complex numbers, x + iy. Everything is causal: a step uses only the frames up to the
first one at or after it.
"""

from typing import NamedTuple

import numpy as np

from ._jit import inner, kernel
from .geometry import FACE_WIDTH_IN_HANDS, NOMINAL_NOSE, hand_size, is_resting, palm_centre

RATE = 15.0
"""Steps a second."""
SLACK = 1e-3
"""Seconds by which a frame may miss its step: containers round their timestamps."""
LONGEST_GAP = 1.0
"""Seconds between frames beyond which the hands count as unseen in between."""
# In steps: how long a lost hand is remembered, and how far back the running means reach.
_MEMORY, _FACE_SPAN, _SIZE_SPAN, _TRAIL_SPAN = 3, 5, 45, 4
# In face widths: the cost of calling a hand new, and of overruling the tracker's sides.
_NEW_HAND, _SWAP = 1.5, 0.5

_STATE = np.dtype(
    [
        ("origin", "f8"),
        ("step", "i8"),
        ("frame_time", "f8"),
        ("frame", "c16", (2, 21)),
        ("nose", "c16"),
        ("face_width", "f8"),
        ("face_count", "f8"),
        ("size", "f8"),
        ("size_count", "f8"),
        ("last", "c16", (2, 21)),
        ("trail", "c16", (2, 21)),
        ("age", "i8", (2,)),
    ],
    align=True,
)

for _function in (hand_size, is_resting, palm_centre):
    inner(_function)


class Trajectories(NamedTuple):
    """The hands at each step, in face widths from the nose. NaN: unseen."""

    time: np.ndarray
    motion: np.ndarray
    """(steps, 2, 3, 21): each point's place, its velocity, and its lead over its recent mean place."""
    size: np.ndarray
    """(steps,) the running mean size of the hands."""
    resting: np.ndarray
    """(steps, 2) whether each hand is seen hanging at rest."""


class Normaliser:
    """Turns frames at any rate into `Trajectories`, the same however they are split between calls."""

    def __init__(self) -> None:
        self._state = np.zeros(1, _STATE)
        self._state["frame_time"] = np.nan
        self._state["nose"] = NOMINAL_NOSE
        self._state["age"] = _MEMORY + 1

    def push(self, time: np.ndarray, hands: np.ndarray, face: np.ndarray) -> Trajectories:
        """Take (T,) times, (T, 2, 21, 3) hands and (T, 3) faces. Frames that don't advance are ignored."""
        points = np.array(hands[..., :2], float, order="C").view(complex)[..., 0]
        return Trajectories(
            *_normalise(self._state, np.array(time, float), points, np.array(face, float, order="C"))
        )


@inner
def _seen(hand: np.ndarray) -> bool:
    # Some sources write a missing hand as 21 equal points.
    return bool(np.isfinite(hand.sum())) and hand_size(hand) > 1e-3


@inner
def _interpolate(before: np.ndarray, after: np.ndarray, share: float, hands: np.ndarray) -> None:
    for side in range(2):
        was, is_now = _seen(before[side]), _seen(after[side])
        changed_sides = _seen(after[1 - side]) and not _seen(before[1 - side])
        same = was and is_now and abs(after[side, 9] - before[side, 9]) < 2 * hand_size(after[side])
        for point in range(21):
            if same:
                hands[side, point] = share * after[side, point] + (1 - share) * before[side, point]
            elif is_now:
                hands[side, point] = after[side, point]
            elif was and not changed_sides:
                hands[side, point] = before[side, point]
            else:
                hands[side, point] = np.nan


@inner
def _update_anchor(state: np.void, hands: np.ndarray, face: np.ndarray) -> float:
    """Update the running nose and sizes, and return the unit of length."""
    if np.isfinite(face[0] + face[1]):
        state["face_count"] = min(state["face_count"] + 1, _FACE_SPAN)
        state["nose"] += (complex(face[0], face[1]) - state["nose"]) / state["face_count"]
        if face[2] > 0:
            span = state["face_count"] if state["face_width"] > 0 else 1.0
            state["face_width"] += (face[2] - state["face_width"]) / span
    for side in range(2):
        if _seen(hands[side]):
            state["size_count"] = min(state["size_count"] + 1, _SIZE_SPAN)
            state["size"] += (hand_size(hands[side]) - state["size"]) / state["size_count"]
    if state["face_width"] > 0:
        return state["face_width"]
    return FACE_WIDTH_IN_HANDS * state["size"] if state["size"] > 0 else 1.0


@inner
def _match_sides(state: np.void, hands: np.ndarray, unit: float) -> None:
    """If the source has just swapped its sides, swap what is remembered, so that no hand seems to jump."""
    last, trail, age = state["last"], state["trail"], state["age"]
    saving = 0.0
    for side in range(2):
        if _seen(hands[side]):
            for old in range(2):
                cost = _NEW_HAND if age[old] > _MEMORY else abs(hands[side, 9] - last[old, 9]) / unit
                saving += cost if old == side else -cost
    if saving > _SWAP:
        age[0], age[1] = age[1], age[0]
        for point in range(21):
            last[0, point], last[1, point] = last[1, point], last[0, point]
            trail[0, point], trail[1, point] = trail[1, point], trail[0, point]


@inner
def _step(
    state: np.void, hands: np.ndarray, face: np.ndarray, motion: np.ndarray, resting: np.ndarray
) -> float:
    unit = _update_anchor(state, hands, face)
    _match_sides(state, hands, unit)
    last, trail, age = state["last"], state["trail"], state["age"]
    for side in range(2):
        hand = hands[side]
        age[side] += 1
        if not _seen(hand):
            continue
        resting[side] = is_resting((palm_centre(hand) - state["nose"]).imag, state["face_width"])
        for point in range(21):
            if age[side] > _MEMORY + 1:
                last[side, point] = trail[side, point] = hand[point]
            trail[side, point] += (hand[point] - trail[side, point]) / _TRAIL_SPAN
            motion[side, 0, point] = (hand[point] - state["nose"]) / unit
            motion[side, 1, point] = (hand[point] - last[side, point]) / (unit * age[side])
            motion[side, 2, point] = (hand[point] - trail[side, point]) / unit
            last[side, point] = hand[point]
        age[side] = 0
    return state["size"] / unit


@kernel
def _normalise(states: np.ndarray, times: np.ndarray, frames: np.ndarray, faces: np.ndarray) -> tuple:
    state = states[0]
    previous = state["frame"][:]  # As a plain array, or `_interpolate` would be compiled three times.
    room, newest = 1, state["frame_time"]
    for time in times:
        if not time <= newest:
            room += 2 + int(RATE * (time - newest if time - newest < LONGEST_GAP else LONGEST_GAP))
            newest = time
    step_times, sizes, resting = np.empty(room), np.ones(room), np.zeros((room, 2), np.bool_)
    motion = np.full((room, 2, 3, 21), np.nan + 0j)
    hands, count = np.empty((2, 21), np.complex128), 0
    for index, time in enumerate(times):
        gap = time - state["frame_time"]
        if gap <= 0:
            continue
        if gap > LONGEST_GAP:
            for step in range(int(RATE * LONGEST_GAP)):
                step_times[count] = state["frame_time"] + (step + 1) / RATE
                count += 1
            state["age"][0] = state["age"][1] = _MEMORY + 1
        if not gap <= LONGEST_GAP:
            state["origin"], state["step"] = time, 0
        for step in range(state["step"], int((time + SLACK - state["origin"]) * RATE) + 1):
            now = state["origin"] + step / RATE
            if now >= time - SLACK:
                _interpolate(frames[index], frames[index], 1.0, hands)
            else:
                _interpolate(previous, frames[index], 1 - (time - now) / gap, hands)
            step_times[count], sizes[count] = (
                now,
                _step(state, hands, faces[index], motion[count], resting[count]),
            )
            state["step"] += 1
            count += 1
        state["frame_time"] = time
        _interpolate(frames[index], frames[index], 1.0, previous)
    return step_times[:count], motion[:count], sizes[:count], resting[:count]

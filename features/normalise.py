"""Following the hands at a steady rate, in the signer's own frame of reference.

Points are complex numbers, x + iy. Everything is causal: a step uses only the frames up to the
first one at or after it. Kernels multiply points by reciprocals, as complex division is slow to compile.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ._jit import inner, kernel, spliced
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
_NO_FRAME = -1

# A step lies `share` of the way from one frame to another.
_STEP = np.dtype([("time", "f8"), ("before", "i8"), ("after", "i8"), ("share", "f8")])
_STATE = np.dtype(
    [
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
        self._state["nose"] = NOMINAL_NOSE
        self._state["age"] = _MEMORY + 1
        self._origin, self._n_steps = 0.0, 0
        self._latest_time, self._latest_frame = math.nan, np.full((2, 21), np.nan, complex)

    def push(self, time: np.ndarray, hands: np.ndarray, face: np.ndarray) -> Trajectories:
        """Take (T,) times, (T, 2, 21, 3) hands and (T, 3) faces. Frames that don't advance are ignored."""
        frames = np.empty((1 + len(time), 2, 21), np.complex128)
        frames[0], frames.real[1:], frames.imag[1:] = self._latest_frame, hands[..., 0], hands[..., 1]
        steps = np.fromiter(self._steps(np.asarray(time, float).tolist(), frames), _STEP)
        points = np.full((len(steps), 2, 21), np.nan, complex)
        _interpolate(frames, _sizes(frames), steps, points)
        motion, resting = np.full((len(steps), 2, 3, 21), np.nan, complex), np.zeros((len(steps), 2), bool)
        sizes, faces = np.ones(len(steps)), np.array(face, float, order="C")
        _follow(self._state, steps, points, _sizes(points), faces, motion, sizes, resting)
        return Trajectories(steps["time"].copy(), motion, sizes, resting)

    def _steps(self, times: list[float], frames: np.ndarray) -> Iterator[tuple[float, int, int, float]]:
        """The steps that the frames from number 1 on complete. Frame 0 is the latest of an earlier call."""
        before = 0
        for after, time in enumerate(times, 1):
            if (gap := time - self._latest_time) <= 0:
                continue
            if gap > LONGEST_GAP:
                for step in range(1, int(RATE * LONGEST_GAP) + 1):
                    yield self._latest_time + step / RATE, _NO_FRAME, _NO_FRAME, 1.0
            if not gap <= LONGEST_GAP:
                self._origin, self._n_steps = time, 0
            while self._n_steps <= (time + SLACK - self._origin) * RATE:
                now = self._origin + self._n_steps / RATE
                yield (
                    (now, after, after, 1.0)
                    if now >= time - SLACK
                    else (now, before, after, 1 - (time - now) / gap)
                )
                self._n_steps += 1
            self._latest_time, before = time, after
        self._latest_frame = frames[before].copy()


def _sizes(points: np.ndarray) -> np.ndarray:
    """The (T, 2) sizes of (T, 2, 21) hands. Zero: not seen."""
    sizes = np.empty(points.shape[:2])
    _measure(points.reshape(-1, 21), sizes.ravel())
    return sizes


@kernel
def _measure(hands: np.ndarray, sizes: np.ndarray) -> None:
    for index in range(len(hands)):
        total = 0.0
        for point in hands[index]:
            total += point.real + point.imag
        # Some sources write a missing hand as 21 equal points.
        size = hand_size(hands[index]) if math.isfinite(total) else 0.0
        sizes[index] = size if size > 1e-3 else 0.0


@kernel
def _interpolate(frames: np.ndarray, sizes: np.ndarray, steps: np.ndarray, points: np.ndarray) -> None:
    """Write each step's hands into `points`."""
    for step in range(len(steps)):
        before, after, share = steps[step]["before"], steps[step]["after"], steps[step]["share"]
        if after == _NO_FRAME:
            continue
        for side in range(2):
            was, is_now = sizes[before, side] > 0, sizes[after, side] > 0
            changed_sides = sizes[after, 1 - side] > 0 and sizes[before, 1 - side] == 0
            moved = abs(frames[after, side, 9] - frames[before, side, 9])
            same = was and moved < 2 * sizes[after, side]
            for point in range(21):
                old, new = frames[before, side, point], frames[after, side, point]
                if same:
                    points[step, side, point] = share * new + (1 - share) * old
                elif is_now:
                    points[step, side, point] = new
                elif was and not changed_sides:
                    points[step, side, point] = old


@spliced
def _update_anchor(state: np.void, sizes: np.ndarray, face: np.ndarray) -> float:
    """Update the running nose and sizes, and return the unit of length."""
    if math.isfinite(face[0] + face[1]):
        state["face_count"] += state["face_count"] < _FACE_SPAN
        state["nose"] += (complex(face[0], face[1]) - state["nose"]) * (1 / state["face_count"])
        if face[2] > 0:
            span = state["face_count"] if state["face_width"] > 0 else 1.0
            state["face_width"] += (face[2] - state["face_width"]) / span
    for size in sizes:
        if size:
            state["size_count"] += state["size_count"] < _SIZE_SPAN
            state["size"] += (size - state["size"]) / state["size_count"]
    if state["face_width"] > 0:
        return state["face_width"]
    return FACE_WIDTH_IN_HANDS * state["size"] if state["size"] > 0 else 1.0


@spliced
def _match_sides(state: np.void, hands: np.ndarray, sizes: np.ndarray, unit: float) -> None:
    """If the source has just swapped its sides, swap what is remembered, so that no hand seems to jump."""
    last, trail, age = state["last"], state["trail"], state["age"]
    saving = 0.0
    for side in range(2):
        if sizes[side]:
            for old in range(2):
                cost = _NEW_HAND if age[old] > _MEMORY else abs(hands[side, 9] - last[old, 9]) / unit
                saving += cost if old == side else -cost
    if saving > _SWAP:
        age[0], age[1] = age[1], age[0]
        for point in range(21):
            last[0, point], last[1, point] = last[1, point], last[0, point]
            trail[0, point], trail[1, point] = trail[1, point], trail[0, point]


@kernel
def _follow(
    states: np.ndarray,
    steps: np.ndarray,
    points: np.ndarray,
    own_sizes: np.ndarray,
    faces: np.ndarray,
    motion: np.ndarray,
    sizes: np.ndarray,
    resting: np.ndarray,
) -> None:
    """Write the last three arguments, which are those of `Trajectories`."""
    state = states[0]
    last, trail, age = state["last"], state["trail"], state["age"]
    for step in range(len(steps)):
        if steps[step]["after"] == _NO_FRAME:
            age[0] = age[1] = _MEMORY + 1
            continue
        unit = _update_anchor(state, own_sizes[step], faces[steps[step]["after"] - 1])
        _match_sides(state, points[step], own_sizes[step], unit)
        sizes[step], scale = state["size"] / unit, 1 / unit
        for side in range(2):
            hand = points[step, side]
            age[side] += 1
            if not own_sizes[step, side]:
                continue
            resting[step, side] = is_resting((palm_centre(hand) - state["nose"]).imag, state["face_width"])
            for point in range(21):
                if age[side] > _MEMORY + 1:
                    last[side, point] = trail[side, point] = hand[point]
                trail[side, point] += (hand[point] - trail[side, point]) * (1 / _TRAIL_SPAN)
                motion[step, side, 0, point] = (hand[point] - state["nose"]) * scale
                motion[step, side, 1, point] = (hand[point] - last[side, point]) * (scale / age[side])
                motion[step, side, 2, point] = (hand[point] - trail[side, point]) * scale
                last[side, point] = hand[point]
            age[side] = 0

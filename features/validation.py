"""Checking a recording's arrays, and bringing their harmless variations to one form."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from .errors import SigntrellisError

MAX_HOURS = 24
MAX_COORDINATE = 20
"""In image heights: far outside any picture, yet less than a hand's place in pixels."""
_MAX_CLOCK = 1e10  # Seconds since 1970 are a fine clock.
_MOST_REPEATS = 8  # A clock with ticks of 0.1 s stamps six frames alike at 60 frames a second.
_STOPPED_CLOCK = "'time' is the same in every frame. Give each frame's time in seconds."


def checked_arrays(time: Any, hands: Any, face: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Strictly rising float64 times, and float32 points in which whatever was not seen is wholly NaN."""
    time = _numbers("time", time, ())
    hands = _numbers("hands", hands, (2, 21, 3))
    face = _numbers("face", face, (3,))
    if not len(time) == len(hands) == len(face):
        raise SigntrellisError(
            f"'time', 'hands' and 'face' have {len(time)}, {len(hands)} and {len(face)} frames. "
            "Give each one row for every frame."
        )
    return _rising(time), _whole_hands(_points("hands", hands)), _whole_faces(_points("face", face))


class ClockCheck:
    """Applies a recording's rules for time to a stream, one frame at a time."""

    def __init__(self) -> None:
        self._time, self._repeats = math.nan, 0
        self._first_steps: list[float] = []

    def push(self, time: float) -> None:
        """Raise once the times so far can't be seconds."""
        if not isinstance(time, Real):
            raise SigntrellisError(f"'time' is {time!r}. Give each frame's time as a number of seconds.")
        _check_range(abs(float(time)))
        step, self._time = float(time) - self._time, float(time)
        self._repeats = self._repeats + 1 if step == 0 else 0
        if self._repeats > _MOST_REPEATS:
            raise SigntrellisError(_STOPPED_CLOCK)
        # One step of under a second shows that the unit is right, and any later long step is a pause.
        if step > 0 and min(self._first_steps, default=1) >= 1:
            self._first_steps = [*self._first_steps[-3:], step]
            _check_seconds(self._first_steps)


def _check_range(largest_time: float) -> None:
    if not largest_time <= _MAX_CLOCK:
        raise SigntrellisError(
            "'time' holds NaN, infinite or huge values. Give each frame's time in seconds."
        )


def _check_seconds(steps: np.ndarray | Sequence[float]) -> None:
    if len(steps) >= 4 and np.min(steps) >= 1:
        raise SigntrellisError(
            f"'time' has frames {np.median(steps):g} seconds apart, too few to show a sign. "
            "If it counts frames or milliseconds, convert it to seconds."
        )


def _numbers(name: str, values: Any, frame_shape: tuple[int, ...]) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise SigntrellisError(
            f"'{name}' has rows of unequal length. Use NaN for what was not seen."
        ) from error
    if array.dtype.kind not in "fiu":
        raise SigntrellisError(f"'{name}' holds {array.dtype.name} values. Store it as floats.")
    if array.ndim == 0 or array.shape[1:] != frame_shape:
        expected = ", ".join(["frames", *map(str, frame_shape)])
        raise SigntrellisError(
            f"'{name}' has the shape {array.shape}. Make it ({expected}), with NaN for what is unknown."
        )
    return array


def _rising(time: np.ndarray) -> np.ndarray:
    _check_range(np.abs(time.astype(np.longdouble)).max(initial=0) if np.isfinite(time).all() else math.inf)
    time = time.astype(np.float64)
    if len(time) < 2:
        return time
    steps = np.diff(time)
    if steps.min() < 0:
        raise SigntrellisError(
            f"'time' runs backwards at frame {np.argmax(steps < 0) + 1}. Sort the frames by time."
        )
    if steps.max() == 0:
        raise SigntrellisError(_STOPPED_CLOCK)
    if steps.min() == 0:
        time = _spread_repeats(time)
        steps = np.diff(time)
    if steps.min() < 1e-9:
        raise SigntrellisError(
            "'time' has frames under a nanosecond apart. Give each frame's time in seconds."
        )
    _check_seconds(steps)
    if time[-1] - time[0] > MAX_HOURS * 3600:
        raise SigntrellisError(f"'time' spans more than the limit of {MAX_HOURS} hours. Split the recording.")
    return time


def _spread_repeats(time: np.ndarray) -> np.ndarray:
    """A coarse clock stamps several frames alike: space them evenly up to its next tick."""
    ticks, firsts = np.unique(time, return_index=True)
    end = ticks[0] + (ticks[-1] - ticks[0]) * len(time) / firsts[-1]
    return np.interp(np.arange(len(time)), [*firsts, len(time)], [*ticks, end])


def _points(name: str, values: np.ndarray) -> np.ndarray:
    if np.isinf(values).any():
        raise SigntrellisError(f"'{name}' holds infinite values. Use NaN for what was not seen.")
    # A signalling NaN is as good as any other.
    with np.errstate(invalid="ignore"):
        if ((values > MAX_COORDINATE) | (values < -MAX_COORDINATE)).any():
            raise SigntrellisError(
                f"'{name}' holds values beyond {MAX_COORDINATE}, which look like pixels. "
                "Subtract the image's centre, then divide by its height."
            )
        return np.where(np.isnan(values), np.nan, values).astype(np.float32, order="C")


def _whole_hands(hands: np.ndarray) -> np.ndarray:
    # Many tools write zeros for a hand that they didn't see.
    flat = hands[..., :2]
    hands[np.isnan(flat).any(axis=(2, 3)) | ~flat.any(axis=(2, 3))] = np.nan
    return hands


def _whole_faces(face: np.ndarray) -> np.ndarray:
    face[np.isnan(face[:, :2]).any(axis=1) | ~face.any(axis=1), :2] = np.nan
    face[face[:, 2] <= 0, 2] = np.nan
    return face

"""Stretches of signing that the recogniser could not name, for an annotator to look at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ...features.recording import Recording
from ..recognition.classify import classify_recording
from ..recognition.model import Model
from ..recognition.observations import any_raised, speeds, timed_rows
from ..types import Candidate, Detection, Hand


@dataclass(frozen=True)
class UnnamedConfig:
    moving_speed: float = 0.05  # face widths a step
    longest_dropout: int = 3  # steps with no raised hand, within a stretch
    longest_hold: int = 20  # steps with no movement, within a stretch
    shortest: int = 6  # steps
    shortest_beside_sign: int = 10  # steps; less is the hand on its way to or from that sign
    longest: int = 45  # steps; a longer stretch is cut where the hands are slowest
    guesses: int = 3


class Unnamed(NamedTuple):
    start: float
    end: float
    guesses: list[Candidate]


def unnamed_stretches(
    model: Model,
    recording: Recording,
    named: Sequence[Detection],
    hand: Hand = "auto",
    config: UnnamedConfig | None = None,
) -> list[Unnamed]:
    """Where raised hands move outside the `named` signs, with the signs that each stretch is most like."""
    config = config or UnnamedConfig()
    time, rows = timed_rows(recording)
    is_named = np.zeros(len(time), bool)
    for sign in named:
        is_named[time.searchsorted(sign.start) : time.searchsorted(sign.end, "right")] = True
    speed, found = speeds(rows).max(axis=1), []
    for raised in _runs(np.flatnonzero(any_raised(rows) & ~is_named), config.longest_dropout):
        for moving in _runs(raised[speed[raised] > config.moving_speed], config.longest_hold):
            first, last = int(moving[0]), int(moving[-1])
            # A sign's last pose is part of it.
            last = int(raised[-1]) if raised[-1] - last <= config.longest_hold else last
            beside = is_named[
                max(first - config.longest_dropout, 0) : last + config.longest_dropout + 1
            ].any()
            if last + 1 - first >= (config.shortest_beside_sign if beside else config.shortest):
                found += [time[list(it)].tolist() for it in _cut(first, last, speed, config)]
    guess = partial(classify_recording, model, hand=hand, top=config.guesses)
    return [Unnamed(start, end, guess(recording.between(start, end)).candidates) for start, end in found]


def _runs(steps: np.ndarray, longest_gap: int) -> list[np.ndarray]:
    return np.split(steps, np.flatnonzero(np.diff(steps) > longest_gap + 1) + 1) if len(steps) else []


def _cut(first: int, last: int, speed: np.ndarray, config: UnnamedConfig) -> Iterator[tuple[int, int]]:
    least = config.longest // 4
    while last - first > config.longest:
        cut = first + least + int(speed[first + least : min(first + config.longest, last - least)].argmin())
        yield first, cut
        first = cut
    yield first, last

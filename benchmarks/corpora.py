"""The corpora as examples and folds, for the benchmarks and the starters."""

import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from signtrellis.app.types import Candidate, Classification, Example
from signtrellis.features.recording import Recording

ISOLATED = ("include50", "dgs30", "lsa25", "wlasl100", "webcam", "home")


class Corpus(NamedTuple):
    examples: list[Example]
    test: np.ndarray
    shot: np.ndarray

    def folds(self, shots: int | None = None) -> Iterator[tuple[list[Example], list[Example]]]:
        """Each stored fold's training and test examples, with at most `shots` of each sign to train on."""
        for test, shot in zip(self.test, self.shot, strict=True):
            trained = (shot >= 0) & (shot < (shots or np.inf))
            yield self.where(trained), self.where(test)

    def where(self, chosen: np.ndarray) -> list[Example]:
        return [self.examples[index] for index in np.flatnonzero(chosen)]


def best_candidate(result: Classification) -> Candidate:
    """A clip with no raised hand has no candidates, and counts as an error."""
    return result.candidates[0] if result.candidates else Candidate("", 0.0)


def joined(examples: Sequence[Example]) -> tuple[Recording, np.ndarray]:
    """The clips one after another with no gap, and the times at which they meet."""
    recordings = [example.recording for example in examples]
    step = recordings[0].time[1] - recordings[0].time[0]
    bounds = np.cumsum([0, *map(len, recordings)])
    hands, face = (np.concatenate([getattr(it, name) for it in recordings]) for name in ("hands", "face"))
    return Recording(np.arange(bounds[-1]) * step, hands, face), bounds * step


def backwards(recording: Recording) -> Recording:
    return Recording(recording.time, recording.hands[::-1], recording.face[::-1])


def first_signs(examples: Sequence[Example], count: int, takes: int | None = None) -> list[Example]:
    """The examples of the first signs in name order; at most `takes` of each."""
    signs = sorted({example.signs for example in examples})[:count]
    return [it for sign in signs for it in [own for own in examples if own.signs == sign][:takes]]


def corpora_folder() -> Path:
    return Path(
        os.environ.get("SIGNTRELLIS_CORPORA") or sys.exit("Set SIGNTRELLIS_CORPORA to the corpora's folder.")
    )


@cache
def load_corpus(name: str) -> Corpus:
    arrays = dict(np.load(corpora_folder() / "landmarks" / f"{name}.npz"))
    offsets, examples = arrays["offsets"], []
    for index, frames in enumerate(map(slice, offsets, offsets[1:])):
        time = np.arange(frames.stop - frames.start) / float(arrays["fps"])
        recording = Recording(time, arrays["hands"][frames], arrays["face"][frames])
        label, group, clip = (str(arrays[key][index]) for key in ("label", "group", "name"))
        examples.append(Example(recording, (label,), group, clip))
    no_folds = np.zeros((0, len(examples)))
    return Corpus(examples, arrays.get("test", no_folds), arrays.get("shot", no_folds))

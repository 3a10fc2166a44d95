"""The corpora as examples and folds, for the benchmarks and the starters."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from signtrellis.app.recognition.model import TrainingPrior
from signtrellis.app.recognition.model_file import shipped_prior
from signtrellis.app.recognition.prior_training import learn_prior
from signtrellis.app.types import Candidate, Classification, Example
from signtrellis.features.recording import Recording

ISOLATED = ("include50", "dgs30", "lsa25", "wlasl100")
PRIOR_CORPORA = ("include50", "dgs30")
CREDITS = {
    "include50": "INCLUDE, by Sridhar, Ganesan, Kumar and Khapra (2020), reported as CC BY 4.0.",
    "dgs30": "German Sign Language recordings by Marius Martin and Michael Darmstadt, Apache-2.0.",
    "wlasl300": "WLASL, by Li et al. (2020), C-UDA, not for commercial use.",
}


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


@cache
def fair_prior(name: str) -> TrainingPrior:
    """The shipped prior, unless that has seen this corpus: then one learned from the other corpus alone."""
    if name not in PRIOR_CORPORA:
        return shipped_prior()
    (other,) = set(PRIOR_CORPORA) - {name}
    return learn_prior([load_corpus(other).examples], f"Prior: {CREDITS[other]}")

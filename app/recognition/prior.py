"""What training knows before it sees an example: how hands vary, and how to weigh evidence."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ... import models
from ...hmm.emissions.lda import Moments
from .calibration import PLAIN_WEIGHTS
from .model_file import Contents, read_moments, write_contents

MODELS = Path(models.__file__).parent


class Prior(NamedTuple):
    moments: Moments
    weights: np.ndarray
    credit: str
    """Whose data it was learned from. Every model trained with the prior carries this."""

    def save(self, path: str | Path) -> None:
        arrays = {"weights": self.weights, **{f"prior_{k}": v for k, v in self.moments._asdict().items()}}
        write_contents(path, "prior", {"credit": self.credit}, arrays)


def load_prior(path: str | Path) -> Prior:
    contents = Contents(path, "prior")
    return Prior(
        read_moments(contents), contents.array("weights", PLAIN_WEIGHTS.shape), contents.text("credit")
    )


@cache
def shipped_prior() -> Prior:
    return load_prior(MODELS / "prior.npz")

"""What training starts from: the encoder, a prior and the rescoring weights. `pretraining/` builds them."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from ... import models
from ...features.encoder import Encoder
from .container import MOMENTS, Contents, read_encoder, read_moments, write_contents
from .model import TrainingPrior
from .segment_features import FEATURES

MODELS = Path(models.__file__).parent
ENCODER, PRIOR, WEIGHTS = MODELS / "encoder.npz", MODELS / "prior.npz", MODELS / "rescoring.json"


@cache
def shipped_encoder() -> tuple[Encoder, str]:
    """The encoder, and the credit for its data."""
    contents = Contents(ENCODER, "encoder")
    return read_encoder(contents), contents.field("credit", str)


@cache
def shipped_prior() -> TrainingPrior:
    return load_prior(PRIOR)


def rescoring_weights(encoder: bool) -> np.ndarray:
    """(len(FEATURES),) the calibrated weights, for models with the encoder or without."""
    weights = json.loads(WEIGHTS.read_bytes())["with the encoder" if encoder else "without the encoder"]
    return np.array([weights[name] for name in FEATURES])


def save_prior(prior: TrainingPrior, path: str | Path) -> None:
    write_contents(path, "prior", {"credit": prior.credit}, dict(zip(MOMENTS, prior.moments, strict=True)))


def load_prior(path: str | Path) -> TrainingPrior:
    contents = Contents(path, "prior")
    return TrainingPrior(read_moments(contents), contents.field("credit", str))

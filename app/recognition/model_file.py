"""The container of models and priors: a JSON header and plain arrays, each checked as it is read."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ... import models
from ...features import hand_features
from ...features.errors import SigntrellisError
from ...features.io.archive import read_arrays, write_arrays
from ...features.normalise import RATE
from ...hmm.emissions.lda import Moments
from ...hmm.emissions.statistics import SufficientStatistics
from ..types import BACKGROUND, STARTERS, TAUGHT_MODEL
from .calibration import PLAIN_WEIGHTS
from .chains import MOST_STATES
from .model import Model, TrainingPrior
from .observations import LAYOUT
from .rescoring import CUES
from .sign_models import SignModels

MODELS = Path(models.__file__).parent
_STATISTICS = ("frames", "visits", "seen", "means", "within", "drift")
VERSION = 1
FEATURES = {"version": hand_features.VERSION, "rate": RATE, "width": hand_features.WIDTH}
# Far above any real statistic, and far below what would overflow.
LARGEST_NUMBER, LARGEST_MEAN = 1e12, 1e4


def write_contents(
    path: str | Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    text = json.dumps({"format": f"signtrellis {kind}", "version": VERSION, "features": FEATURES, **header})
    compact = {
        name: array.astype(np.float32) if array.dtype.kind == "f" else array for name, array in arrays.items()
    }
    write_arrays(path, {"header": np.frombuffer(text.encode(), np.uint8), **compact})


class Contents:
    """An opened file of the given kind."""

    def __init__(self, path: str | Path, kind: str) -> None:
        self.path, self.kind, self.arrays = path, kind, read_arrays(path, kind)
        try:
            self.header = json.loads(self.arrays["header"].tobytes())
            is_ours = self.header["format"] == f"signtrellis {kind}"
        except (KeyError, TypeError, ValueError, RecursionError):
            is_ours = False
        if not is_ours:
            raise SigntrellisError(f"{path}: is not a signtrellis {kind}. Check the file's name.")
        if (version := self.field("version", int)) > VERSION:
            raise SigntrellisError(
                f"{path}: is a version {version} {kind}, and this release reads up to {VERSION}. "
                "Upgrade signtrellis."
            )
        if self.field("features", dict) != FEATURES:
            self.refuse("features")

    def refuse(self, name: str) -> NoReturn:
        raise SigntrellisError(
            f"{self.path}: the {self.kind} is damaged ('{name}'). Restore it or make it again."
        )

    def field(self, name: str, kind: type) -> Any:
        return value if isinstance(value := self.header.get(name), kind) else self.refuse(name)

    def text(self, name: str) -> str:
        return self.field(name, str)

    def array(
        self, name: str, shape: tuple[int, ...], low: float = -LARGEST_NUMBER, high: float = LARGEST_NUMBER
    ) -> np.ndarray:
        array = self.arrays.get(name)
        if array is None or array.shape != shape or array.dtype.kind not in "fiu":
            self.refuse(name)
        array = array.astype(float)
        return array if ((array >= low) & (array <= high)).all() else self.refuse(name)


def read_moments(contents: Contents) -> Moments:
    square = (hand_features.WIDTH, hand_features.WIDTH)
    centre = contents.array("prior_centre", square[:1], -LARGEST_MEAN, LARGEST_MEAN)
    return Moments(centre, contents.array("prior_noise", square), contents.array("prior_spread", square))


def save_model(model: Model, path: str | Path) -> None:
    vocabulary = model.vocabulary
    header = {name: getattr(model, name) for name in ("left_handed", "mirrors", "sentences", "credit")}
    arrays = {"lengths": vocabulary.lengths, "examples": vocabulary.examples, "weights": model.weights}
    arrays |= {name: getattr(vocabulary.statistics, name) for name in _STATISTICS}
    if vocabulary.prior is not None:
        arrays |= {f"prior_{name}": values for name, values in vocabulary.prior._asdict().items()}
    write_contents(path, "model", {"names": vocabulary.names, **header}, arrays)


def model_path(name_or_path: str | Path) -> Path:
    """The file of a model, of the model in a folder of takes, or of a starter."""
    path = Path(name_or_path)
    if (path / TAUGHT_MODEL).is_file():
        return path / TAUGHT_MODEL
    if str(name_or_path) in STARTERS and not path.is_file():
        return MODELS / f"{name_or_path}.model"
    if not path.is_file():
        raise SigntrellisError(
            f"{path}: there is no such model. Give a file from `train`, or one of {', '.join(STARTERS)}."
        )
    return path


def load_model(name_or_path: str | Path) -> Model:
    contents = Contents(model_path(name_or_path), "model")
    vocabulary, sentences = _read_vocabulary(contents), contents.field("sentences", list)
    signs = vocabulary.chain_of_sign
    if not all(
        isinstance(it, list) and all(isinstance(w, str) and w in signs for w in it) for it in sentences
    ):
        contents.refuse("sentences")
    return Model(
        vocabulary,
        contents.array("weights", (len(CUES),), -1e3, 1e3),
        left_handed=contents.field("left_handed", bool),
        mirrors=contents.field("mirrors", bool),
        sentences=tuple(map(tuple, sentences)),
        credit=contents.text("credit"),
    )


def _read_vocabulary(contents: Contents) -> SignModels:
    names = contents.field("names", list)
    signs = [name for name in names if name != BACKGROUND]
    if not signs or not all(isinstance(sign, str) and sign for sign in signs) or len(set(signs)) < len(signs):
        contents.refuse("names")
    lengths = contents.array("lengths", (len(names),), 1, MOST_STATES).astype(int)
    states, width = int(lengths.sum()), LAYOUT.width
    statistics = SufficientStatistics(
        LAYOUT,
        contents.array("frames", (states,), 0),
        contents.array("visits", (states,), 0),
        contents.array("seen", (states, len(LAYOUT.streams)), 0),
        contents.array("means", (states, width), -LARGEST_MEAN, LARGEST_MEAN),
        contents.array("within", (width, width)),
        contents.array("drift", (width, width)),
    )
    examples = contents.array("examples", (len(names),), 0).astype(int)
    prior = read_moments(contents) if "prior_centre" in contents.arrays else None
    vocabulary = SignModels(tuple(names), lengths, examples, statistics, prior)
    try:
        with np.errstate(all="raise", under="ignore"):
            _ = vocabulary.emission.streams
    except (np.linalg.LinAlgError, FloatingPointError):
        contents.refuse("within")
    return vocabulary


def save_prior(prior: TrainingPrior, path: str | Path) -> None:
    arrays = {"weights": prior.weights, **{f"prior_{k}": v for k, v in prior.moments._asdict().items()}}
    write_contents(path, "prior", {"credit": prior.credit}, arrays)


def load_prior(path: str | Path) -> TrainingPrior:
    contents = Contents(path, "prior")
    return TrainingPrior(
        read_moments(contents), contents.array("weights", PLAIN_WEIGHTS.shape), contents.text("credit")
    )


@cache
def shipped_prior() -> TrainingPrior:
    return load_prior(MODELS / "prior.npz")

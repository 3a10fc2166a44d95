"""Reading and writing models and priors: a JSON header and plain arrays, each checked as it is read."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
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
from .config import ModelConfig
from .model import Model, TrainingPrior
from .observations import stream_layout
from .rescoring import INITIAL_WEIGHTS
from .sign_models import SignModels

MODELS = Path(models.__file__).parent
VERSION = 1
FEATURES = {"version": hand_features.VERSION, "rate": RATE, "width": hand_features.WIDTH}
# Far above any real statistic, and far below what would overflow.
LARGEST_NUMBER, LARGEST_MEAN, LARGEST_SETTING = 1e12, 1e4, 1e4
# The settings of a file that does not state them: those of release 0.1.0. Never retune these.
IMPLIED_CONFIG = {
    "between_sequence_weight": 4.0,
    "diagonal_shrinkage": 0.45,
    "within_class_relevance": 150.0,
    "between_class_relevance": 24.0,
    "between_class_prior_share": 1 / 3,
    "word_relevance": 0.2,
    "centre_relevance": 2.0,
    "presence_relevance": 2.0,
    "presence_floor": 0.02,
    "presence_weight": 0.5,
    "heavy_tails": True,
    "tail_degrees": 8.0,
    "max_stream_cost": 5.0,
    "location_directions": 8,
    "handshape_directions": 44,
    "swap_cost": 4.0,
    "min_states": 6,
    "max_states": 16,
    "steps_per_state": 1.2,
    "stay_probability": 0.6,
    "edge_cost": 8.0,
    "n_best": 6,
    "segment_features": True,
}
# The file's names for the fields of `Moments`.
_MOMENTS = ("prior_centre", "prior_noise", "prior_spread")


def _write(path: str | Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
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
        version, features = self.field("version", int), self.field("features", dict)
        has_newer_features = isinstance(it := features.get("version"), int) and it > FEATURES["version"]
        if version > VERSION or has_newer_features:
            raise SigntrellisError(f"{path}: is a {kind} from a newer release. Upgrade signtrellis.")
        if features != FEATURES:
            self.refuse("features")

    def refuse(self, name: str) -> NoReturn:
        raise SigntrellisError(
            f"{self.path}: the {self.kind} is damaged ('{name}'). Restore it or make it again."
        )

    def field(self, name: str, kind: type, default: object = None) -> Any:
        return value if isinstance(value := self.header.get(name, default), kind) else self.refuse(name)

    def array(
        self, name: str, shape: tuple[int, ...], low: float = -LARGEST_NUMBER, high: float = LARGEST_NUMBER
    ) -> np.ndarray:
        array = self.arrays.get(name)
        if array is None or array.shape != shape or array.dtype.kind not in "fiu":
            self.refuse(name)
        array = array.astype(float)
        return array if ((array >= low) & (array <= high)).all() else self.refuse(name)


def _read_moments(contents: Contents) -> Moments:
    square = (hand_features.WIDTH, hand_features.WIDTH)
    centre = contents.array(_MOMENTS[0], square[:1], -LARGEST_MEAN, LARGEST_MEAN)
    return Moments(centre, *(contents.array(name, square) for name in _MOMENTS[1:]))


def save_model(model: Model, path: str | Path) -> None:
    """Write a model in the format of docs/model-format.md."""
    vocabulary, statistics = model.vocabulary, model.vocabulary.statistics
    header = {name: getattr(model, name) for name in ("left_handed", "mirrors", "sentences", "credit")}
    header |= {"names": vocabulary.names, "config": asdict(vocabulary.config)}
    header["clips"] = {digest: sorted(signs) for digest, signs in model.clips.items()}
    arrays = {"lengths": vocabulary.lengths, "examples": vocabulary.examples, "weights": model.weights}
    arrays |= {name: getattr(statistics, name) for name in ("frames", "visits", "seen", "means", "within")}
    arrays["drift"] = statistics.between_sequence
    arrays.update(zip(_MOMENTS, vocabulary.prior or (), strict=False))
    _write(path, "model", header, arrays)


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
    """Read the model that `model_path` finds."""
    contents = Contents(model_path(name_or_path), "model")
    vocabulary, sentences = _read_vocabulary(contents), contents.field("sentences", list)
    clips = contents.field("clips", dict, {})
    if not _are_lists_of(set(vocabulary.chain_of_sign), sentences):
        contents.refuse("sentences")
    if not _are_lists_of(set(vocabulary.names), clips.values()):
        contents.refuse("clips")
    return Model(
        vocabulary,
        contents.array("weights", INITIAL_WEIGHTS.shape, -1e3, 1e3),
        left_handed=contents.field("left_handed", bool),
        mirrors=contents.field("mirrors", bool),
        sentences=tuple(map(tuple, sentences)),
        credit=contents.field("credit", str),
        clips={digest: frozenset(signs) for digest, signs in clips.items()},
    )


def _are_lists_of(names: set[str], values: Iterable[object]) -> bool:
    return all(isinstance(it, list) and all(isinstance(w, str) and w in names for w in it) for it in values)


def _read_config(contents: Contents) -> ModelConfig:
    values = IMPLIED_CONFIG | contents.field("config", dict, {})
    if values.keys() != IMPLIED_CONFIG.keys() or not all(map(_is_valid_setting, values, values.values())):
        contents.refuse("config")
    return ModelConfig(**values)


def _is_valid_setting(name: str, value: Any) -> bool:
    kind = type(IMPLIED_CONFIG[name])
    if kind is not float:
        return type(value) is kind and (kind is bool or 1 <= value <= LARGEST_SETTING)
    lowest = 0.1 if name == "steps_per_state" else 0
    highest = 1 if name.endswith(("_share", "_shrinkage", "_floor", "_probability")) else LARGEST_SETTING
    return type(value) in (int, float) and lowest <= value <= highest


def _read_vocabulary(contents: Contents) -> SignModels:
    names = contents.field("names", list)
    signs = [name for name in names if name != BACKGROUND]
    if not signs or not all(isinstance(sign, str) and sign for sign in signs) or len(set(signs)) < len(signs):
        contents.refuse("names")
    config = _read_config(contents)
    layout = stream_layout(config)
    lengths = contents.array("lengths", (len(names),), 1, config.max_states).astype(int)
    states, width = int(lengths.sum()), layout.width
    statistics = SufficientStatistics(
        layout,
        contents.array("frames", (states,), 0),
        contents.array("visits", (states,), 0),
        contents.array("seen", (states, len(layout.streams)), 0),
        contents.array("means", (states, width), -LARGEST_MEAN, LARGEST_MEAN),
        contents.array("within", (width, width)),
        contents.array("drift", (width, width)),
    )
    examples = contents.array("examples", (len(names),), 0).astype(int)
    prior = _read_moments(contents) if "prior_centre" in contents.arrays else None
    vocabulary = SignModels(tuple(names), lengths, examples, statistics, prior, config)
    try:
        with np.errstate(all="raise", under="ignore"):
            _ = vocabulary.emission.streams, vocabulary.unit(0)
    except (np.linalg.LinAlgError, FloatingPointError, ValueError):
        contents.refuse("within")
    return vocabulary


def save_prior(prior: TrainingPrior, path: str | Path) -> None:
    arrays = {"weights": prior.weights, **dict(zip(_MOMENTS, prior.moments, strict=True))}
    _write(path, "prior", {"credit": prior.credit}, arrays)


def load_prior(path: str | Path) -> TrainingPrior:
    contents = Contents(path, "prior")
    weights = contents.array("weights", INITIAL_WEIGHTS.shape)
    return TrainingPrior(_read_moments(contents), weights, contents.field("credit", str))


@cache
def shipped_prior() -> TrainingPrior:
    return load_prior(MODELS / "prior.npz")

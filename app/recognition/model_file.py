"""Reading and writing models, in the format of docs/model-format.md. Version 1 is converted as it is read."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.emissions.statistics import SufficientStatistics
from ..types import BACKGROUND, STARTERS, TAUGHT_MODEL
from .config import ModelConfig
from .container import (
    LARGEST_MEAN,
    MOMENTS,
    Contents,
    encoder_arrays,
    has_encoder,
    read_encoder,
    read_moments,
    write_contents,
)
from .demonstrations import POSES, Demonstrations
from .exemplars import PARTS, Exemplars
from .model import Model
from .observations import stream_layout
from .pretrained import MODELS
from .segment_features import FEATURES, NO_SIGN_FEATURES, SIGN_FEATURES
from .sign_models import SignModels

LARGEST_SETTING = 1e4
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
    "idle_share": 1.0,
    "idle_speed": 0.0,
    "idle_distance": 0.0,
    "backwards_margin": 1e4,
    "duration_share": 0.7,
    "duration_limit": 15.0,
    "outlier_cost": 1e4,
    "stream_weight": 1.0,
    # These have no effect without an encoder.
    "embedding_precision": 0.0,
    "background_cosine": 0.0,
    "fast_match": 1,
}
# The rescoring features of version 1, in the order of its weights. Its penalty for short segments was fixed.
_VERSION_1_FEATURES = (*SIGN_FEATURES[2:11], *NO_SIGN_FEATURES[:3])
_VERSION_1_WEIGHTS = {"mirror": 1.0, "too short": -3.0}


def save_model(model: Model, path: str | Path) -> None:
    """Write a model with all that it needs, its encoder too, so that later releases can change theirs."""
    vocabulary, statistics = model.vocabulary, model.vocabulary.statistics
    header = {name: getattr(model, name) for name in ("left_handed", "sentences", "credit")}
    header |= {"names": vocabulary.names, "config": asdict(vocabulary.config)}
    header["one_way"] = [name for name, it in zip(vocabulary.names, vocabulary.one_way, strict=True) if it]
    header["clips"] = {digest: sorted(signs) for digest, signs in model.clips.items()}
    arrays = {"lengths": vocabulary.lengths, "examples": vocabulary.examples, "weights": model.weights}
    arrays |= {name: getattr(statistics, name) for name in ("frames", "visits", "seen", "means", "within")}
    arrays["drift"] = statistics.between_sequence
    arrays.update(zip(MOMENTS, vocabulary.prior or (), strict=False))
    if vocabulary.encoder:
        arrays |= {"embeddings": statistics.embeddings, **encoder_arrays(vocabulary.encoder)}
        arrays["exemplars"], arrays["exemplar_chains"] = vocabulary.exemplars
    if vocabulary.handicaps.any():
        arrays["handicaps"] = vocabulary.handicaps
    arrays |= {f"variant_{name}": it for name, it in vocabulary.demonstrations._asdict().items()}
    write_contents(path, "model", header, arrays)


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
        _read_weights(contents),
        left_handed=contents.field("left_handed", bool),
        sentences=tuple(map(tuple, sentences)),
        credit=contents.field("credit", str),
        clips={digest: frozenset(signs) for digest, signs in clips.items()},
    )


def _read_weights(contents: Contents) -> np.ndarray:
    names = _VERSION_1_FEATURES if contents.version == 1 else FEATURES
    weights = _VERSION_1_WEIGHTS | dict(
        zip(names, contents.array("weights", (len(names),), -1e3, 1e3), strict=True)
    )
    return np.array([weights.get(name, 0.0) for name in FEATURES])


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


def _read_exemplars(contents: Contents, n_chains: int, width: int) -> Exemplars:
    if not width:
        return Exemplars(np.zeros((0, 0), np.float32), np.zeros(0, int))
    count = np.size(contents.arrays.get("exemplar_chains", 0))
    vectors = contents.array("exemplars", (count, PARTS * width), -1, 1, np.float32)
    return Exemplars(vectors, contents.array("exemplar_chains", (count,), 0, n_chains - 1).astype(int))


def _read_demonstrations(contents: Contents, n_chains: int) -> Demonstrations:
    if not any(name.startswith("variant_") for name in contents.arrays):
        return Demonstrations.empty()
    count = np.size(contents.arrays.get("variant_chains", 0))
    return Demonstrations(
        contents.array("variant_chains", (count,), 0, n_chains - 1).astype(int),
        contents.array("variant_clips", (count,), 1).astype(int),
        contents.array("variant_faces", (count,), 0).astype(int),
        contents.array("variant_scatter", (count,), 0).astype(int),
        contents.array("variant_steps", (count,), 2, 1e6).astype(int),
        contents.array("variant_wrists", (count, 2, 2, POSES), -32_767, 32_767, np.int16),
        contents.array("variant_bones", (count, 2, 20, 3, POSES), -127, 127, np.int8),
    )


def _read_vocabulary(contents: Contents) -> SignModels:
    names = contents.field("names", list)
    signs = [name for name in names if name != BACKGROUND]
    if not signs or not all(isinstance(sign, str) and sign for sign in signs) or len(set(signs)) < len(signs):
        contents.refuse("names")
    config, encoder = (
        _read_config(contents),
        read_encoder(contents) if has_encoder(contents) else None,
    )
    layout = stream_layout(config, encoder)
    lengths = contents.array("lengths", (len(names),), 1, config.max_states).astype(int)
    states, width = int(lengths.sum()), layout.width
    statistics = SufficientStatistics(
        layout,
        contents.array("frames", (states,), 0),
        contents.array("visits", (states,), 0),
        contents.array("seen", (states, len(layout.streams)), 0),
        contents.array("means", (states, width), -LARGEST_MEAN, LARGEST_MEAN, np.float32),
        contents.array("within", (width, width)),
        contents.array("drift", (width, width)),
        contents.array("embeddings", (states, encoder.width), dtype=np.float32)
        if encoder
        else np.zeros((states, 0)),
    )
    examples = contents.array("examples", (len(names),), 0).astype(int)
    if contents.version == 1:
        one_way = np.full(len(names), not contents.field("mirrors", bool))
    else:
        one_way = np.array([name in contents.field("one_way", list) for name in names])
    prior = read_moments(contents) if "prior_centre" in contents.arrays else None
    exemplars = _read_exemplars(contents, len(names), layout.embedding_width)
    contents.arrays.setdefault("handicaps", np.zeros(len(names)))
    handicaps = contents.array("handicaps", (len(names),), 0, 100)
    demonstrations = _read_demonstrations(contents, len(names))
    vocabulary = SignModels(
        tuple(names),
        lengths,
        examples,
        one_way,
        statistics,
        prior,
        config,
        encoder,
        exemplars,
        demonstrations,
        handicaps,
    )
    try:
        with np.errstate(all="raise", under="ignore"):
            _ = vocabulary.emission.streams, vocabulary.unit(0)
    except (np.linalg.LinAlgError, FloatingPointError, ValueError):
        contents.refuse("within")
    return vocabulary

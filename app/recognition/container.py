"""The files of models, priors and encoders: a JSON header and plain arrays, checked as they are read."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from ...features import hand_features
from ...features.encoder import Encoder
from ...features.errors import SigntrellisError
from ...features.io.archive import read_arrays, write_arrays
from ...features.normalise import RATE
from ...hmm.emissions.lda import Moments

VERSION = 2
FEATURES = {"version": hand_features.VERSION, "rate": RATE, "width": hand_features.WIDTH}
# Far above any real statistic, and far below what would overflow.
LARGEST_NUMBER, LARGEST_MEAN = 1e12, 1e4
MOMENTS = ("prior_centre", "prior_noise", "prior_spread")
"""The file's names for the fields of `Moments`."""
_ENCODER = "encoder_"


def write_contents(
    path: str | Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    text = json.dumps({"format": f"signtrellis {kind}", "version": VERSION, "features": FEATURES, **header})
    compact = {name: it.astype(np.float32) if it.dtype == np.float64 else it for name, it in arrays.items()}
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
        self.version, features = self.field("version", int), self.field("features", dict)
        has_newer_features = isinstance(it := features.get("version"), int) and it > FEATURES["version"]
        if self.version > VERSION or has_newer_features:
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
        self,
        name: str,
        shape: tuple[int, ...],
        low: float = -LARGEST_NUMBER,
        high: float = LARGEST_NUMBER,
        dtype: DTypeLike = float,
    ) -> np.ndarray:
        """It is not copied if it is stored as `dtype`."""
        array = self.arrays.get(name)
        if array is None or array.shape != shape or array.dtype.kind not in "fiu":
            self.refuse(name)
        if array.dtype == np.float16:  # NumPy is slow to search these.
            array = array.astype(np.float32)
        if array.size and not low <= float(array.min()) <= float(array.max()) <= high:
            self.refuse(name)
        return array.astype(dtype, copy=False)


def read_moments(contents: Contents) -> Moments:
    square = (hand_features.WIDTH, hand_features.WIDTH)
    centre = contents.array(MOMENTS[0], square[:1], -LARGEST_MEAN, LARGEST_MEAN)
    return Moments(centre, *(contents.array(name, square) for name in MOMENTS[1:]))


def encoder_arrays(encoder: Encoder) -> dict[str, np.ndarray]:
    return {_ENCODER + name: values.astype(np.float16, "C") for name, values in encoder.weights.items()}


def has_encoder(contents: Contents) -> bool:
    return any(name.startswith((_ENCODER, "embeddings")) for name in contents.arrays)


def read_encoder(contents: Contents) -> Encoder:
    names = [name for name in contents.arrays if name.startswith(_ENCODER)]
    weights = {
        name.removeprefix(_ENCODER): contents.array(
            name, contents.arrays[name].shape, -LARGEST_MEAN, LARGEST_MEAN, np.float32
        )
        for name in names
    }
    try:
        with np.errstate(all="raise", under="ignore"):
            return Encoder(weights)
    except (KeyError, ValueError, TypeError, FloatingPointError):
        contents.refuse("encoder")

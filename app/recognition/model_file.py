"""The container of models and priors: a JSON header and plain arrays, each checked as it is read."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ...features import hand_features
from ...features.errors import SigntrellisError
from ...features.io.archive import read_arrays, write_arrays
from ...features.normalise import RATE
from ...hmm.emissions.lda import Moments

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

"""Named arrays in an `.npz` file, without pickle: the container of recordings and models."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .errors import SigntrellisError
from .files import atomic_path


def read_arrays(path: str | Path, kind: str) -> dict[str, np.ndarray]:
    """Read every array. `kind` names what the file should be, for messages."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            return dict(archive)
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise SigntrellisError(f"{path}: is not a readable {kind}. Restore it or make it again.") from error


def write_arrays(path: str | Path, arrays: Mapping[str, Any]) -> None:
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)

"""Checks on arrays before they reach a kernel, which would not notice."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from .topology import Topology


def checked_frames(log_likelihoods: ArrayLike, topology: Topology) -> np.ndarray:
    """A contiguous (frames, columns) array that has every column the topology reads."""
    frames = np.ascontiguousarray(log_likelihoods, dtype=float)
    if frames.ndim != 2 or frames.shape[1] < topology.n_columns:
        raise ValueError(
            f"log-likelihoods must have shape (frames, {topology.n_columns} or more), got {frames.shape}"
        )
    if frames.size and not frames.max() < np.inf:
        raise ValueError(f"log-likelihoods must be finite or minus infinity, got {frames.max()}")
    return frames


def checked_offsets(lengths: ArrayLike | None, n_frames: int) -> np.ndarray:
    """Where each of the joined sequences begins, and where the last one ends."""
    lengths = np.asarray([n_frames] if lengths is None else lengths, dtype=np.int64)
    if lengths.ndim != 1 or lengths.sum() != n_frames or (lengths < 0).any():
        raise ValueError(f"lengths must be counts that sum to the {n_frames} frames, got {lengths}")
    return np.concatenate([[0], lengths.cumsum()])


def checked_names(sequences: Iterable[ArrayLike], names: list | None = None) -> list | None:
    """The column names that all data frames among the sequences share with `names`, if there are any."""
    for index, sequence in enumerate(sequences):
        if (columns := getattr(sequence, "columns", None)) is None:
            continue
        if names is not None and list(columns) != names:
            raise ValueError(
                f"sequence {index} has the columns {list(columns)}, but {names} were expected. "
                "Select those columns, in that order."
            )
        names = list(columns)
    return names

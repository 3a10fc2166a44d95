"""One or more sequences, in any of the forms in which people pass them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Sequences = ArrayLike | Sequence[ArrayLike]


def as_sequences(given: Any, lengths: ArrayLike | None, n_features: int | None) -> list[Any]:
    """A list of (frames, features) arrays or DataFrames. `n_features` is the model's, if it is known.

    `given` is one sequence, a list of sequences, or sequences of these `lengths` joined end to end.
    A one-dimensional sequence has one feature.
    """
    if lengths is None:
        return [_with_features(it) for it in ([given] if _is_one(given, n_features) else given)]
    joined, counts = _with_features(given), np.asarray(lengths)
    if counts.ndim != 1 or counts.dtype.kind not in "iu" or counts.sum() != len(joined) or counts.min() < 1:
        raise ValueError(f"lengths must be positive whole numbers that sum to the {len(joined)} frames")
    return [joined[end - count : end] for count, end in zip(counts, counts.cumsum(), strict=True)]


def _with_features(sequence: Any) -> Any:
    return np.asarray(sequence)[:, None] if np.ndim(sequence) == 1 else sequence


def _is_one(given: Any, n_features: int | None) -> bool:
    if hasattr(given, "columns"):
        return True
    if not len(given) or len(shape := np.shape(next(iter(given)))) > 1:
        return False
    if not shape or getattr(given, "ndim", None) == 2:
        return True
    # A list of vectors: the frames of one sequence, or several sequences of one feature.
    if len({np.shape(it) for it in given}) > 1:
        return False
    if n_features is not None:
        return n_features > 1 or shape[0] == 1
    if len(given) > 1 and shape[0] > 1:
        raise ValueError(
            f"is this one sequence of {len(given)} frames, or {len(given)} sequences of one feature? "
            "Write np.array(X) for the first, or [np.reshape(x, (-1, 1)) for x in X] for the second"
        )
    return len(given) > 1

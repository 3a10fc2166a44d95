"""Hand and face landmarks over time, and their `.npz` file."""

import hashlib
import math
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .errors import SigntrellisError, located
from .io.archive import read_arrays, write_arrays
from .io.assumed import USUAL, Assumed
from .io.importers import read_parquet, read_pose
from .io.media import TRACKING_RATE
from .io.npy import read_npy
from .io.stills import HELD_SECONDS, is_array
from .validation import checked_arrays

VERSION = 1
RECORDING_SUFFIXES = frozenset({".npz", ".pose", ".parquet", ".npy"})
_ARRAYS = ("time", "hands", "face")


class Landmarks(NamedTuple):
    """One frame, in image heights from the image's centre, x right and y down. NaN: not seen."""

    time: float
    hands: np.ndarray
    """(2, 21, 3). Slot 0 is the signer's right hand, if the picture is not mirrored."""
    face: np.ndarray
    """(3,): nose x, nose y, ear-to-ear width."""

    @property
    def shows_hand(self) -> bool:
        return math.isfinite(self.hands[0][0][0]) or math.isfinite(self.hands[1][0][0])


@dataclass(frozen=True, eq=False)
class Recording:
    """`time` (T,) in seconds, `hands` (T, 2, 21, 3) and `face` (T, 3), in the units of `Landmarks`.

    The arrays are copied and checked; a `SigntrellisError` says what is wrong with them.
    """

    time: np.ndarray
    hands: np.ndarray
    face: np.ndarray

    def __post_init__(self) -> None:
        for name, array in zip(_ARRAYS, checked_arrays(self.time, self.hands, self.face), strict=True):
            object.__setattr__(self, name, array)

    @classmethod
    def from_frames(cls, frames: Iterable[Landmarks]) -> "Recording":
        columns = list(zip(*frames, strict=True))
        if not columns:
            return cls(np.empty(0), np.empty((0, 2, 21, 3)), np.empty((0, 3)))
        return cls(*columns)  # pyright: ignore[reportArgumentType]

    @classmethod
    def load(
        cls, path: str | Path, assumed: Assumed = USUAL, note: Callable[[str], None] = lambda _: None
    ) -> "Recording":
        """Read an `.npz` recording, a `.pose` or `.parquet` file, or an `.npy` file or folder of frames.

        `note` is told what had to be assumed.
        """
        suffix, is_npy = Path(path).suffix.lower(), is_array(path) or os.path.isdir(path)
        if is_npy:
            arrays = read_npy(path, assumed, note)
        elif suffix == ".parquet":
            arrays = read_parquet(path, assumed)
        else:
            arrays = read_pose(path) if suffix == ".pose" else _read_npz(path)
        with located(path):
            recording = cls(*arrays)
        if not len(recording):
            raise SigntrellisError(f"{path}: holds no frames. Record it again.")
        return recording.held() if is_npy and len(recording) == 1 else recording

    def save(self, path: str | Path, **extra: str) -> None:
        """Write an `.npz` recording. Readers ignore the `extra` entries."""
        write_arrays(path, {**extra, "version": VERSION, **{name: getattr(self, name) for name in _ARRAYS}})

    def __len__(self) -> int:
        return len(self.time)

    def __iter__(self) -> Iterator[Landmarks]:
        return map(Landmarks, self.time.tolist(), self.hands, self.face)

    @property
    def shows_hand(self) -> bool:
        return bool(np.isfinite(self.hands[..., 0, 0]).any())

    @property
    def fingerprint(self) -> bytes:
        """The same for recordings with the same hands, whatever their clocks."""
        return hashlib.sha256(self.hands.tobytes()).digest()

    def between(self, start: float, end: float) -> "Recording":
        """The frames from `start` to `end` seconds, both included."""
        kept = (self.time >= start) & (self.time <= end)
        return Recording(self.time[kept], self.hands[kept], self.face[kept])

    def at(self, time: float) -> Landmarks:
        """The landmarks at any time, moved evenly from the frame before it to the frame after."""
        before = max(int(np.searchsorted(self.time, time, "right")) - 1, 0)
        after = min(before + 1, len(self) - 1)
        share = np.interp(time, self.time[[before, after]], [0, 1])
        moved = (it[before] + share * np.nan_to_num(it[after] - it[before]) for it in (self.hands, self.face))
        return Landmarks(time, *moved)

    def from_start(self) -> "Recording":
        """The same frames, with times that count from the first. All outputs and manifests use that clock."""
        if not len(self) or self.time[0] == 0:
            return self
        return Recording(self.time - self.time[0], self.hands, self.face)

    def held(self) -> "Recording":
        """The last frame as a held pose."""
        last = np.full(round(HELD_SECONDS * TRACKING_RATE), -1)
        return Recording(np.arange(len(last)) / TRACKING_RATE, self.hands[last], self.face[last])

    def mirrored(self) -> "Recording":
        """What the tracker would see in the mirror image: x negated and the hands swapped."""
        flip = np.array([-1, 1, 1], self.hands.dtype)
        return Recording(self.time, self.hands[:, ::-1] * flip, self.face * flip)


def _read_npz(path: str | Path) -> tuple[np.ndarray, ...]:
    arrays = read_arrays(path, "recording")
    version = arrays.get("version", np.array(1))
    if version.size != 1 or version.dtype.kind not in "fiu" or not version.item() >= 1:
        raise SigntrellisError(
            f"{path}: its 'version' is not a version number. Set it to {VERSION} or leave it out."
        )
    if version.item() > VERSION:
        raise SigntrellisError(
            f"{path}: is a version {version.item():g} recording, which is too new. Upgrade signtrellis."
        )
    if "header" in arrays and "hands" not in arrays:
        raise SigntrellisError(f"{path}: is a model or a prior, not a recording. Give a model with --model.")
    if missing := [name for name in _ARRAYS if name not in arrays]:
        raise SigntrellisError(
            f"{path}: has no '{missing[0]}' array, so it is not a recording. Use `signtrellis extract`."
        )
    return tuple(arrays[name] for name in _ARRAYS)

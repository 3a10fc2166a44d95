"""Hand and face landmarks over time, and their `.npz` file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .archive import read_arrays, write_arrays
from .errors import SigntrellisError

VERSION = 1


class Landmarks(NamedTuple):
    """One frame, in image heights from the image's centre, x right and y down. NaN: not seen."""

    time: float
    hands: np.ndarray
    """(2, 21, 3). Slot 0 is the signer's right hand, if the picture is not mirrored."""
    face: np.ndarray
    """(3,): nose x, nose y, ear-to-ear width."""


@dataclass(frozen=True, eq=False)
class Recording:
    """`time` (T,) in seconds, `hands` (T, 2, 21, 3) and `face` (T, 3), in the units of `Landmarks`."""

    time: np.ndarray
    hands: np.ndarray
    face: np.ndarray

    @classmethod
    def from_frames(cls, frames: Iterable[Landmarks]) -> "Recording":
        frames = list(frames)
        return cls(
            np.array([frame.time for frame in frames], np.float64),
            np.array([frame.hands for frame in frames], np.float32).reshape(-1, 2, 21, 3),
            np.array([frame.face for frame in frames], np.float32).reshape(-1, 3),
        )

    @classmethod
    def load(cls, path: str | Path) -> "Recording":
        arrays = read_arrays(path, "recording")
        if missing := {"time", "hands", "face"} - arrays.keys():
            raise SigntrellisError(f"{path}: has no '{min(missing)}' array. Make recordings with `extract`.")
        return cls(arrays["time"], arrays["hands"], arrays["face"])

    def save(self, path: str | Path) -> None:
        write_arrays(path, {"version": VERSION, "time": self.time, "hands": self.hands, "face": self.face})

    def __len__(self) -> int:
        return len(self.time)

    def __iter__(self) -> Iterator[Landmarks]:
        return map(Landmarks, self.time.tolist(), self.hands, self.face)

    @property
    def shows_hand(self) -> bool:
        return bool(np.isfinite(self.hands[..., 0, 0]).any())

    def between(self, start: float, end: float) -> "Recording":
        """The frames from `start` to `end` seconds, both included."""
        kept = (self.time >= start) & (self.time <= end)
        return Recording(self.time[kept], self.hands[kept], self.face[kept])

    def mirrored(self) -> "Recording":
        """What the tracker would see in the mirror image: x negated and the hands swapped."""
        flip = np.array([-1, 1, 1], self.hands.dtype)
        return Recording(self.time, self.hands[:, ::-1] * flip, self.face * flip)

"""Demonstrations: for each way of making a sign, a few key poses that are sharp enough to copy.

State means can't serve for that, because they average unlike variants. `variants.py` makes demonstrations.
"""

from typing import NamedTuple

import numpy as np

from ...features.geometry import NOMINAL_NOSE
from ...features.normalise import RATE
from ...features.recording import Recording

POSES = 28
MOST_VARIANTS = 3  # of a sign
_SECONDS = 0.4, 8.0  # the shortest and the longest that one plays for
_APPROACH = 4  # poses, at most
UNIT = 0.01  # face widths
FACE_WIDTH = 0.16  # in image heights, of the signer who is drawn


class Demonstrations(NamedTuple):
    """Sorted by chain, and a chain's commonest variant first. Lengths are whole `UNIT`s."""

    chains: np.ndarray
    """(variants,) the chain that each belongs to."""
    clips: np.ndarray
    """(variants,) how many training clips made the sign in this way."""
    faces: np.ndarray
    """(variants,) how many of the averaged clips showed a face. With none, the place is a guess."""
    scatter: np.ndarray
    """(variants,) the root mean square distance of those clips from the usual place."""
    steps: np.ndarray
    """(variants,) how long it lasts."""
    wrists: np.ndarray
    """(variants, 2, 2, POSES) each wrist's x and y from the nose."""
    bones: np.ndarray
    """(variants, 2, 20, 3, POSES) each bone's x, y and z. All are zero while a hand is not raised."""

    @classmethod
    def empty(cls) -> "Demonstrations":
        wrists, bones = np.zeros((0, 2, 2, POSES), np.int16), np.zeros((0, 2, 20, 3, POSES), np.int8)
        none = np.zeros(0, int)
        return cls(none, none, none, none, none, wrists, bones)

    def extended(self, *others: "Demonstrations") -> "Demonstrations":
        """With further variants. Of two that are equally common, the one from `others` comes first."""
        joined = Demonstrations(*map(np.concatenate, zip(*others, self, strict=True)))
        order = np.lexsort((-joined.clips, joined.chains))
        rank = np.arange(len(order)) - np.searchsorted(joined.chains[order], joined.chains[order])
        return Demonstrations(*(array[order[rank < MOST_VARIANTS]] for array in joined))

    def only(self, chains: np.ndarray) -> "Demonstrations":
        """Those of these sorted chains, which are numbered afresh."""
        kept = Demonstrations(*(array[np.isin(self.chains, chains)] for array in self))
        return kept._replace(chains=np.searchsorted(chains, kept.chains))

    def of(self, chain: int) -> list[int]:
        """The numbers of a chain's variants."""
        return [it for it in np.flatnonzero(self.chains == chain).tolist() if self.bones[it].any()]

    def recording(self, variant: int) -> Recording:
        """A variant as a right-handed signer would make it."""
        bones, wrists = (np.moveaxis(it[variant], -1, 0) for it in (self.bones, self.wrists))
        hands = joints(bones * UNIT)
        hands[..., :2] += wrists[:, :, None] * UNIT
        hands[~bones.any(axis=(2, 3))] = np.nan
        return drawn_signer(
            np.linspace(0, np.clip((self.steps[variant] - 1) / RATE, *_SECONDS), POSES), hands
        )


def signed_span(poses: Recording) -> list[float]:
    """When a variant begins and ends, without the few poses in which the hands come up or go down."""
    heights = np.fmin.reduce(poses.hands[:, :, 9, 1], axis=1)
    lowest = np.nan_to_num(heights[2 * _APPROACH : -2 * _APPROACH], nan=-np.inf).max(initial=-np.inf)
    kept = heights <= lowest + 0.3 * FACE_WIDTH
    kept[_APPROACH:-_APPROACH] = True
    kept[[0, -2, -1]] = False  # The fingers are still taking shape, or already relaxing.
    return poses.time[kept | np.isinf(lowest)][[0, -1]].tolist()


def joints(bones: np.ndarray) -> np.ndarray:
    """The (..., 21, 3) points, from the wrist, of (..., 20, 3) bones."""
    fingers = bones.reshape(*bones.shape[:-2], 5, 4, 3).cumsum(axis=-2).reshape(bones.shape)
    return np.concatenate([np.zeros_like(bones[..., :1, :]), fingers], axis=-2)


def drawn_signer(time: np.ndarray, hands: np.ndarray) -> Recording:
    """A recording of (T, 2, 21, 3) hands that are given in face widths from the nose."""
    x, y = NOMINAL_NOSE.real, NOMINAL_NOSE.imag
    return Recording(time, FACE_WIDTH * hands + (x, y, 0), np.tile([x, y, FACE_WIDTH], (len(time), 1)))

"""Clips in the compact form that `player.js` draws."""

import base64

import numpy as np

from ...features.geometry import raised_hands
from ...features.recording import Recording

FPS = 15
LONGEST_SECONDS = 30
MOST_BYTES = 3_000_000
_UNSEEN = 255
# In face widths from the nose: the corners of the part of the body that is always shown.
_BODY = np.array([[-1.6, -1.1], [1.6, 2.6]])


class Reel:
    """The clips of one page, each stored once."""

    def __init__(self) -> None:
        self.clips: list[str] = []
        self._numbers: dict[Recording, int] = {}
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        """Whether the page is as large as it should get."""
        return self._bytes > MOST_BYTES

    def add(self, recording: Recording) -> int:
        """The number by which the page plays this recording."""
        if recording not in self._numbers:
            self._numbers[recording] = len(self.clips)
            self.clips.append(base64.b64encode(_packed(recording).tobytes()).decode())
            self._bytes += len(self.clips[-1])
        return self._numbers[recording]


def _packed(recording: Recording) -> np.ndarray:
    """(frames, 87) bytes: x and y of both hands' points and of the nose, then the face's width."""
    start = next((it.time for it in recording if raised_hands(it).any()), recording.time[0])
    start = max(start - 0.2, recording.time[0])
    times = np.arange(start, min(recording.time[-1], start + LONGEST_SECONDS) + 1e-6, 1 / FPS)
    frames = [recording.at(time) for time in times]
    raised = np.array([raised_hands(it) for it in frames])
    if raised.any():
        kept = np.flatnonzero(raised.any(axis=1))[-1] + 4
        frames, raised = frames[:kept], raised[:kept]
    hands, face = np.array([it.hands[..., :2] for it in frames]), np.array([it.face for it in frames])
    hands[~raised] = np.nan

    shown = [hands[raised].reshape(-1, 2)]
    if len(faces := face[np.isfinite(face).all(axis=1)]):
        usual = np.median(faces, axis=0)
        shown.append(usual[:2] + usual[2] * _BODY)
    points = np.concatenate(shown)
    low, high = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 2))
    side = max(1.1 * (high - low).max(), 1e-3)
    points = np.concatenate([hands.reshape(len(frames), -1, 2), face[:, None, :2]], axis=1)
    shares = np.c_[((points - (low + high) / 2) / side + 0.5).reshape(len(frames), -1), face[:, 2] / side]
    return np.nan_to_num((shares.clip(0, 1) * (_UNSEEN - 1)).round(), nan=_UNSEEN).astype(np.uint8)

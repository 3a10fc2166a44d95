"""Spoiling one part of a good attempt, as a learner might get it wrong."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from signtrellis.app.practice.parts import KNUCKLES, TIPS
from signtrellis.app.recognition.handedness import hand_dominance
from signtrellis.app.recognition.observations import any_raised, observe, raised, timed_rows
from signtrellis.features.geometry import PALM
from signtrellis.features.recording import Recording

OTHER_HANDSHAPE = 0.5  # palm lengths by which some fingertip's reach differs in another handshape


def _with(recording: Recording, hands: np.ndarray) -> Recording:
    return Recording(recording.time, hands, recording.face)


def _middle(recording: Recording) -> np.ndarray:
    """The frames of the middle half of the time in which a hand is raised."""
    times, rows = timed_rows(recording)
    start, end = np.quantile(times[any_raised(rows)], [0.25, 0.75])
    frames = np.arange(*np.searchsorted(recording.time, [start, end]) + np.array([0, 1])).clip(
        max=len(recording) - 1
    )
    return frames[np.isfinite(recording.hands[frames, :, 0, 0]).any(axis=1)]


def _palm_frames(hands: np.ndarray) -> np.ndarray:
    """(..., 2, 3, 3) axes as long as the palm. The left hand's are those of a mirrored right hand."""
    along, across = (
        hands[..., KNUCKLES, :].mean(axis=-2) - hands[..., 0, :],
        hands[..., 5, :] - hands[..., 17, :],
    )
    normal = np.cross(along, across)
    axes = np.stack([along, np.cross(normal, along), normal * np.array([[1], [-1]])], axis=-2)
    return (
        axes * np.linalg.norm(along, axis=-1)[..., None, None] / np.linalg.norm(axes, axis=-1, keepdims=True)
    )


def handshapes(recording: Recording) -> np.ndarray:
    """(frames, 21, 3) the leading hand in the middle of the sign, in its palm's frame."""
    hands = recording.hands[_middle(recording)]
    frames = _palm_frames(hands)
    own = (
        (hands - hands[:, :, :1]) @ frames.swapaxes(2, 3) / (frames[:, :, :1] ** 2).sum(axis=3, keepdims=True)
    )
    own = own[:, int(hand_dominance(observe(recording)) < 0)]
    return own[np.isfinite(own).all(axis=(1, 2))]


def other_handshape(recording: Recording, donors: list[Recording], random: Generator) -> Recording | None:
    """With the fingers of the first of some random donors whose handshape is clearly another."""
    own = np.linalg.norm(handshapes(recording)[:, TIPS], axis=2)
    for donor in random.permutation(len(donors))[:20] if len(own) else ():
        if len(shapes := handshapes(donors[donor])):
            shape = shapes[len(shapes) // 2]
            if np.median(abs(own - np.linalg.norm(shape[TIPS], axis=1)).max(axis=1)) > OTHER_HANDSHAPE:
                hands = recording.hands[:, :, :1] + shape @ _palm_frames(recording.hands)
                hands[:, :, PALM] = recording.hands[:, :, PALM]
                return _with(recording, hands)
    return None


def turned(recording: Recording, axis: str, degrees: float, sides: tuple[int, ...] = (0, 1)) -> Recording:
    """Each hand turned about its palm. The axis z is the line of sight; y is upright."""
    hands = recording.hands.copy()
    for side in sides:
        palms = hands[:, side, PALM].mean(axis=1, keepdims=True)
        turn = Rotation.from_euler(axis, degrees * (-1 if side and axis != "x" else 1), degrees=True)
        hands[:, side] = palms + (hands[:, side] - palms) @ turn.as_matrix().T
    return _with(recording, hands - hands[:, :, :1] * (0, 0, 1))


def moved(recording: Recording, face_widths: float, random: Generator) -> Recording | None:
    """In a random direction. Hands that hang at rest stay there. None without a face."""
    if not np.isfinite(recording.face).any():
        return None
    angle, (_, nose, width) = random.uniform(0, 2 * np.pi), np.nanmedian(recording.face, axis=0)
    up = recording.hands[:, :, 9:10, 1:2] < nose + 5 * width
    return _with(
        recording, recording.hands + up * face_widths * width * np.array([np.cos(angle), np.sin(angle), 0])
    )


def frozen(recording: Recording, random: Generator, *, fingers_too: bool = True) -> Recording:
    """Held at the middle pose, with a tracker's jitter; or with only the wrists held there."""
    frames = _middle(recording)
    middle = recording.hands[frames[len(frames) // 2]]
    hands = np.where(np.isfinite(recording.hands), middle, np.nan)
    if not fingers_too:
        hands = recording.hands - recording.hands[:, :, :1] + middle[:, :1]
    jitter = random.uniform(0, 0.02) * np.nanmax(np.linalg.norm(middle[:, 9] - middle[:, 0], axis=1))
    return _with(recording, hands + random.normal(0, jitter, hands.shape))


def is_two_handed(recording: Recording) -> bool:
    rows = observe(recording)
    return bool(raised(rows).all(axis=1).sum() > 0.5 * any_raised(rows).sum())


def badly_tracked(recording: Recording, side: int, random: Generator) -> Recording:
    """Not a fault: the hand on this side is lost for much of the sign, as when the other hides it."""
    frames, hands = _middle(recording), recording.hands.copy()
    first = frames[0] - random.integers(len(frames) // 3 + 1)
    hands[max(first, 0) : frames[-1] + 1, side] = np.nan
    return _with(recording, hands)


def one_handed(recording: Recording, side: int) -> Recording:
    """Without the hand on this side."""
    hands = recording.hands.copy()
    hands[:, side] = np.nan
    return _with(recording, hands)

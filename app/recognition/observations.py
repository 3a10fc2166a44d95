"""Recordings as rows of features, and how the emissions are to read those rows."""

from collections.abc import Sequence

import numpy as np

from ...features import hand_features
from ...features.encoder import GAP, Encoder
from ...features.normalise import Normaliser
from ...features.recording import Recording
from ...hmm.emissions.statistics import StreamLayout
from .config import ModelConfig

_MIRROR_ORDER, _MIRROR_SIGNS = hand_features.permutation(mirrored=True, swapped=False)
_ORDERS, _SIGNS = map(
    np.stack,
    zip(*(hand_features.permutation(mirrored=False, swapped=it) for it in (False, True)), strict=True),
)
_FIRSTS = np.array([hand.start for hand in hand_features.HANDS])
_VELOCITIES = np.array([np.r_[hand][hand_features.VELOCITY] for hand in hand_features.HANDSHAPES])
_ROOT_SPEEDS = np.array([np.r_[hand].take(hand_features.ROOT_SPEEDS) for hand in hand_features.HANDSHAPES])
_CLIPS_AT_ONCE, _STEPS_AT_ONCE = 64, 256  # enough to be fast, and few enough to need little memory
LOCATION_STREAMS, HANDSHAPE_STREAMS, PAIR_STREAM = (0, 3), (1, 4), 6


def stream_layout(config: ModelConfig, encoder: Encoder | None) -> StreamLayout:
    """Each hand's location, handshape and rest streams, then the pair's; read as seen or with hands swapped.

    Location is a stream of its own, so that a close-up or an unusual framing can't outweigh the handshape.
    """
    right, left = zip(hand_features.LOCATIONS, hand_features.HANDSHAPES, hand_features.RESTS, strict=True)
    directions = (config.location_directions, config.handshape_directions, 1) * 2 + (2,)
    streams, log_weights = (*right, *left, hand_features.PAIR), np.array([0.0, -config.swap_cost])
    return StreamLayout(streams, directions, _ORDERS, _SIGNS, log_weights, encoder.width if encoder else 0)


def observe(recording: Recording) -> np.ndarray:
    """The recording's (steps, features) rows."""
    return timed_rows(recording)[1]


def timed_rows(recording: Recording) -> tuple[np.ndarray, np.ndarray]:
    """The (steps,) times of the recording's steps, and their (steps, features) rows."""
    tracks = Normaliser().push(recording.time, recording.hands, recording.face)
    return tracks.time, hand_features.extract_features(tracks)


def embedded(
    rows: np.ndarray, encoder: Encoder | None, history: dict[int, np.ndarray] | None = None
) -> np.ndarray:
    """(steps, hypotheses, features) rows, each followed by its embedding as seen and with the hands swapped.

    `history` is that of `Encoder.embed`. With no encoder, the rows stay as they are.
    """
    if encoder is None:
        return rows
    (steps, hypotheses, width), history = rows.shape, {} if history is None else history
    result = np.empty((steps, hypotheses, width + len(_ORDERS) * encoder.width), np.float32)
    result[..., :width] = rows
    for block in (slice(first, first + _STEPS_AT_ONCE) for first in range(0, steps, _STEPS_AT_ONCE)):
        views = (rows[block].take(_ORDERS, axis=2) * _SIGNS).reshape(-1, hypotheses * len(_ORDERS), width)
        result[block, :, width:] = encoder.embed(views, history).reshape(len(views), hypotheses, -1)
    return result


def embedded_clips(clips: Sequence[np.ndarray], encoder: Encoder | None) -> list[np.ndarray]:
    """`embedded` for many clips of (steps, features) rows. Together they are faster than one by one."""
    gap, results = np.full((GAP, hand_features.WIDTH), np.nan, np.float32), []
    for first in range(0, len(clips), _CLIPS_AT_ONCE):
        parts = [part for rows in clips[first : first + _CLIPS_AT_ONCE] for part in (rows, gap)]
        joined = embedded(np.concatenate(parts)[:, None], encoder)[:, 0]
        results += np.split(joined, np.cumsum([len(part) for part in parts]))[:-1:2]
    return results


def mirrored(rows: np.ndarray) -> np.ndarray:
    """The (..., features) rows that the mirror image would give."""
    return rows.take(_MIRROR_ORDER, axis=-1) * _MIRROR_SIGNS


def raised(rows: np.ndarray) -> np.ndarray:
    """(..., 2) whether each hand is raised."""
    return np.isfinite(rows.take(_FIRSTS, axis=-1))


def any_raised(rows: np.ndarray) -> np.ndarray:
    """(steps,) whether either hand is raised."""
    return np.asarray(raised(rows).any(axis=tuple(range(1, rows.ndim))))


def trimmed(rows: np.ndarray) -> np.ndarray:
    """From the first step with a raised hand to the last."""
    steps = np.flatnonzero(any_raised(rows))
    return rows[steps[0] : steps[-1] + 1] if len(steps) else rows[:0]


def speeds(rows: np.ndarray) -> np.ndarray:
    """(steps, 2) each palm's speed in face widths a step; zero for a hand that is not raised."""
    return np.fmax(np.square(rows.take(_VELOCITIES, axis=1)).sum(axis=2), 0)


def movement(rows: np.ndarray) -> np.ndarray:
    """(steps,) the speed of a palm and its fingertips together, for the hand that moves more."""
    return np.fmax(np.square(rows.take(_ROOT_SPEEDS, axis=1)), 0).sum(axis=2).max(axis=1)


def has_idle_hand(rows: np.ndarray, config: ModelConfig) -> bool:
    """Whether the second hand in these (steps, features) rows is in view, hardly moves and stays apart."""
    both = raised(rows).all(axis=1)
    if both.sum() <= config.idle_share * len(rows):
        return False
    apart = np.linalg.norm(rows[both, hand_features.PAIR], axis=1)
    return bool(
        np.median(speeds(rows)[both, 1]) < config.idle_speed and np.median(apart) > config.idle_distance
    )


def nearness_of_hands(rows: np.ndarray, config: ModelConfig) -> float:
    """From 0 if the hands stay twice the `idle_distance` apart, to 1 if they come within it."""
    closest = np.nanquantile(np.linalg.norm(rows[:, hand_features.PAIR], axis=1), 0.1)
    return float(np.interp(closest, (config.idle_distance, 2 * config.idle_distance), (1, 0)))


def without_second_hand(rows: np.ndarray) -> np.ndarray:
    """The (..., hand features) of `embedded` rows, as if the second hand were out of view."""
    alone = rows[..., : hand_features.WIDTH].copy()
    alone[..., hand_features.HANDS[1].start :] = np.nan
    return alone

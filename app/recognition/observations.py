"""Recordings as rows of features, and how the emissions are to read those rows."""

import numpy as np

from ...features import hand_features
from ...features.normalise import Normaliser
from ...features.recording import Recording
from ...hmm.emissions.statistics import StreamLayout
from .config import ModelConfig

_MIRROR_ORDER, _MIRROR_SIGNS = hand_features.permutation(mirrored=True, swapped=False)
LOCATION_STREAMS, HANDSHAPE_STREAMS, PAIR_STREAM = (0, 3), (1, 4), 6


def stream_layout(config: ModelConfig) -> StreamLayout:
    """Each hand's location, handshape and rest streams, then the pair's; read as seen or with hands swapped.

    Location is a stream of its own, so that a close-up or an unusual framing can't outweigh the handshape.
    """
    right, left = zip(hand_features.LOCATIONS, hand_features.HANDSHAPES, hand_features.RESTS, strict=True)
    directions = (config.location_directions, config.handshape_directions, 1) * 2 + (2,)
    permutations = [hand_features.permutation(mirrored=False, swapped=swapped) for swapped in (False, True)]
    orders, signs = map(np.stack, zip(*permutations, strict=True))
    log_weights = np.array([0.0, -config.swap_cost])
    return StreamLayout((*right, *left, hand_features.PAIR), directions, orders, signs, log_weights)


def observe(recording: Recording) -> np.ndarray:
    """The recording's (steps, features) rows."""
    return hand_features.extract_features(Normaliser().push(recording.time, recording.hands, recording.face))


def mirrored(rows: np.ndarray) -> np.ndarray:
    """The (..., features) rows that the mirror image would give."""
    return rows.take(_MIRROR_ORDER, axis=-1) * _MIRROR_SIGNS


def raised(rows: np.ndarray) -> np.ndarray:
    """(steps, 2) whether each hand is raised."""
    return np.isfinite(rows[:, [hand.start for hand in hand_features.HANDS]])


def any_raised(rows: np.ndarray) -> np.ndarray:
    """(steps,) whether either hand is raised."""
    return np.logical_or(*raised(rows).T)


def trimmed(rows: np.ndarray) -> np.ndarray:
    """From the first step with a raised hand to the last."""
    steps = np.flatnonzero(any_raised(rows))
    return rows[steps[0] : steps[-1] + 1] if len(steps) else rows[:0]


def speeds(rows: np.ndarray) -> np.ndarray:
    """(steps, 2) each palm's speed in face widths a step; zero for a hand that is not raised."""
    velocities = np.stack(
        [rows[:, hand][:, hand_features.VELOCITY] for hand in hand_features.HANDSHAPES], axis=1
    )
    return np.nan_to_num((velocities**2).sum(axis=2))

"""Recordings as rows of features, and how the emissions are to read those rows."""

import numpy as np

from ...features import hand_features
from ...features.normalise import Normaliser
from ...features.recording import Recording
from ...hmm.emissions.statistics import StreamLayout

# Trackers confuse left and right, so a state may read a frame's hands the other way round, at this cost.
SWAP_COST = 4.0

_AS_SEEN, _SWAPPED = (hand_features.permutation(mirrored=False, swapped=swapped) for swapped in (False, True))
_MIRROR_ORDER, _MIRROR_SIGNS = hand_features.permutation(mirrored=True, swapped=False)
_PLACES, _FORMS = hand_features.LOCATIONS, hand_features.HANDSHAPES

# A hand's place is a stream of its own, so that a close-up or an unusual framing can't outvote its shape.
LAYOUT = StreamLayout(
    streams=(
        _PLACES[0],
        _FORMS[0],
        hand_features.RESTS[0],
        _PLACES[1],
        _FORMS[1],
        hand_features.RESTS[1],
        hand_features.PAIR,
    ),
    directions=(8, 44, 1, 8, 44, 1, 2),
    orders=np.stack([_AS_SEEN[0], _SWAPPED[0]]),
    signs=np.stack([_AS_SEEN[1], _SWAPPED[1]]),
    log_weights=np.array([0.0, -SWAP_COST]),
)
PLACE_STREAMS, FORM_STREAMS, PAIR_STREAM = (0, 3), (1, 4), 6


def observe(recording: Recording) -> np.ndarray:
    """The recording's (steps, features) rows."""
    return hand_features.extract_features(Normaliser().push(recording.time, recording.hands, recording.face))


def mirrored(rows: np.ndarray) -> np.ndarray:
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
    velocities = np.stack([rows[:, form][:, hand_features.VELOCITY] for form in _FORMS], axis=1)
    return np.nan_to_num((velocities**2).sum(axis=2))

"""Recordings as rows of features, and how the emissions are to read those rows."""

import numpy as np

from ...features import description
from ...features.recording import Recording
from ...features.tracks import Follower
from ...hmm.pooled import Layout

# Trackers confuse left and right, so a state may read a frame's hands the other way round, at this cost.
SWAP_COST = 4.0

_AS_SEEN, _SWAPPED = (description.reading(mirrored=False, swapped=swapped) for swapped in (False, True))
_MIRROR_ORDER, _MIRROR_SIGNS = description.reading(mirrored=True, swapped=False)
_PLACES, _FORMS = description.PLACES, description.FORMS

# A hand's place is a stream of its own, so that a close-up or an unusual framing can't outvote its shape.
LAYOUT = Layout(
    streams=(
        _PLACES[0],
        _FORMS[0],
        description.RESTS[0],
        _PLACES[1],
        _FORMS[1],
        description.RESTS[1],
        description.PAIR,
    ),
    directions=(8, 44, 1, 8, 44, 1, 2),
    orders=np.stack([_AS_SEEN[0], _SWAPPED[0]]),
    signs=np.stack([_AS_SEEN[1], _SWAPPED[1]]),
    log_weights=np.array([0.0, -SWAP_COST]),
)
PLACE_STREAMS, FORM_STREAMS, PAIR_STREAM = (0, 3), (1, 4), 6


def observe(recording: Recording) -> np.ndarray:
    """The recording's (steps, features) rows."""
    return description.describe(Follower().push(recording.time, recording.hands, recording.face))


def mirrored(rows: np.ndarray) -> np.ndarray:
    return rows.take(_MIRROR_ORDER, axis=-1) * _MIRROR_SIGNS


def raised(rows: np.ndarray) -> np.ndarray:
    """(steps, 2) whether each hand is raised."""
    return np.isfinite(rows[:, [hand.start for hand in description.HANDS]])


def any_raised(rows: np.ndarray) -> np.ndarray:
    """(steps,) whether either hand is raised."""
    return np.logical_or(*raised(rows).T)


def trimmed(rows: np.ndarray) -> np.ndarray:
    """From the first step with a raised hand to the last."""
    steps = np.flatnonzero(any_raised(rows))
    return rows[steps[0] : steps[-1] + 1] if len(steps) else rows[:0]


def speeds(rows: np.ndarray) -> np.ndarray:
    """(steps, 2) each palm's speed in face widths a step; zero for a hand that is not raised."""
    velocities = np.stack([rows[:, form][:, description.VELOCITY] for form in _FORMS], axis=1)
    return np.nan_to_num((velocities**2).sum(axis=2))

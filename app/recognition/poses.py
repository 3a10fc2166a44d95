"""Turning a chain's means back into hands that can be drawn."""

import numpy as np

from ...features import hand_features
from ...features.geometry import FACE_WIDTH_IN_HANDS, NOMINAL_NOSE
from ...features.normalise import RATE
from ...features.recording import Recording
from .observations import FORM_STREAMS, PAIR_STREAM
from .sign_models import SignModels

FACE_WIDTH = 0.16


def mean_poses(vocabulary: SignModels, chain: int) -> Recording:
    """The chain's states, each for its usual time, with a smooth way from one to the next."""
    states, statistics = vocabulary.states(chain), vocabulary.statistics
    ends = np.cumsum(vocabulary.durations[states])
    middles, steps = ends - vocabulary.durations[states] / 2, np.arange(max(round(ends[-1]), 2))
    hands = np.full((len(steps), 2, 21, 3), np.nan)
    seen, frames = statistics.seen[states], statistics.frames[states]
    # A lone hand is sometimes read as the other one, so only steps that show both prove a second hand.
    both = seen[:, PAIR_STREAM].sum() > 0.25 * frames.sum()
    for side in (0, 1) if both else (int(seen[:, FORM_STREAMS].sum(axis=0).argmax()),):
        presence, columns = seen[:, FORM_STREAMS[side]] / np.maximum(frames, 1e-9), hand_features.HANDS[side]
        shown = presence >= 0.3 * presence.max()
        rows = statistics.means[states[shown], columns]
        poses = np.array([hand_features.hand_from(row, 1 / FACE_WIDTH_IN_HANDS) for row in rows])
        poses = NOMINAL_NOSE + FACE_WIDTH * (-poses.conj() if side else poses)
        moving = np.stack([np.interp(steps, middles[shown], point) for point in poses.T], axis=1)
        hands[:, side, :, 0], hands[:, side, :, 1] = np.real(moving), np.imag(moving)
    face = np.tile([NOMINAL_NOSE.real, NOMINAL_NOSE.imag, FACE_WIDTH], (len(steps), 1))
    return Recording(steps / RATE, hands, face)

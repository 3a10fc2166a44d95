"""A close look at one stretch of signing: what speaks for each likely sign, and what for none.

An HMM judges each step alone. Looking back over the whole stretch shows more: whether every part of
the sign was made, at about its usual pace, and whether the misfit is merely one steady offset.
"""

from typing import NamedTuple

import numpy as np

from ...hmm.inference import forward, forward_backward
from ...hmm.jit import kernel
from .chains import lone_chain
from .observations import FORM_STREAMS, PLACE_STREAMS
from .sign_models import SignModels

SHORTLIST = 6
FOR_SIGN = (
    "fit",  # the forward pass's log-likelihood a step
    "few examples",  # such chains fit every clip worse
    "steady",  # the fit if the chain is passed through at its usual pace
    "any order",  # the fit of every state to every step: the yardstick for "steady"
    "cover",  # each state's best step
    "pace",  # how like the usual the time in each state is
    "place",  # the fit of the hands' path, and of their form, once a steady offset is taken out
    "form",
    "angle",  # whether the steps lie in the direction of their states, however far
)
FOR_NONE = (
    "none",
    "rivals",  # the fit of the runners-up: a clear picture makes everything fit better
    "unseen",  # the share of the steps with no hand
)
CUES = (*FOR_SIGN, *FOR_NONE)
# Log-likelihoods are divided by this, so that every cue is of the order of one.
_NATS = 10.0


class Scored(NamedTuple):
    """A stretch after the forward pass through every chain."""

    prepared: np.ndarray
    readings: np.ndarray
    """(steps, readings, columns) log-likelihoods."""
    frames: np.ndarray
    """(steps, columns) those of the best reading, over the broad Gaussian's."""
    fits: np.ndarray
    """(chains,) log-likelihood a step."""


class Evidence(NamedTuple):
    chains: np.ndarray
    cues: np.ndarray
    """(len(chains) + 1, len(CUES)). The last row is for "no sign"."""


def score(vocabulary: SignModels, rows: np.ndarray) -> Scored:
    prepared = vocabulary.emission.prepare(rows)
    readings = vocabulary.emission.by_reading(prepared)
    frames, network = readings.max(axis=1).astype(float), vocabulary.side_by_side
    frames -= frames[:, -1:]
    fits = forward(frames, network.topology).final[0, network.exits[1:]] / len(rows)
    return Scored(prepared, readings, frames, fits)


def shortlist(scored: Scored, size: int = SHORTLIST) -> np.ndarray:
    return np.argsort(-scored.fits)[:size]


def gather(vocabulary: SignModels, scored: Scored, chains: np.ndarray) -> Evidence:
    emission, cues = vocabulary.emission, np.zeros((len(chains) + 1, len(CUES)))
    spans = np.array(
        [(emission.spans[it].start, emission.spans[it].stop) for it in PLACE_STREAMS + FORM_STREAMS]
    )
    for row, index in zip(cues, chains.tolist(), strict=False):
        states = vocabulary.states(index)
        frames = scored.frames.take(np.append(states, -1), axis=1)
        posteriors = forward_backward(frames, lone_chain(len(states)), by_column=True).posteriors
        row[:2] = scored.fits[index] / _NATS, 1 / max(vocabulary.examples[index], 1)
        row[2:6] = _timing(frames, posteriors, vocabulary.durations[states])
        row[6:9] = _residuals(scored.prepared, scored.readings, posteriors, states, emission.means, spans)
    cues[-1, len(FOR_SIGN) :] = _for_none(vocabulary, scored, scored.fits)
    return Evidence(chains, cues)


def as_if_untaught(vocabulary: SignModels, scored: Scored, evidence: Evidence, chain: int) -> Evidence:
    """The evidence there would be if the vocabulary lacked this chain."""
    others = evidence.chains != chain
    cues = evidence.cues[np.append(others, True)]
    cues[-1, len(FOR_SIGN) :] = _for_none(vocabulary, scored, np.delete(scored.fits, chain))
    return Evidence(evidence.chains[others], cues)


def _for_none(vocabulary: SignModels, scored: Scored, fits: np.ndarray) -> list[float]:
    runners_up = np.sort(fits)[-SHORTLIST:-1].clip(min=0).sum() / (SHORTLIST - 1)
    unseen = np.isnan(scored.prepared[:, :, vocabulary.emission.spans[0].start]).all(axis=1).mean()
    return [1.0, runners_up / _NATS, unseen]


@kernel
def _timing(frames: np.ndarray, posteriors: np.ndarray, durations: np.ndarray) -> tuple:
    """The cues from "steady" to "pace". The last column of `frames` and `posteriors` is the filler's."""
    n_steps, usual_steps = len(frames), durations.sum()
    steady = any_order = cover = inside = overlap = elapsed = 0.0
    for state, duration in enumerate(durations):
        share, best, occupied = duration / usual_steps, -np.inf, 0.0
        for step in range(n_steps):
            fit = frames[step, state] / _NATS
            if elapsed <= (step + 0.5) / n_steps < elapsed + share:
                steady += fit / n_steps
            any_order += share * fit / n_steps
            best = max(best, fit)
            occupied += posteriors[step, state]
        cover += share * best
        inside += occupied
        overlap += np.sqrt(share * (occupied + 0.5))
        elapsed += share
    pace = 10 * (overlap / np.sqrt(inside + 0.5 * len(durations)) - 1)
    return steady, any_order, cover, pace


@kernel
def _residuals(
    prepared: np.ndarray,
    readings: np.ndarray,
    posteriors: np.ndarray,
    states: np.ndarray,
    means: np.ndarray,
    spans: np.ndarray,
) -> tuple:
    """The cues "place", "form" and "angle". The first half of `spans` are places, the rest forms."""
    n_steps, place, form, angle = len(prepared), 0.0, 0.0, 0.0
    for number, (first, last) in enumerate(spans):
        sums = np.zeros((2, last - first))
        total = count = point_squares = error_squares = 0.0
        for step in range(n_steps):
            likeliest = posteriors[step].argmax()
            if likeliest == len(states):
                continue
            state = states[likeliest]
            point = prepared[step, readings[step, :, state].argmax(), first:last]
            if np.isnan(point[0]):
                continue
            mean, point_square, mean_square, product = means[state, first:last], 0.0, 0.0, 0.0
            for axis in range(len(point)):
                point_square += point[axis] ** 2
                mean_square += mean[axis] ** 2
                product += point[axis] * mean[axis]
            error_square = point_square - 2 * product + mean_square
            # A tracking glitch must not pass for an offset.
            weight = 1 / (10 + error_square)
            for axis in range(len(point)):
                sums[0, axis] += weight * point[axis]
                sums[1, axis] += weight * (point[axis] - mean[axis])
            point_squares += weight * point_square
            error_squares += weight * error_square
            total, count = total + weight, count + 1
            angle += product / np.sqrt(point_square * mean_square + 1e-3) / n_steps
        if count:
            for axis in range(last - first):
                point_squares -= sums[0, axis] ** 2 / total
                error_squares -= sums[1, axis] ** 2 / total
            gain = 3 * count / n_steps * np.log((8 + point_squares / total) / (8 + error_squares / total))
            place, form = (place + gain, form) if 2 * number < len(spans) else (place, form + gain)
    return place, form, 3 * angle

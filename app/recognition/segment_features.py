"""The features of a whole segment that speak for each likely sign, and for no sign.

An HMM scores each step alone. The whole segment shows more: whether every part of the sign was made, in its
order and at about its usual pace, and whether the misfit is one steady offset.
"""

from typing import NamedTuple

import numpy as np

from ...features.hand_features import WIDTH, played_backwards
from ...hmm.inference import occupancy
from ...hmm.jit import kernel, lanes, larger, over_lanes
from .config import ModelConfig
from .exemplars import pooled
from .observations import HANDSHAPE_STREAMS, LOCATION_STREAMS, any_raised, embedded, movement
from .sign_models import SignModels

SIGN_FEATURES = (
    "mirror",  # the log probability, before this segment, that the signer is read this way round
    "idle hand",  # if the segment is read without its second hand, how near the hands come
    "fit",  # the forward pass's log-likelihood a step
    "few examples",  # one over their number, because such chains fit every clip worse
    "steady",  # the fit if the chain is passed through at its usual pace
    "any order",  # the fit of every state to every step: the baseline for "steady"
    "cover",  # the fit of each state's best step
    "pace",  # how close the time in each state is to the usual
    "location",  # the fit of the hands' path once a steady offset is taken out
    "handshape",  # the same for the handshapes
    "angle",  # the cosine between each step's hand features and its state's mean
    "too short",  # the log of how far the segment falls short of the sign's usual duration
    "more movement",  # the log of how far the palms and fingers exceed their usual travel
    "nearest exemplar",  # its cosine
    "backwards",  # how much better the segment fits when it is played backwards
)
NO_SIGN_FEATURES = (
    "bias",
    "runners-up",  # their fit, because a clear picture makes every sign fit better
    "unseen",  # the share of the steps with no hand
    "vocabulary size",  # its log, because the more signs there are, the likelier one fits by chance
    "fidgeting",  # the share of the last seconds of a stream with a hand raised and no sign reported
)
FEATURES = SIGN_FEATURES + NO_SIGN_FEATURES
_COLUMN = {name: column for column, name in enumerate(FEATURES)}
# Log-likelihoods are divided, and cosines multiplied, so that every feature is of the order of one.
_NATS, _COSINES = 10.0, 4.0
# In signs. Below this range "runners-up" says enough, and calibration has no vocabulary above it.
_LARGE = 30, 60
_RETURN_SHARE = 0.6  # of the best fit, that the previous sign must reach backwards to explain a segment


class SegmentScores(NamedTuple):
    """A segment after the forward pass through the chains that passed the fast match."""

    rows: np.ndarray
    """(steps, mirror hypotheses, features)"""
    prepared: np.ndarray
    """(steps, hypotheses, permutations, directions) the projected rows."""
    chains: np.ndarray
    by_permutation: np.ndarray
    """(steps, hypotheses, permutations, columns) log-likelihoods of their states and the background model."""
    frames: np.ndarray
    """(steps, hypotheses, columns) those of the best permutation, over the background model's."""
    fits: np.ndarray
    """(hypotheses, len(chains)) log-likelihood a step."""
    nearest: np.ndarray
    """(hypotheses, len(chains)) the cosine of each one's nearest exemplar."""


def score_segment(
    vocabulary: SignModels, rows: np.ndarray, at_least: int, including: list[int]
) -> SegmentScores:
    """Score `embedded` (steps, hypotheses, features) rows against `including` and `at_least` others."""
    emission, chains = vocabulary.emission, np.arange(len(vocabulary.names))
    flat, shape = rows.reshape(-1, rows.shape[2]), (*rows.shape[:2], len(emission.statistics.layout.orders))
    embeddings = emission.statistics.layout.embeddings(flat)
    vectors = pooled(embeddings.reshape(len(rows), shape[1] * shape[2], embeddings.shape[2]))
    nearest = vocabulary.exemplars.nearest(vectors, len(chains)).reshape(*shape[1:], -1).max(axis=1)
    if vocabulary.encoder:
        ranked, size = np.argsort(-nearest.max(axis=0)), max(2 * at_least, vocabulary.config.fast_match)
        # One sign always passes, however many garbage models are nearer.
        chains = np.union1d(ranked[:size], [ranked[vocabulary.is_sign[ranked].argmax()], *including])
    prepared = emission.prepare(flat)
    by_permutation = emission.by_permutation(prepared, vocabulary.columns(chains)).reshape(*shape, -1)
    frames = by_permutation.max(axis=2).astype(float)
    frames -= frames[..., -1:]
    fits, prepared = vocabulary.fits(frames, chains), prepared.reshape(*shape, -1)
    return SegmentScores(rows, prepared, chains, by_permutation, frames, fits, nearest[:, chains])


def segment_features(
    vocabulary: SignModels,
    scores: SegmentScores,
    entries: tuple[np.ndarray, ...],
    readings: np.ndarray,
    fidgeting: float,
) -> np.ndarray:
    """(entries + 1, len(FEATURES)) the features of these entries of `scores.fits`, and last of "no sign".

    `readings` is (hypotheses, 2): the first two features, which each hypothesis gives to all its entries.
    """
    config, (hypotheses, places) = vocabulary.config, entries
    features = np.zeros((len(places) + 1, len(FEATURES)))
    of_signs, fits = features[:-1], scores.fits[entries]
    of_signs[:, _columns("mirror", "idle hand")] = readings[hypotheses]
    of_signs[:, _COLUMN["fit"]] = fits / _NATS
    of_signs[:, _COLUMN["few examples"]] = 1 / np.maximum(vocabulary.examples[scores.chains[places]], 1)
    if config.segment_features:
        aligned = [_along_the_path(vocabulary, scores, *it) for it in zip(*entries, strict=True)]
        of_signs[:, _columns("steady", "more movement")] = aligned
        of_signs[:, _COLUMN["nearest exemplar"]] = _COSINES * scores.nearest[entries]
        gains = _fits_backwards(vocabulary, scores, *entries) - fits
        of_signs[:, _COLUMN["backwards"]] = gains.clip(min=0) / _NATS
    likelier = scores.fits[(scores.fits.max(axis=1) + readings[:, 0]).argmax()]
    runners_up = np.sort(likelier)[-config.n_best : -1].clip(min=0).sum() / max(config.n_best - 1, 1)
    features[-1, _columns("bias", "fidgeting")] = (
        1.0,
        runners_up / _NATS,
        1 - any_raised(scores.rows).mean(),
        np.log(np.clip(vocabulary.is_sign.sum(), *_LARGE) / _LARGE[0]),
        fidgeting,
    )
    return features


def _columns(first: str, last: str) -> slice:
    return slice(_COLUMN[first], _COLUMN[last] + 1)


def played_forwards(features: np.ndarray, is_previous: np.ndarray, config: ModelConfig) -> np.ndarray:
    """(entries,) the probability that the segment is not a sign made backwards, however well an entry fits.

    That sign is the entry's own, or the one just before, which `is_previous` marks: the hand's way back from
    a swipe to the left is not a swipe to the right.
    """
    fits, gains = (_NATS * features[:-1, _COLUMN[name]] for name in ("fit", "backwards"))
    undone = gains[is_previous & (fits + gains > _RETURN_SHARE * fits.max())].max(initial=0)
    return np.exp(-np.logaddexp(0, 2 * (np.maximum(gains, undone) - config.backwards_margin)))


def _fits_backwards(
    vocabulary: SignModels, scores: SegmentScores, hypotheses: np.ndarray, places: np.ndarray
) -> np.ndarray:
    (read, hypothesis), (chains, chain) = (
        np.unique(it, return_inverse=True) for it in (hypotheses, scores.chains[places])
    )
    rows = embedded(played_backwards(scores.rows[:, read, :WIDTH]), vocabulary.encoder)
    frames = vocabulary.log_likelihoods(rows, vocabulary.columns(chains))
    return vocabulary.fits(frames - frames[..., -1:], chains)[hypothesis, chain]


def _along_the_path(vocabulary: SignModels, scores: SegmentScores, hypothesis: int, place: int) -> tuple:
    """The features from "steady" to "more movement", which need the steps aligned with the states."""
    config, emission, chain = vocabulary.config, vocabulary.emission, scores.chains[place]
    states, first = vocabulary.states(chain), vocabulary.lengths[scores.chains[:place]].sum()
    own, durations = slice(first, first + len(states)), vocabulary.durations[states]
    frames = np.concatenate([scores.frames[:, hypothesis, own], scores.frames[:, hypothesis, -1:]], axis=1)
    posteriors = occupancy(frames, vocabulary.alone(chain))
    permutations = scores.by_permutation[:, hypothesis, :, own].argmax(axis=1)

    prepared = np.ascontiguousarray(scores.prepared[:, hypothesis])
    means, room = emission.means_of(states), np.empty((2, prepared.shape[2]))
    streams = [emission.spans[stream] for stream in LOCATION_STREAMS + HANDSHAPE_STREAMS]
    spans = np.array([(span.start, span.stop) for span in streams])
    shortest = config.duration_share * min(durations.sum(), config.duration_limit)
    travel = (1 - posteriors[:, -1]) @ movement(scores.rows[:, hypothesis])
    return (
        *_timing(frames, posteriors, durations, durations.sum()),
        *_residuals(prepared, permutations, posteriors.argmax(axis=1), means, spans, room),
        np.log(max(shortest / len(frames), 1.0)),
        np.log(max((travel + 1) / (durations @ vocabulary.movement[states] + 1), 1.0)),
    )


@kernel
def _timing(frames: np.ndarray, posteriors: np.ndarray, durations: np.ndarray, usual_steps: float) -> tuple:
    """The features from "steady" to "pace". The last column of `frames` and `posteriors` is the filler's."""
    n_steps = len(frames)
    steady = any_order = cover = inside = overlap = elapsed = 0.0
    for state, duration in enumerate(durations):
        share, best, occupied = duration / usual_steps, -np.inf, 0.0
        for step in range(n_steps):
            fit = frames[step, state] / _NATS
            if elapsed <= (step + 0.5) / n_steps < elapsed + share:
                steady += fit / n_steps
            any_order += share * fit / n_steps
            best = larger(fit, best)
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
    permutations: np.ndarray,
    path: np.ndarray,
    means: np.ndarray,
    spans: np.ndarray,
    sums: np.ndarray,
) -> tuple:
    """The features from "location" to "angle". Half of `spans` are locations, then half handshapes.

    `path` is each step's likeliest state, and `sums` is room for two rows of `means`.
    """
    n_steps, location, handshape, angle = len(prepared), 0.0, 0.0, 0.0
    for number in range(len(spans)):
        first, last = spans[number, 0], spans[number, 1]
        for axis in lanes(last - first):
            sums[0, axis] = sums[1, axis] = 0.0
        total = count = point_squares = error_squares = 0.0
        for step in range(n_steps):
            state = path[step]
            if state == len(means):
                continue
            point = prepared[step, permutations[step, state], first:last]
            if np.isnan(point[0]):
                continue
            mean, point_square, mean_square, product = means[state, first:last], 0.0, 0.0, 0.0
            for axis in lanes(len(point)):
                point_square += over_lanes(point[axis] ** 2)
                mean_square += over_lanes(mean[axis] ** 2)
                product += over_lanes(point[axis] * mean[axis])
            error_square = point_square - 2 * product + mean_square
            # A tracking glitch must not pass for an offset.
            weight = 1 / (10 + error_square)
            for axis in lanes(len(point)):
                sums[0, axis] += weight * point[axis]
                sums[1, axis] += weight * (point[axis] - mean[axis])
            point_squares += weight * point_square
            error_squares += weight * error_square
            total, count = total + weight, count + 1
            angle += product / np.sqrt(point_square * mean_square + 1e-3) / n_steps
        if count:
            for axis in lanes(last - first):
                point_squares -= over_lanes(sums[0, axis] ** 2 / total)
                error_squares -= over_lanes(sums[1, axis] ** 2 / total)
            gain = 3 * count / n_steps * np.log((8 + point_squares / total) / (8 + error_squares / total))
            location, handshape = (
                (location + gain, handshape) if 2 * number < len(spans) else (location, handshape + gain)
            )
    return location, handshape, 3 * angle

"""N-best rescoring: the probability of each likely sign, and of no sign, for one whole segment.

An HMM scores each step alone. Features of the whole segment show more: whether every part of the sign was
made, at about its usual pace, and whether the misfit is one steady offset. A log-linear model combines them,
as in a segmental conditional random field (Zweig and Nguyen, 2009).
"""

from typing import NamedTuple

import numpy as np

from ...hmm.inference import forward, forward_backward
from ...hmm.jit import kernel
from ..types import BACKGROUND, Candidate
from .handedness import MirrorPosterior, hand_dominance
from .model import Model
from .observations import HANDSHAPE_STREAMS, LOCATION_STREAMS
from .sign_models import SignModels

# Each feature, with its weight before any is learned. The last three describe "no sign".
FEATURES = {
    "fit": 1.5,  # the forward pass's log-likelihood a step
    "few examples": 1.5,  # one over their number, because such chains fit every clip worse
    "steady": 1.0,  # the fit if the chain is passed through at its usual pace
    "any order": -1.0,  # the fit of every state to every step: the baseline for "steady"
    "cover": 1.0,  # the fit of each state's best step
    "pace": 0.3,  # how close the time in each state is to the usual
    "location": 1.0,  # the fit of the hands' path once a steady offset is taken out
    "handshape": 1.0,  # the same for the handshapes
    "angle": 0.5,  # the cosine between each step and its state's mean
    "bias": 4.0,
    "runners-up": 1.0,  # their fit, because a clear picture makes every sign fit better
    "unseen": -1.0,  # the share of the steps with no hand
}
INITIAL_WEIGHTS = np.array(list(FEATURES.values()))
# Log-likelihoods are divided by this, so that every feature is of the order of one.
_NATS = 10.0


class SegmentScores(NamedTuple):
    """A segment after the forward pass through every chain."""

    prepared: np.ndarray
    """(steps, permutations, directions) the projected rows."""
    by_permutation: np.ndarray
    """(steps, permutations, columns) log-likelihoods."""
    frames: np.ndarray
    """(steps, columns) those of the best permutation, over the background model's."""
    fits: np.ndarray
    """(chains,) log-likelihood a step."""


class SegmentPosterior(NamedTuple):
    probabilities: dict[str, float]
    """Of the likeliest signs. The rest is "no sign"."""
    mirror_evidence: float
    """The segment's log-likelihood ratio for the mirror."""

    def ranked(self) -> list[Candidate]:
        return [Candidate(*pair) for pair in sorted(self.probabilities.items(), key=lambda pair: -pair[1])]

    @property
    def no_sign(self) -> float:
        return max(1 - sum(self.probabilities.values()), 1e-12)

    def with_no_sign_scaled(self, factor: float) -> "SegmentPosterior":
        """The posterior if the prior odds of "no sign" are multiplied by `factor`."""
        total = 1 + (factor - 1) * self.no_sign
        return self._replace(probabilities={sign: p / total for sign, p in self.probabilities.items()})

    def accepts(self, sensitivity: float) -> bool:
        """Whether to report the best sign: at a sensitivity of 0.5, if it is likelier than no sign."""
        return max(self.probabilities.values()) * sensitivity >= self.no_sign * (1 - sensitivity)


def rescore(
    model: Model,
    rows: np.ndarray,
    mirror: MirrorPosterior,
    *,
    at_least: int = 0,
    including: str | None = None,
) -> SegmentPosterior:
    """The posterior of a segment's (steps, features) rows, summed over the mirror hypotheses.

    The model's N best chains are rescored, or `at_least` that many, and the sign `including` if given.
    """
    vocabulary, found = model.vocabulary, {}
    hypotheses = [score_segment(vocabulary, it) for it in mirror.hypotheses(rows)]
    gain = float(hypotheses[-1].fits.max() - hypotheses[0].fits.max())
    evidence = mirror.log_likelihood_ratio(gain, hand_dominance(rows))
    for share, scores in zip(mirror.updated(evidence).probabilities, hypotheses, strict=True):
        if share < 0.01:
            continue
        # One sign is always rescored, however many garbage models fit better.
        signs = np.fromiter(vocabulary.chain_of_sign.values(), int)
        wanted = signs[scores.fits[signs].argmax()] if including is None else model.chain(including)
        chains = np.union1d(n_best(scores, max(at_least, vocabulary.config.n_best)), [wanted])
        logits = segment_features(vocabulary, scores, chains) @ model.weights
        probabilities = share * np.exp(logits - np.logaddexp.reduce(logits))
        for index, probability in zip(chains, probabilities[:-1].tolist(), strict=True):
            if (sign := vocabulary.names[index]) != BACKGROUND:
                found[sign] = found.get(sign, 0.0) + probability
    return SegmentPosterior(found, evidence)


def score_segment(vocabulary: SignModels, rows: np.ndarray) -> SegmentScores:
    """Run the forward pass of every chain over a segment's (steps, features) rows."""
    prepared = vocabulary.emission.prepare(rows)
    by_permutation = vocabulary.emission.by_permutation(prepared)
    frames, network = by_permutation.max(axis=1).astype(float), vocabulary.side_by_side
    frames -= frames[:, -1:]
    fits = forward(frames, network.topology).final[0, network.exits[1:]] / len(rows)
    return SegmentScores(prepared, by_permutation, frames, fits)


def n_best(scores: SegmentScores, count: int) -> np.ndarray:
    """(count,) the chains that fit best, best first."""
    return np.argsort(-scores.fits)[:count]


def segment_features(vocabulary: SignModels, scores: SegmentScores, chains: np.ndarray) -> np.ndarray:
    """(len(chains) + 1, len(FEATURES)) the features of each of these chains, and last of "no sign"."""
    emission, features = vocabulary.emission, np.zeros((len(chains), len(FEATURES)))
    streams = [emission.spans[stream] for stream in LOCATION_STREAMS + HANDSHAPE_STREAMS]
    spans = np.array([(span.start, span.stop) for span in streams])
    for row, index in zip(features, chains.tolist(), strict=True):
        row[:2] = scores.fits[index] / _NATS, 1 / max(vocabulary.examples[index], 1)
        if vocabulary.config.segment_features:
            topology, columns = vocabulary.alone(index)
            frames, states = scores.frames.take(columns, axis=1), columns[:-1]
            occupancy = forward_backward(frames, topology, by_column=True).posteriors
            row[2:6] = _timing(frames, occupancy, vocabulary.durations[states])
            row[6:9] = _residuals(
                scores.prepared, scores.by_permutation, occupancy, states, emission.means, spans
            )
    return np.vstack([features, no_sign_features(vocabulary, scores, scores.fits)])


def no_sign_features(vocabulary: SignModels, scores: SegmentScores, fits: np.ndarray) -> np.ndarray:
    """(len(FEATURES),) the features of "no sign", when it competes with chains that have these fits."""
    count = vocabulary.config.n_best
    runners_up = np.sort(fits)[-count:-1].clip(min=0).sum() / max(count - 1, 1)
    unseen = np.isnan(scores.prepared[:, :, vocabulary.emission.spans[0].start]).all(axis=1).mean()
    return np.r_[np.zeros(len(FEATURES) - 3), 1.0, runners_up / _NATS, unseen]


@kernel
def _timing(frames: np.ndarray, posteriors: np.ndarray, durations: np.ndarray) -> tuple:
    """The features from "steady" to "pace". The last column of `frames` and `posteriors` is the filler's."""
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
    by_permutation: np.ndarray,
    posteriors: np.ndarray,
    states: np.ndarray,
    means: np.ndarray,
    spans: np.ndarray,
) -> tuple:
    """The features from "location" to "angle". Half of `spans` are locations, then half handshapes."""
    n_steps, location, handshape, angle = len(prepared), 0.0, 0.0, 0.0
    for number, (first, last) in enumerate(spans):
        sums = np.zeros((2, last - first))
        total = count = point_squares = error_squares = 0.0
        for step in range(n_steps):
            likeliest = posteriors[step].argmax()
            if likeliest == len(states):
                continue
            state = states[likeliest]
            point = prepared[step, by_permutation[step, :, state].argmax(), first:last]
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
            location, handshape = (
                (location + gain, handshape) if 2 * number < len(spans) else (location, handshape + gain)
            )
    return location, handshape, 3 * angle

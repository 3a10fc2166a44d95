"""Which way round a signer is. Chains are kept right-handed; a left-hander is read in a mirror."""

import numpy as np

from ...features import hand_features
from ...hmm.inference import forward
from ..types import BACKGROUND
from .chains import lone_chain
from .diagnostics import distances, outlines
from .fitting import Utterance, flat_start
from .observations import PAIR_STREAM, mirrored, raised, speeds
from .sign_models import SignModels

# A lean beyond this says that one hand leads.
CLEAR_LEAN = 0.15
# Nats a step by which a mirror image must fit better.
CLEAR_GAIN = 3.0
# In the units of `likeness.distances`.
IMAGE_DISTANCE = 20.0
# A sweep puts this share of its energy into one direction, and covers this many face widths.
SWEEP_PURITY, SWEEP_WIDTH = 0.75, 1.5
SAME_HANDSHAPE = 0.23


def lean(rows: np.ndarray) -> float:
    """From -1 if the left hand does all the work to 1 if the right does."""
    right, left = (np.sqrt(speeds(rows)) + 0.1 * raised(rows)).sum(axis=0)
    return float((right - left) / max(right + left, 1e-9))


def facing_one_way(earlier: SignModels, takes: list[Utterance]) -> list[Utterance]:
    """Mirror the takes of left-handers: those led by the left hand that fit the other takes better so."""
    suspect = [len(take.chains) == 1 and lean(take.rows) < -CLEAR_LEAN for take in takes]
    trusted = [take for take, doubted in zip(takes, suspect, strict=True) if not doubted]
    shaped = {index for take in trusted for index in take.chains} | set(
        np.flatnonzero(earlier.examples).tolist()
    )
    suspect = [doubted and take.chains[0] in shaped for take, doubted in zip(takes, suspect, strict=True)]
    if not any(suspect):
        return takes
    rough = flat_start(earlier, trusted, iterations=0) if trusted else earlier
    return [
        _better_way(rough, take) if doubted else take for take, doubted in zip(takes, suspect, strict=True)
    ]


def _better_way(vocabulary: SignModels, take: Utterance) -> Utterance:
    """The take or its mirror image, whichever fits its chain better."""
    emission, columns = vocabulary.emission, np.r_[vocabulary.states(take.chains[0]), vocabulary.bounds[-1]]

    def fit(rows: np.ndarray) -> float:
        frames = emission.log_likelihoods(emission.prepare(rows), columns)
        return forward(frames - frames[:, -1:], lone_chain(len(columns) - 1)).log_likelihoods[0]

    flipped = mirrored(take.rows)
    return take._replace(rows=flipped) if fit(flipped) > fit(take.rows) + CLEAR_GAIN * len(flipped) else take


def mirror_pairs(vocabulary: SignModels) -> list[tuple[str, str]]:
    """Signs that the mirror would turn into each other: one made by either hand, or two opposite sweeps."""
    own = outlines(vocabulary)
    apart, in_mirror = distances(vocabulary, own, own), distances(vocabulary, mirrored(own), own)
    images = (in_mirror < IMAGE_DISTANCE) & (in_mirror < apart / 4)

    # A handshape's spans don't depend on which way it points.
    spans = np.nan_to_num(own[:, 1:-1, hand_features.HANDSHAPES[0]][..., hand_features.SPANS]).mean(axis=1)
    sweeps = _sweeps(vocabulary)
    opposite = np.outer(sweeps, sweeps) < 0
    for one, other in np.argwhere(opposite):
        opposite[one, other] = np.sqrt(np.mean((spans[one] - spans[other]) ** 2)) < SAME_HANDSHAPE
    pairs = [
        (vocabulary.names[a], vocabulary.names[b]) for a, b in np.argwhere(np.triu(images | opposite, 1))
    ]
    return [pair for pair in pairs if BACKGROUND not in pair]


def _sweeps(vocabulary: SignModels) -> np.ndarray:
    """(chains,) 1 or -1 for one hand whose main stroke is a wide sweep to the right or left, else 0."""
    statistics, sweeps = vocabulary.statistics, np.zeros(len(vocabulary.names))
    rooted = statistics.means[:, hand_features.HANDSHAPES[0]][:, hand_features.VELOCITY]
    velocity = rooted * np.linalg.norm(rooted, axis=1, keepdims=True)
    for index in range(len(sweeps)):
        # The outer states are the way from and to rest.
        states = vocabulary.states(index)
        states = states[len(states) // 4 : len(states) - len(states) // 4]
        (x, y), time = velocity[states].T, vocabulary.durations[states]
        push = time @ (x * np.abs(x)) / (time @ (x**2 + y**2 / 2) + 1e-9)
        one_hand = statistics.seen[states, PAIR_STREAM].sum() < 0.3 * statistics.frames[states].sum()
        if one_hand and abs(push) > SWEEP_PURITY and time @ np.maximum(x * np.sign(push), 0) > SWEEP_WIDTH:
            sweeps[index] = np.sign(push)
    return sweeps

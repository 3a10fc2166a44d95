"""All that is measured of an attempt: what the recogniser makes of it, and its comparison with the sign."""

from typing import NamedTuple

import numpy as np

from ...features.hand_features import WIDTH, played_backwards
from ...features.recording import Recording
from ..recognition.config import DEFAULT_DECODING
from ..recognition.fitting import Utterance
from ..recognition.handedness import forbidden_readings, mirror_prior
from ..recognition.model import Model
from ..recognition.observations import any_raised, embedded, timed_rows
from ..recognition.rescoring import rescore
from ..types import Candidate, Hand
from .comparison import Comparison, Reference, compare, measures
from .config import PRACTICE_CONFIG, PracticeConfig

_NATS = 10.0


class Evidence(NamedTuple):
    numbers: np.ndarray
    comparison: Comparison
    likeliest: Candidate
    """What the recogniser would call the attempt, if it did not know the target."""


def gather(
    model: Model,
    target: str,
    variants: list[Reference],
    recording: Recording,
    hand: Hand = "auto",
    config: PracticeConfig = PRACTICE_CONFIG,
) -> Evidence | None:
    """`variants` are the target's `references`. None if no hand is raised."""
    times, rows = timed_rows(recording)
    if not len(steps := np.flatnonzero(any_raised(rows))):
        return None
    vocabulary, chains, own = (
        model.vocabulary,
        np.array([model.chain(target)]),
        slice(steps[0], steps[-1] + 1),
    )
    mirror = mirror_prior(model, hand, DEFAULT_DECODING.mirror)
    rows = embedded(mirror.hypotheses(rows[own]), vocabulary.encoder)
    posterior = rescore(model, rows, mirror, including=target)
    logits = posterior.features @ model.weights
    is_target = np.array([name == target for name in posterior.names])
    logit, rival = logits[:-1][is_target].max(), logits[:-1][~is_target].max(initial=logits[-1])

    ways = np.flatnonzero(~forbidden_readings(model, rows.shape[1])[:, chains[0]])
    ways = ways[np.argsort(-mirror.log_probabilities[ways])]
    clips = [Utterance(rows[:, way], (), times[own], bool(way) or hand == "left") for way in ways]
    comparison = compare(variants, clips, recording, config)

    both = np.concatenate([rows, embedded(played_backwards(rows[..., :WIDTH]), vocabulary.encoder)], axis=1)
    frames = vocabulary.log_likelihoods(both, vocabulary.columns(chains))
    forwards, backwards = (
        vocabulary.fits(frames - frames[..., -1:], chains).reshape(2, -1)[:, ways].max(axis=1)
    )
    recognised = np.r_[logit - logits[-1], logit - rival, forwards, backwards, 3 * (backwards - forwards)]
    numbers = np.r_[np.tanh(recognised / _NATS / 2), vocabulary.encoder is not None, measures(comparison)]
    return Evidence(numbers, comparison, posterior.ranked()[0])

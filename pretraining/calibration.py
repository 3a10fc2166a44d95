"""Calibrate the rescoring weights on many simulated vocabularies, and write models/rescoring.json.

python -m pretraining.calibration

Each vocabulary is taught from a few clips of signs that the encoder has not seen. It is then shown other
clips of its signs, untaught signs, fidgeting, and its signs cut short or played backwards: alone, and
joined into streams.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator
from scipy.optimize import minimize

from benchmarks.corpora import backwards, joined
from pretraining.augmentation import FEWEST_STEPS, another_signer, as_recording, fidgeting, signer_centred
from pretraining.data import FREE_CORPORA, Signs, by_sign, never_tested, wlasl_signs
from signtrellis.app.recognition.config import DEFAULT_DECODING, DEFAULT_TRAINING, TrainingConfig
from signtrellis.app.recognition.decoder import Decoder
from signtrellis.app.recognition.handedness import mirror_prior
from signtrellis.app.recognition.model import Model
from signtrellis.app.recognition.observations import embedded, observe, trimmed
from signtrellis.app.recognition.pretrained import WEIGHTS
from signtrellis.app.recognition.rescoring import SegmentPosterior, rescore
from signtrellis.app.recognition.segment_features import FEATURES
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording

# As (signs, takes of each).
VOCABULARIES = (
    (1, 3),
    (2, 1),
    (3, 3),
    (5, 1),
    (5, 3),
    (5, 3),
    (8, 2),
    (12, 12),
    (15, 3),
    (20, 1),
    (20, 3),
    (50, 1),
    (50, 4),
)
TESTS = 40  # taught clips for each vocabulary, and as many untaught ones
# How often each kind of segment is taken to occur. This sets how readily signs are reported.
SHARES = {"taught": 1.0, "untaught": 0.55, "backwards": 0.3, "fragment": 0.3, "stream": 1.0}
SEEDS = (0, 1)  # Each draws other vocabularies.
L2_PENALTY = 6.0
BACKWARDS_TESTS, FIDGETS = 10, 20
DIRECTED = 0.5  # face widths between a stroke and its reverse


class CalibrationSample(NamedTuple):
    kind: str
    features: np.ndarray
    """(hypotheses, len(FEATURES)); the last is "no sign"."""
    correct: np.ndarray
    """(hypotheses,) which are right answers."""


def sample_of(kind: str, posterior: SegmentPosterior, sign: str | None) -> CalibrationSample:
    """If the sign is not among the N best, "no sign" is the best answer left."""
    correct = [name == sign for name in posterior.names]
    return CalibrationSample(kind, posterior.features, np.array([*correct, not any(correct)]))


def clip_samples(kind: str, model: Model, recording: Recording, sign: str | None) -> list[CalibrationSample]:
    mirror, rows = mirror_prior(model, "auto", DEFAULT_DECODING.mirror), trimmed(observe(recording))
    rows = embedded(mirror.hypotheses(rows), model.vocabulary.encoder)
    return [sample_of(kind, rescore(model, rows, mirror), sign)] if len(rows) else []


class RecordingDecoder(Decoder):
    """Keeps the times and the posterior of each segment that it rescores."""

    def __init__(self, model: Model) -> None:
        # Clips are joined at random, so they say nothing of whether signs come in runs.
        super().__init__(model, config=replace(DEFAULT_DECODING, signing_bonus=0.0))
        self.segments: list[tuple[list[float], SegmentPosterior]] = []

    def rescore(self, times: list[float], rows: np.ndarray, word: str) -> SegmentPosterior:
        self.segments.append((times, super().rescore(times, rows, word)))
        return self.segments[-1][1]


def stream_samples(model: Model, clips: Sequence[Example]) -> Iterator[CalibrationSample]:
    """The decoder's own segments of the joined clips. One is a sign only if it has a third of that clip."""
    (stream, bounds), decoder = joined(clips), RecordingDecoder(model)
    decoder.transcribe(stream)
    for times, posterior in decoder.segments:
        shared = np.histogram(times, bounds)[0]
        clip = clips[shared.argmax()]
        is_whole = 3 * shared.max() >= len(trimmed(observe(clip.recording)))
        yield sample_of("stream", posterior, clip.signs[0] if is_whole else None)


def fragment(recording: Recording, random: Generator) -> Recording:
    """About a fifth of a second from the middle of a clip."""
    start = recording.time[-1] * random.uniform(0.3, 0.6)
    return recording.between(start, start + random.uniform(0.15, 0.25))


def has_direction(recording: Recording) -> bool:
    """Whether the middle of the sign differs from itself played backwards. A wave or a held pose does not."""
    hands = signer_centred(recording)[:, 0, :, :2]
    stroke = hands[len(hands) // 4 : len(hands) - len(hands) // 4]
    apart = np.linalg.norm(stroke - stroke[::-1], axis=2).mean(axis=1)
    return bool(np.nan_to_num(apart).sum() > DIRECTED * len(apart))


def at_a_webcam(signs: Signs, random: Generator) -> Signs:
    """The clips as learners make them: cut anywhere, held for a while, and with an idle hand in view."""
    clips = [(sign, signer_centred(it.recording)) for sign, examples in signs.items() for it in examples]
    clips = [(sign, hands) for sign, hands in clips if len(hands) >= FEWEST_STEPS]
    idle = [hands[len(hands) // 2, 0] for _, hands in clips]
    changed = []
    for sign, hands in clips:
        hands = another_signer(hands, 25.0, idle[random.integers(len(idle))], 0.3, random)
        repeats = np.ones(len(hands), int)
        repeats[int(len(hands) * random.uniform(0.3, 1))] += random.choice([0, 8, 20])
        hands = hands.repeat(repeats, axis=0)
        changed.append(Example(as_recording(hands + random.normal(0, 0.005, hands.shape)), (sign,)))
    return by_sign(changed)


def simulated(
    signs: Signs, is_webcam: bool, encoder: bool, random: Generator, config: TrainingConfig
) -> Iterator[CalibrationSample]:
    def some(examples: list[Example], count: int) -> list[Example]:
        return [examples[index] for index in random.permutation(len(examples))[:count]]

    for size, takes in VOCABULARIES:
        names = random.permutation(list(signs)).tolist()[: min(size, 2 * len(signs) // 3)]
        shuffled = [some(signs[name], len(signs[name])) for name in names]
        shown = [it for own in shuffled for it in own[: min(takes, max(len(own) - 2, 1))]]
        model = train_model(shown, encoder=encoder, config=config).model
        taught = some([it for own in shuffled for it in own[min(takes, max(len(own) - 2, 1)) :]], TESTS)
        untaught = some([it for name in signs if name not in names for it in signs[name]], len(taught))
        for example in taught:
            yield from clip_samples("taught", model, example.recording, example.signs[0])
        for example in untaught:
            yield from clip_samples("untaught", model, example.recording, None)
        for example in [it for it in taught if has_direction(it.recording)][:BACKWARDS_TESTS]:
            yield from clip_samples("backwards", model, backwards(example.recording), None)
        for example in taught[::4]:
            yield from clip_samples("fragment", model, fragment(example.recording, random), None)
        yield from stream_samples(model, some(taught[::2] + untaught[::8], TESTS))
        if is_webcam:
            poses = [hands for it in untaught if len(hands := signer_centred(it.recording))]
            idle = [fidgeting(poses, random.uniform(2, 6), random) for _ in range(FIDGETS)]
            fidgets = [Example(as_recording(hands), ("",)) for hands in idle]
            for hands in idle:
                # A hand that shows for a moment.
                yield from clip_samples("untaught", model, as_recording(hands[: random.integers(3, 8)]), None)
            yield from stream_samples(model, some(taught[1::4] + fidgets[::2], TESTS))
            yield from stream_samples(model, some(untaught[1::2] + fidgets, TESTS))


def fit_weights(samples: Sequence[CalibrationSample], shares: dict[str, float] = SHARES) -> np.ndarray:
    """The (len(FEATURES),) weights that maximise the samples' conditional likelihood."""
    features = np.concatenate([sample.features for sample in samples])
    sizes, counts = (
        np.array([len(it.features) for it in samples]),
        np.array([shares[it.kind] for it in samples]),
    )
    correct = np.concatenate([sample.correct for sample in samples])

    def log_sum(logits: np.ndarray) -> tuple[float, np.ndarray]:
        """The weighted total of each sample's log-sum-exp, and its gradient."""
        totals = np.logaddexp.reduceat(logits, np.cumsum(sizes) - sizes)
        return counts @ totals, (counts.repeat(sizes) * np.exp(logits - totals.repeat(sizes))) @ features

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, penalty = features @ weights, L2_PENALTY * weights
        every, right = log_sum(logits), log_sum(np.where(correct, logits, -np.inf))
        return every[0] - right[0] + penalty @ weights / 2, every[1] - right[1] + penalty

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="BFGS", tol=1e-2).x


def samples_for(
    encoder: bool, seed: int, config: TrainingConfig = DEFAULT_TRAINING
) -> list[CalibrationSample]:
    corpora, random = [by_sign(never_tested(name)) for name in FREE_CORPORA], np.random.default_rng(seed)
    corpora += [wlasl_signs()[1]] if encoder else []
    versions = [
        (at_a_webcam(signs, random) if webcam else signs, webcam)
        for signs in corpora
        for webcam in (False, True)
    ]
    return [sample for version in versions for sample in simulated(*version, encoder, random, config)]


def main() -> None:
    weights = {}
    for name, encoder in (("with the encoder", True), ("without the encoder", False)):
        draws = Parallel(len(SEEDS))(delayed(samples_for)(encoder, seed) for seed in SEEDS)
        fitted = fit_weights([sample for samples in draws for sample in samples])
        weights[name] = dict(zip(FEATURES, fitted.round(3).tolist(), strict=True))
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()

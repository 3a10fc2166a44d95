"""Each mechanism does its job with the default settings, and does not when its setting switches it off."""

from dataclasses import replace

import numpy as np
import pytest
from acted_signs import examples, pose, recording, rest, signed, story

from signtrellis.app.recognition.calibration import CalibrationSample, fit_weights
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.config import DecoderConfig, MirrorConfig, ModelConfig, TrainingConfig
from signtrellis.app.recognition.decoder import Decoder, transcribe_recording
from signtrellis.app.recognition.observations import observe, trimmed
from signtrellis.app.recognition.rescoring import FEATURES, INITIAL_WEIGHTS, score_segment
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording

SIGNS = ("hello", "thanks", "yes", "peace")
NO_MIRROR_EVIDENCE = MirrorConfig(fit_scale=0, dominance_scale=0)


def trained(clips=None, prior="shipped", **settings):
    config = TrainingConfig(model=ModelConfig(**settings))
    return train_model(clips or examples(*SIGNS), prior=prior, config=config).model


def fit(model, sign, clip):
    """The sign's log-likelihood ratio, in nats a step."""
    return score_segment(model.vocabulary, trimmed(observe(clip))).fits[model.chain(sign)]


def log_odds(model, sign, clip):
    probability = dict(classify_recording(model, clip, hand="right").candidates)[sign]
    return np.log(probability / (1 - probability))


def test_between_take_covariance_forgives_an_offset_like_those_between_the_takes():
    def shifted(sign, x, seed=0):
        return recording(pose(sign, 1, shift=(x, 0)), seed=seed)

    clips = [Example(shifted(sign, 0.004 * n, n), (sign,)) for sign in SIGNS for n in range(4)]
    on, off = (
        fit(model, "yes", shifted("yes", 0.006)) - fit(model, "yes", shifted("yes", 0.03))
        for model in (trained(clips, None), trained(clips, None, between_sequence_weight=0))
    )
    assert 0 < on < 0.75 * off


def test_heavy_tails_limit_the_harm_of_one_bad_frame(model):
    hands = pose("yes", 1)
    clean, glitch = recording(hands), recording(hands[:7], pose("hello", 1, palm=0.2)[:1], hands[8:])
    on, off = (fit(it, "yes", clean) - fit(it, "yes", glitch) for it in (model, trained(heavy_tails=False)))
    assert 0 < on < 0.75 * off


def test_a_hand_that_the_tracker_calls_the_other_one_still_fits(model):
    clip = story("thanks")
    swapped = Recording(clip.time, clip.hands[:, ::-1], clip.face)
    assert classify_recording(model, swapped, hand="right").sign == "thanks"
    assert classify_recording(trained(swap_cost=1e4), swapped, hand="right").sign is None


def test_rescoring_features_count_against_a_sign_that_is_made_backwards(model):
    hands = signed("hello", shift=(0.05, 0.1))
    on, off = (
        log_odds(it, "hello", recording(hands)) - log_odds(it, "hello", recording(hands[::-1]))
        for it in (model, trained(segment_features=False))
    )
    assert on > 2 * off > 0


def test_the_duration_penalty_counts_against_a_segment_far_shorter_than_its_sign(model):
    def no_sign_odds(seconds, **settings):
        clip = recording(rest(1), pose("peace", seconds), rest(1))
        (found,) = transcribe_recording(model, clip, sensitivity=1, config=DecoderConfig(**settings))
        return (1 - found.confidence) / found.confidence

    assert no_sign_odds(0.35) > 5 * no_sign_odds(0.35, duration_exponent=0)
    assert no_sign_odds(1) == no_sign_odds(1, duration_exponent=0)


def test_a_stream_learns_the_signers_hand_and_follows_a_change_of_signer(model):
    right = story("hello", "yes")
    on, off = Decoder(model), Decoder(model, config=DecoderConfig(mirror=NO_MIRROR_EVIDENCE))
    for decoder in on, off:
        decoder.transcribe(right.mirrored())
    assert off.mirror.log_odds < 0 < on.mirror.log_odds <= MirrorConfig().limit
    assert [it.sign for it in on.transcribe(right)] == ["hello", "yes"]
    assert on.mirror.log_odds < 0


def test_a_hand_that_the_user_gave_is_never_doubted(model):
    decoder = Decoder(model, hand="right", sensitivity=1)
    assert decoder.transcribe(story("hello", "yes"))
    assert decoder.mirror.log_odds == -np.inf


def test_training_mirrors_the_takes_of_a_left_handed_minority():
    right = examples(*SIGNS)
    mixed = [
        it._replace(recording=it.recording.mirrored()) if n % 3 == 2 else it for n, it in enumerate(right)
    ]
    expected = train_model(right).model.vocabulary.statistics.means
    for mirror, is_same in (MirrorConfig(), True), (NO_MIRROR_EVIDENCE, False):
        means = train_model(mixed, config=TrainingConfig(mirror=mirror)).model.vocabulary.statistics.means
        assert np.allclose(means, expected, atol=0.01) == is_same


def test_fit_weights_recovers_the_weights_behind_the_samples():
    random = np.random.default_rng(0)
    true, samples = random.normal(0, 0.5, len(FEATURES)), []
    for size in random.integers(2, 8, 3000):
        features = random.normal(size=(size, len(FEATURES)))
        chosen = np.argmax(features @ true + random.gumbel(size=size))
        samples.append(CalibrationSample(features, np.arange(size) == chosen, 1.0))
    config = TrainingConfig()
    assert fit_weights(samples, INITIAL_WEIGHTS, config) == pytest.approx(true, abs=0.15)
    held = replace(config, l2_penalty=1e8, bias_l2_penalty=1e8)
    assert fit_weights(samples, INITIAL_WEIGHTS, held) == pytest.approx(INITIAL_WEIGHTS, abs=1e-3)


def test_training_calibrates_on_held_out_takes(model):
    held = train_model(examples(*SIGNS), config=TrainingConfig(l2_penalty=1e8, bias_l2_penalty=1e8)).model
    assert not np.allclose(model.weights, held.weights, atol=1e-3)

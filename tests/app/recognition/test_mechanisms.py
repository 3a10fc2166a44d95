"""Each mechanism does its job with the default settings, and does not when its setting switches it off."""

from dataclasses import replace

import numpy as np
import pytest
from acted_signs import examples, hand, pose, recording, rest, signed, story

from benchmarks.corpora import backwards
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.config import DEFAULT_TRAINING, DecoderConfig, MirrorConfig, TrainingConfig
from signtrellis.app.recognition.decoder import Decoder, transcribe_recording
from signtrellis.app.recognition.observations import embedded, observe, trimmed
from signtrellis.app.recognition.segment_features import FEATURES, score_segment
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording

SIGNS = ("hello", "thanks", "yes", "peace")
NO_MIRROR_EVIDENCE = MirrorConfig(fit_scale=0, dominance_scale=0)


def trained(clips=None, prior="shipped", encoder=True, **settings):
    own = DEFAULT_TRAINING.model if encoder else DEFAULT_TRAINING.model_without_encoder
    own = replace(own, **settings)
    config = TrainingConfig(model=own, model_without_encoder=own)
    return train_model(clips or examples(*SIGNS), prior=prior, encoder=encoder, config=config).model


def without_feature(model, name):
    return replace(
        model, weights=np.where(np.arange(len(FEATURES)) == FEATURES.index(name), 0, model.weights)
    )


def fit(model, sign, clip):
    """The sign's log-likelihood ratio, in nats a step."""
    rows = embedded(trimmed(observe(clip))[:, None], model.vocabulary.encoder)
    return score_segment(model.vocabulary, rows, 0, []).fits[0, model.chain(sign)]


def log_odds(model, sign, clip):
    probability = dict(classify_recording(model, clip, hand="right").candidates)[sign]
    return np.log(probability / (1 - probability))


def test_between_take_covariance_forgives_an_offset_like_those_between_the_takes():
    def shifted(sign, x, seed=0):
        return recording(pose(sign, 1, shift=(x, 0)), seed=seed)

    clips = [Example(shifted(sign, 0.004 * n, n), (sign,)) for sign in SIGNS for n in range(4)]
    on, off = (
        fit(model, "yes", shifted("yes", 0.006)) - fit(model, "yes", shifted("yes", 0.03))
        for model in (trained(clips, None, False), trained(clips, None, False, between_sequence_weight=0))
    )
    assert 0 < on < 0.75 * off


def test_the_way_back_from_a_swipe_is_not_the_opposite_swipe():
    model = trained(
        [Example(recording(pose(it, 1), seed=n), (it,)) for it in ("left", "right") for n in range(3)]
    )

    def found(*parts, **settings):
        stream = recording(rest(0.5), *parts, rest(1))
        return [it.sign for it in transcribe_recording(model, stream, config=DecoderConfig(**settings))]

    twice = pose("left", 1), pose("right", 1), pose("left", 1)
    assert found(*twice) == ["left", "left"]
    assert found(*twice, return_gap=0) == ["left", "right", "left"]
    assert found(pose("left", 1), rest(0.6), pose("right", 1)) == ["left", "right"]


def test_heavy_tails_limit_the_harm_of_one_bad_frame():
    hands = pose("yes", 1)
    clean, glitch = recording(hands), recording(hands[:7], pose("hello", 1, palm=0.2)[:1], hands[8:])
    models = (trained(encoder=False, outlier_cost=1e4, heavy_tails=it) for it in (True, False))
    on, off = (fit(it, "yes", clean) - fit(it, "yes", glitch) for it in models)
    assert 0 < on < 0.75 * off


def test_a_hand_that_the_tracker_calls_the_other_one_still_fits(model):
    clip = story("thanks")
    swapped = Recording(clip.time, clip.hands[:, ::-1], clip.face)
    assert classify_recording(model, swapped, hand="right").sign == "thanks"
    assert log_odds(model, "thanks", swapped) > log_odds(trained(swap_cost=1e4), "thanks", swapped) + 4


def test_rescoring_features_count_against_a_sign_that_is_made_backwards(model):
    hands = signed("hello", shift=(0.05, 0.1))
    on, off = (
        log_odds(it, "hello", recording(hands)) - log_odds(it, "hello", recording(hands[::-1]))
        for it in (model, trained(segment_features=False))
    )
    assert on > 2 * off > 0


@pytest.mark.parametrize("sign", ["hello", "thanks"])
def test_a_directed_sign_played_backwards_is_rejected(model, sign):
    clip = backwards(story(sign))
    assert classify_recording(model, clip).sign is None
    assert transcribe_recording(model, clip) == []
    assert log_odds(model, sign, clip) < log_odds(trained(backwards_margin=1e4), sign, clip) - 1


def test_the_duration_penalty_counts_against_a_segment_far_shorter_than_its_sign(model):
    def gain(seconds):
        clip = recording(pose("peace", seconds))
        return log_odds(model, "peace", clip) - log_odds(without_feature(model, "too short"), "peace", clip)

    assert gain(0.35) < -np.log(3)
    assert gain(1) == pytest.approx(0, abs=0.01)


def test_an_idle_second_hand_is_overlooked(model):
    clip = story("thanks")
    hands = clip.hands.copy()
    hands[:, 1] = hand((-0.25, 0.15), 0.5, (1, 1, 0, 0, 1)) * (-1, 1, 1)
    clip = Recording(clip.time, hands, clip.face)
    assert classify_recording(model, clip).sign == "thanks"
    assert [it.sign for it in transcribe_recording(model, clip)] == ["thanks"]
    assert log_odds(model, "thanks", clip) > log_odds(trained(idle_speed=0), "thanks", clip) + 0.5


def test_fidgeting_makes_no_sign_likelier_and_signing_does_not():
    # Otherwise the small chance of a sign made backwards outweighs that of no sign.
    model = trained(backwards_margin=1e4)

    def added_doubt(before):
        clip, odds = recording(before, rest(0.5), signed("hello"), rest(1)), []
        for it in model, without_feature(model, "fidgeting"):
            found = transcribe_recording(it, clip)[-1]
            odds.append(np.log(found.confidence / (1 - found.confidence)))
        return odds[1] - odds[0]

    fidget = [hand((0.1 * np.sin(step / 3), 0.1), step / 5, (0, 0, 0, 1, 1)) for step in range(60)]
    assert added_doubt(fidget) > 0.1
    assert added_doubt(fidget + rest(30)) == pytest.approx(0, abs=0.02)
    assert added_doubt(signed("yes")) < -0.1
    assert added_doubt(signed("yes") + rest(30)) == pytest.approx(0, abs=0.02)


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

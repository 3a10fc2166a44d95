from functools import partial
from pathlib import Path

import numpy as np
import pytest
from acted_signs import examples, pose, recording, rest, signed, story

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.config import DecoderConfig
from signtrellis.app.recognition.decoder import Decoder, transcribe_recording
from signtrellis.app.recognition.grammars import load_grammar
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model
from signtrellis.features.errors import SigntrellisError
from signtrellis.features.recording import Recording
from signtrellis.hmm.grammar import parse_grammar


@pytest.fixture(scope="module")
def asl():
    return load_model("asl")


@pytest.fixture(scope="module")
def demo():
    """Clips by other signers, of which `asl` is sure of some and unsure of others."""
    return {it.stem: Recording.load(it) for it in sorted(Path(__file__).parents[3].glob("data/demo/*.npz"))}


def any_of(model, signs=None):
    return parse_grammar(" | ".join(f'"{sign}"' for sign in signs or model.signs), model.signs)


def signs(detections):
    return [detection.sign for detection in detections]


def pushed(decoder, clip):
    return [found for frame in clip for found in decoder.push(frame)] + decoder.finish()


def glide(first, second):
    return [first[-1] + share * (second[0] - first[-1]) for share in (0.25, 0.5, 0.75)]


def test_signs_are_found_with_their_times_soon_after_they_end(model):
    clip = recording(rest(1), signed("hello"), rest(2), signed("yes"), rest(1))
    hello, yes = transcribe_recording(model, clip)
    assert signs([hello, yes]) == ["hello", "yes"]
    np.testing.assert_allclose([hello.start, hello.end, yes.start, yes.end], [1, 2.3, 4.35, 5.6], atol=0.2)
    assert 0 < hello.emitted - hello.end < 0.35
    assert hello.confidence > 0.9


def test_frames_pushed_one_by_one_give_what_the_whole_recording_gives(model):
    clip, decoder = story("hello", "yes", "left", "thanks", "yes", gap=1.4), Decoder(model)
    whole = transcribe_recording(model, clip)
    for _ in range(2):
        single = pushed(decoder, clip)
        assert signs(single) == signs(whole) == ["hello", "yes", "thanks", "yes"]
        np.testing.assert_allclose([it[1:] for it in single], [it[1:] for it in whole], atol=1e-3)


def test_a_face_seen_only_before_the_hands_still_places_them(model):
    clip, decoder = recording(rest(10), signed("hello"), rest(1)), Decoder(model)
    hands, face, before = clip.hands + 0.3, clip.face + np.array([0.3, 0.3, 0]), clip.time < 10
    hands[before], face[~before | (clip.time < 9)] = np.nan, np.nan
    clip = Recording(clip.time, hands, face)
    (single,), (whole,) = pushed(decoder, clip), transcribe_recording(model, clip)
    assert single.sign == whole.sign == "hello" and single[1:] == pytest.approx(whole[1:], abs=1e-5)


@pytest.mark.parametrize("gap", [0, 0.3, 2])
def test_a_sign_made_twice_is_reported_twice(model, gap):
    assert signs(transcribe_recording(model, story("hello", "hello", gap=gap))) == ["hello", "hello"]


def test_signs_may_follow_each_other_with_no_rest(model):
    hello, thanks, yes = (pose(sign, 0.9) for sign in ("hello", "thanks", "yes"))
    clip = recording(hello, glide(hello, thanks), thanks, glide(thanks, yes), yes)
    assert signs(transcribe_recording(model, clip)) == ["hello", "thanks", "yes"]


@pytest.mark.parametrize("seconds", [4, 60])
def test_a_held_pose_is_reported_once_while_it_is_held(model, seconds):
    clip = recording(rest(1), signed("peace", seconds), rest(1))
    (live,), (whole,) = pushed(Decoder(model), clip), transcribe_recording(model, clip)
    assert live.sign == whole.sign == "peace"
    assert live.emitted < 3.5
    assert whole.end == pytest.approx(seconds + 1.3, abs=0.3)


def test_an_untaught_sign_and_an_empty_room_are_silent(model):
    assert transcribe_recording(model, story("left")) == []
    assert transcribe_recording(model, recording(rest(20))) == []


def test_a_stretch_that_is_turned_down_is_remembered(model):
    decoder = Decoder(model, sensitivity=0)
    assert pushed(decoder, story("yes")) == []
    assert decoder.rejected.sign == "yes"


def test_a_left_handed_stream_needs_no_option(model):
    told = ["hello", "thanks", "yes", "peace"]
    assert signs(transcribe_recording(model, story(*told).mirrored())) == told


def test_the_belief_follows_the_sign_through_its_states(model):
    decoder, beliefs = Decoder(model), []
    for frame in recording(rest(1), signed("hello"), rest(2)):
        decoder.push(frame)
        beliefs.append(decoder.belief)
    assert beliefs[26].leading[0].sign == "hello"
    assert beliefs[26].leading[0].probability > 0.9
    assert beliefs[20].state < beliefs[26].state < beliefs[32].state < beliefs[32].states
    assert sum(probability for _, probability in beliefs[-1].leading) < 0.01


def test_a_grammar_allows_only_its_sentences(model, tmp_path):
    (tmp_path / "polite.grammar").write_text("hello yes? thanks")
    grammar = load_grammar(tmp_path / "polite.grammar", model)
    told = ["hello", "yes", "thanks", "hello", "thanks"]
    assert signs(transcribe_recording(model, story(*told, gap=2), grammar=grammar)) == told
    assert transcribe_recording(model, story("peace"), grammar=grammar) == []
    assert transcribe_recording(model, recording(rest(3)), grammar=grammar) == []


def test_a_grammar_with_an_unknown_sign_names_its_file(model, tmp_path):
    (tmp_path / "odd.grammar").write_text("hello stranger")
    with pytest.raises(SigntrellisError, match=r"odd\.grammar.*stranger"):
        load_grammar(tmp_path / "odd.grammar", model)
    with pytest.raises(SigntrellisError, match="no sentences"):
        load_grammar("learned", model)


def test_a_reported_sign_is_as_likely_as_the_sensitivity_demands(asl, demo):
    def classified(clip, **options):
        sign, candidates = classify_recording(asl, clip, **options)
        return [candidates[0].probability] if sign else []

    def streamed(clip, **options):
        return [found.confidence for found in transcribe_recording(asl, clip, **options)]

    for reported in classified, streamed, partial(streamed, grammar=any_of(asl, demo)):
        strict, usual, keen = (
            [probability for clip in demo.values() for probability in reported(clip, **options)]
            for options in ({"sensitivity": 0.15}, {}, {"sensitivity": 0.95})
        )
        assert min(strict) >= 0.85 > min(usual) >= 0.5 > min(keen) >= 0.05


def test_a_grammar_that_lists_every_sign_reports_what_no_grammar_reports(asl, demo):
    grammar = any_of(asl)
    for clip in *demo.values(), story("left", "peace", "right"):
        assert signs(transcribe_recording(asl, clip, grammar=grammar)) == signs(
            transcribe_recording(asl, clip)
        )


def test_a_grammar_does_not_turn_a_forbidden_sign_or_a_non_sign_into_one_that_it_allows(model, asl, demo):
    assert transcribe_recording(model, story("hello", "left"), grammar=any_of(model, ["thanks", "yes"])) == []
    for sign in "eat", "please", "sorry", "walk":
        others = any_of(asl, [it for it in asl.signs if it != sign])
        assert transcribe_recording(asl, demo[sign], grammar=others) == []


def test_a_grammar_settles_a_near_tie(model):
    twins = train_model([it._replace(signs=("hi",)) for it in examples("hello", seed=5)], base=model).model
    clip = story("hello", "yes")
    assert transcribe_recording(twins, clip, sensitivity=1)[0].confidence < 0.75
    for twin in "hello", "hi":
        found = transcribe_recording(twins, clip, grammar=parse_grammar(f"{twin} yes", twins.signs))
        assert signs(found) == [twin, "yes"] and found[0].confidence > 0.85


def test_the_belief_is_never_high_for_a_sign_that_is_then_rejected(asl, demo):
    def broken_promises(**settings):
        for clip in demo.values():
            decoder, shown, found = Decoder(asl, config=DecoderConfig(**settings)), set(), []
            for frame in clip:
                found += decoder.push(frame)
                shown |= {sign for sign, probability in decoder.belief.leading if probability >= 0.9}
            yield from shown.difference(signs(found + decoder.finish()))

    assert not any(broken_promises())
    assert any(broken_promises(undecided_belief=1))

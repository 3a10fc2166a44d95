import numpy as np
import pytest
from acted_signs import recording, rest, signed, story

from signtrellis.app.recognition.alignment import align_recording
from signtrellis.app.recognition.config import DecoderConfig
from signtrellis.app.recognition.decoder import transcribe_recording
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.errors import SigntrellisError

TOLD = np.random.default_rng(0).choice(["hello", "thanks", "yes"], 60).tolist()


def test_a_known_transcript_is_timed(model):
    clip = recording(rest(1), signed("yes"), rest(2), signed("hello"), rest(1))
    yes, hello = align_recording(model, clip, ["yes", "hello"])
    np.testing.assert_allclose([yes.start, yes.end, hello.start, hello.end], [1, 2.3, 4.35, 5.6], atol=0.2)
    with pytest.raises(SigntrellisError, match="too briefly"):
        align_recording(model, recording(rest(2)), ["yes"])


def test_a_narrow_search_gives_the_exact_times_despite_a_long_pause_and_a_faulty_transcript(model):
    parts = [signed(sign) + rest(120 if number == 5 else 0.5) for number, sign in enumerate(TOLD)]
    clip, transcript = recording(*parts), [*TOLD[:10], *TOLD[12:30], "yes", "yes", *TOLD[30:]]
    narrow, exact = (
        align_recording(model, clip, transcript, config=DecoderConfig(alignment_width=width))
        for width in (60, 10_000)
    )
    assert narrow == exact
    starts = np.cumsum([0, *map(len, parts)])[40:-1]
    np.testing.assert_allclose([found.start for found in narrow[40:]], clip.time[starts], atol=0.3)


def test_signs_are_learned_from_one_long_transcript():
    model = train_model([Example(story(*TOLD), tuple(TOLD))]).model
    assert [found.sign for found in transcribe_recording(model, story(*TOLD[:8], seed=1))] == TOLD[:8]

"""Accuracy floors on the first fold of each corpus, about two points under the measured figures."""

import numpy as np
import pytest

from signtrellis.app.evaluation.word_errors import total_word_errors
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.decoder import transcribe_recording
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import Example
from signtrellis.features.recording import Recording


def first_fold(corpora, name, takes):
    """The training and test examples."""
    arrays = dict(np.load(corpora / "landmarks" / f"{name}.npz"))

    def example(index):
        frames = slice(*arrays["offsets"][index : index + 2])
        time = np.arange(frames.stop - frames.start) / float(arrays["fps"])
        clip = Recording(time, arrays["hands"][frames], arrays["face"][frames])
        return Example(clip, (str(arrays["label"][index]),), str(arrays["group"][index]))

    shot = arrays["shot"][0]
    parts = (shot >= 0) & (shot < takes), arrays["test"][0]
    return [[example(index) for index in np.flatnonzero(part)] for part in parts]


# The shipped prior was learned from include50 and dgs30, so those are trained without it.
@pytest.mark.parametrize(
    ("name", "takes", "prior", "floor"),
    [
        ("include50", 3, None, 0.845),
        ("dgs30", 3, None, 0.835),
        ("lsa25", 1, "shipped", 0.865),
        ("wlasl100", 3, "shipped", 0.65),
    ],
)
def test_top_1_accuracy(corpora, name, takes, prior, floor):
    training, test = first_fold(corpora, name, takes)
    model = train_model(training, prior=prior).model
    hits = [it.signs[0] in dict(classify_recording(model, it.recording, top=1).candidates) for it in test]
    assert np.mean(hits) >= floor


def test_untaught_signs_are_rejected_and_taught_ones_named(corpora):
    training, test = first_fold(corpora, "lsa25", 3)
    taught = sorted({it.signs for it in training})[::2]
    model = train_model([it for it in training if it.signs in taught]).model
    named = [(it.signs, classify_recording(model, it.recording).sign) for it in test]
    assert np.mean([sign in signs for signs, sign in named if signs in taught]) >= 0.82
    assert np.mean([sign is not None for signs, sign in named if signs not in taught]) <= 0.06


def test_word_error_rate_on_clips_joined_into_a_stream(corpora):
    training, test = first_fold(corpora, "include50", 3)
    test = [test[index] for index in np.random.default_rng(0).permutation(len(test))]
    hands, face = (np.concatenate([getattr(it.recording, name) for it in test]) for name in ("hands", "face"))
    stream = Recording(np.arange(len(face)) * test[0].recording.time[1], hands, face)
    found = transcribe_recording(train_model(training, prior=None).model, stream)
    assert total_word_errors([([it.signs[0] for it in test], [it.sign for it in found])]).rate <= 0.18

"""Accuracy floors on the first fold of each corpus, about two points under the measured figures."""

import numpy as np
import pytest

from benchmarks.corpora import best_candidate, first_signs, joined, load_corpus
from signtrellis.app.evaluation.word_errors import total_word_errors
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.decoder import transcribe_recording
from signtrellis.app.recognition.model_file import load_model
from signtrellis.app.recognition.training import train_model

pytestmark = pytest.mark.usefixtures("corpora")


def first_fold(name, takes):
    """The training and test examples."""
    return next(load_corpus(name).folds(takes))


@pytest.mark.parametrize(
    ("name", "takes", "encoder", "floor"),
    [
        ("include50", 3, True, 0.88),
        ("dgs30", 3, True, 0.885),
        ("lsa25", 1, True, 0.865),
        ("wlasl100", 3, True, 0.71),
        ("wlasl100", 3, False, 0.625),
        ("webcam", 3, True, 0.96),
    ],
)
def test_top_1_accuracy(name, takes, encoder, floor):
    training, test = first_fold(name, takes)
    model = train_model(training, encoder=encoder).model
    hits = [best_candidate(classify_recording(model, it.recording, top=1)).sign in it.signs for it in test]
    assert np.mean(hits) >= floor


def test_untaught_signs_are_rejected_and_taught_ones_named():
    training, test = first_fold("lsa25", 3)
    taught = sorted({it.signs for it in training})[::2]
    model = train_model([it for it in training if it.signs in taught]).model
    named = [(it.signs, classify_recording(model, it.recording).sign) for it in test]
    assert np.mean([sign in signs for signs, sign in named if signs in taught]) >= 0.81
    assert np.mean([sign is not None for signs, sign in named if signs not in taught]) <= 0.045


def test_word_error_rate_on_clips_joined_into_a_stream():
    training, test = first_fold("include50", 3)
    test = [test[index] for index in np.random.default_rng(0).permutation(len(test))]
    found = transcribe_recording(train_model(training).model, joined(test)[0])
    assert total_word_errors([([it.signs[0] for it in test], [it.sign for it in found])]).rate <= 0.18


def test_few_signs_are_reported_while_people_only_talk():
    """These 11 minutes give too few false signs for a close limit, so the limits are twice the counts."""
    streams = [it.recording for it in load_corpus("talking").examples[::4]]
    five_signs = train_model(first_signs(first_fold("webcam", 3)[0], 5)).model
    for model, most in (load_model("asl"), 14), (five_signs, 6):
        assert sum(len(transcribe_recording(model, it)) for it in streams) <= most

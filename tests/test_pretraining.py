import numpy as np
import pytest

from benchmarks.corpora import ISOLATED, load_corpus
from pretraining.calibration import CalibrationSample, fit_weights
from pretraining.data import FREE_CORPORA, never_tested, wlasl_signs
from signtrellis.app.recognition.segment_features import FEATURES


def test_fit_weights_recovers_the_weights_behind_the_samples():
    random = np.random.default_rng(0)
    true, samples = random.normal(0, 0.5, len(FEATURES)), []
    for size in random.integers(2, 8, 3000):
        features = random.normal(size=(size, len(FEATURES)))
        chosen = np.argmax(features @ true + random.gumbel(size=size))
        samples.append(CalibrationSample("taught", features, np.arange(size) == chosen))
    assert fit_weights(samples) == pytest.approx(true, abs=0.15)
    assert fit_weights(samples, {"taught": 1e-8}) == pytest.approx(0, abs=1e-3)


@pytest.mark.usefixtures("corpora")
def test_nothing_is_learned_from_a_tested_clip_or_from_a_sign_of_wlasl100():
    encoder, calibration = wlasl_signs()
    assert len(encoder) > 1500 and calibration and not encoder.keys() & calibration.keys()
    assert not {it.signs[0] for it in load_corpus("wlasl100").examples} & {*encoder, *calibration}
    learned = [it for clips in (encoder | calibration).values() for it in clips]
    learned += [it for name in FREE_CORPORA for it in never_tested(name)]
    tested = [it for name in ISOLATED for _, test in load_corpus(name).folds() for it in test]
    learned, tested = (
        {it.recording.fingerprint for it in clips if it.recording.shows_hand} for clips in (learned, tested)
    )
    assert not learned & tested

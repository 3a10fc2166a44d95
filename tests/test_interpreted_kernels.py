"""Kernels give the same results in Python as when they are compiled."""

import numpy as np
import pytest
from running import forbidding, run

from signtrellis.app.live.run import DEMO
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.model_file import load_model
from signtrellis.features.recording import Recording
from signtrellis.hmm.inference import forward, forward_backward
from signtrellis.hmm.jit import interpreted
from signtrellis.hmm.topology import Topology

CLIPS = sorted(DEMO.glob("*.npz"))


@pytest.mark.parametrize("lengths", [[12], [4, 4, 4], [2, 2, 2, 2, 2, 2], [7, 0, 5]])
@pytest.mark.parametrize("spread", [1, 2000])
@pytest.mark.parametrize("infer", [forward, forward_backward])
def test_inference_agrees_even_where_no_path_fits_or_scaling_underflows(infer, spread, lengths):
    frames, chain = np.random.default_rng(0).normal(0, spread, (12, 3)), Topology.left_to_right(3)
    frames[5, 1] = -np.inf
    with interpreted():
        found = infer(frames, chain, lengths=lengths)
    for ours, compiled in zip(found, infer(frames, chain, lengths=lengths), strict=True):
        np.testing.assert_allclose(ours, compiled, rtol=1e-12, atol=1e-15, strict=True)


def test_classification_agrees_on_real_clips_with_gaps():
    model = load_model("asl")
    for path in CLIPS[:3]:
        whole = Recording.load(path)
        kept = np.random.default_rng(0).random(len(whole)) < 0.8
        clip = Recording(whole.time[kept], whole.hands[kept], whole.face[kept])
        with interpreted():
            found = classify_recording(model, clip)
        compiled = classify_recording(model, clip)
        assert found.sign == compiled.sign and found.candidates
        assert dict(found.candidates) == pytest.approx(dict(compiled.candidates), abs=1e-6)


def test_classifying_a_few_short_clips_loads_no_compiler():
    result = run("classify", *CLIPS[:2], before=forbidding("numba", "scipy"))
    assert result.returncode == 0 and len(result.stdout.splitlines()) == 2, result.stderr

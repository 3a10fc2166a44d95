"""The API for studying data."""

from pathlib import Path

import numpy as np
import pytest
from acted_signs import examples, story, write_clips
from calling import objects

import signtrellis


def test_evaluate_gives_what_the_command_prints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clips(tmp_path / "clips", takes=2)
    result = signtrellis.evaluate("clips", folds=2)
    assert [result] == objects("evaluate clips --folds 2") and len(result["predictions"]) == 6
    clips, labels, signers = signtrellis.read_dataset("clips")
    assert labels == [it["label"] for it in result["predictions"]] and signers == [None] * 6
    assert clips[0].fingerprint == signtrellis.extract("clips/hello/0.npz").fingerprint
    assert {it.input.parent for it in signtrellis.search(story("yes"), "clips", top=2)} == {Path("clips/yes")}


def test_recordings_are_evaluated_and_the_report_replaces_no_other_file(tmp_path):
    model = signtrellis.train({it.signs[0]: it.recording for it in examples("hello", "yes", takes=1)})
    data, page = {"hello": [story("hello"), story("yes")]}, tmp_path / "report.html"
    result = signtrellis.evaluate(data, model, report=page)
    assert [(it["input"], it["best"]) for it in result["predictions"]] == [
        ("hello[0]", "hello"),
        ("hello[1]", "yes"),
    ]
    assert page.read_text(encoding="utf-8").count("<canvas") in (2, 4)
    page.write_text("mine")
    with pytest.raises(signtrellis.SigntrellisError, match="already exists"):
        signtrellis.evaluate(data, model, report=page)


def test_features_have_a_row_for_each_step():
    time, features, embeddings = signtrellis.clip_features(clip := story("hello"))
    raised = np.isfinite(clip.hands[:, 0, 0, 0])
    assert time == pytest.approx(clip.time) and (np.isfinite(features[:, 0]) == raised).all()
    assert np.linalg.norm(embeddings, axis=1) == pytest.approx(raised.astype(float), abs=1e-5)

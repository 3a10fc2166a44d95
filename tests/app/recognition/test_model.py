import json
import pickle
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from acted_signs import examples, story
from damage import SEEDED, damaged
from hypothesis import given
from hypothesis import strategies as st

from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.config import ModelConfig, TrainingConfig
from signtrellis.app.recognition.model_file import (
    IMPLIED_CONFIG,
    load_model,
    load_prior,
    model_path,
    shipped_prior,
)
from signtrellis.app.recognition.prior_training import learn_prior
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import STARTERS
from signtrellis.features.errors import SigntrellisError
from signtrellis.features.recording import Recording

FIXTURES = Path(__file__).parents[2] / "fixtures"
VERSION_1 = FIXTURES / "model-v1.model"
DEMO = Path(__file__).parents[3] / "data" / "demo"


def rewritten(path, header=(), **changes):
    arrays = dict(np.load(VERSION_1)) | changes
    text = json.dumps(json.loads(arrays["header"].tobytes()) | dict(header))
    with path.open("wb") as file:
        np.savez(file, **arrays | {"header": np.frombuffer(text.encode(), np.uint8)})
    return path


def test_a_saved_model_gives_the_same_answers_and_carries_the_priors_credit(model, tmp_path):
    model.save(tmp_path / "saved.model")
    loaded = load_model(tmp_path / "saved.model")
    before, after = (dict(classify_recording(it, story("left")).candidates) for it in (model, loaded))
    assert after == pytest.approx(before, rel=1e-2)
    assert "INCLUDE" in loaded.credit
    assert "Darmstadt" in loaded.credit


def test_a_version_1_model_always_loads_answers_the_same_and_can_be_added_to():
    model = load_model(VERSION_1)
    assert model.examples == {"hello": 3, "thanks": 3, "yes": 3}
    for sign in model.signs:
        result = classify_recording(model, Recording.load(FIXTURES / f"model-v1-{sign}.npz"))
        assert result.sign == sign
        assert result.candidates[0].probability > 0.99
    assert (
        classify_recording(train_model(examples("peace"), base=model).model, story("peace")).sign == "peace"
    )


def test_signs_are_renamed_and_removed(model):
    changed = model.renamed("hello", "你好").without("thanks")
    assert [classify_recording(changed, story(it)).sign for it in ("hello", "thanks", "yes")] == [
        "你好",
        None,
        "yes",
    ]
    with pytest.raises(SigntrellisError, match="taken"):
        model.renamed("hello", "yes")
    with pytest.raises(SigntrellisError, match="no sign 'bye'"):
        model.without("bye")


def test_what_is_no_model_gets_one_line(tmp_path):
    story("yes").save(tmp_path / "clip.npz")
    for path, message in (
        (tmp_path / "none.model", "no such model"),
        (tmp_path / "clip.npz", "not a signtrellis model"),
        (rewritten(tmp_path / "new.model", {"version": 2}), "Upgrade signtrellis"),
        (
            rewritten(tmp_path / "newer.model", {"features": {"version": 99, "width": 9}}),
            "Upgrade signtrellis",
        ),
        (rewritten(tmp_path / "nan.model", weights=np.full(12, np.nan)), "damaged"),
        (rewritten(tmp_path / "code.model", weights=np.array([print], object)), "never loaded"),
    ):
        with pytest.raises(SigntrellisError, match=message):
            load_model(path)


def test_a_prior_with_newer_features_asks_for_an_upgrade(tmp_path):
    path = rewritten(tmp_path / "prior.npz", {"format": "signtrellis prior", "features": {"version": 99}})
    with pytest.raises(SigntrellisError, match=r"prior from a newer release\. Upgrade"):
        load_prior(path)


def works_or_is_refused(path):
    try:
        model = load_model(path)
    except SigntrellisError as error:
        assert str(error).startswith(str(path))
    else:
        assert (
            0 <= sum(it.probability for it in classify_recording(model, story("yes")).candidates) <= 1 + 1e-9
        )


@SEEDED
@given(content=damaged(VERSION_1.read_bytes()))
def test_damaged_bytes_never_crash(tmp_path, content):
    (tmp_path / "damaged.model").write_bytes(content)
    works_or_is_refused(tmp_path / "damaged.model")


@SEEDED
@given(
    field=st.sampled_from(
        [
            "format",
            "version",
            "features",
            "names",
            "left_handed",
            "mirrors",
            "sentences",
            "credit",
            "clips",
            "config",
        ]
    ),
    value=st.recursive(
        st.none() | st.booleans() | st.integers() | st.sampled_from(["", "yes", "_background"]), st.lists
    ),
)
def test_odd_headers_never_crash(tmp_path, field, value):
    works_or_is_refused(rewritten(tmp_path / "odd.model", {field: value}))


@SEEDED
@given(
    name=st.sampled_from(sorted(set(np.load(VERSION_1)) - {"header"})),
    change=st.sampled_from(
        [np.zeros_like, np.negative, np.flip, np.ravel, np.ones_like, lambda it: it * 1e9, lambda it: it[1:]]
    ),
)
def test_odd_arrays_never_crash(tmp_path, name, change):
    works_or_is_refused(rewritten(tmp_path / "odd.model", **{name: change(np.load(VERSION_1)[name])}))


@pytest.mark.parametrize("name", STARTERS)
def test_each_starter_is_small_mirrors_and_has_a_card_with_its_signs(name):
    model, path = load_model(name), model_path(name)
    assert path.stat().st_size < 8e6
    assert model.mirrors
    assert ", ".join(model.signs) in path.with_suffix(".md").read_text(encoding="utf-8")


def test_a_prior_is_learned_saved_and_used(tmp_path):
    acted = examples("hello", "thanks", "yes", "peace", "left", "right", takes=4)
    corpus = acted + [
        it._replace(recording=it.recording.mirrored(), signs=(f"{it.signs[0]} 2",)) for it in acted[:8]
    ]
    learn_prior([corpus], "Made up.").save(tmp_path / "prior.npz")
    prior = load_prior(tmp_path / "prior.npz")
    assert not np.allclose(prior.moments.within_class, shipped_prior().moments.within_class)
    model = train_model(examples("hello", "yes", takes=1, seed=5), prior=prior).model
    assert (classify_recording(model, story("yes")).sign, model.credit) == ("yes", "Made up.")
    with pytest.raises(SigntrellisError, match="needs 8 signs"):
        learn_prior([acted])


@pytest.mark.parametrize(
    ("clip", "scores"),
    [
        (FIXTURES / "model-v1-hello.npz", {"hello": 0.0, "yes": -25.694, "thanks": -26.929}),
        (FIXTURES / "model-v1-thanks.npz", {"thanks": 0.0, "yes": -23.322, "hello": -24.617}),
        (FIXTURES / "model-v1-yes.npz", {"yes": 0.0, "thanks": -20.073, "hello": -21.948}),
        (DEMO / "book.npz", {"hello": -3.532, "thanks": -3.83, "yes": -4.023}),
        (DEMO / "eat.npz", {"yes": -4.894, "thanks": -5.664, "hello": -6.172}),
    ],
)
def test_a_version_1_model_gives_the_log_probabilities_of_the_first_release(clip, scores):
    found = classify_recording(load_model(VERSION_1), Recording.load(clip)).candidates
    assert {sign: np.log(probability) for sign, probability in found} == pytest.approx(scores, abs=0.005)


def test_a_model_keeps_its_settings_when_saved_pickled_and_added_to(tmp_path):
    settings = ModelConfig(heavy_tails=False, handshape_directions=20, max_states=20, swap_cost=9)
    model = train_model(examples("hello", "yes"), config=TrainingConfig(model=settings)).model
    pickle.loads(pickle.dumps(model)).save(tmp_path / "own.model")
    loaded = load_model(tmp_path / "own.model")
    assert train_model(examples("peace"), base=loaded).model.vocabulary.config == settings


def test_a_file_without_settings_takes_none_from_the_defaults():
    assert IMPLIED_CONFIG.keys() == asdict(ModelConfig()).keys()
    assert asdict(load_model(VERSION_1).vocabulary.config) == IMPLIED_CONFIG


@pytest.mark.parametrize("value", [0, 1, 1e4, -1, 0.5, float("nan"), "1"])
def test_odd_settings_never_crash(tmp_path, value):
    for name in IMPLIED_CONFIG:
        works_or_is_refused(rewritten(tmp_path / "odd.model", {"config": {name: value}}))

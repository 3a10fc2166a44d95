import json
import pickle
from dataclasses import asdict
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pytest
from acted_signs import examples, story
from damage import SEEDED, damaged
from hypothesis import given
from hypothesis import strategies as st
from model_files import VERSION_1, rewritten

from signtrellis.app.recognition import training
from signtrellis.app.recognition.classify import classify_recording
from signtrellis.app.recognition.config import ModelConfig, TrainingConfig
from signtrellis.app.recognition.model_file import IMPLIED_CONFIG, load_model, model_path
from signtrellis.app.recognition.pretrained import load_prior, shipped_encoder, shipped_prior
from signtrellis.app.recognition.prior_training import learn_prior
from signtrellis.app.recognition.training import train_model
from signtrellis.app.types import STARTERS
from signtrellis.features.encoder import Encoder
from signtrellis.features.errors import SigntrellisError
from signtrellis.features.recording import Recording

FIXTURES = Path(__file__).parents[2] / "fixtures"
DEMO = Path(__file__).parents[3] / "data" / "demo"


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "saved.model"
    model.save(path)
    return path


def scores(model, clip, **options):
    return {sign: np.log(p) for sign, p in classify_recording(model, clip, **options).candidates}


def test_a_saved_model_gives_the_same_answers_and_carries_its_encoder_and_credits(model, saved):
    loaded = load_model(saved)
    assert scores(loaded, story("left")) == pytest.approx(scores(model, story("left")), abs=0.01)
    assert json.loads(np.load(saved)["header"].tobytes())["version"] == 2
    np.testing.assert_equal(loaded.vocabulary.encoder.weights, shipped_encoder()[0].weights)
    np.testing.assert_allclose(loaded.vocabulary.exemplars[0], model.vocabulary.exemplars[0], atol=1e-3)
    assert all(source in loaded.credit for source in ("INCLUDE", "Darmstadt", "WLASL"))


def test_a_model_keeps_its_own_encoder_when_the_shipped_one_changes(monkeypatch, tmp_path):
    shipped = shipped_encoder()[0].weights
    earlier = Encoder(shipped | {name: -shipped[name] for name in ("output", "output_bias")})
    with monkeypatch.context() as patch:
        patch.setattr(training, "shipped_encoder", lambda: (earlier, ""))
        train_model(examples("hello", "yes")).model.save(tmp_path / "earlier.model")
    model = train_model(examples("peace"), base=load_model(tmp_path / "earlier.model")).model
    np.testing.assert_equal(model.vocabulary.encoder.weights, earlier.weights)
    assert all(classify_recording(model, story(sign)).sign == sign for sign in model.signs)


@pytest.mark.parametrize(
    "name",
    ["encoder_hand_1", "encoder_taps_1", "encoder_output", "embeddings", "exemplars", "exemplar_chains"],
)
def test_a_damaged_encoder_or_exemplar_array_is_refused_in_one_line(saved, tmp_path, name):
    array = np.load(saved)[name]
    for changed in None, array[1:], array[..., 1:], array * np.nan, array.astype(float) + 1e13:
        path = rewritten(tmp_path / "odd.model", source=saved, **{name: changed})
        with pytest.raises(SigntrellisError, match=r"^.*odd\.model: the model is damaged.*$"):
            load_model(path)


def test_a_version_1_model_that_did_not_mirror_still_does_not(tmp_path):
    unmirrored = load_model(rewritten(tmp_path / "old.model", {"mirrors": False}))
    added_to = train_model(examples("peace"), base=unmirrored).model
    clip = Recording.load(FIXTURES / "model-v1-thanks.npz")
    assert classify_recording(load_model(VERSION_1), clip.mirrored()).sign == "thanks"
    for model in unmirrored, added_to:
        assert classify_recording(model, clip).sign == "thanks"
        assert classify_recording(model, clip.mirrored()).sign is None


def test_a_version_1_prior_opens_whole_and_is_used(tmp_path):
    arrays = dict(np.load(VERSION_1))
    moments = [arrays.pop(f"prior_{name}") for name in ("centre", "noise", "spread")]
    header = {"format": "signtrellis prior", "credit": "Old."}
    others = dict.fromkeys(arrays.keys() - {"header"})
    prior = load_prior(rewritten(tmp_path / "prior.npz", header, **others))
    np.testing.assert_equal(list(prior.moments), moments)
    model = train_model(examples("hello", "yes"), prior=prior).model
    assert classify_recording(model, story("yes")).sign == "yes" and model.credit.endswith("Old.")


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
        (rewritten(tmp_path / "new.model", {"version": 3}), "Upgrade signtrellis"),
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


NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
PROMISED = {
    "asl": {"hello", "thank you", "sorry", *NUMBERS, *(it.stem for it in DEMO.glob("*.npz"))},
    "alphabet": set(ascii_lowercase),
}
SIZES = {"asl": range(90, 121), "alphabet": [26], "asl300": [300], "asl2000": range(1990, 2001)}


@pytest.mark.parametrize("name", STARTERS)
def test_each_starter_has_the_encoder_its_promised_signs_and_a_card(name):
    model, card = load_model(name), model_path(name).with_suffix(".md").read_text(encoding="utf-8")
    assert model.vocabulary.encoder and "WLASL" in model.credit
    assert PROMISED.get(name, set()) <= {sign.lower() for sign in model.signs}
    assert len(model.signs) in SIZES.get(name, range(30, 51))
    assert model.vocabulary.one_way.mean() < 0.1
    assert name == "asl2000" or ", ".join(model.signs) in card


def test_the_starters_leave_room_in_a_wheel_of_40_mb():
    assert sum(model_path(name).stat().st_size for name in STARTERS) < 37e6


def test_a_prior_is_learned_saved_and_used(tmp_path):
    acted = examples("hello", "thanks", "yes", "peace", "left", "right", takes=4)
    corpus = acted + [
        it._replace(recording=it.recording.mirrored(), signs=(f"{it.signs[0]} 2",)) for it in acted[:8]
    ]
    learn_prior([corpus], "Made up.").save(tmp_path / "prior.npz")
    prior = load_prior(tmp_path / "prior.npz")
    assert not np.allclose(prior.moments.within_class, shipped_prior().moments.within_class)
    model = train_model(examples("hello", "yes", takes=1, seed=5), prior=prior, encoder=False).model
    assert (classify_recording(model, story("yes")).sign, model.credit) == ("yes", "Made up.")
    with pytest.raises(SigntrellisError, match="needs 8 signs"):
        learn_prior([acted])


@pytest.mark.parametrize(
    ("clip", "first_release"),
    [
        (FIXTURES / "model-v1-hello.npz", {"hello": 0.0, "yes": -25.694, "thanks": -26.929}),
        (FIXTURES / "model-v1-thanks.npz", {"thanks": 0.0, "yes": -23.322, "hello": -24.617}),
        (FIXTURES / "model-v1-yes.npz", {"yes": 0.0, "thanks": -20.073, "hello": -21.948}),
        # When the demo is tracked again, classify these with release 0.1.0 and copy its log probabilities.
        (DEMO / "book.npz", {"hello": -4.261, "thanks": -4.733, "yes": -4.868}),
        (DEMO / "eat.npz", {"yes": -6.382, "thanks": -6.844, "hello": -7.616}),
    ],
)
def test_a_version_1_model_ranks_and_scores_as_the_first_release_did(clip, first_release):
    model, recording = load_model(VERSION_1), Recording.load(clip)
    found = scores(model, recording)
    assert list(found) == list(first_release)
    # That release mixed one posterior for each hand, and left out an unlikely hand. Now they share one.
    if clip.parent == FIXTURES:
        assert scores(model, recording, hand="right") == pytest.approx(first_release, abs=0.005)
    else:
        assert found == pytest.approx(first_release, abs=0.7)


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


@pytest.mark.parametrize("sign", ["hello", "thanks", "yes"])
def test_a_stored_version_2_model_opens_whole(sign):
    model = load_model(FIXTURES / "model-v2.model")
    assert model.examples == {"hello": 3, "thanks": 3, "yes": 3} and model.vocabulary.encoder.width == 96
    best, *_ = classify_recording(model, Recording.load(FIXTURES / f"model-v1-{sign}.npz")).candidates
    assert best.sign == sign and best.probability > 0.9

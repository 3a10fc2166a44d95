"""A taught folder's model always follows its takes and its base, and no sign is lost on the way."""

import json
import os
import shutil
from pathlib import Path

import pytest
from acted_signs import story
from model_files import save_as_version_1

from signtrellis import app
from signtrellis.app.recognition import container, model_file, pretrained, training
from signtrellis.app.teaching.folder import TakeFolder

FIXTURES = Path(__file__).parents[2] / "fixtures"
VERSION_1 = {"hello": 3, "thanks": 3, "yes": 4, "peace": 2, "left": 1}
"""Release 0.1.0 taught `taught-v1` from `model-v1.model`: peace, yes, left and one take of background."""
FOLDER, MODEL = Path("my-signs"), Path("my-signs/taught.model")

pytestmark = pytest.mark.usefixtures("cli")


def examples(name=FOLDER):
    return app.load(name).examples


def trained(*signs, seed=20, **options):
    return app.train({sign: [story(sign, seed=seed + n) for n in (0, 1)] for sign in signs}, **options)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def folder():
    """Two takes of hello and one of yes, learned."""
    folder = TakeFolder(FOLDER)
    for seed, sign in enumerate(("hello", "hello", "yes")):
        folder.add(sign, story(sign, seed=seed))
    folder.retrain()
    return folder


@pytest.fixture
def old_folder():
    shutil.copytree(FIXTURES / "taught-v1", FOLDER)


@pytest.fixture
def trainings(monkeypatch):
    calls, train_model = [], training.train_model
    monkeypatch.setattr(
        training, "train_model", lambda *it, **more: calls.append(it) or train_model(*it, **more)
    )
    return calls


@pytest.mark.parametrize("name", [FOLDER, MODEL])
def test_every_change_to_the_takes_is_learned_once(folder, trainings, name):
    assert examples(name) == {"hello": 2, "yes": 1} and not trainings
    story("peace").save(FOLDER / "peace/mine.npz")
    (FOLDER / "yes").rename(FOLDER / "ja")
    folder.takes()["hello"][0].unlink()
    assert examples(name) == examples(name) == {"hello": 1, "ja": 1, "peace": 1} and len(trainings) == 1
    story("thanks").save(FOLDER / "peace/mine.npz")
    assert app.classify(story("thanks", seed=9), name).sign == "peace"
    MODEL.unlink()
    assert "peace" in examples(name) and MODEL.exists()


@pytest.mark.parametrize(
    "command",
    [
        "classify clips/peace/1.npz -m",
        "transcribe clips/peace/1.npz -m",
        "live -s clips/peace/1.npz --no-window --fast -m",
        "show -m",
        "evaluate clips --model",
        "train clips -o new.model --from",
        "signs remove yes -o new.model -m",
        "teach left -s clips/peace/1.npz -n 1 --no-window -f other --from",
    ],
)
def test_every_command_sees_a_take_that_was_never_learned(folder, cli, command):
    folder.add("peace", story("peace"))
    story("peace", seed=1).save("clips/peace/1.npz")
    cli(*command.split(), FOLDER)
    assert model_file.load_model(MODEL).examples["peace"] == 1


def test_a_new_recogniser_relearns_but_a_copy_does_not(folder, trainings, monkeypatch, tmp_path):
    shutil.copytree(FOLDER, "copy", copy_function=shutil.copyfile)
    assert examples("copy") and not trainings
    monkeypatch.setattr(container, "VERSION", container.VERSION + 1)
    assert examples() == examples() and len(trainings) == 1
    for count, name in enumerate(("PRIOR", "ENCODER", "WEIGHTS"), 2):
        (tmp_path / name).write_bytes(getattr(pretrained, name).read_bytes() + b" ")
        monkeypatch.setattr(pretrained, name, tmp_path / name)
        assert examples() == {"hello": 2, "yes": 1} and len(trainings) == count


def test_deleted_takes_never_come_back(folder, teach, cli):
    shutil.rmtree(FOLDER / "hello")
    shutil.rmtree(FOLDER / "yes")
    assert "holds no signs" in cli("signs", status=1).stderr
    teach("peace", "-n", 1)
    assert examples() == {"peace": 1}
    shutil.rmtree(FOLDER / "peace")
    assert "holds no signs" in cli("show", "-m", FOLDER, status=1).stderr


def test_nor_after_the_folder_was_trained_into_its_own_model(folder, cli):
    cli("train", FOLDER, "--prior", "none", "-o", MODEL)
    shutil.rmtree(FOLDER / "hello")
    assert examples() == {"yes": 1}


def test_a_model_trained_with_no_encoder_is_not_given_one(folder, cli):
    cli("train", FOLDER, "--encoder", "none", "-o", MODEL)
    folder.add("peace", story("peace"))
    assert examples() == {"hello": 2, "yes": 1, "peace": 1}
    assert app.load(FOLDER).vocabulary.encoder is None


def test_a_trained_model_keeps_its_signs_and_examples(folder, teach, cli):
    trained("hello", "thanks").save(MODEL)
    assert json.loads(cli("signs", "list", "--json").stdout.splitlines()[1])["sign"] == "thanks"
    teach("thanks", "-n", 1)
    assert examples() == {"hello": 4, "thanks": 3, "yes": 1}
    shutil.rmtree(FOLDER / "hello")
    cli("signs", "remove", "thanks")
    assert examples() == {"hello": 2, "yes": 1}


def test_a_model_trained_from_the_folder_counts_no_take_twice(folder, caplog):
    trained("hello", "thanks", base=FOLDER).save(MODEL)
    assert examples() == {"hello": 4, "thanks": 2, "yes": 1} and not caplog.text
    shutil.rmtree(FOLDER / "yes")
    assert examples() == {"hello": 4, "thanks": 2}


def test_a_replaced_base_is_named_and_kept(folder, caplog):
    trained("peace").save("base.model")
    folder.start_from(Path("base.model"))
    trained("thanks").save(MODEL)
    assert examples() == {"hello": 2, "thanks": 2, "yes": 1} and "lacks peace" in caplog.text
    assert [examples(file) for file in FOLDER.glob(".removed/.base*/*")] == [{"peace": 2}]


@pytest.mark.parametrize("file", [MODEL, FOLDER / ".taught.json"])
def test_a_damaged_model_or_record_is_made_again(folder, file):
    file.write_text("[1]")
    assert examples() == {"hello": 2, "yes": 1} and not (FOLDER / ".base").exists()


def test_a_damaged_take_is_named_each_time(folder, caplog):
    (FOLDER / "yes/bad.npz").write_text("?")
    assert examples() == examples() == {"hello": 2, "yes": 1}
    assert caplog.text.count("bad.npz") == 2


@pytest.mark.parametrize("failing", [1, 2, 3, 4, 5])
def test_a_write_that_fails_at_any_point_brings_nothing_back(folder, monkeypatch, failing):
    trained("thanks", "peace").save("base.model")
    folder.start_from(Path("base.model"))
    folder.retrain()
    folder.remove("peace")
    writes = iter(range(1, 99))

    def fsync(descriptor):
        if next(writes) == failing:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert examples() == examples() == {"hello": 2, "thanks": 2, "yes": 1}


def test_a_read_only_folder_is_learned_in_memory(old_folder, monkeypatch, caplog):
    shutil.rmtree(FOLDER / "left")
    story("right").save(FOLDER / "right/1.npz")
    before = contents()
    # File permissions don't bind root.
    monkeypatch.setattr(os, "access", lambda path, mode: not mode & os.W_OK)
    assert examples() == VERSION_1 | {"right": 1}
    assert contents() == before and "can't be written" in caplog.text


def test_other_folders_are_left_alone():
    story("yes").save("downloads/videos/1.npz")
    trained("hello").save("downloads/taught.model")
    story("yes").save("clips/yes/1.npz")
    before = contents()
    assert examples("downloads/taught.model") == {"hello": 2}
    with pytest.raises(app.SigntrellisError, match="no such model"):
        app.load("clips")
    assert contents() == before


def test_a_version_1_folder_opens_whole_and_then_follows_its_takes(old_folder):
    assert examples() == VERSION_1 and not (FOLDER / ".base/edited.model").exists()
    assert app.classify(story("peace", seed=7), FOLDER).sign == "peace"
    shutil.rmtree(FOLDER / "left")
    shutil.rmtree(FOLDER / "yes")
    assert examples() == {"hello": 3, "thanks": 3, "yes": 3, "peace": 2}


def test_a_version_1_model_keeps_signs_that_have_no_takes(old_folder, teach):
    shutil.rmtree(FOLDER / "left")
    background = model_file.load_model(MODEL).vocabulary.names.count("_background")
    teach("left", "-n", 1, "--from", FIXTURES / "model-v1.model")
    assert examples() == VERSION_1 | {"left": 2}
    assert app.load(FOLDER).vocabulary.names.count("_background") == background
    shutil.rmtree(FOLDER / "peace")
    assert "peace" not in examples()


def test_a_version_1_model_that_was_trained_into_the_folder_keeps_its_signs(old_folder):
    shutil.rmtree(FOLDER / "yes")
    (FOLDER / ".base/original.model").replace(MODEL)
    assert examples() == VERSION_1 | {"yes": 3}


def test_a_version_1_folder_is_relearned_with_the_encoder_unless_it_has_a_version_1_base(old_folder):
    assert not app.load(FOLDER).vocabulary.encoder
    shutil.copytree(FIXTURES / "taught-v1", "own", ignore=shutil.ignore_patterns(".base", "*.model"))
    takes = {sign: sorted(Path("own", sign).iterdir()) for sign in ("peace", "yes", "left", "_background")}
    save_as_version_1(app.train(takes, encoder=False), "own/taught.model")
    model = app.load("own")
    assert model.vocabulary.encoder and model.examples == {"peace": 2, "yes": 1, "left": 1}
    assert model_file.load_model("own").vocabulary.encoder


def test_a_model_trained_into_the_folder_with_no_encoder_stays_without(folder, cli):
    cli("train", FOLDER, "--encoder", "none", "-o", MODEL)
    folder.add("peace", story("peace"))
    model = app.load(FOLDER)
    assert model.examples == {"hello": 2, "yes": 1, "peace": 1} and "WLASL" not in model.credit

import json
import shutil
from pathlib import Path

import pytest
from acted_signs import story

from signtrellis import app


def examples(folder="my-signs"):
    return app.load(folder).examples


def all_takes():
    return sorted(path.read_bytes() for path in Path("my-signs").rglob("*.npz"))


@pytest.fixture
def base(cli):
    app.train({sign: [story(sign, seed=n) for n in (1, 2)] for sign in ("thanks", "yes")}).save("base.model")
    return Path("base.model")


def test_lessons_add_up_and_the_way_to_use_them_is_named(teach, cli):
    teach("hello")
    assert teach("yes").stderr.endswith("signtrellis live --model my-signs\n")
    teach("hello", "-n", 1, name="HELLO")
    assert examples() == {"hello": 4, "yes": 3}
    assert [it.sign for it in app.transcribe(story("yes", "hello", seed=5), "my-signs")] == ["yes", "hello"]
    cli("train", "my-signs", "-o", "again.model")
    assert examples("again.model") == examples()


def test_the_base_is_remembered_and_no_take_counts_twice(teach, base):
    before = base.read_bytes()
    teach("hello", "--from", base)
    teach("yes", "--from", base, "-n", 1)
    assert base.read_bytes() == before
    base.unlink()
    teach("peace", "-n", 1)
    shutil.copy("my-signs/taught.model", "copy.model")
    teach("peace", "--from", "copy.model", "-n", 1)
    teach("peace", "--from", "my-signs", "-n", 1)
    assert examples() == {"thanks": 2, "yes": 3, "hello": 3, "peace": 3}


def test_a_model_that_came_without_its_takes_is_added_to(teach, base):
    Path("my-signs").mkdir()
    base.rename("my-signs/taught.model")
    teach("hello")
    assert examples() == {"thanks": 2, "yes": 2, "hello": 3}


def test_a_sign_too_like_an_old_one_gets_a_warning(teach):
    teach("yes")
    assert "yes" not in teach("hello").stderr
    assert "hello" in teach("hello", name="hi").stderr


def test_background_may_come_first(teach):
    teach("peace", name="_background", takes=5)
    teach("hello")
    assert app.load("my-signs").signs == ("hello",)


def test_no_take_is_a_failure_that_leaves_nothing_behind(teach, base):
    assert "No take" in teach("hello", "--from", base, takes=0, status=1).stderr
    assert not Path("my-signs").exists()


def test_too_few_takes_are_kept_and_said_to_be_few(teach):
    assert "2 of 3" in teach("hello", takes=2).stderr
    assert examples() == {"hello": 2}


@pytest.mark.parametrize(
    "name", ["../up", "/a/b", "..", "CON", "taught.model", ".base", "<b>&%2F", "-n", "شكرا"]
)
def test_any_name_stays_a_name(teach, cli, name, tmp_path):
    teach("hello", "-n", 1, name=name)
    assert examples() == {name: 1}
    assert {path.name for path in tmp_path.iterdir()} == {"camera.npz", "my-signs"}
    assert [path.parent.parent.name for path in tmp_path.rglob("2*.npz")] == ["my-signs"]
    assert json.loads(cli("signs", "list", "--json").stdout)["sign"] == name


def test_rename_remove_and_restore_lose_no_take(teach, cli, base):
    teach("hello", "--from", base)
    teach("yes", "-n", 1)
    takes = all_takes()
    cli("signs", "rename", "yes", "ja")
    cli("signs", "rename", "hello", "Hello")
    cli("signs", "rename", "Hello", "JA", status=1)
    cli("signs", "remove", "thanks")
    cli("signs", "remove", "nothing", status=1)
    teach("peace", "--from", base, "-n", 1)
    assert examples() == {"ja": 3, "Hello": 3, "peace": 1}
    for sign in ("ja", "Hello", "peace"):
        cli("signs", "remove", sign)
    assert not Path("my-signs/taught.model").exists() and set(takes) < set(all_takes())
    cli("signs", "restore", "Hello")
    assert examples() == {"Hello": 3} and cli("signs").stdout.split() == ["3", "takes", "Hello"]


def test_undo_works_after_the_lesson_too(teach, cli):
    teach("yes", "-n", 1)
    teach("hello", "-n", 2)
    takes = all_takes()
    assert "hello" in cli("signs", "undo").stderr
    assert examples() == {"yes": 1, "hello": 1} and all_takes() == takes


def test_the_folder_may_be_named_before_or_after_the_sub_command(teach, cli):
    teach("hello", "-f", "other", "-n", 1)
    cli("signs", "-f", "other", "rename", "hello", "hi")
    cli("signs", "rename", "hi", "hey", "-f", "other")
    assert examples("other") == {"hey": 1}


def test_a_model_file_is_changed_only_as_a_copy(cli, base):
    cli("signs", "remove", "yes", "-m", base, "-o", base, status=1)
    cli("signs", "remove", "yes", "-m", base, status=2)
    cli("signs", "rename", "nothing", "x", "-m", base, "-o", "copy.model", status=1)
    cli("signs", "rename", "yes", "ja", "-m", base, "-o", "copy.model")
    assert examples(base) == {"thanks": 2, "yes": 2} and examples("copy.model") == {"thanks": 2, "ja": 2}


def test_a_changed_copy_replaces_only_a_model_unless_asked(cli, base):
    Path("clip.mp4").write_text("mine")
    assert "--overwrite" in cli("signs", "remove", "yes", "-m", base, "-o", "clip.mp4", status=1).stderr
    assert Path("clip.mp4").read_text() == "mine"
    cli("signs", "remove", "yes", "-m", base, "-o", "clip.mp4", "--overwrite")
    cli("signs", "rename", "yes", "ja", "-m", base, "-o", "clip.mp4")
    assert examples("clip.mp4") == {"thanks": 2, "ja": 2}

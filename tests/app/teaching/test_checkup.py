"""Odd takes and accidents, and the commands that mend them."""

import json
import shlex
from pathlib import Path

import pytest
from acted_signs import examples, story, write_clips

from signtrellis import app
from signtrellis.app.recognition.training import train_model
from signtrellis.app.teaching.accidents import find_accidents
from signtrellis.app.teaching.folder import TakeFolder
from signtrellis.app.teaching.odd_takes import odd_takes
from signtrellis.app.types import BACKGROUND, Example


def suggested(result, command):
    """The arguments of the printed command that begins so."""
    (line,) = (line for line in result.stderr.splitlines() if f"signtrellis {command}" in line)
    return shlex.split(line.partition("signtrellis ")[2])


@pytest.mark.parametrize(
    ("signs", "odd"),
    [
        ("hello hello hello", []),
        ("yes hello hello", [0]),
        ("hello yes", []),
        ("hello hello hello yes yes", []),
        ("hello peace hello hello yes hello", [1, 4]),
    ],
)
def test_a_take_is_odd_if_no_other_is_like_it(signs, odd):
    assert odd_takes([story(sign, seed=seed) for seed, sign in enumerate(signs.split())]) == odd


def test_the_other_hand_is_not_odd_but_no_hand_is():
    takes = [story("hello", seed=seed) for seed in range(3)]
    assert odd_takes([*takes[:2], takes[2].mirrored(), story()]) == [3]


@pytest.mark.parametrize("encoder", [True, False])
def test_the_printed_commands_redo_an_odd_take_and_bring_it_back(cli, encoder):
    train_model(examples("thanks"), encoder=encoder).model.save("base.model")
    story("hello", "yes", "hello").save("camera.npz")
    taught = cli("teach", "--from", "base.model", "-f", "a b", "-s", "camera.npz", "--no-window", "--", "-hi")
    assert "Take 2 of “-hi” looks unlike the others" in taught.stderr
    listed = [json.loads(line) for line in cli("signs", "review", "-f", "a b", "--json").stdout.splitlines()]
    assert [take["odd"] for take in listed] == [False, True, False]
    removed = cli(*suggested(taught, "signs remove"))
    assert app.load("a b").examples["-hi"] == 2 and not Path(listed[1]["file"]).exists()
    cli(*suggested(removed, "signs restore"))
    assert app.load("a b").examples["-hi"] == 3 and Path(listed[1]["file"]).exists()


def test_remove_changes_nothing_if_one_name_or_take_is_wrong(cli):
    folder = TakeFolder(write_clips(Path("my-signs"), takes=2))
    before = folder.takes()
    assert "'nothing'" in cli("signs", "remove", "hello", "nothing", status=1).stderr
    assert "2 (1.npz)" in cli("signs", "remove", "hello", "--take", 1, "--take", 3, status=1).stderr
    cli("signs", "remove", "hello", "yes", "--take", 1, status=2)
    assert folder.takes() == before
    cli("signs", "remove", "hello", "yes", "hello")
    assert app.load("my-signs").signs == ("thanks",)


def test_a_removed_take_stays_out_when_its_sign_comes_back_and_follows_a_new_name(cli):
    write_clips(Path("my-signs"), ["hello"], takes=2)
    for command in ("remove hello --take 1", "remove hello", "restore hello", "rename hello hi"):
        cli("signs", *command.split())
    assert app.load("my-signs").examples == {"hi": 1}
    cli("signs", "restore", "hi", "--take", 1)
    assert app.load("my-signs").examples == {"hi": 2}


def test_not_signing_is_offered_and_then_shows_which_sign_fires(teach):
    assert suggested(teach("hello"), "teach") == ["teach", BACKGROUND]
    idle = teach("yes", name=BACKGROUND).stderr
    assert "teach _background" not in idle and "It fired" not in idle
    assert "accident: “yes”. It fired 3 times" in teach("yes").stderr
    assert "accident" not in teach("thanks").stderr


def test_footage_that_the_base_has_learned_says_nothing():
    takes = [*examples("yes"), Example(story("yes"), (BACKGROUND,))]
    assert find_accidents(takes, None).fired == {"yes": 1}
    assert find_accidents(takes, train_model(takes).model) is None

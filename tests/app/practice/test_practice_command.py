import shutil
from pathlib import Path

import pytest
from acted_signs import recording, rest, story
from calling import call, objects
from running import Running, until, virtual_screen

from signtrellis.app import Recogniser
from signtrellis.app.display import theme
from signtrellis.app.display.playback import Playback
from signtrellis.app.live.session import Notices, Session
from signtrellis.app.practice.coach import Coach
from signtrellis.app.practice.config import PRACTICE_CONFIG
from signtrellis.app.practice.rounds import Round
from signtrellis.app.practice.run import follow

PRACTISE = "practice -m four.model -s story.npz --no-window"


@pytest.fixture(autouse=True)
def folder(model_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(model_file, tmp_path)
    story("peace", "yes", "hello").save("story.npz")


def test_each_attempt_in_a_file_is_judged_and_the_summary_is_saved():
    found = objects(f"{PRACTISE} Hello yes -o results.csv")
    assert [(it["target"], it["passed"]) for it in found] == [
        ("hello", False),
        ("yes", True),
        ("hello", True),
    ]
    assert found[0]["faults"][0] == "handshape" and found[0]["score"] < 0.5 < found[1]["score"]
    header, hello, yes = Path("results.csv").read_text().splitlines()
    assert header == "sign,attempts,passed,best_score,faults"
    assert hello.startswith("hello,2,1,") and "handshape" in hello and yes.startswith("yes,1,1,")
    assert "--overwrite" in call(f"{PRACTISE} hello -o results.csv", status=1).stderr


def test_the_terminal_gets_advice_and_a_summary():
    result = call(f"{PRACTISE} hello")
    assert result.stdout.startswith("hello: not yet. Straighten your ring and little fingers")
    assert "Signs passed: 1 of 1" in result.stderr and "passed 1 of 3" in result.stderr


def test_at_a_camera_a_miss_is_tried_again_and_the_round_ends_by_itself(model):
    reviews, said = [], []
    coach = Coach(model, Round(["hello"], PRACTICE_CONFIG), reviews.append, "auto", 0.5)
    session = Session(Recogniser(None), [], Notices(said.append))
    follow(story("peace", "hello", "yes").mirrored(), coach, session, None, PRACTICE_CONFIG, from_file=False)
    assert [it.verdict.passed for it in reviews] == [False, True] and coach.left_handed
    assert said == ["Sign “hello”, then lower your hands."]


def test_mistakes_get_one_line():
    assert "Did you mean 'hello'" in call(f"{PRACTISE} helo", status=1).stderr
    assert "no such file" in call(f"{PRACTISE} week.txt", status=1).stderr
    recording(rest(1)).save("story.npz")
    assert "shows no attempt" in call(f"{PRACTISE} hello -o results.csv", status=1).stderr
    assert not Path("results.csv").exists()


def test_playback_pauses_steps_and_slows_down():
    playback = Playback(1.0)
    playback.advance(1.0)
    playback.press("space")
    playback.advance(1.0)
    assert playback.progress == pytest.approx(0.3)
    playback.press(".")
    assert playback.progress == pytest.approx(0.3 + 1 / 15)
    for key in "space", "s":
        playback.press(key)
    playback.advance(1.0)
    assert playback.progress == pytest.approx(0.55 + 1 / 15)


@pytest.mark.slow
def test_the_window_marks_a_fault_and_ends_with_a_summary():
    story("peace", gap=60).save("story.npz")
    arguments = "practice", "hello", "-m", "four.model", "-s", "story.npz", "-o", "results.csv"
    with virtual_screen() as screen, Running(*arguments, DISPLAY=screen.display) as running:
        screen.window()
        running.wait_for("not yet")
        until(lambda: screen.count(theme.AMBER) > 500)
        screen.do("key", "q")
        until(lambda: screen.count(theme.MINT) < 50 < screen.count(theme.AMBER))
        screen.do("key", "q")
        assert running.end() == 0
    assert "hello,1,0," in Path("results.csv").read_text()

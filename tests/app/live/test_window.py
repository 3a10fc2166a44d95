"""The real window on a virtual screen, with real key presses."""

import os
import signal
from importlib.util import find_spec

import pytest
from acted_signs import write_clips
from running import Running, until, virtual_screen

from signtrellis import app
from signtrellis.app.display import theme
from signtrellis.app.teaching.folder import TakeFolder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def screen():
    with virtual_screen() as screen:
        yield screen


@pytest.fixture
def live(screen, model_file, story_file, tmp_path):
    def start(sign, *options, before=""):
        source = story_file(*[sign] * 100, gap=0.7)
        return Running(
            "live",
            "-m",
            model_file,
            "-s",
            source,
            *options,
            cwd=tmp_path,
            before=before,
            DISPLAY=screen.display,
        )

    return start


def answer(screen, key, text):
    screen.do("key", key)
    until(lambda: screen.count(theme.PANEL) < 320_000)  # The question dims the stage.
    if text:
        screen.do("type", "--delay", 120, text)
    screen.do("key", "Return")


@pytest.mark.parametrize("way", ["q", "Escape", "ctrl+c", "close button", "SIGINT", "SIGTERM"])
def test_it_shows_signs_and_closes(way, screen, live, tmp_path):
    with live("hello") as running:
        running.wait_for("hello")
        screen.window()
        until(lambda: screen.count(theme.MINT) > 1000)
        if way == "close button":
            screen.click_close_button()
        elif way.startswith("SIG"):
            running.process.send_signal(getattr(signal, way))
        else:
            screen.do("key", way)
        assert running.end() == 0
    assert all("hello" in line for line in running.output.splitlines())
    assert not (tmp_path / "my-signs").exists()


def test_a_sign_taught_by_key_is_recognised_at_once(screen, live, tmp_path):
    with live("peace") as running:
        screen.window()
        until(lambda: screen.count(theme.MINT) > 1000)
        answer(screen, "t", "quiet tuw")  # Its letters are also command keys.
        running.wait_for("take 1 of 3")
        screen.do("key", "u")
        running.wait_for("Undid")
        running.wait_for("Learned")
        running.wait_for("quiet tuw")
        screen.do("key", "q")
        assert running.end() == 0
    assert "signtrellis live --model my-signs" in running.output
    assert app.load(tmp_path / "my-signs").examples == {"hello": 4, "thanks": 4, "yes": 4, "quiet tuw": 3}
    assert len(list((tmp_path / "my-signs/.undone").rglob("*.npz"))) == 1


def test_that_was_wrong_makes_a_take_of_the_right_sign_or_of_background(screen, live, tmp_path):
    with live("hello") as running:
        screen.window()
        running.wait_for("hello")
        answer(screen, "w", "")
        running.wait_for("Saved as a take of “not signing”")
        screen.do("key", "u")
        running.wait_for("Undid")
        running.wait_for("hello")
        answer(screen, "w", "hi")
        running.wait_for("Learned “hi”")
        screen.do("key", "q")
        assert running.end() == 0
    ((sign, (take,)),) = TakeFolder(tmp_path / "my-signs").takes().items()
    assert sign == "hi" and app.Recording.load(take).shows_hand
    assert len(list((tmp_path / "my-signs/.undone/_background").iterdir())) == 1


def test_signs_press_keys_only_once_armed_and_never_command_our_own_window(screen, live, tmp_path):
    if not find_spec("pynput") and not os.environ.get("CI"):
        pytest.skip("needs the keys extra")
    (tmp_path / "keys.csv").write_text("sign,key,cooldown\nhello,q,0\n")
    watch = "from signtrellis.app.outputs.keys import KeyPresses as K; p = K.send; "
    watch += "K.send = lambda *it: (p(*it), print('pressed', flush=True))"
    with live("hello", "--keys", "keys.csv", before=watch) as running:
        running.wait_for("hello")
        running.wait_for("hello")
        assert "pressed" not in running.output
        screen.window()
        screen.do("key", "k")
        running.wait_for("pressed")
        running.wait_for("pressed")
        assert running.process.poll() is None


def test_teach_goes_on_recognising_in_its_window(screen, story_file, tmp_path):
    source = story_file(*["thanks"] * 100, gap=0.7)
    with Running("teach", "谢谢", "-n", 2, "-s", source, cwd=tmp_path, DISPLAY=screen.display) as running:
        running.wait_for("Learned “谢谢”")
        running.wait_for("谢谢")
        screen.window()
        screen.do("key", "q")
        assert running.end() == 0


def test_an_odd_take_is_offered_and_redone_while_the_file_plays_on(screen, story_file, tmp_path):
    source = story_file("thanks", "yes", *["thanks"] * 100, gap=0.7)
    with Running("teach", "thanks", "-s", source, cwd=tmp_path, DISPLAY=screen.display) as running:
        running.wait_for("Take 2 of “thanks” looks unlike the others")
        running.wait_for("thanks")
        screen.window()
        screen.do("key", "Return")
        running.wait_for("Learned")
        screen.do("key", "q")
        assert running.end() == 0
    assert "signs restore thanks --take" in running.output and "To redo" not in running.output
    assert app.load(tmp_path / "my-signs").examples == {"thanks": 3}


def test_signs_review_removes_the_chosen_take(screen, tmp_path):
    write_clips(tmp_path / "my-signs", ["hello", "yes"])
    with Running("signs", "review", cwd=tmp_path, DISPLAY=screen.display) as running:
        screen.window()
        screen.do("key", "Down", "Left", "Delete", "q")
        assert running.end() == 0
    assert "signs restore yes --take 3.npz" in running.output
    assert app.load(tmp_path / "my-signs").examples == {"hello": 4, "yes": 3}


def test_show_plays_until_it_is_closed(screen, model_file):
    with Running("show", "hello", "-m", model_file, DISPLAY=screen.display) as running:
        screen.window()
        until(lambda: screen.count(theme.MINT) > 1000)
        screen.do("key", "Right", "space", "q")
        assert running.end() == 0 and running.output == ""


def test_demo_uses_the_window_and_names_the_next_command(screen):
    with Running("demo", DISPLAY=screen.display) as running:
        screen.window()
        running.wait_for("%")
        screen.do("key", "q")
        assert running.end() == 0
    assert "signtrellis live" in running.output

"""`live` with outputs that act, from the command line."""

import json
import shlex
import signal
import sys

import pytest
from acted_signs import examples, pose, recording, rest, signed
from calling import call
from listening import OscListener, key_window
from running import Running, run, until

from signtrellis.app.recognition.training import train_model

SURE = ("--certainty", 0.5)
"""These tests are not about the calibration."""


def invoke(*words, status=0):
    return call(shlex.join(map(str, words)), status)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "four.model"
    train_model(examples("hello", "thanks", "yes", "peace")).model.save(path)
    return path


@pytest.fixture
def live(model, tmp_path):
    """The command's words, for a key map's rows and the parts of a recording."""

    def words(rows, *parts):
        (tmp_path / "keys.csv").write_text(f"sign,key,cooldown\n{rows}\n")
        recording(rest(0.5), *(it + rest(1) for it in parts)).save(tmp_path / "in.npz")
        return "live", "-m", model, "-s", tmp_path / "in.npz", "--no-window", "--keys", tmp_path / "keys.csv"

    return words


def test_a_program_runs_once_armed_with_no_desktop(live, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynput.keyboard", None)
    made = {sign: tmp_path / f"{sign} $HOME;" for sign in ("thanks", "yes")}
    touch = f'run:"{sys.executable}" -S -c "import os; os.mkdir(os.sys.argv[1])"'
    rows = "\n".join(["hello,arm", *(f'{sign},{touch} "{path}"' for sign, path in made.items())])
    words = live(rows, signed("thanks"), signed("hello"), signed("yes"))
    result = invoke(*words, "--fast", "--json", *SURE)
    assert [json.loads(line)["sign"] for line in result.stdout.splitlines()] == ["thanks", "hello", "yes"]
    assert [line.split()[0] for line in result.stderr.splitlines()] == ["Disarmed.", "Armed,"]
    until(made["yes"].exists)
    assert not made["thanks"].exists()


def test_the_bar_and_the_lapse_are_options(live):
    words = live("hello,arm", signed("hello"), rest(2))
    assert "acting needs 100%" in invoke(*words, "--fast", "--certainty", 1).stderr
    assert "Disarmed after 1.5 s" in invoke(*words, "--fast", "--arm-for", 1.5, *SURE).stderr
    invoke(*words, "--arm-for", "nan", status=2)


def test_osc_has_a_start_and_a_release_for_a_held_pose_only(live):
    with OscListener() as listener:
        invoke(*live("thanks,disarm", signed("yes"), signed("peace", 4)), "--fast", "--osc", listener.port)
        heard = listener.heard()
    assert [it[0] for it in heard["/signtrellis/sign"]] == ["yes", "peace"]
    assert heard["/signtrellis/held/peace"] == [[1], [0]] and "/signtrellis/held/yes" not in heard


def test_the_stream_follows_a_sign_from_start_to_end(model, tmp_path):
    recording(rest(0.1), signed("thanks"), rest(0.3)).save(tmp_path / "in.npz")
    with OscListener() as listener:
        invoke(
            "live",
            "-m",
            model,
            "-s",
            tmp_path / "in.npz",
            "--no-window",
            "--fast",
            "--osc-stream",
            listener.port,
        )
        inputs = listener.heard()["/wek/inputs"]
    progress = [step[2] for step in inputs if step[0] == 3]
    assert len(inputs) == 27 and {len(step) for step in inputs} == {13}
    assert all(0 <= number <= 1 for step in inputs for number in step[1:])
    assert progress[0] < 0.5 and max(progress) > 0.8 and inputs[0][:4] == [0, 0, 0, 0]


@pytest.fixture(scope="module")
def window():
    with key_window() as window:
        yield window


@pytest.mark.slow
def test_keys_really_arrive(live, window):
    rows = "hello,Ctrl+C\nthanks,type:Hi!\nyes,hold:left\npeace,repeat:up,0.5"
    words = live(rows, signed("hello"), signed("thanks"), signed("yes"), signed("peace", 4))
    assert run(*words, "--fast", *SURE, DISPLAY=window.display).returncode == 0
    pressed = window.pressed()
    assert pressed[:6] == ["Control_L", "^c", "H", "i", "exclam", "Left"] and not window.down()
    assert set(pressed[6:]) == {"Up"} and 4 <= len(pressed[6:]) <= 7


@pytest.mark.slow
def test_keys_need_a_desktop(live):
    assert "keys can't be pressed without a desktop" in run(*live("yes,a", signed("yes"))).stderr


@pytest.mark.slow
@pytest.mark.parametrize(("way", "status"), [("SIGINT", 0), ("SIGTERM", 0), ("SIGHUP", 0), ("SIGKILL", -9)])
def test_held_keys_are_released_however_the_run_ends(live, window, way, status):
    words = live("peace,hold:shift+w", pose("peace", 200))
    listening = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)"
    with Running(*words, *SURE, before=listening, DISPLAY=window.display) as running:
        until(lambda: window.down() == {"Shift_L", "w"})
        running.process.send_signal(getattr(signal, way))
        assert running.end() == status and "Traceback" not in running.output
    until(lambda: not window.down())
    assert window.pressed() == ["Shift_L", "W"]

import json
import os
import socket
import subprocess
import sys
import time
from itertools import pairwise

import pytest
from acted_signs import story
from click.testing import CliRunner
from drawn_hand import sign_pictures, write_video
from pythonosc.osc_message import OscMessage
from running import PATIENCE, command_line, environment, forbidding, run

from signtrellis import app
from signtrellis.app.commands import main

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def objects(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_lines_and_osc_carry_each_sign(model_file, story_file):
    source = story_file("thanks", "yes")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(5)
        port = listener.getsockname()[1]
        result = invoke(
            "live", "-m", model_file, "-s", source, "--no-window", "--fast", "--json", "--osc", port
        )
        assert OscMessage(listener.recv(1024)).params[0] == "thanks"
    first, second = objects(result)
    assert list(first) == ["input", "sign", "start", "end", "confidence", "emitted"]
    assert (first["input"], first["sign"], second["sign"]) == (str(source), "thanks", "yes")
    assert first["start"] < first["end"] <= first["emitted"] < second["start"]


def test_a_taught_video_is_recognised_live_as_it_is_offline(tmp_path):
    lesson = [it for shift in (0, 0.03) for it in sign_pictures("circle", shift=shift, rest=0.4)]
    video, folder = write_video(tmp_path / "lesson.mp4", lesson), tmp_path / "mine"
    assert invoke("teach", "circle", "-n", 2, "-s", video, "-f", folder, "--no-window").exit_code == 0
    live = objects(invoke("live", "-m", folder, "-s", video, "--no-window", "--fast", "--json"))
    offline = app.transcribe(video, folder)
    assert [it["sign"] for it in live] == ["circle", "circle"]
    assert [it["start"] for it in live] == pytest.approx([it.start for it in offline], abs=0.001)


def test_a_slow_computer_drops_frames_and_stays_with_the_stream(model_file, tmp_path, monkeypatch):
    seen, track = [], app.Recogniser.track

    def slowly(recogniser, image, moment):
        seen.append(moment)
        time.sleep(0.3)
        return track(recogniser, image, moment)

    monkeypatch.setattr(app.Recogniser, "track", slowly)
    video = write_video(tmp_path / "wave.mp4", sign_pictures("wave", seconds=2))
    assert invoke("live", "-m", model_file, "-s", video, "--no-window").exit_code == 0
    assert 1 < len(seen) <= 10 and min(later - earlier for earlier, later in pairwise(seen)) > 0.2


def test_help_imports_nothing_heavy():
    result = run(
        "--help",
        before=forbidding("ai_edge_litert", "mediapipe", "numba", "cv2", "pygame", "sklearn", "scipy"),
    )
    assert result.returncode == 0 and "teach" in result.stdout


def test_demo_needs_no_display_tracker_or_opencv_and_names_the_next_command():
    window = [] if sys.platform == "linux" else ["--no-window"]
    result = run("demo", *window, before=forbidding("ai_edge_litert", "mediapipe", "cv2"))
    rows = [line.split() for line in result.stdout.splitlines() if "==" in line]
    assert result.returncode == 0 and sum(row[1] == row[3] for row in rows) >= 9
    assert "signtrellis live" in result.stdout.split("Next")[1]


def test_demo_prints_only_json_when_asked():
    found = objects(invoke("demo", "--no-window", "--json"))
    assert len(found) >= 9 and list(found[0]) == ["input", "sign", "start", "end", "confidence"]
    assert invoke("demo", "--no-window").stdout.count("%") == len(found), "the timeline shows each of them"


@linux_only
@pytest.mark.parametrize("display", [{}, {"DISPLAY": "no display at all"}])
def test_no_display_gets_one_line(display, model_file, story_file):
    result = run("live", "-m", model_file, "-s", story_file("yes"), **display)
    assert result.returncode == 1 and result.stdout == ""
    assert result.stderr.count("\n") == 1 and "--no-window" in result.stderr


def test_a_missing_libgl_gets_one_line(model_file, tmp_path):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    result = run("live", "-m", model_file, "-s", "any.mp4", "--no-window", cwd=tmp_path)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "libgl1" in result.stderr


@posix_only
def test_a_closed_pipe_ends_it_quietly(model_file, story_file):
    line = command_line(
        "live", "-m", model_file, "-s", story_file(*["yes"] * 99, gap=0.5), "--no-window", "--json"
    )
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment()) as process:
        assert b"yes" in process.stdout.readline()
        process.stdout.close()
        assert process.communicate(timeout=PATIENCE)[1] == b""


def test_show_lists_signs_and_writes_a_gif(model_file, tmp_path):
    assert invoke("show", "-m", model_file).stdout.split() == ["hello", "thanks", "yes"]
    assert invoke("show", "Hello", "-m", model_file, "-o", tmp_path / "a.gif").exit_code == 0
    assert (tmp_path / "a.gif").read_bytes().startswith(b"GIF89a")
    mistyped = invoke("show", "helo", "-m", model_file)
    assert mistyped.exit_code == 1 and "Did you mean 'hello'?" in mistyped.stderr


def test_names_do_not_steer_the_terminal(tmp_path):
    story("yes").save(tmp_path / "yes.npz")
    app.train({"\u202eyes": tmp_path / "yes.npz"}).save(tmp_path / "odd.model")
    live = invoke("live", "-m", tmp_path / "odd.model", "-s", tmp_path / "yes.npz", "--no-window", "--fast")
    assert live.stdout.endswith("\\u202eyes\n")
    assert "\x1b" not in invoke("live", "-m", "\x1b[2J").stderr

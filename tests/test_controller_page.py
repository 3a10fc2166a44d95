"""The commands and files of docs/controller.md, with recordings for the camera and loopback for the home."""

import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from acted_signs import hand, recording, rest, signed, story
from calling import call
from listening import Mosquitto, free_port, key_window
from running import run, until

pytestmark = pytest.mark.slow
PAGE = (Path(__file__).parents[1] / "docs/controller.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r'(?ms)^```\w+ title="(.*?)"\n(.*?)^```', PAGE))
ACTED = {"wake": "hello", "next": "left", "back": "thanks", "scroll": "peace", "light": "yes"}


def command(part, *parts):
    """The page's `live` command that has `part` in it, playing the right hand's `parts` if there are any."""
    if parts:
        recording(rest(0.5), *(it + rest(1.5) for it in parts)).save("camera.npz")
    (line,) = (it for it in re.findall(r"(?m)^signtrellis (live .*)", PAGE) if part in it)
    # These tests are not about the calibration.
    return f"{line} --source camera.npz --fast --no-window --certainty 0.5"


def gestures(*names):
    return [signed(ACTED[name]) for name in names]


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home := tmp_path_factory.mktemp("home"))
        for name, text in FILES.items():
            Path(name).write_text(text, encoding="utf-8")
        for seed, name in enumerate(re.findall(r"(?m)^signtrellis teach (\S+)$", PAGE)):
            fidgeting = recording(
                [hand((0.3 - step / 900, 0.3), 1.5, (1, 0, 0, 0, 1)) for step in range(180)]
            )
            (story(*[ACTED[name]] * 3, seed=seed) if name in ACTED else fidgeting).save("camera.npz")
            call(f"teach {name} --source camera.npz --no-window")
        yield home


@pytest.fixture(scope="module")
def window():
    with key_window() as window:
        yield window


def test_the_slide_show(window):
    parts = [*gestures("next", "wake", "next", "back"), signed("peace", 3), *gestures("wake", "next")]
    done = run(*shlex.split(command("--arm-for", *parts)), DISPLAY=window.display)
    assert re.fullmatch("Right Left( Down){4,8}", " ".join(window.pressed())), done.stdout + done.stderr


def test_the_volume_pinch(window, home):
    def left_hand(gap):
        points = hand((0.3, 0), 0, (1, 1, 1, 1, 1))
        points[4] = points[8] + (gap, 0, 0)
        return points

    right = recording(rest(2.5), signed("hello"), rest(4))
    right.hands[:15, 1], right.hands[-30:-15, 1], right.hands[-15:, 1] = map(left_hand, (0.08, 0.2, 0))
    right.save("camera.npz")
    (home / "pactl").write_text('#!/bin/sh\necho "$3" >> volumes\n')
    (home / "pactl").chmod(0o755)
    port = str(free_port(socket.SOCK_DGRAM))
    line = [sys.executable, "-c", FILES["volume.py"].replace("9000", port)]
    with subprocess.Popen(line, env=os.environ | {"PATH": str(home)}, stdout=subprocess.PIPE) as script:
        try:
            script.stdout.readline()
            run(*shlex.split(command("--osc-stream").replace("9000", port)), DISPLAY=window.display)
            until(lambda: (home / "volumes").exists() and "0%" in (home / "volumes").read_text().split())
        finally:
            script.terminate()
    volumes = [int(it.strip("%")) for it in (home / "volumes").read_text().split()]
    assert volumes[0] > 50 and max(volumes) >= 95


def test_the_light(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNTRELLIS_MQTT_PASSWORD", Mosquitto.PASSWORD)
    line = command("--mqtt", *gestures("light", "wake", "light", "back", "light"))
    with Mosquitto(tmp_path) as broker, broker.subscribed() as wait_for:
        assert "@homeassistant.local " in line
        said = call(line.replace("homeassistant.local", f"127.0.0.1:{broker.port}")).output
        heard = wait_for("signtrellis/status", "offline")
    assert [payload for topic, payload in heard if topic.endswith("/signs/light")] == ["start", "release"]
    assert [payload for topic, payload in heard if topic == "signtrellis/armed"] == ["OFF", "ON", "OFF"]
    assert broker.PASSWORD not in said


def test_the_unit_is_valid_and_runs_the_command_for_the_light(tmp_path):
    program, words = re.findall(r"ExecStart=(\S+) (.*)", FILES["signtrellis.service"])[0]
    assert command("--mqtt").startswith(words)
    unit = tmp_path / "signtrellis.service"
    unit.write_text(FILES[unit.name].replace(program, str(Path(sys.executable).with_name("signtrellis"))))
    checked = subprocess.run(
        ["systemd-analyze", "--user", "verify", unit],
        env=os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0 and unit.name not in checked.stderr, checked.stderr

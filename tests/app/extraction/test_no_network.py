"""Once the weights are cached no command opens an internet socket, whatever MediaPipe is installed."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from drawn_hand import sign_pictures, write_video
from running import PATIENCE, environment

from signtrellis.app.commands import main

pytestmark = pytest.mark.skipif(
    not shutil.which("strace") and not os.environ.get("CI"), reason="needs strace"
)

RUN_ALL = """
import json, sys, time
from signtrellis.app.commands import main
for command in json.loads(sys.argv[1]):
    if command[0] == "demo":
        time.sleep = lambda _: None
    assert not main(list(map(str, command)), standalone_mode=False), command
"""


def traced(line, folder):
    """Run a command, and return it with the sockets that it and its workers made."""
    log = folder / "sockets.log"
    strace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", "--output", log]
    done = subprocess.run(
        [*strace, *line], cwd=folder, env=environment(), capture_output=True, text=True, timeout=2 * PATIENCE
    )
    return done, log.read_text()


def test_the_trace_sees_a_socket_in_a_child_process(tmp_path):
    child = [sys.executable, "-c", "import socket; socket.socket().close()"]
    assert (
        "AF_INET"
        in traced([sys.executable, "-c", f"import subprocess; subprocess.run({child})"], tmp_path)[1]
    )


def test_no_command_opens_an_internet_socket(clips, tmp_path):
    data, clip = clips[0].parents[1], clips[0]
    take = write_video(tmp_path / "take.mp4", sign_pictures("wave", fps=15, rest=0.9))
    model = ["--model", "drawn.model"]
    commands = [
        ["train", data, "-o", "drawn.model"],
        ["extract", data, "-o", "recordings"],
        ["evaluate", data, *model, "--report", "report.html"],
        ["classify", take, *model],
        ["transcribe", clip, *model, "-o", "clip.srt"],
        ["search", take, clip, "--report", "found.html"],
        ["practice", "wave", "--source", take, "--no-window", *model],
        ["live", "--source", clip, "--no-window", "--fast", *model],
        ["teach", "wave", "--source", take, "--no-window", "--takes", 1],
        ["signs", "list"],
        ["show", *model],
        ["demo", "--no-window"],
    ]
    # `cameras` is left out because it would switch on the camera of whoever runs the tests.
    assert {command[0] for command in commands} == set(main.list_commands(None)) - {"cameras"}
    done, sockets = traced([sys.executable, "-c", RUN_ALL, json.dumps(commands, default=str)], tmp_path)
    assert done.returncode == 0, done.stderr
    assert "AF_INET" not in sockets

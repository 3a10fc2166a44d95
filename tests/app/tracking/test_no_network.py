"""Once the weights are cached no command opens an internet socket, whatever MediaPipe is installed."""

import os
import shutil
import subprocess
import sys

import pytest
from running import PATIENCE, command_line, environment

pytestmark = pytest.mark.skipif(
    not shutil.which("strace") and not os.environ.get("CI"), reason="needs strace"
)


def traced(line, folder):
    """Run a command, and return it with the sockets that it and its workers made."""
    log = folder / "sockets.log"
    strace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", "--output", log]
    done = subprocess.run(
        [*strace, *line], cwd=folder, env=environment(), capture_output=True, text=True, timeout=PATIENCE
    )
    return done, log.read_text()


def test_the_trace_sees_a_socket_in_a_child_process(tmp_path):
    child = [sys.executable, "-c", "import socket; socket.socket().close()"]
    assert (
        "AF_INET"
        in traced([sys.executable, "-c", f"import subprocess; subprocess.run({child})"], tmp_path)[1]
    )


def test_no_command_opens_an_internet_socket(clips, tmp_path, cache):
    data, clip = clips[0].parents[1], clips[0]
    model = ["--model", "drawn.model"]
    commands = [
        ["train", data, "-o", "drawn.model"],
        ["extract", data, "-o", "recordings"],
        ["evaluate", data, *model, "--report", "report.html"],
        ["transcribe", clip, *model, "-o", "clip.srt"],
        ["classify", clip, *model],
        ["live", "--source", clip, "--no-window", "--fast", *model],
        ["show", *model],
    ]
    for command in commands:
        if command[0] == "classify":
            shutil.rmtree(cache)
        done, sockets = traced(command_line(*command), tmp_path)
        assert done.returncode == 0, done.stderr
        assert "AF_INET" not in sockets, command

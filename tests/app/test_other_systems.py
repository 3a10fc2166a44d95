"""What the terminal gets on Windows and macOS."""

import io
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

from signtrellis.app import commands, messages
from signtrellis.app.messages import shell_words


def test_a_posix_shell_reads_the_words_back(monkeypatch):
    monkeypatch.setattr(messages, "sys", SimpleNamespace(platform="darwin"))
    words = ["show", "don't", "$HOME", "my signs"]
    assert shlex.split(shell_words(*words)) == words


@pytest.mark.parametrize(
    ("word", "cmd", "powershell"),
    [
        ("C:\\signs\\ljubičasta.model", "C:\\signs\\ljubičasta.model", None),
        ("my signs", '"my signs"', None),
        ("don't", '"don\'t"', None),
        ("R&D", '"R&D"', None),
        ("my signs\\", '"my signs\\\\"', None),
        ('a"&b', '"a""&b"', None),
        ("%PATH%", '^%"PATH"^%', '"%PATH%"'),
        ("$(it's)", '"$(it\'s)"', "'$(it''s)'"),
    ],
)
def test_words_are_quoted_for_the_shells_of_windows(monkeypatch, word, cmd, powershell):
    monkeypatch.setattr(messages, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setenv("PROMPT", "$P$G")
    assert shell_words(word) == cmd
    monkeypatch.delenv("PROMPT")
    assert shell_words(word) == (powershell or cmd)


def test_a_pipe_on_windows_carries_any_script(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform="win32", stdout=pipe, stderr=pipe))
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    commands.main.callback()
    pipe.write("ljubičasta")
    assert pipe.buffer.getvalue().decode() == "ljubičasta"


MACOS_LOADER = """
import os, sys
class Loader:
    def find_spec(self, name, *_):
        clashes = {"cv2": {"av", "pygame"}, "av": {"cv2"}, "pygame": {"cv2"}}.get(name, set())
        if clashes & set(sys.modules):
            os.write(2, b"objc: Class is implemented in both libraries.")
sys.meta_path.insert(0, Loader())
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "modules",
    [
        ("features.io.opencv", "features.io.video", "app.display.window"),
        ("app.display.window", "features.io.video"),
    ],
)
def test_libraries_that_macos_finds_twice_load_quietly_in_any_order(modules):
    script = MACOS_LOADER + "\n".join(f"import signtrellis.{module}" for module in modules)
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""

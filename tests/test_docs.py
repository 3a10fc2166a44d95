"""The snippets of the README and of every docs page run, in order, as a reader would type them.

`sh` and `python` blocks run in a scratch folder. A block with `title="name"` is written to that file.
`console` blocks need a camera, a video or the network: their commands and options are checked to exist.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import click
import pytest
from acted_signs import story, write_clips

from signtrellis.app.commands import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    for _, language, details, body in FENCE.findall(page.read_text(encoding="utf-8")):
        title = re.search(r'title="([^"]+)"', details)
        yield language, title and title[1], textwrap.dedent(body)


def script_of(page):
    """One Python program for the page, so that its snippets share their names and their order."""
    for language, title, body in blocks(page):
        if title:
            yield f"_write({title!r}, {body!r})"
        elif language == "sh":
            yield f"_shell({body!r})"
        elif language == "python":
            yield f"exec(compile({body!r}, {page.name!r}, 'exec'))"


PRELUDE = """
def _write(name, text):
    import pathlib
    pathlib.Path(name).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(name).write_text(text, encoding="utf-8")

def _shell(commands):
    import subprocess
    subprocess.run(["bash", "-euo", "pipefail", "-c", commands], check=True)
"""


@pytest.mark.parametrize("page", [page for page in PAGES if any(script_of(page))], ids=lambda page: page.name)
def test_snippets_run(page, tmp_path):
    if not shutil.which("bash") and not os.environ.get("CI"):
        pytest.skip("the shell snippets need bash")
    write_clips(tmp_path / "clips")
    story("hello", seed=1, lead=0.3, gap=0.3).save(tmp_path / "clip.npz")
    story("hello", "thanks", "yes", seed=2).save(tmp_path / "story.npz")
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    program = "\n".join([PRELUDE, *script_of(page)])
    run = subprocess.run(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0, run.stdout + run.stderr


@each_page
def test_commands_that_cannot_run_here_exist(page):
    lines = [
        line for language, _, body in blocks(page) if language == "console" for line in body.splitlines()
    ]
    calls = [
        found[1] for line in lines if (found := re.search(r"(?:^|\$ |&& |/)signtrellis ([a-z][^|&>]*)", line))
    ]
    for call in calls:
        command, words = main, shlex.split(call.rstrip("\\"), comments=True)
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, call
        options = {name for it in command.params for name in (*it.opts, *it.secondary_opts)} | {"--help"}
        assert {word.partition("=")[0] for word in words if word.startswith("-")} <= options, call


@each_page
def test_links_lead_somewhere(page):
    text = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []

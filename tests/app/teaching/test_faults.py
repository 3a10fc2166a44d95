"""Whatever stops `teach`, the earlier model and the finished takes survive."""

import os
import signal
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from acted_signs import story
from drawn_hand import sign_picture
from running import Running, run

from signtrellis import app
from signtrellis.app.teaching.folder import TakeFolder
from signtrellis.features.io import camera
from signtrellis.features.io.media import Frame

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")

# Sends the process a signal just before it puts its nth file of that kind in place.
SIGNAL_AT_WRITE = """
import os, sys
left = {nth}
def strike(event, arguments):
    global left
    if event == "os.rename" and str(arguments[1]).endswith({suffix!r}):
        left -= 1
        if not left:
            os.kill(os.getpid(), {number})
sys.addaudithook(strike)
"""


# File permissions don't bind root, so the refusal is made here.
READ_ONLY = """
import os, sys
from signtrellis import app
places = (os.path.dirname(os.path.dirname(os.path.realpath(app.__file__))) + os.sep, *{others!r})
def refuse(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) or event == "os.mkdir"
    path = os.path.realpath(str(arguments[0])) if writes else ""
    if path.startswith(places) and not path.startswith(os.getcwd()) and not ({spared}):
        raise PermissionError(13, "Permission denied", path)
sys.addaudithook(refuse)
"""


def take_counts():
    return {
        sign: len([*map(app.Recording.load, takes)])
        for sign, takes in TakeFolder(Path("my-signs")).takes().items()
    }


def teach_yes_until(number, suffix, nth):
    story(*["yes"] * 3).save("camera.npz")
    scene = SIGNAL_AT_WRITE.format(number=int(number), suffix=suffix, nth=nth)
    return run("teach", "yes", "-s", "camera.npz", "--no-window", before=scene)


@posix_only
@pytest.mark.parametrize(("suffix", "nth"), [(".npz", 2), (".model", 1)])
def test_sigkill_in_the_middle_of_a_write(teach, suffix, nth):
    teach("hello")
    result = teach_yes_until(signal.SIGKILL, suffix, nth)
    assert result.returncode == -signal.SIGKILL
    kept = take_counts()
    assert kept["hello"] == 3 and kept["yes"] >= max(1, result.stderr.count("Saved take"))
    assert app.load("my-signs").examples == kept
    assert app.classify(story("hello", seed=7), "my-signs").sign == "hello"


@posix_only
def test_ctrl_c_lets_the_take_be_saved_and_learned(teach):
    teach("hello")
    result = teach_yes_until(signal.SIGINT, ".npz", 2)
    assert result.returncode == 0 and "Traceback" not in result.stderr
    assert app.load("my-signs").examples == take_counts() == {"hello": 3, "yes": 2}


@posix_only
def test_ctrl_c_while_it_loads_changes_nothing(teach):
    teach("hello")
    before = Path("my-signs/taught.model").read_bytes()
    scene = (
        "import os, sys; sys.addaudithook("
        "lambda event, it: event == 'import' and it[0] == 'numpy' and os.kill(os.getpid(), 2))"
    )
    with Running("teach", "yes", "-s", "camera.npz", "--no-window", before=scene) as running:
        assert running.end() == 130 and running.output == "Stopped.\n"
    assert Path("my-signs/taught.model").read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder by XDG_CACHE_HOME")
def test_a_read_only_installation(cli, tmp_path_factory):
    story("hello").save("camera.npz")
    # The kernels that are already compiled are spared here, to save compiling them all again.
    scene = READ_ONLY.format(others=(), spared="'__pycache__' in path or 'numba' in path")
    assert (
        run("teach", "hello", "--from", "asl", "-s", "camera.npz", "--no-window", before=scene).returncode
        == 0
    )

    home = tmp_path_factory.mktemp("home")
    elsewhere = {"XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
    # This chooses the folder for a kernel's cache, and compiles nothing.
    choose = (
        "\nfrom signtrellis.hmm._kernels import exact\nfrom signtrellis._jit import compiled\n"
        "compiled(exact.filter_step)"
    )
    uncached = run("show", before=READ_ONLY.format(others=(str(home),), spared=False) + choose, **elsewhere)
    assert "book" in uncached.stdout.split() and uncached.stderr == "" and not any(home.iterdir())
    moved = run("show", before=READ_ONLY.format(others=(), spared=False) + choose, **elsewhere)
    assert "book" in moved.stdout.split() and any(home.iterdir())


def test_a_camera_unplugged_in_mid_lesson(cli, monkeypatch):
    def a_sign_and_a_half():
        for moment in np.arange(0, 4.5, 1 / 15):
            yield Frame(moment, sign_picture("circle", moment % 3.8, seconds=1.6, rest=0.4))
        raise app.SigntrellisError("Camera 0 stopped sending pictures. Plug it in again and start again.")

    monkeypatch.setattr(camera, "open_source", lambda *_, **__: nullcontext(a_sign_and_a_half()))
    result = cli("teach", "circle", "--countdown", 0, "--no-window", status=1)
    assert "Plug it in again" in result.stderr.splitlines()[-1]
    assert app.load("my-signs").examples == take_counts() == {"circle": 1}


def test_a_full_disk(teach, cli, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    teach("hello")
    monkeypatch.setattr(os, "fsync", full)
    result = cli("teach", "yes", "-s", "camera.npz", "--no-window", status=1)
    assert result.stderr.count("\n") == 1 and "No space left" in result.stderr
    assert app.load("my-signs").examples == take_counts() == {"hello": 3}

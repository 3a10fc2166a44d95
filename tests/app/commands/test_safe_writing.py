"""No command loses a file: to a wrong name, a signal or a full disk."""

import signal
from pathlib import Path

import pytest
from acted_signs import story
from calling import call, contents, posix_only
from running import run

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    "line",
    [
        "train clips -o clips/hello/0.npz",
        "train clips --from my.model -o my.model",
        "train list.csv -o list.csv",
        "transcribe story.npz -m my.model --grammar list.csv -o list.csv",
        "extract clips -o clips --overwrite",
        "evaluate list.csv --report list.csv",
        "evaluate clips -m my.model --report ./clips/../my.model",
    ],
)
def test_no_output_overwrites_an_input(line):
    Path("list.csv").write_text("path,sign\nclip.npz,hello\n")
    before = contents(".")
    assert "is also an input" in call(line, status=1).stderr
    assert contents(".") == before


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("transcribe story.npz -m my.model -o story.eaf", "story.eaf"),
        ("transcribe story.npz -m my.model -o {name}.mp4", "story.mp4"),
        ("transcribe story.npz -m my.model -o all.csv", "all.csv"),
        ("train clips -o clip.npz", "clip.npz"),
        ("train clips -o notes.model", "notes.model"),
        ("evaluate clips -m my.model --report page.html", "page.html"),
        ("signs remove yes -m my.model -o clip.mp4", "clip.mp4"),
        ("signs rename yes no -m my.model -o clip.npz", "clip.npz"),
        ("show yes -m my.model -o yes.gif", "yes.gif"),
        ("extract clips/yes/0.npz -o .", "0.npz"),
    ],
)
def test_an_existing_file_is_replaced_only_with_overwrite(line, name):
    Path(name).write_bytes(Path("clip.npz").read_bytes())
    before = contents(".")
    refused = call(line, status=1)
    assert f"{name}: already exists" in refused.stderr and refused.stdout == ""
    assert contents(".") == before
    call(f"{line} --overwrite")
    assert Path(name).read_bytes() != before[Path(name)]


@pytest.mark.parametrize(
    "line",
    [
        "train clips -o made",
        "signs remove yes -m my.model -o made",
        "evaluate clips -m my.model --report made",
    ],
)
def test_a_model_replaces_a_model_and_a_report_a_report_unless_it_is_read_only(line):
    call(line)
    call(line)
    Path("made").chmod(0o444)
    assert "read-only" in call(line, status=1).stderr


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signal_in_the_middle_of_saving_leaves_the_earlier_model(name):
    before = Path("my.model").read_bytes()
    story("peace").save("clips/peace/1.npz")
    strike = f"""
import signal, numpy
numpy.lib.format.write_array = lambda *_, **__: signal.raise_signal(signal.{name})
"""
    done = run("train", "clips", "-o", "my.model", before=strike)
    labels, _, rest = done.stderr.partition("\n")
    assert labels.startswith("Labels from")
    assert (done.returncode, rest) == {
        "SIGINT": (130, "Stopped.\n"),
        "SIGKILL": (-signal.SIGKILL, ""),
    }[name]
    assert Path("my.model").read_bytes() == before
    assert name == "SIGKILL" or not list(Path().glob(".partial*"))


@posix_only
@pytest.mark.parametrize(
    "line",
    [
        "train clips -o old.model",
        "extract clip.npz -o out",
        "transcribe clip.npz -m my.model -o old.eaf",
        "transcribe clip.npz -m my.model -o old.mp4",
        "evaluate clips -m my.model --report old.html",
    ],
)
def test_a_full_disk_gets_one_line_and_nothing_is_lost(line):
    import resource

    line += " --overwrite"
    call(line)
    before, limits = contents("."), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        result = call(line, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(result.stderr.splitlines()) == 1 and "can't be written" in result.stderr
    assert contents(".") == before

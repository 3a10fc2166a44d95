"""What the commands on files share: kinds of input, processes and closed pipes."""

import io
import os
import sys
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from acted_signs import story
from calling import call, contents, objects, posix_only
from drawn_hand import sign_pictures, write_video
from other_formats import write_parquet, write_pose
from running import run

from signtrellis.app import parallel as cores
from signtrellis.app.commands import main
from signtrellis.features.recording import Recording

pytestmark = pytest.mark.usefixtures("here")


def test_pose_and_parquet_files_are_inputs_like_any_other():
    write_pose(Path("a.pose"), story("thanks", seed=3))
    write_parquet(Path("b.parquet"), story("yes", seed=4))
    for command in ("classify", "transcribe"):
        assert [it["sign"] for it in objects(f"{command} a.pose b.parquet -m my.model")] == ["thanks", "yes"]


@pytest.mark.parametrize(
    "line",
    ["transcribe clips gone.npz story.npz -m my.model --grammar all.grammar", "evaluate list.csv --folds 4"],
)
def test_several_processes_give_what_one_gives(line, monkeypatch):
    Path("all.grammar").write_text("hello | thanks | yes\n")
    rows = [f"{path},{path.parent.name}" for path in sorted(Path("clips").glob("*/*"))]
    Path("list.csv").write_text("\n".join(["path,sign", "gone.npz,a", *rows]))
    alone = call(f"{line} --jobs 1", status=1)
    monkeypatch.setattr(cores, "PATIENCE_SECONDS", 0)
    assert call(f"{line} --jobs 2", status=1).output == alone.output


@contextmanager
def nobody_reading():
    """stdout and stderr are pipes whose reader has left."""
    with ExitStack() as stack:
        for redirect in (redirect_stdout, redirect_stderr):
            read_end, write_end = os.pipe()
            os.close(read_end)
            pipe = io.TextIOWrapper(io.FileIO(write_end, "w"), "utf-8", write_through=True)
            stack.enter_context(redirect(stack.enter_context(pipe)))
        yield


@contextmanager
def no_streams():
    with redirect_stdout(None), redirect_stderr(None):
        yield
        sys.stdout.close()
        sys.stderr.close()


@pytest.mark.parametrize("closed", [nobody_reading, no_streams])
@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("transcribe clips -m my.model -o out/{name}.srt -o out/all.csv", 13),
        ("transcribe clips -m my.model --json -o out/all.csv", 1),
        ("extract clips -o out", 12),
        ("evaluate clips -m my.model --report out/a.html", 1),
        ("train clips -o out/a.model", 1),
    ],
)
def test_a_closed_stdout_cancels_no_file(line, files, closed):
    with closed():
        assert not main(line.split(), standalone_mode=False)
    assert len(contents("out")) == files


@posix_only
@pytest.mark.parametrize("command", ["classify", "transcribe"])
def test_a_command_that_only_prints_stops_when_its_reader_leaves(command, monkeypatch):
    read, load = [], Recording.load
    monkeypatch.setattr(Recording, "load", lambda path: read.append(path) or load(path))
    with nobody_reading(), pytest.raises(SystemExit):
        main([command, "clips", "-m", "my.model", "--jobs", "1"])
    assert len(read) == 1


def test_work_on_recordings_loads_neither_mediapipe_nor_opencv():
    lines = [
        "train clips -o a.model",
        "classify clips -m a.model",
        "transcribe story.npz -m a.model -o a.srt -o a.eaf",
        "extract clips -o out",
        "evaluate clips --folds 2 --report report.html",
    ]
    script = f"""
import sys
from signtrellis.app.commands import main
for line in {lines}:
    assert not main(line.split(), standalone_mode=False)
print("loaded:", {{"ai_edge_litert", "mediapipe", "cv2", "numpy"}} & set(sys.modules))
"""
    done = run("--version", before=script)
    assert "loaded: {'numpy'}" in done.stdout, done.stderr


def test_videos_go_through_the_commands_and_a_bad_one_stops_nothing():
    Path("videos").mkdir()
    write_video(Path("videos/wave.MP4"), sign_pictures("wave"))
    Path("videos/cut.mp4").write_bytes(Path("videos/wave.MP4").read_bytes()[:3000])
    assert "cut.mp4: " in call("extract videos -o more/wave --jobs 1", status=1).stderr
    call("train more --from my.model -o wave.model")
    (found,) = objects("transcribe videos -m wave.model -o out/{name}.mp4 --sensitivity 0.9", status=1)
    assert found["sign"] == "wave" and os.listdir("out") == ["wave.mp4"]

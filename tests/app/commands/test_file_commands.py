"""train, classify, transcribe, extract and evaluate, on recordings."""

import io
import json
import os
import shlex
import shutil
import signal
import sys
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import srt
from acted_signs import recording, rest, story, write_clips
from click.testing import CliRunner
from drawn_hand import sign_pictures, write_video
from model_files import VERSION_1
from other_formats import write_parquet, write_pose
from PIL import Image
from running import run

from signtrellis import app
from signtrellis.app import parallel as cores
from signtrellis.app.commands import main
from signtrellis.app.outputs.transcripts import WRITERS, Transcript
from signtrellis.app.recognition.model_file import load_model
from signtrellis.features.recording import Recording

SIGNS = ["hello", "thanks", "yes"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def call(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def objects(line, status=0):
    return [json.loads(it) for it in call(f"{line} --json", status).stdout.splitlines()]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    write_clips(folder / "clips")
    story("hello", seed=1).save(folder / "clip.npz")
    story(*SIGNS, seed=2).save(folder / "story.npz")
    call(shlex.join(["train", str(folder / "clips"), "-o", str(folder / "my.model")]))
    return folder


@pytest.fixture(autouse=True)
def here(prepared, tmp_path, monkeypatch):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def test_train_says_what_it_learned_and_its_suggestions_work():
    Path("clips").rename("my clips")
    result = call("train 'my clips' -o new/a.model")
    assert "Learned 3 signs from 12 examples: hello, thanks, yes" in result.stdout
    suggested = [line.removeprefix("  signtrellis ") for line in result.stderr.splitlines()[-3:]]
    assert [line.split()[0] for line in suggested] == ["live", "classify", "evaluate"]
    assert "hello" in call(suggested[1]).stdout


def test_train_goes_on_past_a_bad_file_and_names_a_clip_without_hands():
    Path("clips/hello/cut.npz").write_bytes(Path("clip.npz").read_bytes()[:200])
    recording(rest(2)).save("clips/yes/dark.npz")
    story("peace").save("clips/peace/1.npz")
    result = call("train clips -o a.model --prior none", status=1)
    assert "cut.npz: is damaged" in result.stderr and "dark.npz" in result.stderr
    assert load_model("a.model").examples == {"hello": 4, "peace": 1, "thanks": 4, "yes": 4}


def test_train_keeps_the_earlier_model_if_nothing_can_be_read():
    Path("list.csv").write_text("path,sign\ngone.npz,a\n")
    before = contents(".")
    assert "no model was written" in call("train list.csv -o my.model", status=1).stderr
    assert contents(".") == before


def test_train_names_the_clips_when_none_shows_a_hand():
    recording(rest(2)).save("dark/a/1.npz")
    first, second = call("train dark -o a.model", status=1).stderr.splitlines()
    assert "1.npz: no hand was seen" in first and second.startswith("Error: dark: ")


def test_a_model_trained_with_no_encoder_owes_nothing_to_wlasl():
    call("train clips -o free.model --encoder none")
    app.train("clips", encoder=False).save("api.model")
    for name, has_encoder in ("free.model", False), ("api.model", False), ("my.model", True):
        with np.load(name) as arrays:
            assert any(it.startswith(("encoder", "embedding", "exemplar")) for it in arrays) == has_encoder
        assert ("WLASL" in load_model(name).credit) == has_encoder
        assert app.classify("clip.npz", name).sign == "hello"


def test_train_adds_to_a_version_1_model():
    shutil.copy(VERSION_1, "old.model")
    write_clips(Path("more"), signs=("peace",))
    call("train more --from old.model -o both.model")
    assert load_model("both.model").examples == {"hello": 3, "peace": 4, "thanks": 3, "yes": 3}
    story("peace", seed=5).save("peace.npz")
    assert [it["sign"] for it in objects("classify clip.npz peace.npz -m both.model")] == ["hello", "peace"]


@pytest.mark.parametrize(("model", "top", "count"), [("asl", 1, 1), ("asl", 60, 60), ("my.model", 9, 3)])
def test_classify_lists_as_many_candidates_as_are_asked_for(model, top, count):
    signs, probabilities = zip(*app.classify("clip.npz", model, top=top).candidates, strict=True)
    assert len(set(signs)) == count and list(probabilities) == sorted(probabilities, reverse=True)
    line = f"classify clip.npz -m {model} --top {top}"
    assert tuple(it["sign"] for it in objects(line)[0]["candidates"]) == signs
    assert tuple(it.split(maxsplit=2)[2] for it in call(line).stdout.splitlines()[1:]) == signs


def test_train_adds_to_a_copy_of_a_model():
    write_clips(Path("more"), signs=("peace", "yes"), takes=3)
    shutil.rmtree("clips")
    result = call("train more --from my.model -o both.model")
    assert (
        "1 new sign from 3 examples: peace" in result.stdout and "Added 3 examples to: yes" in result.stdout
    )
    story("peace", seed=5).save("peace.npz")
    assert [it["sign"] for it in objects("classify clip.npz peace.npz -m both.model")] == ["hello", "peace"]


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


@pytest.mark.parametrize(
    "line",
    [
        "train clips",
        "train clips -o clip.mp4",
        "train clips -o a.model --from my.model --prior none",
        "train clips -o a.model --from my.model --encoder none",
        "evaluate clips -m my.model --encoder none",
        "classify clip.npz -m my.model --top 0",
        "classify -m my.model",
        "classify clip.npz -m my.model --sensitivity nan",
        "transcribe story.npz -m my.model -o a.doc",
        "transcribe story.npz clip.npz -m my.model -o a.srt",
        "transcribe story.npz -m my.model --align hello --grammar learned",
        "evaluate clips -m my.model --folds 3",
        "evaluate clips --grammar learned",
    ],
)
def test_a_wrong_call_has_status_2(line):
    assert call(line, status=2).stdout == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("classify story.eaf -m my.model", "story.eaf: is an ELAN file, not a recording"),
        ("transcribe photo.jpg -m my.model", "photo.jpg: is a picture, not a recording"),
        ("classify my.model -m my.model", "my.model: is a model or a prior, not a recording"),
        ("classify clip.npz -m film.mp4", "film.mp4: is a video, not a model"),
        ("classify clip.npz -m clips.zip", "clips.zip: is not a model"),
        ("classify clip.npz -m cut", "cut: is damaged"),
        ("train clips -o a.model --prior story.eaf", "story.eaf: is an ELAN file, not a prior"),
        ("train photo.jpg -o a.model", "photo.jpg: is a picture, not a manifest"),
        ("transcribe story.npz -m my.model --grammar film.mp4", "film.mp4: is a video, not a grammar"),
        ("transcribe story.npz -m my.model --grammar story.eaf", "story.eaf: is an ELAN file, not a grammar"),
        ("live -m my.model --no-window --keys my.model", "my.model: is a model, not a key map"),
    ],
)
def test_an_intact_file_in_the_wrong_place_is_called_what_it_is(line, message):
    WRITERS[".eaf"](Path("story.eaf"), Transcript(Path("story.npz"), []))
    Image.new("RGB", (8, 8)).save("photo.jpg")
    write_video(Path("film.mp4"), [np.zeros((16, 16, 3), np.uint8)])
    shutil.make_archive("clips", "zip", ".", "clips")
    Path("cut").write_bytes(Path("my.model").read_bytes()[:500])
    assert call(line, status=1).stderr.startswith(f"Error: {message}")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: app.train({1: ["clip.npz"]}),
        lambda: app.train({"a": 5}),
        lambda: app.train({"a": [np.zeros(3)]}),
        lambda: app.train({}),
        lambda: app.train(["clip.npz"]),
        lambda: app.train("clips", base=3),
        lambda: app.train("clips", base="my.model", encoder=False),
        lambda: app.classify("clip.npz", "my.model", top=0),
        lambda: app.learn_prior(),
        lambda: app.load(None),
        lambda: app.classify(np.zeros(3), "my.model"),
        lambda: app.classify("clip.npz", "my.model", hand="x"),
        lambda: app.classify("clip.npz", "my.model", sensitivity="high"),
        lambda: app.transcribe("clip.npz", "my.model", sensitivity=float("nan")),
        lambda: app.transcribe("clip.npz", "my.model", grammar=["hello"]),
        lambda: app.Recogniser("my.model", grammar=1),
    ],
)
def test_a_bad_argument_of_the_api_raises_our_own_error(mistake):
    with pytest.raises(app.SigntrellisError):
        mistake()


def test_classify_reports_each_input_in_order_whatever_fails():
    recording(rest(2)).save("dark.npz")
    Path("empty").mkdir()
    result = call("classify clip.npz gone.mp4 empty dark.npz clips/yes -m my.model --json", status=1)
    first, dark, *others = map(json.loads, result.stdout.splitlines())
    assert list(first) == ["input", "sign", "candidates"] and (first["input"], first["sign"]) == (
        "clip.npz",
        "hello",
    )
    probabilities = [candidate["probability"] for candidate in first["candidates"]]
    assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) <= 1 + 1e-9
    assert dark["sign"] is None and dark["candidates"] == []
    assert [(Path(it["input"]).name, it["sign"]) for it in others] == [(f"{n}.npz", "yes") for n in range(4)]
    assert [line.split(": ")[:2] for line in result.stderr.splitlines()] == [
        ["Error", "empty"],
        ["Error", "gone.mp4"],
        ["dark.npz", "no hand was seen. Film the hands larger and in good light."],
    ]
    plain = call("classify clip.npz dark.npz -m my.model").stdout.splitlines()
    assert plain[0].startswith("clip.npz  hello ") and plain[1] == "dark.npz  no sign  (no hand was raised)"


def test_pose_and_parquet_files_are_inputs_like_any_other():
    write_pose(Path("a.pose"), story("thanks", seed=3))
    write_parquet(Path("b.parquet"), story("yes", seed=4))
    for command in ("classify", "transcribe"):
        assert [it["sign"] for it in objects(f"{command} a.pose b.parquet -m my.model")] == ["thanks", "yes"]


def test_transcribe_prints_and_writes_the_same_signs():
    found = objects("transcribe story.npz clip.npz -m my.model -o all.csv -o out/{name}.srt")
    assert [list(it) for it in found] == [["input", "sign", "start", "end", "confidence"]] * 4
    assert [it["sign"] for it in found] == [*SIGNS, "hello"]
    assert pd.read_csv("all.csv").to_dict("records") == found
    assert [cue.content for cue in srt.parse(Path("out/story.srt").read_text())] == SIGNS
    assert [line.split()[-1] for line in call("transcribe story.npz -m my.model").stdout.splitlines()] == [
        "story.npz",
        *SIGNS,
    ]


@pytest.mark.parametrize("clock", [1.7e9, 5, -30])
def test_times_count_from_a_recordings_start_and_lead_back_to_the_signs(clock):
    commands = ["transcribe story.npz", "transcribe story.npz --align 'hello thanks yes'"]
    commands += ["live --source story.npz --no-window --fast"]
    expected = [objects(f"{line} -m my.model") for line in commands]
    plain = Recording.load("story.npz")
    Recording(plain.time + clock, plain.hands, plain.face).save("story.npz")
    for line, signs in zip(commands, expected, strict=True):
        assert objects(f"{line} -m my.model") == [pytest.approx(it, abs=2e-3) for it in signs]
    starts = pytest.approx([it["start"] for it in expected[0]], abs=2e-3)
    assert [it.start for it in app.transcribe(Recording.load("story.npz"), "my.model")] == starts
    call("transcribe story.npz -m my.model -o a.srt -o a.csv -o a.eaf")
    assert [cue.start.total_seconds() for cue in srt.parse(Path("a.srt").read_text())] == starts
    Path("a.eaf").rename("story.eaf")
    for labels in ("a.csv", "story.eaf --tier signs"):
        assert objects(f"evaluate {labels} -m my.model")[0]["accuracy"] == 1


def test_transcribe_follows_a_grammar():
    Path("some.grammar").write_text("hello | yes\n")
    found = [it["sign"] for it in objects("transcribe story.npz -m my.model --grammar some.grammar")]
    assert (found[0], found[-1]) == ("hello", "yes") and "thanks" not in found


def test_align_times_a_known_text():
    free = objects("transcribe story.npz -m my.model")
    aligned = objects("transcribe story.npz -m my.model --align 'Hello THANKS yes'")
    assert [it["sign"] for it in aligned] == SIGNS
    assert [it["start"] for it in aligned] == pytest.approx([it["start"] for it in free], abs=0.3)
    assert (
        "no sign 'helo'. Did you mean 'hello'?"
        in call("transcribe story.npz -m my.model --align helo", 1).stderr
    )


def test_a_text_too_long_for_one_input_does_not_stop_the_next():
    story("hello").between(1, 1.1).save("short.npz")
    result = call("transcribe short.npz story.npz -m my.model --align 'hello thanks yes' --json", status=1)
    assert result.stderr.startswith("Error: short.npz: ") and len(result.stdout.splitlines()) == 3


@pytest.mark.parametrize("inputs", ["clips", "clips/hello clips/thanks clips/yes"])
def test_extract_keeps_the_structure_and_same_named_files_apart(inputs):
    write_pose(Path("clips/yes/0.pose"), story("yes"))
    call(f"extract {inputs} -o out")
    assert sorted(path.name for path in Path("out/yes").iterdir()) == [
        "0.npz.npz",
        "0.pose.npz",
        "1.npz",
        "2.npz",
        "3.npz",
    ]
    call("train out -o a.model")
    assert load_model("a.model").examples == {"hello": 4, "thanks": 4, "yes": 5}


def test_extract_keeps_the_recording_of_another_clip_that_had_the_same_path():
    call("extract clip.npz -o out")
    call("extract clip.npz -o out")
    before = contents("out")
    story("peace").save("clip.npz")
    assert "--overwrite" in call("extract story.npz clip.npz -o out", status=1).stderr
    assert contents("out") == before
    call("extract clip.npz -o out --overwrite")
    assert Recording.load("out/clip.npz").fingerprint == story("peace").fingerprint


def test_extract_keeps_a_manifest_that_was_corrected():
    Path("list.csv").write_text("path,sign\nclip.npz,helo\n")
    call("extract list.csv -o out")
    manifest = Path("out/manifest.csv")
    manifest.write_bytes(manifest.read_bytes().replace(b"helo", b"hello"))
    assert "manifest.csv: already exists" in call("extract list.csv -o out", status=1).stderr


def test_extract_into_a_sub_folder_can_be_run_again():
    first = call("extract clips -o clips/out").stdout
    assert call("extract clips -o clips/out").stdout == first


def test_extract_carries_a_manifests_labels_along():
    Path("list.csv").write_text(
        "path,sign,signer,start,end\nstory.npz,hello,Ann,0,2\nclips/yes/1.npz,yes,Bo,,\n"
    )
    call("extract list.csv -o out")
    call("extract list.csv -o out")
    shutil.rmtree("clips")
    assert objects("evaluate out/manifest.csv -m my.model")[0]["signers"] == {
        "Ann": {"right": 1, "total": 1},
        "Bo": {"right": 1, "total": 1},
    }


def test_cross_validation_finds_a_mislabelled_clip():
    write_clips(Path("clips"), takes=8)
    story("yes", seed=7).save("clips/hello/wrong.npz")
    (result,) = objects("evaluate clips --folds 3 --report report.html")
    assert (result["method"], result["accuracy"]) == ("Cross-validation by clip, 3 folds", 24 / 25)
    assert [(Path(it["input"]).name, it["looks_like"]) for it in result["mislabelled"]] == [
        ("wrong.npz", "yes")
    ]
    assert "hello/wrong.npz" in Path("report.html").read_text(encoding="utf-8")


def test_cross_validation_of_random_labels_is_no_better_than_chance():
    random = np.random.default_rng(0)
    for take in range(12):
        label = random.choice(["a", "b"])
        for copy in range(2):
            story("hello", seed=take).save(f"noise/{label}/{take}-{copy}.npz")
    (result,) = objects("evaluate noise --folds 3")
    assert result["accuracy"] < 0.8 and "24 clips are identical" in result["notes"][-1]


def test_evaluate_keeps_untaught_signs_apart_and_scores_sentences_by_word():
    story("peace").save("peace.npz")
    Path("list.csv").write_text(
        "path,sign,transcript\nclip.npz,hello,\npeace.npz,peace,\nstory.npz,,hello yes\n"
    )
    (result,) = objects("evaluate list.csv -m my.model")
    assert (result["accuracy"], result["untaught"], result["word_error_rate"]) == (1, ["peace"], 1 / 2)
    plain = call("evaluate list.csv -m my.model").stdout
    assert "50.0%  1 of 2: 0 wrong, 0 missed, 1 extra" in plain and "the model doesn't know (peace)" in plain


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
print("loaded:", {{"mediapipe", "cv2", "numpy"}} & set(sys.modules))
"""
    done = run("--version", before=script)
    assert "loaded: {'numpy'}" in done.stdout, done.stderr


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
    assert (done.returncode, done.stderr) == {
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


def test_videos_go_through_the_commands_and_a_bad_one_stops_nothing():
    Path("videos").mkdir()
    write_video(Path("videos/wave.MP4"), sign_pictures("wave"))
    Path("videos/cut.mp4").write_bytes(Path("videos/wave.MP4").read_bytes()[:3000])
    assert "cut.mp4: " in call("extract videos -o more/wave --jobs 1", status=1).stderr
    call("train more --from my.model -o wave.model")
    (found,) = objects("transcribe videos -m wave.model -o out/{name}.mp4 --sensitivity 0.9", status=1)
    assert found["sign"] == "wave" and os.listdir("out") == ["wave.mp4"]


def test_sentences_are_cross_validated_under_the_grammar_that_each_fold_learns():
    rows = ["path,transcript"]
    for number, signs in enumerate(permutations(SIGNS)):
        story(*signs, seed=number).save(f"{number}.npz")
        rows.append(f"{number}.npz,{' '.join(signs)}")
    Path("list.csv").write_text("\n".join(rows))
    (result,) = objects("evaluate list.csv --folds 2 --grammar learned --report report.html")
    assert result["word_errors"]["words"] == 18 and result["word_error_rate"] < 0.2


def test_a_model_that_knows_none_of_the_signs_is_scored_for_false_alarms_only():
    story("peace").save("other/peace/1.npz")
    (result,) = objects("evaluate other -m my.model --sensitivity 1 --report report.html")
    assert (result["accuracy"], result["false_alarms"]) == (None, 1)
    assert "False alarms" in Path("report.html").read_text(encoding="utf-8")

"""`signtrellis extract`, on recordings."""

import shutil
from pathlib import Path

import pytest
from acted_signs import story
from calling import call, contents, objects
from other_formats import write_pose

from signtrellis.app.recognition.model_file import load_model
from signtrellis.features.recording import Recording

pytestmark = pytest.mark.usefixtures("here")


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

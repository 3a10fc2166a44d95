"""Wrong calls and files in the wrong place get one clear line."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from calling import call
from drawn_hand import write_video

from signtrellis import app
from signtrellis.app.outputs.transcripts import WRITERS, Transcript

pytestmark = pytest.mark.usefixtures("here")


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
        "classify clip.npz -m my.model --fps nan",
        "classify clip.npz -m my.model --aspect 16:0",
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
        ("transcribe photo.jpg -m my.model", "photo.jpg: is damaged or not a picture"),
        ("classify my.model -m my.model", "my.model: is a model or a prior, not a recording"),
        ("classify clip.npz -m film.mp4", "film.mp4: is a video, not a model"),
        ("classify clip.npz -m clips.zip", "clips.zip: is not a model"),
        ("classify clip.npz -m cut", "cut: is damaged"),
        ("train clips -o a.model --prior story.eaf", "story.eaf: is an ELAN file, not a prior"),
        ("train photo.jpg -o a.model", "photo.jpg: is a single clip, with no label"),
        ("transcribe story.npz -m my.model --grammar film.mp4", "film.mp4: is a video, not a grammar"),
        ("transcribe story.npz -m my.model --grammar story.eaf", "story.eaf: is an ELAN file, not a grammar"),
        ("live -m my.model --no-window --keys my.model", "my.model: is a model, not a key map"),
    ],
)
def test_an_intact_file_in_the_wrong_place_is_called_what_it_is(line, message):
    WRITERS[".eaf"](Path("story.eaf"), Transcript(Path("story.npz"), []))
    Path("photo.jpg").write_text("<html>")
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

"""`signtrellis transcribe`, on recordings."""

from pathlib import Path

import pandas as pd
import pytest
import srt
from acted_signs import story
from calling import call, objects

from signtrellis import app
from signtrellis.features.recording import Recording

pytestmark = pytest.mark.usefixtures("here")
SIGNS = ["hello", "thanks", "yes"]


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

"""`signtrellis classify`, on recordings."""

import json
from pathlib import Path

import pytest
from acted_signs import recording, rest
from calling import call, objects

from signtrellis import app

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(("model", "top", "count"), [("asl", 1, 1), ("asl", 60, 60), ("my.model", 9, 3)])
def test_classify_lists_as_many_candidates_as_are_asked_for(model, top, count):
    signs, probabilities = zip(*app.classify("clip.npz", model, top=top).candidates, strict=True)
    assert len(set(signs)) == count and list(probabilities) == sorted(probabilities, reverse=True)
    line = f"classify clip.npz -m {model} --top {top}"
    assert tuple(it["sign"] for it in objects(line)[0]["candidates"]) == signs
    assert tuple(it.split(maxsplit=2)[2] for it in call(line).stdout.splitlines()[1:]) == signs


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

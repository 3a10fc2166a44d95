"""`signtrellis search`, on recordings."""

from pathlib import Path

import pandas as pd
import pympi
import pytest
from acted_signs import story
from calling import call, objects

pytestmark = pytest.mark.usefixtures("here")


def test_every_output_holds_the_same_places():
    story("yes", "yes", "hello", seed=5).save("other.npz")
    line = "search clip.npz story.npz missing.npz other.npz --top 2"
    line += " -o out/all.csv -o out/{name}.eaf --report a.html"
    hits = objects(line, status=1)
    assert sorted((it["input"], round(it["start"])) for it in hits) == [("other.npz", 5), ("story.npz", 1)]
    assert pd.read_csv("out/all.csv").to_dict("records") == [
        it | {"input": f"../{it['input']}"} for it in hits
    ]
    for hit in hits:
        document = pympi.Eaf(f"out/{Path(hit['input']).stem}.eaf")
        times = round(1000 * hit["start"]), round(1000 * hit["end"])
        assert document.get_annotation_data_for_tier("score") == [(*times, f"{hit['score']:.2f}", "clip")]
    assert "already exists" in call(line, status=1).output


def test_the_example_is_cut_from_longer_footage_and_is_never_overwritten():
    rows = call("search story.npz clips --start 2.4 --end 4.6 --top 4").stdout.splitlines()[1:]
    assert [Path(row.split()[-1]).parent.name for row in rows] == ["thanks"] * 4
    assert "has no frame from 99 s" in call("search story.npz clips --start 99", status=1).output
    assert (
        "is also an input" in call("search clip.npz story.npz --report clip.npz --overwrite", status=1).output
    )

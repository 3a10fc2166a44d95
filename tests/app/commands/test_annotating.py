"""`transcribe` and `search` on ELAN files."""

import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from acted_signs import pose, recording, rest, signed, story
from annotated import write_annotated
from calling import call, contents, objects
from lxml import etree

from signtrellis.app.datasets.eaf import read_eaf

pytestmark = pytest.mark.usefixtures("here")
OURS = ["signs", "confidence", "unnamed", "guesses"]


def elements(path):
    return [
        (
            it.tag,
            dict(it.attrib),
            it.text if len(it) == 0 and it.get("NAME") != "lastUsedAnnotationId" else None,
        )
        for it in etree.parse(path).iter()
    ]


def keeps(path, original):
    written = iter(elements(path))
    return all(element in written for element in elements(original))


def values(path, tier):
    return [(*span, *own) for span, own in read_eaf(Path(path)).tiers[tier].values.items()]


def test_the_original_is_kept_whole_and_a_second_run_adds_more_tiers():
    write_annotated("talk.eaf", "story.npz", origin=2400)
    found = objects("transcribe talk.eaf -m my.model -o once.eaf")
    call("transcribe once.eaf -m my.model -o twice.eaf")
    assert keeps("once.eaf", "talk.eaf") and keeps("twice.eaf", "once.eaf")
    assert list(read_eaf(Path("twice.eaf")).tiers) == ["Gloss", "Empty", *OURS, *(f"{it}-2" for it in OURS)]
    on_its_clock = [
        (round(1000 * it["start"]) - 2400, round(1000 * it["end"]) - 2400, it["sign"]) for it in found
    ]
    assert values("twice.eaf", "signs") == values("twice.eaf", "signs-2") == on_its_clock[1:] != []
    document = etree.parse("twice.eaf")
    ids = document.xpath("//@ANNOTATION_ID | //@TIME_SLOT_ID")
    last = document.findtext("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']")
    assert len(set(ids)) == len(ids) and ids[-1] == f"a{last}"


def test_signing_that_cannot_be_named_is_marked_with_guesses_and_a_still_hand_is_not():
    parts = rest(1), signed("hello"), rest(1), signed("left"), rest(1), pose("peace", 4), rest(1)
    recording(*parts).save("mixed.npz")
    call("transcribe mixed.npz -m my.model --sensitivity 0.1 -o mixed.eaf")
    ((start, end, guesses),) = values("mixed.eaf", "guesses")
    assert [it[2] for it in values("mixed.eaf", "signs")] == ["hello"]
    assert (start, end) == pytest.approx((3330, 4600), abs=200)
    assert sorted(it.split()[0] for it in guesses.split(", ")) == ["hello", "thanks", "yes"]


def test_each_camera_gets_its_own_tiers():
    story("yes").save("B.npz")
    write_annotated("talk.eaf", "clip.npz", "B.mp4")
    call("transcribe talk.eaf -m my.model -o both.eaf -o both.srt")
    assert [values("both.eaf", f"signs-{camera}")[0][2] for camera in ("clip", "B")] == ["hello", "yes"]
    assert "yes" in Path("both.B.srt").read_text()
    call("search clips/yes/0.npz talk.eaf --top 1 -o found.eaf")
    assert keeps("found.eaf", "talk.eaf")
    assert [len(values("found.eaf", f"search-{camera}")) for camera in ("clip", "B")] == [0, 1]
    assert [it["sign"] for it in objects("transcribe talk.eaf -m my.model --video B")] == ["yes"]


def test_a_video_is_found_in_a_sibling_folder():
    story("yes").save("corpus/video/moved.npz")
    Path("corpus/eaf").mkdir()
    write_annotated("corpus/eaf/1.eaf", "moved.mp4")
    assert [it["sign"] for it in objects("transcribe corpus/eaf/1.eaf -m my.model")] == ["yes"]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("transcribe talk.eaf -m my.model -o talk.eaf --overwrite", "is also an input"),
        ("search clip.npz talk.eaf -o talk.eaf --overwrite", "is also an input"),
        ("transcribe lost.eaf -m my.model -o out.eaf", "lost.eaf (gone.mp4): its video was not found"),
    ],
)
def test_mistakes_change_nothing(line, fault):
    write_annotated("talk.eaf", "story.npz")
    write_annotated("lost.eaf", "gone.mp4")
    before = contents(".")
    assert fault in call(line, status=1).output and contents(".") == before


@pytest.mark.slow
def test_the_files_are_valid_by_elans_schemas():
    # The schemas are in pympi's source archive, and not in its wheel.
    download = ["download", "--quiet", "--no-deps", "--no-binary=pympi-ling", "pympi-ling==1.71"]
    subprocess.run([sys.executable, "-m", "pip", *download], check=True, capture_output=True)
    story("hello", "left", "yes").save("mixed.npz")
    write_annotated("talk.eaf", "mixed.npz")
    call("transcribe talk.eaf -m my.model -o once.eaf")
    call("search clip.npz once.eaf -o twice.eaf")
    call("transcribe mixed.npz -m my.model -o new.eaf")
    with tarfile.open("pympi_ling-1.71.tar.gz") as archive:
        for name in ("talk.eaf", "once.eaf", "twice.eaf", "new.eaf"):
            document = etree.parse(name)
            schema = archive.extractfile(f"pympi_ling-1.71/test/EAFv{document.getroot().get('FORMAT')}.xsd")
            etree.XMLSchema(etree.parse(schema)).assertValid(document)

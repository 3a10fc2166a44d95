"""A search's places as files: a table, an ELAN tier, or a page on which they play."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...features.io.files import write_bytes
from ...features.recording import Recording
from ...features.tracker.subject import Subject
from ..datasets.footage import Footage
from ..datasets.paths import output_names
from ..extraction import load_recording
from ..outputs.elan import Annotation, Tier, write_elan
from ..outputs.transcripts import name_in_table
from ..pages import Reel, is_page, write_page
from ..tables import table_bytes

_KIND = "search"
is_report = partial(is_page, _KIND)


class Found(NamedTuple):
    footage: Footage
    start: float
    end: float
    score: float


def write_csv(path: Path, hits: Sequence[Found], *_: object) -> None:
    rows = [(name_in_table(footage.path, path), *place) for footage, *place in hits]
    write_bytes(path, table_bytes(["input", "start", "end", "score"], rows))


def write_tier(path: Path, hits: Sequence[Found], cameras: Sequence[Footage], label: str) -> None:
    """The places in one input, each annotated with `label`. Each of its `cameras` gets a tier."""
    tiers = []
    for camera in dict.fromkeys(cameras):
        own = sorted(
            Annotation(it.start, it.end, label, f"{it.score:.2f}") for it in hits if it.footage == camera
        )
        tiers.append(Tier("search", "score", own, camera.camera, origin=camera.origin))
    write_elan(path, tiers, cameras[0].given)


def write_report(path: Path, hits: Sequence[Found], title: str, example: Recording, subject: Subject) -> None:
    """Each place plays beside the example. Its file is read again, as a search keeps no landmarks."""
    clips, files = {}, list(dict.fromkeys(it.footage.path for it in hits))
    for file in files:
        recording = load_recording(file, subject).from_start()
        clips |= {
            it: recording.between(it.start - 0.1, it.end + 0.1) for it in hits if it.footage.path == file
        }
    # The page gets passed on, so it doesn't tell where the footage is kept.
    names, reel = output_names(files), Reel()
    example_number = reel.add(example)
    places = [
        (
            it,
            names[it.footage.path].with_name(it.footage.path.name).as_posix(),
            None if reel.is_full else reel.add(clips[it]),
        )
        for it in hits
    ]
    template = Path(__file__).with_name("report.html")
    write_page(path, template, _KIND, title, reel, example=example_number, places=places)


WRITERS = {".csv": write_csv, ".eaf": write_tier}

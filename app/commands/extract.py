"""`signtrellis extract`: videos to recordings."""

import hashlib
import os
import sys
from collections.abc import Container
from pathlib import Path
from typing import Literal

import click
import numpy as np

from ...features.errors import SigntrellisError, reported_to
from ...features.io.archive import read_arrays
from ...features.io.files import check_outputs, open_input, write_bytes
from ...features.io.stills import files_of
from ...features.tracker.subject import ANYONE, Crop, Side, Subject
from ..datasets import expand_inputs, find_clips, label_files
from ..datasets.elan import read_elan
from ..datasets.faults import merging
from ..datasets.finding import choose_reader
from ..datasets.folders import read_folders
from ..datasets.manifest import manifest_bytes
from ..datasets.paths import output_names
from ..datasets.reader import Request
from ..messages import counted, printable
from . import options
from .batch import Failures, even_if_unread, for_person, note_handless, people_in, tell

_LISTS = {".csv", ".tsv", ".eaf", ".json"}


@click.command()
@options.inputs_argument
@click.option(
    "--output",
    "-o",
    "folder",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write the recordings.",
)
@options.overwrite_option
@options.layout_option
@options.tier_option
@options.video_option
@options.people_option
@options.crop_option
@options.fps_option
@options.aspect_option
@options.jobs_option
@options.scheduler_option
def extract(
    inputs: tuple[Path, ...],
    folder: Path,
    overwrite: bool,
    layout: str | None,
    tiers: tuple[str, ...],
    video: str | None,
    person: Side | Literal["all"] | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Turn videos into small recordings of the hands, with no picture.

    An INPUT is a video, a photo, a landmark file or a folder of them, whose structure is kept so that `train`
    reads DIR. It can also be a CSV manifest, ELAN files or a data set with an index, whose labels then go to
    DIR/manifest.csv.
    """
    failures = Failures()
    lists = [path for path in inputs if _is_list(path, Request(tiers, video, layout), folder)]
    everyone, subject = person == "all", Subject(None if person == "all" else person, crop, fps, aspect)
    if everyone and lists:
        raise click.UsageError(f"{lists[0]}: labels one person's signs. Give --person left or right.")
    folders = [path for path in inputs if os.path.isdir(path)]
    clips = []
    for path in lists:
        with reported_to(failures):
            clips += find_clips(
                path, tiers=tiers, video=video, layout=layout, assumed=subject.assumed, on_error=failures
            )
    if other := next((clip for clip in clips if clip.person not in (None, person)), None):
        raise click.UsageError(
            f"{other.path}: has rows for the person '{other.person}', and extract keeps one person for each "
            "video. Give the manifest to train as it is, or keep one person's rows and give --person."
        )
    found = expand_inputs(
        (path for path in inputs if path not in lists), failures, without=folder, assumed=subject.assumed
    )
    origins = _digests([*found, *(clip.path for clip in clips)], failures)
    if subject != ANYONE:  # Another choice gives another recording, which must not replace this one unasked.
        origins = {path: f"{digest} {subject}" for path, digest in origins.items()}
    paths = list(origins)
    targets = {path: folder / f"{name}.npz" for path, name in output_names(paths, folders).items()}
    names = ("left", "right") if everyone else (None,)
    sources = {for_person(target, name): path for path, target in targets.items() for name in names}
    manifest = folder / "manifest.csv"

    def labels_of(done: Container[Path]) -> bytes:
        return manifest_bytes(folder, [it._replace(path=targets[it.path]) for it in clips if it.path in done])

    def made_earlier(output: Path) -> bool:
        """Whether this same command wrote it. Anything else may be the only copy, or corrected by hand."""
        if output == manifest:
            return output.read_bytes() == labels_of({path for path in paths if targets[path].exists()})
        return _has_origin(output, origins[sources[output]])

    outputs = [*sources, *([manifest] if clips else [])]
    check_outputs(
        outputs,
        [*paths, *(it for path in lists for it in label_files(path))],
        overwrite=overwrite,
        replaceable=made_earlier,
    )

    written = []
    loaded = people_in(paths, failures, subject, everyone=everyone, jobs=jobs, scheduler=scheduler)
    for path, name, recording in loaded:
        with reported_to(failures):
            if (target := for_person(targets[path], name)) not in sources:  # A third person.
                sources[target] = path
                check_outputs([target], paths, overwrite=overwrite, replaceable=made_earlier)
            recording.save(target, origin=origins[path])
            written.append(path)
            if not recording.shows_hand:
                note_handless(path, name)
            with even_if_unread(sys.stdout):
                click.echo(printable(str(target)))
    if written:
        tell(f"Wrote {counted(len(written), 'recording')} to {folder}")
    done = set(written)
    if any(clip.path in done for clip in clips):
        write_bytes(manifest, labels_of(done))
        tell(f"Their labels are in {manifest}")
    failures.exit_if_any()


def _is_list(path: Path, request: Request, output: Path) -> bool:
    """Whether the input has labels that the names of its recordings would not keep."""
    if not os.path.isdir(path):
        return path.suffix.lower() in _LISTS
    reader, source = choose_reader(path, request)
    if reader is read_elan:  # Without --tier, ELAN files among videos may be anything.
        return bool(request.tiers)
    return reader is not read_folders and source.resolve() != output.resolve()


def _digests(paths: list[Path], failures: Failures) -> dict[Path, str]:
    """A digest of each readable clip's content. A mistyped name must not change where the others go."""
    digests = {}
    with merging(failures) as collect:
        for path in dict.fromkeys(paths):
            with reported_to(collect):
                digest = hashlib.sha256()
                for part in files_of(path):
                    with open_input(part) as file:
                        hashlib.file_digest(file, lambda digest=digest: digest)
                digests[path] = digest.hexdigest()[:32]
    return digests


def _has_origin(recording: Path, origin: str) -> bool:
    try:
        return np.array_equal(read_arrays(recording, "recording").get("origin", ""), origin)
    except SigntrellisError:
        return False

"""`signtrellis extract`: videos to recordings."""

import hashlib
import os
import sys
from collections.abc import Container
from pathlib import Path

import click
import numpy as np

from ...features.errors import SigntrellisError, reported_to
from ...features.io.archive import read_arrays
from ...features.io.files import check_outputs, open_input, write_bytes
from ..datasets import expand_inputs, find_clips
from ..datasets.manifest import manifest_bytes
from ..datasets.paths import output_names
from ..extraction import load_recordings
from ..messages import counted, printable
from . import options
from .batch import Failures, even_if_unread, note_handless, tell

_LISTS = {".csv", ".tsv", ".eaf"}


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
@options.tier_option
@options.jobs_option
@options.scheduler_option
def extract(
    inputs: tuple[Path, ...],
    folder: Path,
    overwrite: bool,
    tiers: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Turn videos into small recordings of the hands, with no picture.

    An INPUT is a video, a landmark file or a folder of them, whose structure is kept so that `train` reads
    DIR. It can also be a CSV manifest or an ELAN file, whose labels then go to DIR/manifest.csv.
    """
    failures = Failures()
    lists = [path for path in inputs if path.suffix.lower() in _LISTS and not os.path.isdir(path)]
    folders = [path for path in inputs if os.path.isdir(path)]
    clips = []
    for path in lists:
        with reported_to(failures):
            clips += find_clips(path, tiers=tiers, on_error=failures)
    found = expand_inputs((path for path in inputs if path not in lists), failures, without=folder)
    origins = _digests([*found, *(clip.path for clip in clips)], failures)
    paths = list(origins)
    targets = {path: folder / f"{name}.npz" for path, name in output_names(paths, folders).items()}
    sources = {target: path for path, target in targets.items()}
    manifest = folder / "manifest.csv"

    def labels_of(done: Container[Path]) -> bytes:
        return manifest_bytes(folder, [it._replace(path=targets[it.path]) for it in clips if it.path in done])

    def made_earlier(output: Path) -> bool:
        """Whether this same command wrote it. Anything else may be the only copy, or corrected by hand."""
        if output == manifest:
            return output.read_bytes() == labels_of({path for path in paths if targets[path].exists()})
        return _has_origin(output, origins[sources[output]])

    outputs = [*sources, *([manifest] if clips else [])]
    check_outputs(outputs, [*paths, *lists], overwrite=overwrite, replaceable=made_earlier)

    written = set()
    for recording, path in zip(load_recordings(paths, jobs=jobs, scheduler=scheduler), paths, strict=True):
        with reported_to(failures):
            if isinstance(recording, SigntrellisError):
                raise recording
            recording.save(targets[path], origin=origins[path])
            written.add(path)
            if not recording.shows_hand:
                note_handless(path)
            with even_if_unread(sys.stdout):
                click.echo(printable(str(targets[path])))
    if written:
        tell(f"Wrote {counted(len(written), 'recording')} to {folder}")
    if any(clip.path in written for clip in clips):
        write_bytes(manifest, labels_of(written))
        tell(f"Their labels are in {manifest}")
    failures.exit_if_any()


def _digests(paths: list[Path], failures: Failures) -> dict[Path, str]:
    """A digest of each readable file's content. A mistyped name must not change where the others go."""
    digests = {}
    for path in dict.fromkeys(paths):
        with reported_to(failures), open_input(path) as file:
            digests[path] = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    return digests


def _has_origin(recording: Path, origin: str) -> bool:
    try:
        return np.array_equal(read_arrays(recording, "recording").get("origin", ""), origin)
    except SigntrellisError:
        return False

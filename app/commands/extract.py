"""`signtrellis extract`: videos to recordings."""

import hashlib
import os
from pathlib import Path

import click
import numpy as np

from ...features.errors import SigntrellisError
from ...features.io.archive import read_arrays
from ...features.io.files import check_outputs, open_input, relative_name
from ...features.recording import Recording
from ..messages import counted, printable
from . import options
from .batch import Failures, note_handless, tell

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
@click.option(
    "--overwrite", is_flag=True, help="Also replace files in DIR that were not made from these inputs."
)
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
    from ..datasets import expand_inputs, find_clips
    from ..datasets.manifest import write_manifest
    from ..datasets.paths import output_names
    from ..extraction import load_recordings

    failures = Failures()
    lists = [path for path in inputs if path.suffix.lower() in _LISTS and not os.path.isdir(path)]
    folders = [path for path in inputs if os.path.isdir(path)]
    clips = []
    for path in lists:
        try:
            clips += find_clips(path, tiers=tiers, on_error=failures)
        except SigntrellisError as error:
            failures(error)
    found = expand_inputs((path for path in inputs if path not in lists), failures, without=folder)
    paths = _existing([*found, *(clip.path for clip in clips)], failures)
    targets = {path: folder / f"{name}.npz" for path, name in output_names(paths, folders).items()}
    manifest = folder / "manifest.csv"
    check_outputs([*targets.values(), *([manifest] if clips else [])], [*paths, *lists])
    if clips and manifest.exists() and not overwrite and not _lists_only(manifest, set(targets.values())):
        raise SigntrellisError(f"{manifest}: already lists other clips. Write elsewhere, or add --overwrite.")

    written = set()
    for recording, path in zip(load_recordings(paths, jobs=jobs, scheduler=scheduler), paths, strict=True):
        try:
            if isinstance(recording, SigntrellisError):
                raise recording
            _save(recording, path, targets[path], overwrite)
        except SigntrellisError as error:
            failures(error)
            continue
        written.add(path)
        if not recording.shows_hand:
            note_handless(path)
        click.echo(printable(str(targets[path])))
    if written:
        tell(f"Wrote {counted(len(written), 'recording')} to {folder}")
    if listed := [clip._replace(path=targets[clip.path]) for clip in clips if clip.path in written]:
        write_manifest(manifest, listed)
        tell(f"Their labels are in {manifest}")
    failures.exit_if_any()


def _existing(paths: list[Path], failures: Failures) -> list[Path]:
    """Each file once. A mistyped name must not change where the others are written."""
    existing = []
    for path in dict.fromkeys(paths):
        try:
            open_input(path).close()
            existing.append(path)
        except SigntrellisError as error:
            failures(error)
    return existing


def _lists_only(manifest: Path, targets: set[Path]) -> bool:
    from ..datasets import find_clips

    return all(clip.path in targets for clip in find_clips(manifest))


def _save(recording: Recording, source: Path, target: Path, overwrite: bool) -> None:
    """A take from `teach`, or another video's recording, may be the only copy: it is not replaced unasked."""
    origin = _origin(source, target)
    if target.exists() and not overwrite and not _is_replaceable(target, origin, recording):
        raise SigntrellisError(
            f"{target}: is not a recording of {source}. Write elsewhere, or add --overwrite."
        )
    recording.save(target, origin=origin)


def _is_replaceable(target: Path, origin: str, recording: Recording) -> bool:
    try:
        same_source = np.array_equal(read_arrays(target, "recording").get("origin", ""), origin)
        return same_source or Recording.load(target).fingerprint == recording.fingerprint
    except SigntrellisError:
        return False


def _origin(source: Path, target: Path) -> str:
    """Tells one source from another without giving away its name."""
    return hashlib.sha256(os.fsencode(relative_name(source, target.parent))).hexdigest()[:16]

"""Clips listed in a CSV file."""

import logging
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ...features.errors import SigntrellisError, located, reported_to
from ..messages import listed, printable
from ..tables import NoHeaderError, Row, decimal_marks, read_table, table_bytes
from .clip import Clip
from .listed_files import LIST_FOLDERS, finder_for
from .names import join_transcript, normalise_sign, split_transcript
from .paths import FileFinder, sub_folders
from .reader import Labels, Request
from .words import split_of, stated_split

_COLUMNS = {
    "path": (
        "file",
        "filename",
        "file_name",
        "file_path",
        "filepath",
        "video",
        "input",
        "video_file",
        "video_name",
        "video_path",
        "image",
        "image_path",
        "folder",
        "video_id",
        "id",
    ),
    "sign": ("label", "gloss", "word", "class"),
    "transcript": (),
    "signer": ("signer_id", "participant", "participant_id"),
    "start": ("start_time", "start_(s)"),
    "end": ("end_time", "end_(s)"),
    "split": ("subset",),
}
# As `transcribe --person all` writes them. Other tables may have a `person` column that names the signer.
_PLACE = re.compile(r"left|right|middle(-\d)?")
_REQUIRED = [("path",), ("sign", "transcript")]
# Under any other name, a table in a folder may well be a result.
_USUAL_NAMES = {"manifest", "labels", "annotations", "metadata"}


def read_manifest(path: Path, request: Request) -> Labels:
    """A clip for each row that can be used."""
    rows, finder = _rows(path)
    marks, clips = decimal_marks(rows, ("start", "end")), []
    has_splits = any(split_of(row.cells["split"]) for row in rows)
    for row in rows:
        with reported_to(request.on_error), located(row.place):
            split = stated_split(row.cells["split"]) if has_splits else None
            clips.append(_clip(row, finder, marks)._replace(split=split))
    elsewhere = "" if finder.folder == path.parent else f", with the clips in {finder.folder}"
    return Labels(clips, f"the table {path.name}{elsewhere}")


def manifests_in(folder: Path) -> list[Path]:
    """A data set's own tables, in the folder or in one like `splits`: one for each split, or one for all."""
    for place in [folder, *(it for it in sub_folders(folder) if it.name.lower() in LIST_FOLDERS)]:
        tables = [it for it in sorted(place.glob("[!.]*.[ct]sv")) if os.path.isfile(it)]
        training = [it for it in tables if split_of(it.stem) == "train"]
        if len(training) == 1 and _is_manifest(training[0]):
            return [it for it in tables if split_of(it.stem)]
        if whole := [it for it in tables if it.stem.lower() in _USUAL_NAMES and _is_manifest(it)]:
            return whole[:1]
    return []


def read_manifests(folder: Path, request: Request) -> Labels:
    """The clips of `manifests_in(folder)`, each in the split that its table is named after."""
    tables, clips, read = manifests_in(folder), [], []
    for table in tables:
        if not _is_manifest(table):  # A competition's test split has no labels.
            logging.getLogger(__name__).warning("%s: has no labels, and is left out.", printable(str(table)))
            continue
        split = split_of(table.stem) if len(tables) > 1 else None
        clips += [it._replace(split=it.split or split) for it in read_manifest(table, request).clips]
        read.append(table.relative_to(folder).as_posix())
    return Labels(clips, listed(read))


def manifest_bytes(folder: Path, clips: Sequence[Clip]) -> bytes:
    """A manifest to keep in `folder`, of `clips` that lie in or under it."""
    rows = [
        (
            clip.path.relative_to(folder).as_posix(),
            "" if clip.is_sentence else clip.signs[0],
            join_transcript(clip.signs) if clip.is_sentence else "",
            clip.signer,
            clip.start,
            clip.end,
            clip.split,
        )
        for clip in clips
    ]
    width = None if any(clip.split for clip in clips) else -1
    return table_bytes(list(_COLUMNS)[:width], (row[:width] for row in rows))


def _rows(path: Path) -> tuple[list[Row], FileFinder]:
    """The rows, and where their clips are. A table with no header is one if its first column names clips."""
    columns = _COLUMNS | {"person": ()}
    try:
        rows = read_table(path, "manifest", columns, _REQUIRED)
    except NoHeaderError:
        with suppress(SigntrellisError):
            rows = read_table(path, "manifest", columns, _REQUIRED, header=["path", "sign"])
            names = [row.cells["path"] for row in rows]
            finder = finder_for(path, names)
            # Otherwise the first row may be a header of other names, or the columns something else.
            if not any(row.has_surplus for row in rows) and (
                finder.has_clip(names[0]) or (names[0].isdigit() and any(map(finder.has_clip, names)))
            ):
                return rows, finder
        raise
    return rows, finder_for(path, [row.cells["path"] for row in rows])


def _is_manifest(path: Path) -> bool:
    try:
        rows, finder = _rows(path)
    except SigntrellisError:
        return False
    return any(
        (it.cells["sign"] or it.cells["transcript"]) and finder.has_clip(it.cells["path"]) for it in rows
    )


def _clip(row: Row, finder: FileFinder, marks: Collection[str]) -> Clip:
    row.check_width()
    cells = row.cells
    if not cells["path"]:
        raise SigntrellisError("has no path. Fill it in or remove the row.")
    signs = (normalise_sign(cells["sign"]),) if cells["sign"] else split_transcript(cells["transcript"])
    signer = normalise_sign(cells["signer"]) if cells["signer"] else None
    if not signs:
        raise SigntrellisError("has no sign or transcript. Fill it in or remove the row.")
    start, end = row.seconds("start", marks), row.seconds("end", marks)
    if end is not None and end <= (start or 0):
        raise SigntrellisError(f"ends at {end:g} s, no later than it starts. Correct the times.")
    path = finder.find_clip(cells["path"])
    place = _PLACE.fullmatch(cells["person"].lower())
    return Clip(path, signs, signer, start, end, is_sentence=not cells["sign"], person=place and place[0])

"""Clips listed in a CSV file."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ...features.errors import OnError, SigntrellisError, located, reported_to
from ..tables import Row, decimal_marks, read_table, table_bytes
from .clip import Clip
from .names import join_transcript, normalise_sign, split_transcript
from .paths import FileFinder

_COLUMNS = {
    "path": ("file", "filename", "file_name", "file_path", "video", "input"),
    "sign": ("label", "gloss"),
    "transcript": (),
    "signer": ("signer_id", "participant", "participant_id"),
    "start": ("start_time", "start_(s)"),
    "end": ("end_time", "end_(s)"),
}


def read_manifest(path: Path, on_error: OnError) -> list[Clip]:
    """A clip for each row that can be used."""
    rows = read_table(path, "manifest", _COLUMNS, required=[("path",), ("sign", "transcript")])
    finder, marks = FileFinder(path.parent), decimal_marks(rows, ("start", "end"))
    clips = []
    for row in rows:
        with reported_to(on_error), located(row.place):
            clips.append(_clip(row, finder, marks))
    return clips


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
        )
        for clip in clips
    ]
    return table_bytes(list(_COLUMNS), rows)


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
    return Clip(finder.find(cells["path"]), signs, signer, start, end, is_sentence=not cells["sign"])

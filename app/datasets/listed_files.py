"""Finding the clips that a list names without their folder or suffix, as data sets' own lists do."""

import os
from collections.abc import Sequence
from pathlib import Path

from .paths import FileFinder, sub_folders
from .words import split_of

LIST_FOLDERS = {"splits", "split", "annotations", "annotation", "labels", "metadata"}
_NAMES_TRIED = 2000
_MOST_SUB_FOLDERS = 50  # A folder with more holds clips, and not folders of clips.


def finder_for(listing: Path, names: Sequence[str]) -> FileFinder:
    """A finder in the list's own folder or, if no name is there, in the nearby one that has most of them."""
    names = names[:: -(-len(names) // _NAMES_TRIED)] if names else []
    beside = FileFinder(listing.parent)
    if any(map(beside.has_clip, names)):
        return beside
    # Splits can number their clips alike, and downloads lie beside the clips that were cut from them.
    split = split_of(listing.stem)
    folders = [it for it in nearby_folders(listing) if not split or split_of(it.name) in (None, split)]
    finders = [FileFinder(it) for it in sorted(folders, key=lambda it: "raw" in it.name.lower())]
    # `max` keeps the first of equals.
    return max([beside, *finders], key=lambda finder: sum(map(finder.has_clip, names)))


def nearby_folders(listing: Path) -> list[Path]:
    """Two levels below the list's folder or, if that is one like `splits`, below its parent."""
    folder = listing.parent
    if Path(os.path.abspath(folder)).name.lower() in LIST_FOLDERS:
        folder = Path(os.path.normpath(folder / os.pardir))
    found, level = [folder], [folder]
    for _ in range(2):
        level = [it for below in map(sub_folders, level) if len(below) <= _MOST_SUB_FOLDERS for it in below]
        found += level
    return found

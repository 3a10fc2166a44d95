"""Finding files: in folders as people keep them, and by names written on another system."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from ...features.errors import OnError, SigntrellisError, raise_error
from ...features.io.media import VIDEO_SUFFIXES
from ...features.io.stills import PICTURE_SUFFIXES
from ...features.recording import RECORDING_SUFFIXES
from ...hmm.lexicon import folded
from .names import is_hidden

CLIP_SUFFIXES = VIDEO_SUFFIXES | RECORDING_SUFFIXES | PICTURE_SUFFIXES
_BEST_FIRST = [it for kind in (VIDEO_SUFFIXES, RECORDING_SUFFIXES, PICTURE_SUFFIXES) for it in sorted(kind)]


def files_under(folder: Path, suffixes: Collection[str], on_error: OnError = raise_error) -> Iterator[Path]:
    """The files with these suffixes at any depth, `2` before `10`, without hidden ones."""

    def walk(current: Path, ancestors: frozenset[str]) -> Iterator[Path]:
        if (real := os.path.realpath(current)) in ancestors:
            return
        try:
            entries = _entries(current)
        except OSError as error:
            on_error(SigntrellisError(f"{current}: can't be listed ({error.strerror}). Check your rights."))
            return
        for name, is_folder in entries:
            if is_folder:
                yield from walk(current / name, ancestors | {real})
            elif os.path.splitext(name)[1].lower() in suffixes:
                yield current / name

    return walk(folder, frozenset())


def sub_folders(folder: Path) -> list[Path]:
    """The folders in a folder, in natural order and without hidden ones. None if it can't be listed."""
    try:
        return [folder / name for name, is_folder in _entries(folder) if is_folder]
    except OSError:
        return []


def _entries(folder: Path) -> list[tuple[str, bool]]:
    with os.scandir(folder) as listing:
        entries = [
            (it.name, os.path.isdir(it) if it.is_symlink() else it.is_dir())
            for it in listing
            if not is_hidden(it.name)
        ]
    return sorted(entries, key=lambda entry: natural_order(entry[0]))


def stem_of(clip: Path) -> str:
    """A clip's name without its suffix. A folder of frames has none, whatever dots it holds."""
    return clip.stem if clip.suffix.lower() in CLIP_SUFFIXES else clip.name


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key under which `2` comes before `10`."""
    pieces = re.split(r"([0-9]+)", folded(name))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


class FileFinder:
    """Follows paths written in a file, whatever their slashes, case and accents."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, written: str) -> Path:
        """The file that is meant or, if there is none, the path as written."""
        if os.path.exists(exact := self.folder / written):
            return exact
        path = self.folder
        for part in Path(os.path.expanduser(written.replace("\\", "/"))).parts:
            matches = [part] if os.path.exists(path / part) else self._listing(path).get(folded(part), [])
            path /= matches[0] if len(matches) == 1 else part
        return path

    def find_clip(self, written: str) -> Path:
        """As `find`, but a clip's suffix may be left out."""
        path = self.find(written)
        if os.path.exists(path):
            return path
        listing, name = self._listing(path.parent), folded(path.name)
        names = (it for suffix in _BEST_FIRST for it in listing.get(name + suffix, ()))
        return path.parent / next(names, path.name)

    def has_clip(self, written: str) -> bool:
        return bool(written) and os.path.exists(self.find_clip(written))

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for name in os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else ():
                listing.setdefault(folded(name), []).append(name)
        return self._listings[folder]


def output_names(paths: Sequence[Path], folders: Iterable[Path] = ()) -> dict[Path, Path]:
    """For each file a relative name without its suffix, that no other file gets on any system.

    Names keep the structure below the deepest folder that holds all of `paths` and `folders`.
    """
    absolute = {path: Path(os.path.abspath(path)) for path in paths}
    places = [
        *(path.parent for path in absolute.values()),
        *(os.path.abspath(it) for it in folders if it not in absolute),
    ]
    if not absolute:
        return {}
    try:
        depth = len(Path(os.path.commonpath(places)).parts)
    except ValueError:  # They lie on different drives.
        depth = 1
    relative = {path: Path(*full.parts[depth:]) for path, full in absolute.items()}
    stems = Counter(folded(str(path.with_name(stem_of(path)))) for path in relative.values())

    names, taken = {}, set()
    for path, whole in relative.items():
        # Files that differ only in their suffix keep it.
        bare = whole.with_name(stem_of(whole))
        plain = bare if stems[folded(str(bare))] == 1 else whole
        numbered = (plain.with_name(f"{plain.name}-{number}") for number in count(2))
        names[path] = next(name for name in chain([plain], numbered) if folded(str(name)) not in taken)
        taken.add(folded(str(names[path])))
    return names

"""Finding files: in folders as people keep them, and by names written on another system."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from ...features.errors import OnError, SigntrellisError, raise_error
from ...features.io.media import VIDEO_SUFFIXES
from ...features.recording import RECORDING_SUFFIXES
from ...hmm.lexicon import folded
from .names import is_hidden

CLIP_SUFFIXES = VIDEO_SUFFIXES | RECORDING_SUFFIXES


def files_under(folder: Path, suffixes: Collection[str], on_error: OnError = raise_error) -> Iterator[Path]:
    """The files with these suffixes at any depth, `2` before `10`, without hidden ones."""

    def walk(current: Path, ancestors: frozenset[str]) -> Iterator[Path]:
        if (real := os.path.realpath(current)) in ancestors:
            return
        try:
            with os.scandir(current) as listing:
                entries = sorted((it.name for it in listing if not is_hidden(it.name)), key=natural_order)
        except OSError as error:
            on_error(SigntrellisError(f"{current}: can't be listed ({error.strerror}). Check your rights."))
            return
        for path in map(current.joinpath, entries):
            if os.path.isdir(path):
                yield from walk(path, ancestors | {real})
            elif path.suffix.lower() in suffixes:
                yield path

    return walk(folder, frozenset())


def expand_inputs(
    inputs: Iterable[Path], on_error: OnError = raise_error, *, without: Path | None = None
) -> list[Path]:
    """Replace each folder by the videos and recordings in it, but for those in its sub-folder `without`."""
    paths = []
    for given in inputs:
        found = list(files_under(given, CLIP_SUFFIXES, on_error)) if os.path.isdir(given) else [given]
        if without and given.resolve() in without.resolve().parents:
            found = [path for path in found if not path.parent.resolve().is_relative_to(without.resolve())]
        if not found:
            on_error(SigntrellisError(f"{given}: holds no videos or recordings. Check the folder's name."))
        paths += found
    return paths


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sort key under which `2` comes before `10`."""
    pieces = re.split(r"([0-9]+)", folded(name))
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


class FileFinder:
    """Follows paths written in a file, whatever their slashes, case and accents."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, written: str) -> Path:
        """The file that is meant or, if there is none, the path as written."""
        if os.path.exists(exact := self._folder / written):
            return exact
        path = self._folder
        for part in Path(os.path.expanduser(written.replace("\\", "/"))).parts:
            matches = [part] if os.path.exists(path / part) else self._listing(path).get(folded(part), [])
            path /= matches[0] if len(matches) == 1 else part
        return path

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
    places = [*(path.parent for path in absolute.values()), *map(os.path.abspath, folders)]
    if not absolute:
        return {}
    try:
        depth = len(Path(os.path.commonpath(places)).parts)
    except ValueError:  # They lie on different drives.
        depth = 1
    relative = {path: Path(*full.parts[depth:]) for path, full in absolute.items()}
    stems = Counter(folded(str(path.with_suffix(""))) for path in relative.values())

    names, taken = {}, set()
    for path, whole in relative.items():
        # Files that differ only in their suffix keep it.
        plain = whole.with_suffix("") if stems[folded(str(whole.with_suffix("")))] == 1 else whole
        numbered = (plain.with_name(f"{plain.name}-{number}") for number in count(2))
        names[path] = next(name for name in chain([plain], numbered) if folded(str(name)) not in taken)
        taken.add(folded(str(names[path])))
    return names

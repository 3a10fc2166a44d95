"""The clips under a folder. Numbered pictures or `.npy` files are each a held pose, or together one clip."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...features.errors import OnError, SigntrellisError, raise_error
from ...features.io.assumed import USUAL, Assumed
from ...features.io.npy import read_frames
from ...features.io.stills import in_frame_order, is_array, is_picture
from ..messages import counted, printable
from .paths import CLIP_SUFFIXES, files_under
from .words import is_container, is_signer, split_of

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FramesConfig:
    """When a folder of numbered files counts as one clip."""

    least_frames: int = 6  # Where the folder's name is not a take's,
    most_frames: int = 200  # and the most that one sign has.
    most_change: float = 0.8  # From one frame to the next, over the change between distant frames.
    folders_judged: int = 5


_CONFIG = FramesConfig()


def clips_under(folder: Path, assumed: Assumed = USUAL, on_error: OnError = raise_error) -> list[Path]:
    """The files and the folders of frames at any depth. A given frame rate makes numbered files frames."""
    files_in: dict[Path, list[Path]] = defaultdict(list)
    for file in files_under(folder, CLIP_SUFFIXES, on_error):
        files_in[file.parent].append(file)
    files_in = {parent: _richest(files) for parent, files in files_in.items()}

    clips = set()
    for is_kind, noun in (is_array, ".npy file"), (is_picture, "picture"):
        ordered = {parent: in_frame_order(files) for parent, files in files_in.items() if is_kind(files[0])}
        numbered = {parent: files for parent, files in ordered.items() if files}
        if not numbered or _are_whole_clips(numbered):
            continue
        example = next(iter(numbered))
        others = f" and {counted(len(numbered) - 1, 'other folder')}" if len(numbered) > 1 else ""
        if assumed.fps or _are_frames(folder, numbered):
            clips |= numbered.keys()
            reading = "the frames of one clip. For held poses, give the files themselves, or --layout"
        else:
            reading = "held poses. If they are the frames of one clip, give its rate with --fps"
        _log.warning("%s", printable(f"{example}{others}: the numbered {noun}s were read as {reading}."))
    return [it for parent, files in files_in.items() for it in ([parent] if parent in clips else files)]


def expand_inputs(
    inputs: Iterable[Path],
    on_error: OnError = raise_error,
    *,
    without: Path | None = None,
    assumed: Assumed = USUAL,
) -> list[Path]:
    """Replace each folder by the clips in it, but for those in its sub-folder `without`."""
    paths = []
    for given in inputs:
        found = clips_under(given, assumed, on_error) if os.path.isdir(given) else [given]
        if without and given.resolve() in without.resolve().parents:
            found = [path for path in found if not path.parent.resolve().is_relative_to(without.resolve())]
        if not found:
            on_error(SigntrellisError(f"{given}: holds no videos or recordings. Check the folder's name."))
        paths += found
    return paths


def _richest(files: list[Path]) -> list[Path]:
    """Beside a video, pictures are its thumbnails and arrays its landmarks. Beside arrays, their source."""
    arrays = list(filter(is_array, files))
    return [it for it in files if not is_array(it) and not is_picture(it)] or arrays or files


def _spread(items: Sequence[Path], count: int) -> list[Path]:
    return list(items[:: -(-len(items) // count)])


def _are_whole_clips(numbered: dict[Path, list[Path]]) -> bool:
    for files in map(numbered.__getitem__, _spread(list(numbered), _CONFIG.folders_judged)):
        try:
            if is_array(files[0]) and len(read_frames(files[0])) > 1:
                return True
        except SigntrellisError:
            continue  # It is reported when it is loaded.
    return False


def _are_frames(root: Path, numbered: dict[Path, list[Path]]) -> bool:
    """One answer for all the folders, from their names and then from a sample of their content."""
    named_as_takes = _are_takes(root, list(numbered), arrays=is_array(next(iter(numbered.values()))[0]))
    votes = []
    for folder in _spread(list(numbered), _CONFIG.folders_judged):
        files = numbered[folder]
        # As video tools number frames. A camera's IMG_4711 doesn't start at the beginning.
        is_dump = bool(re.search(r"frame|(?<!\d)0+[01](?!\d)", files[0].stem, re.I))
        is_short = len(files) <= _CONFIG.most_frames
        if named_as_takes:
            votes.append(is_array(files[0]) or ((is_short or is_dump) and _change(files) is not None))
        else:
            may_be_clip = (is_short or is_dump) if folder == root else (is_short and is_dump)
            change = _change(files) if may_be_clip and len(files) >= _CONFIG.least_frames else None
            votes.append(change is not None and change < _CONFIG.most_change)
    return 2 * sum(votes) > len(votes)


def _are_takes(root: Path, folders: Sequence[Path], *, arrays: bool) -> bool:
    """Whether the folders are named like `hello/0` or `hello_1`, and so not after their sign alone."""
    names = [Path(os.path.abspath(folder)).name for folder in folders]
    parents = [it.parent for it in folders if root in it.parent.parents and not split_of(it.parent.name)]
    under_labels = len(set(parents)) > 1 and not any(
        is_signer(it.name) or is_container(it.name) for it in parents
    )
    repeats, stems = Counter(names), Counter(name.rstrip("0123456789") for name in set(names))

    def is_take(name: str) -> bool:
        stem = name.rstrip("0123456789")
        if stem == name:
            return under_labels and repeats[name] == 1 and bool(re.search("[0-9]", name))
        return under_labels or (arrays if not stem else len(stems) > 1 and stems[stem] > 1)

    return 2 * sum(map(is_take, names)) > len(names)


def _change(files: Sequence[Path]) -> float | None:
    """How much neighbours differ, over how much distant files do. None if they can't be one clip's frames."""
    if is_array(files[0]):
        read = read_frames
    else:
        from ...features.io.pictures import thumbnail as read
    places = np.unique(np.linspace(0, len(files) - 2, 6).astype(int))
    try:
        pairs = [(read(files[place]), read(files[place + 1])) for place in places]
    except SigntrellisError:
        return None
    if len({it.shape for pair in pairs for it in pair}) > 1:
        return None
    these, following = np.nan_to_num(np.array(pairs, float)).swapaxes(0, 1)
    distant = np.abs(these - np.roll(these, len(these) // 2, axis=0)).mean()
    return float(np.abs(these - following).mean() / distant) if distant else 1.0

"""Files of one moment: a photo or one frame's landmarks. Alone it is a held pose; numbered, it is a frame."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..errors import SigntrellisError
from .media import is_video

PICTURE_SUFFIXES = frozenset({".bmp", ".heic", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"})
"""HEIC can't be decoded, but a phone's photos should get a message and not be passed over."""
HELD_SECONDS = 1.0
"""For how long a still counts as held."""


def is_picture(path: str | Path) -> bool:
    return Path(path).suffix.lower() in PICTURE_SUFFIXES


def is_array(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".npy"


def is_filmed(path: str | Path) -> bool:
    """Whether it has to be tracked: a video, a photo, or a folder whose frames are pictures."""
    try:
        return is_picture(frame_files(path)[0]) if os.path.isdir(path) else is_video(path) or is_picture(path)
    except SigntrellisError:
        return False


def files_of(clip: Path) -> list[Path]:
    """A folder's frames, or the file itself."""
    return frame_files(clip) if os.path.isdir(clip) else [clip]


def in_frame_order(files: Sequence[Path]) -> list[Path]:
    """The files by their numbers. Empty unless the names differ in one number and in nothing else."""
    pieces = [re.split("([0-9]+)", file.name.lower()) for file in files]
    if len(set(map(len, pieces))) != 1:
        return []
    varying = [place for place, column in enumerate(zip(*pieces, strict=True)) if len(set(column)) > 1]
    if len(varying) != 1 or varying[0] % 2 == 0:
        return []
    return [file for _, file in sorted(zip((int(it[varying[0]]) for it in pieces), files, strict=True))]


def frame_files(folder: str | Path) -> list[Path]:
    """The numbered `.npy` files of a folder or, if it has none, its numbered pictures."""
    try:
        files = [Path(folder, name) for name in os.listdir(folder) if not name.startswith(".")]
    except OSError as error:
        raise SigntrellisError(f"{folder}: can't be listed ({error.strerror}). Check your rights.") from error
    stills = list(filter(is_array, files)) or list(filter(is_picture, files))
    if frames := stills if len(stills) == 1 else in_frame_order(stills):
        return frames
    raise SigntrellisError(
        f"{folder}: is a folder, but not of numbered frames such as 1.jpg and 2.jpg. Name a file."
    )

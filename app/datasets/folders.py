"""Clips sorted into one folder for each sign: `DATA/<sign>/<clip>`."""

import logging
import os
from pathlib import Path

from ...features.errors import OnError, located, reported_to
from .clip import Clip
from .names import folder_sign, is_hidden
from .paths import CLIP_SUFFIXES, files_under, natural_order

_log = logging.getLogger(__name__)


def read_sign_folders(data: Path, on_error: OnError) -> list[Clip]:
    """The clips directly in each of `data`'s folders. Files beside those folders are ignored."""
    clips, notes = [], []
    for folder in map(data.joinpath, sorted(os.listdir(data), key=natural_order)):
        if is_hidden(folder.name) or not os.path.isdir(folder):
            continue
        paths = list(files_under(folder, CLIP_SUFFIXES, on_error))
        own = [path for path in paths if path.parent == folder]
        # A deeper folder could be a session, another sign or discarded takes.
        if deeper := len(paths) - len(own):
            notes.append(
                f"{folder}: {deeper} of its clips lie in sub-folders, and are left out. Move them up."
            )
        elif not own:
            notes.append(f"{folder}: holds no videos or recordings, so this sign is left out.")
        with reported_to(on_error), located(folder):
            clips += [Clip(path, (folder_sign(folder.name),)) for path in own]
    for note in notes if clips else ():
        _log.warning(note)
    return clips

"""Labelled clips, from sign folders, CSV manifests and ELAN tiers."""

from .clip import Clip
from .loading import find_clips, label_files, load_clips
from .names import folder_sign, known_sign, normalise_sign, sign_folder, split_transcript
from .paths import expand_inputs

__all__ = [
    "Clip",
    "expand_inputs",
    "find_clips",
    "folder_sign",
    "known_sign",
    "label_files",
    "load_clips",
    "normalise_sign",
    "sign_folder",
    "split_transcript",
]

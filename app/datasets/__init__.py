"""Labelled clips, from sign folders, CSV manifests and ELAN tiers."""

from .clip import Clip
from .loading import find_clips, label_files, load_clips, read_sign_folders
from .names import folder_sign, known_sign, normalise_sign, sign_folder, split_transcript
from .paths import expand_inputs

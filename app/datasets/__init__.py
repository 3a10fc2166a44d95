"""Labelled clips, from folders, file names, manifests, WLASL's index and ELAN tiers."""

from .clip import Clip
from .finding import find_clips, label_files
from .folders import read_sign_folders
from .loading import load_clips
from .names import folder_sign, known_sign, normalise_sign, sign_folder, split_transcript
from .sources import expand_inputs
from .splits import evaluation_clips, training_clips

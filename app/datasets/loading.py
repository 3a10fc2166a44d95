"""From DATA, in any of its forms, to labelled recordings."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from ...features.errors import OnError, SigntrellisError, located, raise_error, reported_to
from ...features.io.media import is_video
from ...features.recording import Recording
from ...features.tracker.subject import ANYONE, Subject
from ...hmm.lexicon import folded
from ..extraction import load_recordings
from ..types import BACKGROUND, Example
from .clip import Clip
from .elan import read_elan
from .manifest import read_manifest
from .names import folder_sign, is_hidden
from .paths import CLIP_SUFFIXES, files_under, natural_order

_log = logging.getLogger(__name__)
_LAYOUT = (
    "Put clips in a folder for each sign, like DATA/hello/1.mp4, or list them in a CSV with path and sign."
)
_END_SLACK_SECONDS = 1


def find_clips(data: str | Path, *, tiers: Sequence[str] = (), on_error: OnError = raise_error) -> list[Clip]:
    """The labelled clips of sign folders, a CSV manifest or ELAN files' `tiers`. There is at least one."""
    data = Path(data)
    if os.path.isdir(data):
        clips = _read_folder(data, tiers, on_error)
    elif not os.path.exists(data):
        raise SigntrellisError(f"{data}: no such folder or file. Check the name.")
    elif data.suffix.lower() == ".eaf":
        clips = read_elan(data, tiers, on_error)
    elif data.suffix.lower() in CLIP_SUFFIXES:
        raise SigntrellisError(f"{data}: is a single clip, with no label. {_LAYOUT}")
    else:
        clips = read_manifest(data, on_error)
    if not clips:
        raise SigntrellisError(f"{data}: has no labelled clips. {_LAYOUT}")
    _note_case_twins(data, clips)
    return clips


def load_clips(
    clips: Sequence[Clip],
    *,
    subject: Subject = ANYONE,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    on_error: OnError = raise_error,
) -> list[tuple[Clip, Example]]:
    """Each readable clip with its example, in order. A file is read once, however many clips it holds."""
    places_in: dict[Path, list[int]] = {}
    for place, clip in enumerate(clips):
        places_in.setdefault(clip.path, []).append(place)
    examples = {}
    recordings = load_recordings(
        list(places_in), subject=subject, jobs=jobs, scheduler=scheduler, progress=progress
    )
    if progress and not any(map(is_video, places_in)):
        # Tracking has a bar of its own.
        recordings = tqdm(
            recordings, "Reading", len(places_in), leave=False, disable=None, delay=2, unit=" files"
        )
    for recording, places in zip(recordings, places_in.values(), strict=True):
        if isinstance(recording, SigntrellisError):
            on_error(recording)
            continue
        recording = recording.from_start()
        for place in places:
            clip = clips[place]
            with reported_to(on_error):
                examples[place] = Example(_cut(recording, clip), clip.signs, clip.signer, clip.name)
    return [(clips[place], examples[place]) for place in sorted(examples)]


def label_files(data: Path) -> list[Path]:
    """The files that DATA's labels may come from."""
    return [data / "train.csv", *_elan_files(data)] if os.path.isdir(data) else [data]


def read_sign_folders(data: Path, on_error: OnError) -> list[Clip]:
    """The clips laid out as `data/<sign>/<clip>`. Files beside those folders are ignored."""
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


def _read_folder(data: Path, tiers: Sequence[str], on_error: OnError) -> list[Clip]:
    if not tiers:
        if clips := read_sign_folders(data, on_error):
            if any(os.path.exists(clip.path.with_suffix(".eaf")) for clip in clips):
                _log.warning(
                    "%s: its folders' names are taken as the signs. To use its ELAN files, add --tier.", data
                )
            return clips
        # As Kaggle's asl-signs unpacks.
        if os.path.isfile(data / "train.csv"):
            return read_manifest(data / "train.csv", on_error)
    clips = []
    for path in _elan_files(data):
        with reported_to(on_error):
            clips += read_elan(path, tiers, on_error)
    return clips


def _elan_files(folder: Path) -> list[Path]:
    return list(files_under(folder, {".eaf"}, on_error=lambda _: None))


def _note_case_twins(data: Path, clips: Sequence[Clip]) -> None:
    spellings = {BACKGROUND: BACKGROUND}
    for sign in dict.fromkeys(sign for clip in clips for sign in clip.signs):
        if (first := spellings.setdefault(folded(sign), sign)) != sign:
            _log.warning(
                "%s: '%s' and '%s' count as two signs. If they are one, spell them alike.", data, first, sign
            )


def _cut(recording: Recording, clip: Clip) -> Recording:
    if clip.start is None and clip.end is None:
        return recording
    cut = recording.between(*clip.span)
    extent = f"{recording.time[-1]:.1f} s"
    if not len(cut):
        raise SigntrellisError(
            f"{clip.name}: holds no frame; the file lasts {extent}. Give the times in seconds from its start."
        )
    if clip.end is not None and clip.end > recording.time[-1] + _END_SLACK_SECONDS:
        _log.warning("%s: ends after the file, which lasts %s. Are the times in seconds?", clip.name, extent)
    return cut

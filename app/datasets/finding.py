"""From DATA, in any of its forms, to labelled clips: choosing the reader, and saying what it found."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...features.errors import ArgumentError, OnError, SigntrellisError, raise_error
from ...features.io.assumed import USUAL, Assumed
from ...hmm.lexicon import folded
from ..messages import counted, listed, printable
from ..types import BACKGROUND
from .clip import Clip
from .elan import elan_files, read_elan
from .faults import merging
from .folders import ADVICE, has_sign_folders, read_folders
from .layout import read_layout
from .manifest import manifests_in, read_manifest, read_manifests
from .paths import CLIP_SUFFIXES, sub_folders
from .reader import Labels, Reader, Request
from .wlasl import is_wlasl_index, read_wlasl

_log = logging.getLogger(__name__)
_FILE_READERS: dict[str, Reader] = {".eaf": read_elan, ".json": read_wlasl}


def find_clips(
    data: str | Path,
    *,
    tiers: Sequence[str] = (),
    video: str | None = None,
    layout: str | None = None,
    assumed: Assumed = USUAL,
    on_error: OnError = raise_error,
) -> list[Clip]:
    """The labelled clips of a folder, a manifest, a WLASL index or ELAN files. There is at least one.

    A warning of the logger says how the labels were read. See `Request` for the options.
    """
    data, tiers = Path(data), [tiers] if isinstance(tiers, str) else tiers
    if not isinstance(tiers, Sequence) or not all(isinstance(it, str) for it in [*tiers, video or ""]):
        raise ArgumentError("tiers must be a list of names, and video a part of a name.")
    with merging(on_error) as collect:
        request = Request(tiers, video, layout, assumed, collect)
        reader, source = choose_reader(data, request)
        labels = reader(source, request)
    if not labels.clips:
        raise SigntrellisError(f"{data}: has no labelled clips. {ADVICE}")
    _log.warning("%s", printable(_described(labels)))
    if reader is read_folders and elan_files(data):
        _log.warning("%s: to use its ELAN files instead, add --tier.", printable(str(data)))
    _note_case_twins(data, labels.clips)
    return labels.clips


def choose_reader(data: Path, request: Request) -> tuple[Reader, Path]:
    """The reader of `data`, and the file or folder to give it."""
    if not os.path.exists(data):
        raise SigntrellisError(f"{data}: no such folder or file. Check the name.")
    if not os.path.isdir(data):
        if data.suffix.lower() in CLIP_SUFFIXES:
            raise SigntrellisError(f"{data}: is a single clip, with no label. {ADVICE}")
        return _FILE_READERS.get(data.suffix.lower(), read_manifest), data
    if request.layout is not None:
        return read_layout, data
    if request.tiers:
        return read_elan, data
    if has_sign_folders(data):
        return read_folders, data
    for folder in _lists_folders(data):
        if indexes := _wlasl_indexes(folder):
            if len(indexes) > 1:
                raise SigntrellisError(f"{data}: holds {listed([it.name for it in indexes])}. Name one.")
            return read_wlasl, indexes[0]
        if manifests_in(folder):
            return read_manifests, folder
    return read_elan if elan_files(data) else read_folders, data


def label_files(data: Path) -> list[Path]:
    """The files that DATA's labels may come from."""
    if not os.path.isdir(data):
        return [data]
    lists = [it for folder in _lists_folders(data) for it in (*manifests_in(folder), *_wlasl_indexes(folder))]
    return [*lists, *elan_files(data)]


def _lists_folders(data: Path) -> list[Path]:
    """The folder, and the lone folder that an archive may have unpacked in it."""
    inner = sub_folders(data)
    return [data, *inner] if len(inner) == 1 else [data]


def _wlasl_indexes(folder: Path) -> list[Path]:
    files = (it for it in sorted(folder.glob("[!.]*.json")) if os.path.isfile(it) and os.access(it, os.R_OK))
    return list(filter(is_wlasl_index, files))


def _described(labels: Labels) -> str:
    clips = labels.clips
    signs = list(dict.fromkeys(sign for clip in clips for sign in clip.signs))
    signers = list(dict.fromkeys(clip.signer for clip in clips if clip.signer))
    splits = Counter(clip.split for clip in clips if clip.split)
    facts = [f"{counted(len(clips), 'clip')} of {counted(len(signs), 'sign')} ({listed(signs, 4)})"]
    facts += [f"by {counted(len(signers), 'signer')} ({listed(signers, 3)})"] if signers else []
    facts += (
        [f"split into {', '.join(f'{n} {split}' for split, n in splits.items())}"] if len(splits) > 1 else []
    )
    return f"Labels from {labels.source}: {', '.join(facts)}."


def _note_case_twins(data: Path, clips: Sequence[Clip]) -> None:
    spellings = {BACKGROUND: BACKGROUND}
    for sign in dict.fromkeys(sign for clip in clips for sign in clip.signs):
        if (first := spellings.setdefault(folded(sign), sign)) != sign:
            _log.warning(
                "%s: '%s' and '%s' count as two signs. If they are one, spell them alike.", data, first, sign
            )

"""Clips annotated on the tiers of ELAN files."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...features.errors import OnError, SigntrellisError, located, reported_to
from ..messages import counted, listed, printable
from .clip import Clip
from .eaf import Document, read_eaf
from .elan_videos import Videos
from .faults import merged
from .names import normalise_sign
from .paths import files_under
from .reader import Labels, Request

_MOST_TIERS_NAMED = 30


def elan_files(folder: Path) -> list[Path]:
    return list(files_under(folder, {".eaf"}, on_error=lambda _: None))


def read_elan(data: Path, request: Request) -> Labels:
    """A clip for each annotation on the requested tiers, or on a file's only tier, of a file or a folder."""
    is_folder, documents = os.path.isdir(data), []
    for path in elan_files(data) if is_folder else [data]:
        with reported_to(request.on_error):
            documents.append(read_eaf(path))
    _check_choice(data, documents, request.tiers)

    videos = Videos(data if is_folder else data.parent, request.video)
    clips, used, notes = [], {}, []
    for document in documents:
        chosen = [it for it in dict.fromkeys(request.tiers or document.annotated) if it in document.annotated]
        notes += [f"{document.path}: has no tier '{it}'." for it in request.tiers if it not in document.tiers]
        # Most corpora are annotated only in part.
        if not chosen and all(it in document.tiers for it in request.tiers):
            notes.append(f"{document.path}: has no annotations to read, and is left out.")
        own = _clips_of(document, chosen, videos, request.on_error)
        if len({it.path for it in own}) < len({it.signer for it in own} - {None}):
            notes.append(
                f"{document.path}: several signers share one video, and one person is tracked in it. "
                "If they are in view together, read one signer's tiers at a time, with --person."
            )
        clips += own
        used |= dict.fromkeys(chosen)
    for note, _ in merged(notes):
        logging.getLogger(__name__).warning("%s", printable(note))
    names = list(dict.fromkeys(clip.path.name for clip in clips))
    tiers = listed([repr(tier) for tier in used], 4)
    return Labels(clips, f"{tiers} in {counted(len(documents), 'ELAN file')}, on {listed(names, 2)}")


def _check_choice(data: Path, documents: Sequence[Document], tiers: Sequence[str]) -> None:
    """Ask for --tier once, however many files there are."""
    annotated = Counter(tier for document in documents for tier in document.annotated)
    if documents and not annotated:
        raise SigntrellisError(f"{data}: has no annotations. Annotate the signs in ELAN first.")
    is_open = annotated.keys().isdisjoint(tiers) if tiers else any(len(it.annotated) > 1 for it in documents)
    if documents and is_open:
        names = listed([repr(tier) for tier, _ in annotated.most_common()], _MOST_TIERS_NAMED)
        raise SigntrellisError(
            f"{data}: has annotations on the tiers {names}. Choose among them with --tier."
        )


def _clips_of(document: Document, chosen: Sequence[str], videos: Videos, on_error: OnError) -> list[Clip]:
    clips: list[Clip] = []
    lost: dict[str, SigntrellisError] = {}
    for tier in map(document.tiers.__getitem__, chosen):
        try:
            video, origin = videos.of(document, tier)
        except SigntrellisError as error:
            lost[str(error)] = error
            continue
        on_other_tiers = defaultdict(list)
        for clip in clips:
            on_other_tiers[clip[:3]].append(clip)
        for (start, end), values in tier.values.items():
            with reported_to(on_error), located(f"{document.path}, tier '{tier.name}', '{values[0]}'"):
                if start is None or end is None or end <= start:
                    raise SigntrellisError("has no times of its own. Align it in ELAN.")
                signs = tuple(map(normalise_sign, values))
                times = (start + origin) / 1000, (end + origin) / 1000
                clip = Clip(video, signs, tier.participant, *times, is_sentence=len(signs) > 1)
                # A two-handed sign is glossed on both hands' tiers.
                if not any(map(clip.overlaps, on_other_tiers[clip[:3]])):
                    clips.append(clip)
    for error in lost.values():
        on_error(error)
    return clips

"""Clips annotated on the tiers of ELAN files."""

import logging
import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ...features.errors import OnError, SigntrellisError, located, reported_to
from ...features.io.files import open_input
from .clip import Clip
from .names import normalise_sign
from .paths import CLIP_SUFFIXES, FileFinder

_log = logging.getLogger(__name__)

Span = tuple[int | None, int | None]
"""Start and end in milliseconds; None where ELAN has not aligned them."""


def read_elan(path: Path, tiers: Sequence[str], on_error: OnError) -> list[Clip]:
    """A clip for each annotation on `tiers`, or on the file's only tier if none is named."""
    document, annotated = _parse(path)
    chosen = [tier for tier in tiers if tier in annotated] if tiers else list(annotated)
    if not annotated:
        raise SigntrellisError(f"{path}: has no annotations. Annotate the signs in ELAN first.")
    if not chosen or (not tiers and len(chosen) > 1):
        raise SigntrellisError(
            f"{path}: has annotations on the tiers {', '.join(map(repr, annotated))}. "
            "Choose among them with --tier."
        )
    for tier in tiers:
        if tier not in document.get_tier_names():
            _log.warning("%s: has no tier '%s'.", path, tier)
    media, origin = _linked_media(path, document.media_descriptors)

    clips: list[Clip] = []
    for tier in chosen:
        signer = document.get_parameters_for_tier(tier).get("PARTICIPANT", "").strip() or None
        on_other_tiers = defaultdict(list)
        for clip in clips:
            on_other_tiers[clip.signs, clip.signer].append(clip)
        for (start, end), values in annotated[tier].items():
            with reported_to(on_error), located(f"{path}, tier '{tier}'"):
                if start is None or end is None or end <= start:
                    raise SigntrellisError(f"'{values[0]}' has no times of its own. Align it in ELAN.")
                signs = tuple(map(normalise_sign, values))
                times = (start + origin) / 1000, (end + origin) / 1000
                clip = Clip(media, signs, signer, *times, is_sentence=len(signs) > 1)
                # A two-handed sign is glossed on both hands' tiers.
                if not any(map(clip.overlaps, on_other_tiers[signs, signer])):
                    clips.append(clip)
    return clips


def _parse(path: Path) -> tuple[Any, dict[str, dict[Span, list[str]]]]:
    """The document, and the values of its tiers that have any. Subdivisions share their parent's span."""
    import pympi

    open_input(path).close()
    annotated: dict[str, dict[Span, list[str]]] = {}
    try:
        document = pympi.Eaf(os.path.abspath(path), suppress_version_warning=True)
        for tier in document.get_tier_names():
            for start, end, value, *_ in document.get_annotation_data_for_tier(tier):
                if value.strip():
                    annotated.setdefault(tier, {}).setdefault((start, end), []).append(value)
        for media in document.media_descriptors:
            media["TIME_ORIGIN"] = int(media.get("TIME_ORIGIN") or 0)
    except Exception as error:  # pympi raises plain Exception, and whatever a missing attribute causes.
        raise SigntrellisError(
            f"{path}: is damaged or not an ELAN file. Open and save it in ELAN."
        ) from error
    return document, annotated


def _linked_media(path: Path, descriptors: Sequence[dict[str, Any]]) -> tuple[Path, int]:
    """The first linked video that is found, and the millisecond at which the annotations' clock starts."""
    finder = FileFinder(path.parent)
    found = []
    for media in descriptors:
        links = [media.get("RELATIVE_MEDIA_URL") or "", _url_path(media.get("MEDIA_URL") or "")]
        # Corpora are moved from the machine they were annotated on.
        links.append(posixpath.basename(links[1]))
        candidates = (finder.find(spelling) for link in links for spelling in (link, unquote(link)))
        if video := next(filter(_is_clip, candidates), None):
            found.append((video, media["TIME_ORIGIN"]))
    if len(found) > 1:
        _log.warning("%s: links several videos. Only the first, %s, is used.", path, found[0][0].name)
    if found:
        return found[0]
    namesakes = (finder.find(path.stem + suffix) for suffix in sorted(CLIP_SUFFIXES))
    if namesake := next(filter(_is_clip, namesakes), None):
        return namesake, descriptors[0]["TIME_ORIGIN"] if descriptors else 0
    raise SigntrellisError(
        f"{path}: its video was not found. Put it beside this file, as {path.stem}.mp4 or the like."
    )


def _url_path(url: str) -> str:
    """The path of a `file:` URL on this machine. Another host's is never contacted."""
    local = url.removeprefix("file:").lstrip("/\\")
    return local if local[1:2] == ":" else f"/{local}"


def _is_clip(path: Path) -> bool:
    return path.suffix.lower() in CLIP_SUFFIXES and os.path.isfile(path)

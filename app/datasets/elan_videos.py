"""Which linked video shows a tier's signer, and where that video is now."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath

from ...features.errors import SigntrellisError
from ...features.io.media import is_video
from ...features.io.stills import PICTURE_SUFFIXES
from ...hmm.lexicon import folded
from ..messages import printable
from .eaf import Document, Link, Tier
from .paths import CLIP_SUFFIXES, FileFinder, files_under
from .words import is_signer

_SUFFIXES = CLIP_SUFFIXES - PICTURE_SUFFIXES
_HANDS = {"l", "r", "lh", "rh", "left", "right"}  # In a tier's name these are hands, not seats.


class Videos:
    """The videos of the ELAN files in or under `folder`. Corpora are moved from where they were annotated."""

    def __init__(self, folder: Path, named: str | None = None) -> None:
        """`named` is part of the name of the video to use, where a file links several."""
        self._folder, self._named = folder, named

    def of(self, document: Document, tier: Tier) -> tuple[Path, int]:
        """The video of the tier's signer, and its millisecond at which the annotations' clock starts."""
        return self._first_of(document, self._links_of(document, tier))

    def _first_of(self, document: Document, links: Sequence[Link]) -> tuple[Path, int]:
        for link in links:
            if video := self._locate(document.path, link):
                return video, link.origin
        # A video named after the ELAN file could show anyone, if there are several cameras.
        origin = links[0].origin if links else 0
        if len(links) == len(document.links) and (
            namesake := self._locate(document.path, Link([document.path.name], origin))
        ):
            return namesake, origin
        raise SigntrellisError(
            f"{document.path}{f' ({links[0].name})' if links else ''}: its video was not found. "
            "Put it beside the ELAN file, or give a folder that holds both."
        )

    def all_of(self, document: Document) -> dict[Path, int]:
        """Each linked video that is found, whoever it shows, and its millisecond as for `of`."""
        links = self._named_links(document)
        videos = [(self._locate(document.path, link), link) for link in links]
        if not (found := {video: link.origin for video, link in videos if video}):
            return dict([self._first_of(document, links)])
        for name in (link.name for video, link in videos if not video):
            logging.getLogger(__name__).warning(
                "%s", printable(f"{document.path}: {name} was not found, and is left out.")
            )
        return found

    def _named_links(self, document: Document) -> list[Link]:
        named = [link for link in document.links if folded(self._named or "") in folded(link.name)]
        if document.links and not named:
            raise SigntrellisError(f"{document.path}: links no video with '{self._named}' in its name.")
        return named

    def _links_of(self, document: Document, tier: Tier) -> list[Link]:
        links = self._named_links(document)
        if self._named and links:
            return links
        own, others = _names_of(document, tier)
        theirs = [link for name in others for link in _mentioning(links, name)]
        for name in own:
            if alone := [link for link in _mentioning(links, name) if link not in theirs]:
                return alone
        # Where every name has the signer's, as `S1` and `S1_S2` do, the one without another's is theirs.
        rest = [link for link in links if link not in theirs] if len(links) > 1 else links
        if len(rest) == 1 and any(_count(rest[0], name) for name in own):
            return rest
        signers = {document.tiers[name].participant for name in document.annotated}
        is_alone = len(signers) == 1 and (None not in signers or len(document.annotated) == 1)
        if not theirs and (is_alone or len(links) < 2):
            return links
        raise SigntrellisError(
            f"{document.path} ({', '.join(link.name for link in links)}): no name says which of its videos "
            f"shows the signer of '{tier.name}'. Give part of that video's name with --video."
        )

    def _locate(self, eaf: Path, link: Link) -> Path | None:
        finder = FileFinder(eaf.parent)
        written = [*link.paths, *(PurePosixPath(it).name for it in link.paths)]
        if beside := next(filter(_is_clip, map(finder.find, written)), None):
            return beside
        wanted = PurePosixPath(folded(link.paths[-1]))

        def likeness(path: Path) -> tuple[int, int, bool, bool]:
            parts = [folded(part) for part in path.parent.parts]
            shared = _shared(parts[::-1], wanted.parent.parts[::-1])
            return _shared(path.parts, eaf.parts), shared, folded(path.name) == wanted.name, is_video(path)

        # Sessions often name their videos alike, so one that lies with other ELAN files is theirs.
        found = [
            path
            for path in self._by_stem.get(wanted.stem, [])
            if likeness(path)[1] or not self._is_anothers(path, eaf)
        ]
        found.sort(key=likeness, reverse=True)
        is_tied = len(found) > 1 and likeness(found[0]) == likeness(found[1])
        return found[0] if found and not (is_tied and found[0].parent != found[1].parent) else None

    def _is_anothers(self, video: Path, eaf: Path) -> bool:
        branch = Path(*video.parts[: _shared(video.parts, eaf.parts) + 1])
        return branch in self._annotated_folders

    @cached_property
    def _files(self) -> list[Path]:
        return list(files_under(self._folder, _SUFFIXES | {".eaf"}, on_error=lambda _: None))

    @cached_property
    def _annotated_folders(self) -> set[Path]:
        return {folder for it in self._files if it.suffix.lower() == ".eaf" for folder in it.parents}

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        """By stem, since videos are converted, or replaced by their landmarks."""
        paths = defaultdict(list)
        for path in filter(_is_clip, self._files):
            paths[folded(path.stem)].append(path)
        return paths


def _names_of(document: Document, tier: Tier) -> tuple[list[str], set[str]]:
    """What a video's name may call the tier's signer, surest first, and what it may call the others."""

    def words(tier: Tier) -> list[str]:
        return [it for it in re.split(r"[\W_]+", tier.name) if it and it.lower() not in _HANDS]

    strangers = [it for it in document.tiers.values() if it.participant not in (None, tier.participant)]
    shared = {word for it in strangers for word in words(it)}
    own = [*filter(None, [tier.participant]), *(word for word in words(tier) if word not in shared)]
    codes = {word for it in document.tiers.values() for word in words(it) if is_signer(word)}
    others = {str(it.participant) for it in strangers} | (
        codes if any(map(is_signer, words(tier))) else set()
    )
    return own, others.difference(own)


def _mentioning(links: Sequence[Link], name: str) -> list[Link]:
    """The links whose names have `name` where others' don't."""
    counts = [_count(link, name) for link in links]
    least = min(counts) if len(counts) > 1 else 0
    return [link for link, count in zip(links, counts, strict=True) if count > least]


def _count(link: Link, name: str) -> int:
    """How often the link's name has `name` as whole words and numbers: `S1` is not in `S12`."""
    words, wanted = (re.findall(r"[^\W\d_]+|\d+", folded(it)) for it in (PurePosixPath(link.name).stem, name))
    return sum(words[at : at + len(wanted)] == wanted for at in range(len(words))) if wanted else 0


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """How many parts the two have in common at their start."""
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _is_clip(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and os.path.isfile(path)

"""The tiers and the linked videos of an ELAN file.

pympi is not used here: it refuses files that lack what the schema makes optional.
"""

import posixpath
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from ...features.errors import SigntrellisError
from ...features.io.files import kind_of, open_input

Span = tuple[int | None, int | None]
"""Start and end in milliseconds; None where ELAN has not aligned them."""


class Tier(NamedTuple):
    name: str
    participant: str | None
    values: dict[Span, list[str]]
    """Those that are not empty. Subdivisions with no times of their own share their parent's span."""


class Link(NamedTuple):
    """A linked video."""

    paths: list[str]
    """Each way to read its addresses, the relative one first."""
    origin: int
    """The millisecond of the video at which the annotations' clock starts."""

    @property
    def name(self) -> str:
        return posixpath.basename(self.paths[-1])


class Document(NamedTuple):
    path: Path
    tiers: dict[str, Tier]
    links: list[Link]

    @property
    def annotated(self) -> list[str]:
        return [name for name, tier in self.tiers.items() if tier.values]


def read_eaf(path: Path) -> Document:
    with open_input(path) as file:
        try:
            root = ElementTree.parse(file).getroot()
            if root.tag != "ANNOTATION_DOCUMENT":
                raise ValueError
            links = [_link(it) for it in root.iterfind("HEADER/MEDIA_DESCRIPTOR")]
            videos = [it for it in links if it.paths and kind_of(it.name) != "a sound file"]
            return Document(path, _tiers(root), videos)
        except (ElementTree.ParseError, LookupError, ValueError, RecursionError) as error:
            raise SigntrellisError(
                f"{path}: is damaged or not an ELAN file. Open and save it in ELAN."
            ) from error


def _tiers(root: ElementTree.Element) -> dict[str, Tier]:
    times = {
        slot.attrib["TIME_SLOT_ID"]: int(slot.attrib["TIME_VALUE"]) if "TIME_VALUE" in slot.attrib else None
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
    }
    annotations = {it.attrib["ANNOTATION_ID"]: it for it in root.iterfind("TIER/ANNOTATION/*")}

    def span(annotation: ElementTree.Element) -> Span:
        if parent := annotation.get("ANNOTATION_REF"):
            return span(annotations[parent])
        return times[annotation.attrib["TIME_SLOT_REF1"]], times[annotation.attrib["TIME_SLOT_REF2"]]

    tiers = {}
    for element in root.iterfind("TIER"):
        tier = Tier(element.attrib["TIER_ID"], element.get("PARTICIPANT", "").strip() or None, {})
        tiers[tier.name] = tier
        for annotation in element.iterfind("ANNOTATION/*"):
            if (value := annotation.findtext("ANNOTATION_VALUE", "")).strip():
                tier.values.setdefault(span(annotation), []).append(value)
    return tiers


def _link(media: ElementTree.Element) -> Link:
    written = [
        media.get("RELATIVE_MEDIA_URL", "").removeprefix("file:/"),
        _url_path(media.get("MEDIA_URL", "")),
    ]
    paths = [it.replace("\\", "/") for link in written if link.strip("/") for it in (link, unquote(link))]
    return Link(paths, int(media.get("TIME_ORIGIN") or 0))


def _url_path(url: str) -> str:
    """The path of a `file:` URL on this machine. Another host's is never contacted."""
    local = url.removeprefix("file:").lstrip("/\\")
    return local if local[1:2] == ":" else f"/{local}"

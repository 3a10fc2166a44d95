"""Adding tiers to an ELAN file, or to a new one.

The XML is edited in place, because a library that models the format rewrites what it does not know.
"""

import mimetypes
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import (
    Element,
    ParseError,
    SubElement,
    TreeBuilder,
    XMLParser,
    indent,
    parse,
    tostring,
)

from ...features.errors import SigntrellisError
from ...features.io.files import open_input, relative_name, write_bytes
from ...features.io.media import is_video
from ..messages import printable

_AUTHOR = "signtrellis"
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
# The schema's order of the elements that we add, and of all that come before them.
_ORDER = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")
_ASSOCIATION = "Symbolic_Association"
_LAST_ID = "lastUsedAnnotationId"
_INDENT = "    "


class Annotation(NamedTuple):
    """Times are in seconds from the video's start."""

    start: float
    end: float
    value: str
    detail: str


class Tier(NamedTuple):
    """Annotations in order of time. Their details go on a tier below, named `details`."""

    name: str
    details: str
    annotations: Sequence[Annotation]
    whose: str | None = None
    """A person or a camera. It is added to both names, and is the tiers' participant."""
    origin: int = 0
    """The millisecond of the video at which the ELAN file's clock starts."""

    @property
    def names(self) -> list[str]:
        return [f"{it}-{self.whose}" if self.whose else it for it in (self.name, self.details)]


def write_elan(path: Path, tiers: Sequence[Tier], source: Path) -> None:
    """Write a copy of the ELAN file `source` with these tiers added, or a new file for the video `source`.

    If a name is taken, all the new tiers get a number, so that nothing that was there changes.
    """
    document = _parse(source) if source.suffix.lower() == ".eaf" else _new_document(source, path.parent)
    taken = {tier.get("TIER_ID") for tier in document.iter("TIER")}
    names = [name for tier in tiers for name in tier.names]
    suffix = next(it for it in _suffixes() if taken.isdisjoint(_text(name + it) for name in names))
    timed = _linguistic_type(document, _AUTHOR, TIME_ALIGNABLE="true")
    tied = _linguistic_type(document, f"{_AUTHOR}-detail", CONSTRAINTS=_ASSOCIATION, TIME_ALIGNABLE="false")
    if document.find(f"CONSTRAINT[@STEREOTYPE='{_ASSOCIATION}']") is None:
        _insert(
            document,
            Element(
                "CONSTRAINT", DESCRIPTION="One annotation for each of the parent's", STEREOTYPE=_ASSOCIATION
            ),
        )

    (header,), (slots,) = document.findall("HEADER"), document.findall("TIME_ORDER")
    if (last_id := header.find(f"PROPERTY[@NAME='{_LAST_ID}']")) is None:
        _insert(header, last_id := Element("PROPERTY", NAME=_LAST_ID), len(header), 2)
    # Annotations, time slots and links share one space of ids.
    ids = [value for it in document.iter() for name, value in it.items() if name.endswith("_ID")]
    number = _highest([*ids, f"a{(last_id.text or '').strip()}"], "a")
    slot_numbers = count(_highest(ids, "ts") + 1)
    for tier in tiers:
        name, details = (_text(it + suffix) for it in tier.names)
        common = {"ANNOTATOR": _AUTHOR} | ({"PARTICIPANT": _text(tier.whose)} if tier.whose else {})
        parent = Element("TIER", common, LINGUISTIC_TYPE_REF=timed, TIER_ID=name)
        child = Element("TIER", common, LINGUISTIC_TYPE_REF=tied, PARENT_REF=name, TIER_ID=details)
        spans = milliseconds((it[:2] for it in tier.annotations), tier.origin)
        for place, *span in spans:
            references, (_, _, value, detail) = {}, tier.annotations[place]
            for side, time in enumerate(span, 1):
                slot = references[f"TIME_SLOT_REF{side}"] = f"ts{next(slot_numbers)}"
                _insert(slots, Element("TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time)), len(slots), 2)
            _annotate(parent, "ALIGNABLE_ANNOTATION", number + 1, value, references)
            _annotate(child, "REF_ANNOTATION", number + 2, detail, {"ANNOTATION_REF": f"a{number + 1}"})
            number += 2
        _insert(document, parent)
        _insert(document, child)
    # ELAN numbers its next annotation from this.
    last_id.text = str(number)
    write_bytes(path, tostring(document, "UTF-8", xml_declaration=True).replace(b"\r", b"&#13;") + b"\n")


def milliseconds(spans: Iterable[tuple[float, float]], origin: int = 0) -> Iterator[tuple[int, int, int]]:
    """The place, start and end of each span that is not over by `origin`. None is empty or overlaps."""
    end = 0
    for place, span in enumerate(spans):
        first, last = (round(seconds * 1000) - origin for seconds in span)
        if first >= 0 or last > 0:
            start = max(first, end)
            end = max(last, start + 1)
            yield place, start, end


def _parse(path: Path) -> Element:
    parser = XMLParser(target=TreeBuilder(insert_comments=True, insert_pis=True))
    with open_input(path) as file:
        try:
            document = parse(file, parser).getroot()
            if [len(document.findall(tag)) for tag in ("HEADER", "TIME_ORDER")] != [1, 1]:
                raise ParseError
        except (ParseError, ValueError) as error:
            raise SigntrellisError(
                f"{path}: is damaged or not an ELAN file. Open and save it in ELAN."
            ) from error
    return document


def _new_document(source: Path, folder: Path) -> Element:
    date = datetime.now(UTC).isoformat(timespec="seconds")
    schema = {_SCHEMA: "http://www.mpi.nl/tools/elan/EAFv2.8.xsd"}
    document = Element("ANNOTATION_DOCUMENT", schema, AUTHOR=_AUTHOR, DATE=date, FORMAT="2.8", VERSION="2.8")
    header = SubElement(document, "HEADER", TIME_UNITS="milliseconds")
    if is_video(source):
        relative = _text(relative_name(source, folder))
        SubElement(
            header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=source.resolve().as_uri(),
            MIME_TYPE=mimetypes.guess_type(source.name)[0] or "video/*",
            RELATIVE_MEDIA_URL=relative if relative.startswith("../") else f"./{relative}",
        )
    SubElement(document, "TIME_ORDER")
    indent(document, _INDENT)
    return document


def _suffixes() -> Iterator[str]:
    return chain([""], (f"-{number}" for number in count(2)))


def _highest(ids: Iterable[str], prefix: str) -> int:
    return max((int(found[1]) for it in ids if (found := re.fullmatch(f"{prefix}([0-9]+)", it))), default=0)


def _linguistic_type(document: Element, name: str, **attributes: str) -> str:
    """The name of a type with exactly these attributes, which is added unless an earlier run added it."""
    known = {it.get("LINGUISTIC_TYPE_ID"): it.attrib for it in document.iter("LINGUISTIC_TYPE")}
    choices = (
        {"GRAPHIC_REFERENCES": "false", "LINGUISTIC_TYPE_ID": name + it, **attributes} for it in _suffixes()
    )
    chosen = next(it for it in choices if known.get(it["LINGUISTIC_TYPE_ID"], it) == it)
    if chosen["LINGUISTIC_TYPE_ID"] not in known:
        _insert(document, Element("LINGUISTIC_TYPE", chosen))
    return chosen["LINGUISTIC_TYPE_ID"]


def _annotate(tier: Element, tag: str, number: int, value: str, references: dict[str, str]) -> None:
    annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, {"ANNOTATION_ID": f"a{number}"} | references)
    SubElement(annotation, "ANNOTATION_VALUE").text = _text(value)


def _insert(parent: Element, element: Element, place: int | None = None, level: int = 1) -> None:
    """Add an indented element, by default after the last one that the schema puts no later."""
    if place is None:
        earlier = _ORDER[: _ORDER.index(element.tag) + 1]
        place = 1 + max(index for index, it in enumerate(parent) if it.tag in earlier)
    indent(element, _INDENT, level)
    line = "\n" + _INDENT * level
    if place:
        element.tail, parent[place - 1].tail = parent[place - 1].tail, line
    else:
        element.tail, parent.text = line.removesuffix(_INDENT), line
    parent.insert(place, element)


def _text(value: str) -> str:
    """Without the characters that XML can't hold."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(value))

"""Transcripts as files: subtitles, ELAN, CSV and annotated video."""

import html
import mimetypes
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...features.io.files import atomic_path, relative_name, write_bytes
from ...features.io.media import is_video
from ...features.tracker.subject import ANYONE, Subject
from ..messages import printable
from ..tables import table_bytes
from ..types import Detection
from .sinks import rounded

# SRT has no escapes. An invisible word joiner keeps players from reading a name as a tag or a line break.
_SRT_MARKUP = re.compile(r"<(?=.*>)|\{(?=.*\})|\\|--(?=>)")
_WORD_JOINER = "\u2060"


class Transcript(NamedTuple):
    source: Path
    """The video or recording."""
    detections: Sequence[Detection]
    person: str | None = None
    """Whose signs these are, when each person has a transcript."""
    subject: Subject = ANYONE


def write_csv(path: Path, *transcripts: Transcript) -> None:
    """Relative inputs are named from the file's folder, so that it is also a manifest."""
    header = [
        "input",
        "sign",
        "start",
        "end",
        "confidence",
        *["person"] * any(it.person for it in transcripts),
    ]
    rows = [
        (str(source) if source.is_absolute() else relative_name(source, path.parent), *it[:4], person)
        for source, detections, person, _ in transcripts
        for it in map(rounded, detections)
    ]
    write_bytes(path, table_bytes(header, [row[: len(header)] for row in rows]))


def _write_subtitles(path: Path, transcript: Transcript) -> None:
    import pysubs2

    kind, subtitles = path.suffix.lower().removeprefix("."), pysubs2.SSAFile()
    for start, end, sign, _ in _cues(transcript):
        text = html.escape(sign, quote=False) if kind == "vtt" else sign
        subtitles.append(pysubs2.SSAEvent(start, end, _SRT_MARKUP.sub(rf"\g<0>{_WORD_JOINER}", text)))
    write_bytes(path, subtitles.to_string(kind, keep_ssa_tags=True).encode())


def _write_elan(path: Path, *transcripts: Transcript) -> None:
    import pympi

    document = pympi.Eaf(author="signtrellis")
    document.remove_tier("default")
    document.add_linguistic_type("association", constraints="Symbolic_Association", timealignable=False)
    for transcript in transcripts:
        person = transcript.person
        signs, below = (f"{tier}-{person}" if person else tier for tier in ("signs", "confidence"))
        document.add_tier(signs, part=person, ann="signtrellis")
        document.add_tier(below, ling="association", parent=signs, part=person, ann="signtrellis")
        confidences = document.tiers[below][1]
        for start, end, sign, confidence in _cues(transcript):
            document.add_annotation(signs, start, end, sign)
            # pympi's add_ref_annotation would search all earlier annotations for the parent.
            parent = f"a{document.maxaid}"
            confidences[document.generate_annotation_id()] = (parent, f"{confidence:.2f}", None, None)
    document.properties = [("lastUsedAnnotationId", document.maxaid)]
    source = transcripts[0].source
    if is_video(source):
        relative = printable(relative_name(source, path.parent))
        document.add_linked_file(
            source.resolve().as_uri(),
            relpath=relative if relative.startswith("../") else f"./{relative}",
            mimetype=mimetypes.guess_type(source.name)[0] or "video/*",
        )
    with atomic_path(path) as scratch:
        document.to_file(scratch)


def _write_video(path: Path, transcript: Transcript) -> None:
    from .video import write_annotated_video

    write_annotated_video(path, *transcript)


def _cues(transcript: Transcript) -> Iterator[tuple[int, int, str, float]]:
    """Start and end in milliseconds, sign and confidence. No cue is empty or overlaps another."""
    end = 0
    for detection in transcript.detections:
        start = max(round(detection.start * 1000), end)
        end = max(round(detection.end * 1000), start + 1)
        yield start, end, printable(detection.sign), detection.confidence


FOR_SEVERAL_PEOPLE = (".eaf", ".csv")
"""The formats whose writers take the transcripts of several people."""
WRITERS: dict[str, Callable[..., None]] = {
    **dict.fromkeys((".srt", ".vtt"), _write_subtitles),
    ".eaf": _write_elan,
    ".csv": write_csv,
    **dict.fromkeys((".mp4", ".mov", ".mkv"), _write_video),
}
"""How to write a transcript, by the file's suffix."""

"""Transcripts as files: subtitles, ELAN, CSV and annotated video."""

import html
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...features.io.files import relative_name, write_bytes
from ...features.tracker.subject import ANYONE, Subject
from ..datasets.footage import Footage
from ..messages import printable
from ..tables import table_bytes
from ..types import Detection
from .elan import Annotation, Tier, milliseconds, write_elan
from .sinks import rounded

if TYPE_CHECKING:
    from .unnamed import Unnamed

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
    unnamed: Sequence["Unnamed"] | None = None
    """The rest of the signing, if it was looked for."""
    footage: Footage | None = None
    """How the source was given, which may be through an ELAN file."""

    @property
    def whose(self) -> str | None:
        """What tells it from the other transcripts of one input: its camera and its person."""
        return "-".join(filter(None, [self.footage and self.footage.camera, self.person])) or None


def name_in_table(source: Path, table: Path) -> str:
    """Relative inputs are named from the table's folder, as in a manifest."""
    return str(source) if source.is_absolute() else relative_name(source, table.parent)


def write_csv(path: Path, *transcripts: Transcript) -> None:
    """The file is also a manifest."""
    header = [
        "input",
        "sign",
        "start",
        "end",
        "confidence",
        *["person"] * any(it.person for it in transcripts),
    ]
    rows = [
        (name_in_table(source, path), *it[:4], person)
        for source, detections, person, *_ in transcripts
        for it in map(rounded, detections)
    ]
    write_bytes(path, table_bytes(header, [row[: len(header)] for row in rows]))


def _write_subtitles(path: Path, transcript: Transcript) -> None:
    import pysubs2

    kind, subtitles = path.suffix.lower().removeprefix("."), pysubs2.SSAFile()
    for place, start, end in milliseconds((it.start, it.end) for it in transcript.detections):
        sign = printable(transcript.detections[place].sign)
        text = html.escape(sign, quote=False) if kind == "vtt" else sign
        subtitles.append(pysubs2.SSAEvent(start, end, _SRT_MARKUP.sub(rf"\g<0>{_WORD_JOINER}", text)))
    write_bytes(path, subtitles.to_string(kind, keep_ssa_tags=True).encode())


def _write_elan(path: Path, *transcripts: Transcript) -> None:
    tiers = []
    for transcript in transcripts:
        shared = transcript.whose, transcript.footage.origin if transcript.footage else 0
        named = [
            Annotation(it.start, it.end, it.sign, f"{it.confidence:.2f}") for it in transcript.detections
        ]
        tiers.append(Tier("signs", "confidence", named, *shared))
        if transcript.unnamed is not None:
            others = [
                Annotation(start, end, "?", ", ".join(f"{sign} {chance:.2f}" for sign, chance in guesses))
                for start, end, guesses in transcript.unnamed
            ]
            tiers.append(Tier("unnamed", "guesses", others, *shared))
    first = transcripts[0]
    write_elan(path, tiers, first.footage.given if first.footage else first.source)


def _write_video(path: Path, transcript: Transcript) -> None:
    from .video import write_annotated_video

    write_annotated_video(
        path, transcript.source, transcript.detections, transcript.person, transcript.subject
    )


FOR_SEVERAL_PEOPLE = (".eaf", ".csv")
"""The formats whose writers take the transcripts of several people."""
WRITERS: dict[str, Callable[..., None]] = {
    **dict.fromkeys((".srt", ".vtt"), _write_subtitles),
    ".eaf": _write_elan,
    ".csv": write_csv,
    **dict.fromkeys((".mp4", ".mov", ".mkv"), _write_video),
}
"""How to write a transcript, by the file's suffix."""

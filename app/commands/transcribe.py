"""`signtrellis transcribe`: all the signs in a video, with their times."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any, Literal

import click

from ...features.errors import located, reported_to
from ...features.io.assumed import Assumed
from ...features.io.files import check_outputs
from ...features.recording import Recording
from ...features.tracker.subject import Crop, Side, Subject
from ..datasets import known_sign, split_transcript
from ..datasets.footage import find_footage, with_footage
from ..messages import clock, printable
from ..outputs import JsonLines
from ..outputs.transcripts import FOR_SEVERAL_PEOPLE, WRITERS, Transcript, write_csv
from ..types import Detection, Hand
from . import options
from .batch import Failures, even_if_unread, for_person, recognised, tell
from .output_plan import NAME, plan_outputs


@click.command()
@options.inputs_argument
@options.model_option
@click.option(
    "--output",
    "-o",
    "outputs",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),
    help="Also write subtitles (.srt, .vtt), ELAN (.eaf), a table (.csv) or an annotated video (.mp4, .mov, "
    f".mkv). {NAME} stands for the input's name. May be repeated.",
)
@options.overwrite_option
@options.grammar_option
@click.option("--align", "text", metavar="TEXT", help="Find the times of these signs, in this order.")
@options.hand_option
@options.sensitivity_option
@options.video_option
@options.people_option
@options.crop_option
@options.fps_option
@options.aspect_option
@options.jobs_option
@options.json_option
def transcribe(
    inputs: tuple[Path, ...],
    model_name: str,
    outputs: tuple[Path, ...],
    overwrite: bool,
    grammar_spec: str | None,
    text: str | None,
    hand: Hand,
    sensitivity: float,
    video: str | None,
    person: Side | Literal["all"] | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Find all the signs in a video, with their times.

    An INPUT is a video, a recording, a folder of them or an ELAN file. With an ELAN file, -o FILE.eaf
    writes a copy with the signs on new tiers.
    """
    if text is not None and (grammar_spec is not None or not text.strip()):
        raise click.UsageError("--align takes the signs that the video holds, and no --grammar.")

    from ..outputs.unnamed import unnamed_stretches
    from ..recognition.alignment import align_recording
    from ..recognition.decoder import transcribe_recording
    from ..recognition.grammars import load_grammar
    from ..teaching.lookup import locate_model, open_model

    failures = Failures()
    footage = find_footage(inputs, Assumed(fps), video, failures)
    paths, given = [it.path for it in footage], [it.given for it in footage]
    tables, own = plan_outputs(outputs, given, WRITERS)
    protected = [*paths, *given, locate_model(model_name), grammar_spec]
    everyone, subject = person == "all", Subject(None if person == "all" else person, crop, fps, aspect)
    places = ("left", "right") if everyone else (None,)
    planned = dict.fromkeys(
        _file_for(name, Transcript(it.path, [], place, footage=it))
        for it in footage
        for name in own[it.given]
        for place in places
    )
    check_outputs(chain(tables, planned), protected, overwrite=overwrite)
    model = open_model(model_name)
    grammar = None if grammar_spec is None else load_grammar(grammar_spec, model)
    with located("--align"):
        signs = [known_sign(name, model.signs) for name in split_transcript(text or "")]

    if signs:
        recognise = partial(align_recording, model, signs=signs, hand=hand)
    else:
        recognise = partial(transcribe_recording, model, grammar=grammar, hand=hand, sensitivity=sensitivity)
    annotates = not signs and any(it.suffix.lower() == ".eaf" for it in outputs)
    recognise = partial(
        _with_unnamed, recognise, partial(unnamed_stretches, model, hand=hand) if annotates else None
    )
    transcripts = []
    results = with_footage(
        footage, recognised(paths, recognise, failures, subject, everyone=everyone, jobs=jobs)
    )
    has_groups = everyone or any(it.camera for it in footage)
    # With nothing to group, each input is written at once, and not when the next one is done.
    for group in (
        (list(it) for _, it in groupby(results, lambda it: it[0].given)) if has_groups else zip(results)
    ):
        people = [
            Transcript(it.path, named, name, subject, unnamed, it) for it, name, (named, unnamed) in group
        ]
        transcripts += people
        with even_if_unread(sys.stdout) if outputs else nullcontext():
            for transcript in people:
                (_print_json if as_json else _print_table)(transcript)
        for pattern in own[group[0][0].given]:
            for name, shared in groupby(people, partial(_file_for, pattern)):
                with reported_to(failures):
                    if name not in planned:  # A third person's.
                        check_outputs([name], protected, overwrite=overwrite)
                    WRITERS[name.suffix.lower()](name, *shared)
                    tell(f"Wrote {name}")
    for name in tables if transcripts else ():
        with reported_to(failures):
            write_csv(name, *transcripts)
            tell(f"Wrote {name}")
    failures.exit_if_any()


def _with_unnamed(
    recognise: Callable[[Recording], list[Detection]],
    find_unnamed: Callable[..., Any] | None,
    recording: Recording,
) -> tuple[list[Detection], Any]:
    named = recognise(recording)
    return named, find_unnamed(recording, named) if find_unnamed else None


def _file_for(name: Path, transcript: Transcript) -> Path:
    return name if name.suffix.lower() in FOR_SEVERAL_PEOPLE else for_person(name, transcript.whose)


def _print_json(transcript: Transcript) -> None:
    lines = JsonLines(transcript.source, emitted=False, person=transcript.person)
    for detection in transcript.detections:
        lines.send(detection)


def _print_table(transcript: Transcript) -> None:
    click.echo(printable(str(transcript.source)) + (f" ({transcript.person})" if transcript.person else ""))
    for sign, start, end, confidence, _ in transcript.detections:
        times = click.style(f"{clock(start):>9} - {clock(end)}  {confidence:4.0%}", dim=True)
        click.echo(f"{times}  {click.style(printable(sign), bold=True)}")
    if not transcript.detections:
        click.echo(click.style("  no signs", dim=True))

"""`signtrellis transcribe`: all the signs in a video, with their times."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Literal

import click

from ...features.errors import located, reported_to
from ...features.io.assumed import Assumed
from ...features.io.files import check_outputs
from ...features.tracker.subject import Crop, Side, Subject
from ...hmm.lexicon import folded
from ..datasets import expand_inputs, known_sign, split_transcript
from ..datasets.paths import output_names
from ..messages import printable
from ..outputs import JsonLines
from ..outputs.transcripts import FOR_SEVERAL_PEOPLE, WRITERS, Transcript, write_csv
from ..types import Hand
from . import options
from .batch import Failures, even_if_unread, for_person, recognised, tell

_NAME = "{name}"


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
    f".mkv). {_NAME} stands for the input's name. May be repeated.",
)
@options.overwrite_option
@options.grammar_option
@click.option("--align", "text", metavar="TEXT", help="Find the times of these signs, in this order.")
@options.hand_option
@options.sensitivity_option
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
    person: Side | Literal["all"] | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Find all the signs in a video, with their times.

    An INPUT is a video, a recording or a folder of them.
    """
    if text is not None and (grammar_spec is not None or not text.strip()):
        raise click.UsageError("--align takes the signs that the video holds, and no --grammar.")

    from ..recognition.alignment import align_recording
    from ..recognition.decoder import transcribe_recording
    from ..recognition.grammars import load_grammar
    from ..teaching.lookup import locate_model, open_model

    failures = Failures()
    paths = expand_inputs(inputs, failures, assumed=Assumed(fps))
    tables, own = _plan_outputs(outputs, paths)
    protected = [*paths, locate_model(model_name), grammar_spec]
    everyone, subject = person == "all", Subject(None if person == "all" else person, crop, fps, aspect)
    places = ("left", "right") if everyone else (None,)
    planned = dict.fromkeys(_file_for(name, it) for name in chain(*own.values()) for it in places)
    check_outputs(chain(tables, planned), protected, overwrite=overwrite)
    model = open_model(model_name)
    grammar = None if grammar_spec is None else load_grammar(grammar_spec, model)
    with located("--align"):
        signs = [known_sign(name, model.signs) for name in split_transcript(text or "")]

    if signs:
        recognise = partial(align_recording, model, signs=signs, hand=hand)
    else:
        recognise = partial(transcribe_recording, model, grammar=grammar, hand=hand, sensitivity=sensitivity)
    transcripts = []
    results = recognised(paths, recognise, failures, subject, everyone=everyone, jobs=jobs)
    # Without a name to group by, each input is written at once, and not when the next one is done.
    for group in (list(it) for _, it in groupby(results, lambda it: it[0])) if everyone else zip(results):
        people = [Transcript(path, detections, name, subject) for path, name, detections in group]
        transcripts += people
        with even_if_unread(sys.stdout) if outputs else nullcontext():
            for transcript in people:
                (_print_json if as_json else _print_table)(transcript)
        for pattern in own[people[0].source]:
            for name, shared in groupby(people, lambda it, pattern=pattern: _file_for(pattern, it.person)):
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


def _plan_outputs(
    patterns: Sequence[Path], paths: Sequence[Path]
) -> tuple[list[Path], dict[Path, list[Path]]]:
    """The CSV files that hold all inputs, and each input's own files."""
    patterns = list(dict.fromkeys(patterns))
    if unknown := [it for it in patterns if it.suffix.lower() not in WRITERS]:
        raise click.UsageError(f"{unknown[0]}: has no known format. End its name in {', '.join(WRITERS)}.")
    tables = [it for it in patterns if it.suffix.lower() == ".csv" and _NAME not in str(it)]
    own = {
        path: [Path(str(it).replace(_NAME, str(name))) for it in patterns if it not in tables]
        for path, name in output_names(paths).items()
    }
    names = [folded(str(name)) for name in chain(tables, *own.values())]
    if len(set(names)) < len(names):
        raise click.UsageError(
            f'Each input needs a file of its own. Put {_NAME} in -o, as in "out/{_NAME}.srt".'
        )
    return tables, own


def _file_for(name: Path, person: str | None) -> Path:
    return name if name.suffix.lower() in FOR_SEVERAL_PEOPLE else for_person(name, person)


def _print_json(transcript: Transcript) -> None:
    lines = JsonLines(transcript.source, emitted=False, person=transcript.person)
    for detection in transcript.detections:
        lines.send(detection)


def _print_table(transcript: Transcript) -> None:
    click.echo(printable(str(transcript.source)) + (f" ({transcript.person})" if transcript.person else ""))
    for sign, start, end, confidence, _ in transcript.detections:
        times = click.style(f"{_clock(start):>9} - {_clock(end)}  {confidence:4.0%}", dim=True)
        click.echo(f"{times}  {click.style(printable(sign), bold=True)}")
    if not transcript.detections:
        click.echo(click.style("  no signs", dim=True))


def _clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"

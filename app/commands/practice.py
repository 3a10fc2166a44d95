"""`signtrellis practice`"""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...features.errors import SigntrellisError
from ...features.io.address import LiveSource
from ...features.io.files import check_outputs, write_bytes
from ...features.tracker.subject import Crop, Side, Subject
from ..messages import printable
from ..types import Hand
from . import options
from .batch import tell
from .webcam import source_option, window_option

if TYPE_CHECKING:
    from ..practice.coach import Review
    from ..practice.rounds import Result


@click.command(short_help="Practise signs, and be told what to change.")
@click.argument("words", metavar="[SIGN|LIST]...", nargs=-1)
@options.model_option
@source_option
@window_option
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Save the summary as a table.",
)
@options.overwrite_option
@options.hand_option
@click.option(
    "--sensitivity",
    type=click.FloatRange(0, 1),
    metavar="0..1",
    callback=options.refuse_nan,
    default=0.5,
    show_default=True,
    help="Higher lets more attempts pass; lower is stricter.",
)
@options.person_option
@options.crop_option
@options.fps_option
@options.aspect_option
@options.json_option
def practice(
    words: tuple[str, ...],
    model_name: str,
    source: LiveSource,
    window: bool,
    output: Path | None,
    overwrite: bool,
    hand: Hand,
    sensitivity: float,
    person: Side | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
    as_json: bool,
) -> None:
    """Practise each SIGN, or those in a text file LIST. With none named, some are picked.

    Watch the sign, make it, and lower your hands. You are told whether it passed, and what to change. Missed
    signs come round again. It compares you with a few recorded signers, and signs vary by region.
    """
    from ..api import Recogniser
    from ..live.session import Notices, Session
    from ..practice.coach import Coach
    from ..practice.config import PRACTICE_CONFIG
    from ..practice.rounds import Result, Round
    from ..practice.run import run_practice
    from ..practice.sign_lists import chosen_signs
    from ..tables import table_bytes
    from ..teaching.lookup import locate_model, open_model

    if output and output.suffix.lower() != ".csv":
        raise click.BadParameter("must end in .csv.", param_hint="--output")
    model, file = open_model(model_name), source if isinstance(source, Path) else None
    # Whoever was filmed could not see the verdicts, and so did not try again.
    config = replace(PRACTICE_CONFIG, tries=1) if file else PRACTICE_CONFIG
    signs = Round(chosen_signs(words, model.signs, config.signs), config, endless=bool(file))
    check_outputs([output] if output else [], [*words, file, locate_model(model_name)], overwrite=overwrite)
    coach = Coach(model, signs, partial(_report, as_json=as_json), hand, sensitivity)
    session = Session(Recogniser(None, person=person, crop=crop), [], Notices(tell))
    session.narrate = not window
    try:
        run_practice(source, Subject(person, crop, fps, aspect), coach, session, config, window=window)
    finally:
        results = signs.results()
        if tried := any(result.attempts for result in results):
            if output:
                write_bytes(output, table_bytes(Result._fields, results))
            _summarise(results, output)
    if not tried and file and not window:
        raise SigntrellisError(
            f"{file}: shows no attempt. Film the hands larger, and lower them after each sign."
        )
    if not tried:
        tell("No attempt was made.")


def _report(review: "Review", *, as_json: bool) -> None:
    target, passed, score, faults, _ = review.verdict
    advice = [it.text for it in review.advice]
    if as_json:
        fields = {"target": target, "passed": passed, "score": round(score, 4), "faults": faults}
        click.echo(json.dumps(fields | {"advice": advice}))
    else:
        click.echo(printable(". ".join([f"{target}: {'passed' if passed else 'not yet'}", *advice]) + "."))


def _summarise(results: "list[Result]", output: Path | None) -> None:
    from ..practice.rounds import headline, outcome

    tell()
    tell(headline(results))
    width = max(len(result.sign) for result in results)
    for result in results:
        tell(f"  {result.sign:{width}}  {outcome(result)}{result.faults and f'; work on: {result.faults}'}")
    if output:
        tell(f"Wrote {output}")

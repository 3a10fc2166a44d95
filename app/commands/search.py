"""`signtrellis search`: where one example's sign occurs in long footage."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...features.errors import located, reported_to
from ...features.io.files import check_outputs
from ...features.tracker.subject import Crop, Side, Subject
from ..datasets.footage import Footage, find_footage, with_footage
from ..extraction import load_recording
from ..messages import clock, printable
from ..types import DEFAULT_HITS
from . import options
from .batch import Failures, even_if_unread, recognised, tell
from .output_plan import NAME, plan_outputs

if TYPE_CHECKING:
    from ..searching.results import Found
    from ..searching.shortlist import Excerpt

_FILE = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("query", type=_FILE)
@options.inputs_argument
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=DEFAULT_HITS,
    show_default=True,
    metavar="N",
    help="How many places to list.",
)
@click.option(
    "--start",
    type=click.FloatRange(min=0),
    default=0,
    metavar="SECONDS",
    help="Where the sign begins in QUERY.",
)
@click.option(
    "--end", type=click.FloatRange(min=0), default=math.inf, metavar="SECONDS", help="Where it ends."
)
@click.option(
    "--output",
    "-o",
    "outputs",
    metavar="FILE",
    multiple=True,
    type=_FILE,
    help=f"Also write a table (.csv) or an ELAN tier (.eaf). {NAME} is the input's name. May be repeated.",
)
@click.option(
    "--report", metavar="FILE.html", type=_FILE, help="Write a page on which each place plays beside QUERY."
)
@options.overwrite_option
@options.video_option
@options.person_option
@options.crop_option
@options.fps_option
@options.aspect_option
@options.jobs_option
@options.json_option
def search(
    query: Path,
    inputs: tuple[Path, ...],
    top: int,
    start: float,
    end: float,
    outputs: tuple[Path, ...],
    report: Path | None,
    overwrite: bool,
    video: str | None,
    person: Side | None,
    crop: Crop | None,
    fps: float | None,
    aspect: float | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Find where the sign in one clip occurs in other footage.

    QUERY is a clip of the sign. An INPUT is a video, a recording, a folder of them or an ELAN file. The
    likeliest places come first. Nothing needs training.
    """
    from ..searching.query import Query
    from ..searching.ranking import budget_for, ranked
    from ..searching.results import WRITERS, Found, is_report, write_csv, write_report
    from ..searching.shortlist import excerpts_of

    failures, subject = Failures(), Subject(person, crop, fps, aspect)
    footage = find_footage(inputs, subject.assumed, video, failures)
    paths, given = [it.path for it in footage], [it.given for it in footage]
    tables, own = plan_outputs(outputs, given, WRITERS)
    check_outputs(chain(tables, *own.values()), [query, *paths, *given], overwrite=overwrite)
    check_outputs(
        [report] if report else [], [query, *paths, *given], overwrite=overwrite, replaceable=is_report
    )
    # A person and a crop belong to the footage. They hold for the example only if it is cut from that.
    is_searched = query.resolve() in {it.resolve() for it in paths}
    example = load_recording(query, subject if is_searched else Subject(fps=fps, aspect=aspect)).from_start()
    with located(query):
        wanted = Query(example, start, end)
    searched: list[Footage] = []

    def excerpts() -> Iterator[list["Excerpt"]]:
        first_pass = partial(excerpts_of, wanted, budget_for(wanted, top))
        for source, _, result in with_footage(
            footage, recognised(paths, first_pass, failures, subject, jobs=jobs)
        ):
            searched.append(source)
            yield result

    hits = [Found(searched[number], *place) for number, *place in ranked(wanted, excerpts(), top)]
    if searched:
        with even_if_unread(sys.stdout) if outputs or report else nullcontext():
            (_print_json if as_json else _print_table)(hits)
    writers = {name: partial(write_csv, name, hits) for name in tables if searched}
    for source in dict.fromkeys(it.given for it in searched):
        mine, cameras = (
            [it for it in hits if it.footage.given == source],
            [it for it in searched if it.given == source],
        )
        writers |= {
            it: partial(WRITERS[it.suffix.lower()], it, mine, cameras, query.stem) for it in own[source]
        }
    if report and searched:
        writers[report] = partial(write_report, report, hits, query.name, wanted.example, subject)
    for name, write in writers.items():
        with reported_to(failures):
            write()
            tell(f"Wrote {name}")
    failures.exit_if_any()


def _print_json(hits: Sequence["Found"]) -> None:
    for footage, start, end, score in hits:
        click.echo(json.dumps({"input": str(footage.path), "start": start, "end": end, "score": score}))


def _print_table(hits: Sequence["Found"]) -> None:
    header = f"{'':4} score  {'start':>9}  {'end':>9}  input"
    click.echo(click.style(header if hits else "No hand is raised for long enough in the footage.", dim=True))
    for rank, (footage, start, end, score) in enumerate(hits, 1):
        click.echo(
            f"{rank:4} {score:5.2f}  {clock(start):>9}  {clock(end):>9}  {printable(str(footage.path))}"
        )

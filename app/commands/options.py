"""Options that several commands share, so that they read and behave the same everywhere."""

import re
from collections.abc import Callable
from pathlib import Path

import click

from ...features.io.assumed import Assumed
from ...features.tracker.subject import Crop, Subject
from ..types import DEFAULT_STARTER, STARTERS

# Whether an input exists is checked as it is read, so that one bad name doesn't stop a batch.
inputs_argument = click.argument(
    "inputs", metavar="INPUT...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)
)
model_option = click.option(
    "--model",
    "-m",
    "model_name",
    metavar="MODEL",
    default=DEFAULT_STARTER,
    show_default=True,
    help=f"A model file, a folder that you taught, or a starter: {', '.join(STARTERS)}.",
)
hand_option = click.option(
    "--hand",
    type=click.Choice(["auto", "right", "left"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="The signer's dominant hand.",
)


def refuse_nan(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    """`click.FloatRange` lets it through."""
    if value != value:
        raise click.BadParameter("must be a number.")
    return value


sensitivity_option = click.option(
    "--sensitivity",
    type=click.FloatRange(0, 1),
    metavar="0..1",
    callback=refuse_nan,
    default=0.5,
    show_default=True,
    help="Higher misses fewer signs; lower reports fewer false ones.",
)


def _parse_crop(context: click.Context, option: click.Parameter, value: str | None) -> Crop | None:
    try:
        return None if value is None else Subject(crop=tuple(map(int, value.split(",")))).crop  # pyright: ignore[reportArgumentType]
    except ValueError:
        raise click.BadParameter(
            "give X,Y,W,H in pixels: the top left corner, then the size, as in 960,400,320,320."
        ) from None


def _person_option(*choices: str, more: str = "") -> Callable:
    return click.option(
        "--person",
        type=click.Choice(choices, case_sensitive=False),
        help=f"Whom to follow, by their side of the picture{more}.  [default: the one who signs]",
    )


person_option = _person_option("left", "right")
people_option = _person_option("left", "right", "all", more=", or each person apart")
crop_option = click.option(
    "--crop", metavar="X,Y,W,H", callback=_parse_crop, help="Use only this part of the picture, in pixels."
)


def _parse_assumed(context: click.Context, option: click.Parameter, value: str | None) -> float | None:
    """A number, or a ratio such as 16:9, 640x480 or 30000/1001."""
    if value is None:
        return None
    try:
        above, below = [*re.split("[:/xX]", value, maxsplit=1), "1"][:2]
        number = float(above) / float(below)
        Assumed(**{str(option.name): number})
    except (ValueError, ZeroDivisionError):
        example = "frames a second, as in 30" if option.name == "fps" else "width and height, as in 16:9"
        raise click.BadParameter(f"give {example}.") from None
    return number


fps_option = click.option(
    "--fps",
    metavar="N",
    callback=_parse_assumed,
    help="The rate of numbered frames and of .npy files.  [default: 15; 30 for .parquet]",
)
aspect_option = click.option(
    "--aspect",
    metavar="W:H",
    callback=_parse_assumed,
    help="The picture's shape for .npy and .parquet files.  [default: by the face, or 4:3 for .npy]",
)
grammar_option = click.option(
    "--grammar",
    "grammar_spec",
    metavar="FILE|learned",
    help="Which signs may follow which: a word grammar, an ARPA file, or 'learned' in training.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace files that already exist. An input is never replaced."
)
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many processes to work with.  [default: one for each core]",
)
data_argument = click.argument("data", type=click.Path(path_type=Path, readable=False))
tier_option = click.option(
    "--tier",
    "tiers",
    metavar="NAME",
    multiple=True,
    help="The ELAN tier that holds the signs. May be repeated.",
)
video_option = click.option(
    "--video",
    metavar="TEXT",
    help="Of the videos that an ELAN file links, use the one with this in its name.",
)
layout_option = click.option(
    "--layout",
    metavar="PATTERN",
    help='Where the labels are in the clips\' paths, as in "{signer}/{sign}_*".',
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Track videos on this Dask scheduler's workers."
)
prior_option = click.option(
    "--prior",
    "prior_name",
    metavar="FILE|none",
    help="What training assumes about hands before it sees your clips.  [default: the built-in prior]",
)
encoder_option = click.option(
    "--encoder",
    type=click.Choice(["built-in", "none"], case_sensitive=False),
    help="With 'none', the model is less accurate but owes nothing to WLASL.  [default: built-in]",
)

"""`signtrellis show`"""

import json
import shutil
import sys
from cmd import Cmd
from contextlib import suppress
from pathlib import Path

import click

from ...features.errors import located
from ...features.io.files import check_outputs
from ..datasets import known_sign, normalise_sign
from ..messages import counted, printable, shell_words
from ..types import DEFAULT_STARTER, Hand
from .batch import tell
from .options import hand_option, json_option, model_option, overwrite_option


@click.command(short_help="List a model's signs, or see how one is made.")
@click.argument("sign", required=False)
@model_option
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.gif",
    help="Write the animation as a GIF, and open no window.",
)
@hand_option
@overwrite_option
@json_option
def show(
    sign: str | None, model_name: str, output: Path | None, hand: Hand, overwrite: bool, as_json: bool
) -> None:
    """List a model's signs, or animate how SIGN is made.

    The animation is the commonest way in which the model's signers made it: enough to try a sign, not a
    language lesson. In the window, Space pauses, S slows it down, and the comma and full stop step.
    """
    from ..teaching.lookup import locate_model, open_model

    if output and sign is None:
        raise click.UsageError("Name the SIGN to animate.")
    if output and output.suffix.lower() != ".gif":
        raise click.BadParameter("must end in .gif.", param_hint="--output")
    model = open_model(model_name)
    signs = sorted(model.signs, key=str.casefold)
    if sign is None:
        if as_json:
            for name in signs:
                click.echo(json.dumps({"sign": name, "examples": model.examples[name]}))
        else:
            _list(signs, model_name, model.credit)
        return

    from ..display.showcase import Animation, play, write_gif

    with located(model_name):
        sign = known_sign(normalise_sign(sign), signs)
    left_handed = hand == "left" or (hand == "auto" and model.left_handed)

    def animation(sign: str) -> Animation:
        return Animation(sign, model.demonstration(sign), left_handed=left_handed)

    if output:
        check_outputs([output], [locate_model(model_name)], overwrite=overwrite)
        write_gif(output, animation(sign))
        tell(f"Wrote {output}")
    else:
        with suppress(KeyboardInterrupt):
            play(signs, sign, animation)


def _list(signs: list[str], model_name: str, credit: str) -> None:
    """In columns for a reader; one to a line for a pipe."""
    names = [printable(sign) for sign in signs]
    if not sys.stdout.isatty():
        click.echo("\n".join(names))
        return
    click.secho(f"{model_name}: {counted(len(signs), 'sign')}\n", bold=True)
    Cmd().columnize(names, min(shutil.get_terminal_size().columns, 100))
    if credit:
        click.secho("\n" + "\n".join(map(printable, credit.splitlines())), dim=True)
    chosen = [] if model_name == DEFAULT_STARTER else ["--model", model_name]
    click.echo(printable(f"See how one is made: signtrellis show {shell_words(signs[0], *chosen)}"))

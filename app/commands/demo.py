"""`signtrellis demo`"""

import click

from .batch import tell
from .options import json_option, model_option

NEXT = """
Next:
  signtrellis show please   see how a sign is made
  signtrellis live          sign it at your webcam
  signtrellis teach hello   teach it a sign of your own"""


@click.command(short_help="Watch it work, with no camera. Start here.")
@model_option
@click.option("--window/--no-window", default=True, help="Use a window if there is a display (the default).")
@json_option
def demo(model_name: str, window: bool, as_json: bool) -> None:
    """Replay recordings of American Sign Language through the live loop. It needs no camera or download."""
    from ..live.demo import CREDIT, run_demo
    from ..outputs import JsonLines

    tell(f"Replaying American Sign Language. {CREDIT}.")
    run_demo(model_name, [JsonLines("demo", emitted=False)] if as_json else [], window=window)
    click.echo(NEXT, err=as_json)

"""Signs as lines for a reader."""

import click

from ..messages import printable
from ..outputs import Sink
from ..types import Detection


class TextLines(Sink):
    def send(self, detection: Detection) -> None:
        details = click.style(f"{detection.start:7.1f}s  {detection.confidence:4.0%}", dim=True)
        click.echo(f"{details}  {click.style(printable(detection.sign), bold=True)}")

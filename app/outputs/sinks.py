"""What a live output is, and the two that print each sign as it is recognised."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import click

from ..messages import printable
from ..types import Detection


class Sink(Protocol):
    """Takes each sign as it is recognised."""

    def send(self, detection: Detection) -> None: ...


class Actor(Sink):
    """An output that makes something happen, and so gets signs only while it is armed.

    For each sign it is called with `send`, then `hold` at every frame while a pose lasts, then `release`.
    """

    cautious = True
    """Whether it gets a sign only above the bar for acting, and after the sign's cooldown."""

    def wants(self, sign: str) -> bool:
        return True

    def send(self, detection: Detection) -> None: ...

    def hold(self, detection: Detection, now: float) -> None: ...

    def release(self, detection: Detection) -> None: ...

    def show_armed(self, armed: bool) -> None: ...

    def use(self, signs: Sequence[str]) -> None:
        """Take the model's signs: at the start, and after one was taught."""

    def start(self) -> None:
        """Called once, after the first `use`."""

    def close(self) -> None: ...


class JsonLines(Sink):
    """Prints one JSON object a line, at once. `source` is its `input`; `emitted` adds that field."""

    def __init__(self, source: str | Path | int, *, emitted: bool = True, person: str | None = None) -> None:
        self._source, self._emitted = str(source), emitted
        self._person = {"person": person} if person else {}

    def send(self, detection: Detection) -> None:
        fields = {"input": self._source, **self._person, **rounded(detection)._asdict()}
        if not self._emitted:
            del fields["emitted"]
        click.echo(json.dumps(fields))


def rounded(detection: Detection) -> Detection:
    """With times to the millisecond and the confidence to four places."""
    start, end, emitted = (round(float(it), 3) for it in (detection.start, detection.end, detection.emitted))
    return Detection(detection.sign, start, end, round(float(detection.confidence), 4), emitted)


class TextLines(Sink):
    """Signs as lines for a reader."""

    def send(self, detection: Detection) -> None:
        details = click.style(f"{detection.start:7.1f}s  {detection.confidence:4.0%}", dim=True)
        click.echo(f"{details}  {click.style(printable(detection.sign), bold=True)}")

"""What live outputs have in common, and the simplest of them."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self, TextIO

import click

from ..messages import printable
from ..types import Detection


class Sink(ABC):
    """Takes each sign as it is recognised. Use it in a `with` block."""

    @abstractmethod
    def send(self, detection: Detection) -> None: ...

    def close(self) -> None:  # noqa: B027
        """Release whatever was opened."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class JsonLines(Sink):
    """One JSON object a line, flushed at once. `source` is its `input`; `emitted` adds that field."""

    def __init__(
        self, stream: TextIO, source: str | Path | int | None = None, *, emitted: bool = True
    ) -> None:
        self._stream = stream
        self._source = None if source is None else str(source)
        self._emitted = emitted

    def send(self, detection: Detection) -> None:
        fields = {"input": self._source, **rounded(detection)._asdict()}
        if not self._emitted:
            del fields["emitted"]
        self._stream.write(json.dumps(fields) + "\n")
        self._stream.flush()


def rounded(detection: Detection) -> Detection:
    """With times to the millisecond and the confidence to four places."""
    start, end, emitted = (round(float(it), 3) for it in (detection.start, detection.end, detection.emitted))
    return Detection(detection.sign, start, end, round(float(detection.confidence), 4), emitted)


class TextLines(Sink):
    """Signs as lines for a reader."""

    def send(self, detection: Detection) -> None:
        details = click.style(f"{detection.start:7.1f}s  {detection.confidence:4.0%}", dim=True)
        click.echo(f"{details}  {click.style(printable(detection.sign), bold=True)}")

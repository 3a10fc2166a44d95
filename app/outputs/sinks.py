"""Live outputs that write each sign as it is recognised: text, JSON and Open Sound Control."""

import json
import logging
import re
from pathlib import Path
from typing import Protocol
from urllib.parse import quote

import click

from ...features.errors import SigntrellisError
from ..messages import printable
from ..types import Detection

LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(r"(?:(?:\[(?P<ipv6>[^\]]+)\]|(?P<host>[^:/\s]*)):)?(?P<port>[0-9]{1,5})")


class Sink(Protocol):
    """Takes each sign as it is recognised."""

    def send(self, detection: Detection) -> None: ...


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


class Osc(Sink):
    """Sends UDP messages to `PORT` on this machine, or to `HOST:PORT`."""

    def __init__(self, address: str | int) -> None:
        from pythonosc.udp_client import SimpleUDPClient

        parts = _ADDRESS.fullmatch(str(address).strip())
        if not parts or not 0 < int(parts["port"]) < 2**16:
            raise SigntrellisError(
                f"'{address}' is not an OSC address. Give a port, like 9000, or HOST:PORT."
            )
        host = parts["ipv6"] or parts["host"] or LOOPBACK
        # "localhost" may resolve to IPv6, on which few OSC programs listen.
        host = LOOPBACK if host.lower() == "localhost" else host
        try:
            self._client = SimpleUDPClient(host, int(parts["port"]))
        except (OSError, UnicodeError) as error:
            raise SigntrellisError(f"{address}: the OSC host can't be found. Check its name.") from error
        self._address = address
        self._failed = False

    def send(self, detection: Detection) -> None:
        sign, confidence = printable(detection.sign), float(detection.confidence)
        try:
            self._client.send_message(
                "/signtrellis/sign", [sign, confidence, float(detection.start), float(detection.end)]
            )
            # Percent-encoding leaves none of the characters that OSC reads as a pattern or a separator.
            self._client.send_message(f"/signtrellis/signs/{quote(sign, safe='')}", confidence)
        except OSError as error:
            if not self._failed:
                logging.getLogger(__name__).warning(
                    "%s: OSC messages are being lost (%s). Check the network.", self._address, error.strerror
                )
            self._failed = True

    def close(self) -> None:
        self._client.close()

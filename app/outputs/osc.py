"""Signs as Open Sound Control messages over UDP."""

import logging
import re
from urllib.parse import quote

from ...features.errors import SigntrellisError
from ..messages import printable
from ..types import Detection
from .sinks import Sink

LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(r"(?:(?:\[(?P<ipv6>[^\]]+)\]|(?P<host>[^:/\s]*)):)?(?P<port>[0-9]{1,5})")


class Osc(Sink):
    """Sends to `PORT` on this machine, or to `HOST:PORT`."""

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

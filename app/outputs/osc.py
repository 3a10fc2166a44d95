"""Open Sound Control: a message for each sign, and a stream of numbers at every step."""

import logging
import math
import re
import socket
from collections.abc import Sequence
from urllib.parse import quote

import numpy as np
from pythonosc.udp_client import SimpleUDPClient

from ...features.errors import SigntrellisError
from ...features.io.media import tick_of
from ...features.recording import Landmarks
from ..messages import printable
from ..types import Belief, Detection
from .hand_signals import HandSignals
from .sinks import Actor

LOOPBACK = "127.0.0.1"
LEAST_BELIEF = 0.05
"""Below this, no sign leads."""
_ADDRESS = re.compile(r"(?:(?:\[(?P<ipv6>[^\]]+)\]|(?P<host>[^:/\s]*)):)?(?P<port>[0-9]{1,5})")


class _Sender(Actor):
    """Sends UDP messages to `PORT` on this machine, or to `HOST:PORT`."""

    cautious = False  # The receiver gets the confidence, and can set its own bar.

    def __init__(self, address: str | int) -> None:
        parts = _ADDRESS.fullmatch(str(address).strip())
        if not parts or not 0 < int(parts["port"]) < 2**16:
            raise SigntrellisError(
                f"'{address}' is not an OSC address. Give a port, like 9000, or HOST:PORT."
            )
        host, port = parts["ipv6"] or parts["host"] or LOOPBACK, int(parts["port"])
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
            # Few OSC programs listen on IPv6. Given a name, the client would look it up for every message.
            family, *_, place = min(found, key=lambda it: it[0] != socket.AF_INET)
            scope = f"%{place[-1]}" if family == socket.AF_INET6 and place[-1] else ""
            self._client = SimpleUDPClient(f"{place[0]}{scope}", port, family=family)
        except (OSError, UnicodeError) as error:
            raise SigntrellisError(f"{address}: the OSC host can't be found. Check its name.") from error
        self._address = address
        self._failed = False

    def close(self) -> None:
        self._client.close()

    def _send(self, path: str, *values: str | float) -> None:
        try:
            self._client.send_message(path, [it if isinstance(it, str) else float(it) for it in values])
        except OSError as error:
            if not self._failed:
                logging.getLogger(__name__).warning(
                    "%s: OSC messages are being lost (%s). Check the network.", self._address, error.strerror
                )
            self._failed = True


class Osc(_Sender):
    """Sends each sign, and the start and release of a held pose."""

    _holding = False

    def send(self, detection: Detection) -> None:
        sign = printable(detection.sign)
        self._send("/signtrellis/sign", sign, detection.confidence, detection.start, detection.end)
        self._send(f"/signtrellis/signs/{_escaped(sign)}", detection.confidence)

    def hold(self, detection: Detection, now: float) -> None:
        self._set_holding(detection.sign, True)

    def release(self, detection: Detection) -> None:
        self._set_holding(detection.sign, False)

    def _set_holding(self, sign: str, holding: bool) -> None:
        if holding != self._holding:
            self._holding = holding
            self._send(f"/signtrellis/held/{_escaped(printable(sign))}", holding)


class OscStream(_Sender):
    """Sends the leading sign and the hands at every step, as lists of floats whose lengths never change."""

    def __init__(self, address: str | int) -> None:
        super().__init__(address)
        self._hands = HandSignals()
        self._numbers: dict[str, int] = {}
        self._armed = False
        self._tick = -math.inf

    def wants(self, sign: str) -> bool:
        return False

    def use(self, signs: Sequence[str]) -> None:
        # In the order of `show`. A sign that is taught during the run changes no other sign's number.
        for sign in sorted(signs, key=str.casefold):
            self._numbers.setdefault(sign, len(self._numbers) + 1)

    def show_armed(self, armed: bool) -> None:
        self._armed = armed
        self._send("/signtrellis/armed", armed)

    def push(self, landmarks: Landmarks, belief: Belief | None, aspect: float | None = None) -> None:
        """Take every tracked frame. `aspect` is its picture's width over its height."""
        if (tick := tick_of(landmarks.time)) <= self._tick:
            return
        self._tick = tick
        name, leading = "", [0.0, 0.0, 0.0]
        if belief and belief.leading and (best := belief.leading[0]).probability >= LEAST_BELIEF:
            progress = min(belief.state / max(belief.states - 1, 1), 1)
            name, leading = printable(best.sign), [self._numbers[best.sign], best.probability, progress]
        self._send_step(name, leading, self._hands.push(landmarks, aspect))

    def blank(self) -> None:
        """Say that nothing is seen, so that no receiver goes on with the last hands."""
        nobody = Landmarks(0.0, np.full((2, 21, 3), np.nan), np.full(3, np.nan))
        self._send_step("", [0, 0, 0], self._hands.push(nobody))

    def close(self) -> None:
        self.blank()
        super().close()

    def _send_step(self, name: str, leading: Sequence[float], hands: np.ndarray) -> None:
        right, left = hands.tolist()
        self._send("/signtrellis/armed", self._armed)
        self._send("/signtrellis/name", name)
        self._send("/signtrellis/leading", *leading)
        self._send("/signtrellis/right", *right)
        self._send("/signtrellis/left", *left)
        self._send("/wek/inputs", *leading, *right, *left)


def _escaped(sign: str) -> str:
    """Percent-encoding leaves none of the characters that OSC reads as a pattern or a separator."""
    return quote(sign, safe="")

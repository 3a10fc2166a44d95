"""Signs as MQTT messages, announced to Home Assistant as device triggers."""

import json
import logging
import os
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from ...features.errors import SigntrellisError, import_extra
from ..messages import printable
from ..types import Detection
from .sinks import Actor, rounded

_log = logging.getLogger(__name__)
PASSWORD_VARIABLE = "SIGNTRELLIS_MQTT_PASSWORD"
DISCOVERY = "homeassistant"
PATIENCE = 5.0
"""Seconds: the longest wait for the broker at the start and the end, and between tries to reach it."""
_PORTS = {"mqtt": 1883, "mqtts": 8883}


class Broker(NamedTuple):
    host: str
    port: int
    tls: bool
    topic: str
    user: str | None
    password: str | None

    def __repr__(self) -> str:
        return f"{self.host}:{self.port}"


def parse_broker(address: str) -> Broker:
    """Read `[mqtt[s]://][USER[:PASSWORD]@]HOST[:PORT][/TOPIC]`. It may hold a secret: never print it."""
    scheme, login, place = re.split(r"(?s)^(?:(\w+)://)?(?:(.*)@)?", address.strip())[1:4]
    scheme, (user, _, password) = (scheme or "mqtt").lower(), (login or "").partition(":")
    with suppress(ValueError, KeyError):
        parts = urlsplit(f"//{place}", allow_fragments=False)
        port, topic = parts.port or _PORTS[scheme], parts.path.strip("/") or "signtrellis"
        if parts.hostname and scheme in _PORTS and not re.search(r"[#+?\s]", place) and place.isprintable():
            password = unquote(password) or os.environ.get(PASSWORD_VARIABLE)
            host = parts.hostname.encode("idna").decode()
            return Broker(host, port, scheme == "mqtts", topic, unquote(user) or None, password)
    raise SigntrellisError(
        "--mqtt: that is not a broker's address. Write HOST, or mqtt://USER@HOST:PORT/TOPIC, "
        "with no space, # or + in the topic."
    )


class Mqtt(Actor):
    """Publishes from paho's thread, which also reconnects. While the broker is away, signs are dropped."""

    def __init__(self, address: str) -> None:
        self._broker = broker = parse_broker(address)
        paho = import_extra("paho.mqtt.client", "mqtt", "--mqtt")
        self._node = _identifier(broker.topic)
        self._retained = {f"{broker.topic}/status": "online"}
        """What the broker should hold. It is published again on every connection."""
        self._lock, self._answered = threading.RLock(), threading.Event()
        self._problem = self._refusal = ""
        self._closing = False
        self._client = client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        client.on_connect, client.on_message = self._on_connect, self._on_announcement
        absent = "can't be reached" + (", or its certificate is not trusted" if broker.tls else "")
        client.on_connect_fail = lambda *_: self._report(absent)
        client.on_disconnect = lambda *_: self._report("has closed the connection")
        if broker.user:
            client.username_pw_set(broker.user, broker.password)
        if broker.tls:
            client.tls_set()
        client.will_set(f"{broker.topic}/status", "offline", retain=True)
        client.reconnect_delay_set(1, int(PATIENCE))
        client.connect_async(broker.host, broker.port, keepalive=20)

    def start(self) -> None:
        """A broker that is away is tried again, but a refused login is an error."""
        self._client.loop_start()
        self._answered.wait(PATIENCE)
        if self._refusal:
            raise SigntrellisError(
                f"The MQTT broker at {self._broker} refused the login ({self._refusal}). "
                f"Give --mqtt USER@HOST, with the password in {PASSWORD_VARIABLE}."
            )

    def use(self, signs: Sequence[str]) -> None:
        topic = self._broker.topic
        device = {"identifiers": [f"signtrellis-{self._node}"], "name": topic, "model": "signtrellis"}
        wanted = {
            f"{DISCOVERY}/device_automation/{self._node}/{event}-{_identifier(sign)}/config": {
                "automation_type": "trigger",
                "type": event,
                "subtype": printable(sign),
                "topic": self._topic_of(sign),
                "payload": event,
            }
            for sign in signs
            for event in ("start", "release")
        }
        wanted[f"{DISCOVERY}/binary_sensor/{self._node}/armed/config"] = {
            "name": "Armed",
            "unique_id": f"signtrellis-{self._node}-armed",
            "state_topic": f"{topic}/armed",
            "availability_topic": f"{topic}/status",
        }
        with self._lock:
            for gone in [it for it in self._retained if it.endswith("/config") and it not in wanted]:
                self._retain(gone, "")
            for place, config in wanted.items():
                self._retain(place, json.dumps(config | {"device": device}))

    def show_armed(self, armed: bool) -> None:
        self._retain(f"{self._broker.topic}/armed", "ON" if armed else "OFF")

    def send(self, detection: Detection) -> None:
        # At QoS 0 nothing is queued, so no light comes on minutes after its sign.
        self._client.publish(f"{self._broker.topic}/sign", json.dumps(rounded(detection)._asdict()))
        self._client.publish(self._topic_of(detection.sign), "start")

    def release(self, detection: Detection) -> None:
        self._client.publish(self._topic_of(detection.sign), "release")

    def close(self) -> None:
        self._closing = True
        with suppress(RuntimeError):  # Not connected.
            farewell = self._client.publish(f"{self._broker.topic}/status", "offline", qos=1, retain=True)
            farewell.wait_for_publish(PATIENCE)
        self._client.disconnect()
        self._client.loop_stop()

    def _topic_of(self, sign: str) -> str:
        return f"{self._broker.topic}/signs/{quote(printable(sign), safe='')}"

    def _retain(self, topic: str, payload: str) -> None:
        with self._lock:
            if self._retained.get(topic) != payload:
                self._retained[topic] = payload
                if self._client.is_connected():
                    self._client.publish(topic, payload, retain=True)

    def _on_connect(self, client: Any, _data: None, _flags: Any, reason: Any, _properties: Any) -> None:
        if reason.is_failure:
            if not self._answered.is_set():
                self._refusal, self._closing = str(reason), True
            self._report(f"refused the login ({reason})")
            return
        with self._lock:
            for topic, payload in self._retained.items():
                client.publish(topic, payload, retain=True)
        client.subscribe(f"{DISCOVERY}/device_automation/{self._node}/+/config")
        if self._problem:
            _log.warning("Connected to the MQTT broker at %s.", self._broker)
        self._problem = ""
        self._answered.set()

    def _on_announcement(self, _client: Any, _data: None, message: Any) -> None:
        """Withdraw the triggers that an earlier run announced for signs that this model lacks."""
        if message.retain and message.topic not in self._retained:
            self._retain(message.topic, "")

    def _report(self, problem: str) -> None:
        if not self._problem and not self._closing:
            _log.warning(
                "The MQTT broker at %s %s. Trying again; signs are lost till then.", self._broker, problem
            )
        self._problem = problem
        self._answered.set()


def _identifier(name: str) -> str:
    """Home Assistant's ids hold only letters, digits, `_` and `-`. No two names get the same one."""
    return re.sub(r"[^A-Za-z0-9-]", lambda found: f"_{ord(found[0]):x}_", name)

import json
import re
import sys
from contextlib import closing, contextmanager

import pytest
from listening import Mosquitto
from running import until

from signtrellis.app.outputs.mqtt import PASSWORD_VARIABLE, Broker, Mqtt, parse_broker
from signtrellis.app.types import Detection
from signtrellis.features.errors import SigntrellisError


@pytest.mark.parametrize(
    ("address", "broker"),
    [
        ("hub", Broker("hub", 1883, False, "signtrellis", None, None)),
        ("me@hub:99/hall/camera/", Broker("hub", 99, False, "hall/camera", "me", None)),
        ("MQTTS://me:a@b/c#d%20@[::1]", Broker("::1", 8883, True, "signtrellis", "me", "a@b/c#d ")),
    ],
)
def test_an_address_is_read(address, broker, monkeypatch):
    monkeypatch.delenv(PASSWORD_VARIABLE, raising=False)
    assert parse_broker(address) == broker


@pytest.mark.parametrize(
    "address",
    [
        "",
        "me:secret",
        "me:secret@",
        "me:secret@hub:x",
        "http://me:secret@hub",
        "me:secret@hub/#",
        "me:secret@a..b",
    ],
)
def test_a_bad_address_is_explained_without_its_password(address):
    with pytest.raises(SigntrellisError, match="HOST:PORT") as raised:
        parse_broker(address)
    assert "secret" not in str(raised.value)


def test_mqtt_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "paho.mqtt.client", None)
    with pytest.raises(SigntrellisError, match=r"\.\[mqtt\]"):
        Mqtt("127.0.0.1")


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@contextmanager
def connected(broker, signs, password=Mosquitto.PASSWORD):
    with closing(Mqtt(f"maker:{password}@127.0.0.1:{broker.port}")) as mqtt:
        mqtt.use(signs)
        mqtt.start()
        yield mqtt


def triggers(heard):
    latest = {topic: payload for topic, payload in heard if "/device_automation/" in topic}
    return {topic: json.loads(payload) for topic, payload in latest.items() if payload}


@pytest.mark.slow
def test_every_name_gets_its_own_topic_and_trigger(broker):
    names = ["#", "+", "a/b", "a b", "a_b", "a_20_b", "A b", "žuta", "$SYS", "{{ 1 }}"]
    with broker.subscribed() as wait_for:
        with connected(broker, names) as mqtt:
            for name in names:
                mqtt.send(Detection(name, 1, 2, 0.99, 2))
                mqtt.release(Detection(name, 1, 2, 0.99, 2))
        heard = wait_for("signtrellis/status", "offline")
    assert [json.loads(payload)["sign"] for topic, payload in heard if topic == "signtrellis/sign"] == names
    fired = []
    for topic, trigger in triggers(heard).items():
        assert re.fullmatch(r"homeassistant/device_automation/[\w-]+/[\w-]+/config", topic, re.ASCII)
        assert trigger["automation_type"] == "trigger" and trigger["device"]["identifiers"]
        assert trigger["topic"].count("/") == 2 and heard.count((trigger["topic"], trigger["payload"])) == 1
        fired.append((trigger["subtype"], trigger["type"]))
    assert fired == [(name, event) for name in names for event in ("start", "release")]


@pytest.mark.slow
def test_it_outlives_a_restart_and_sends_no_sign_late(broker, caplog):
    with connected(broker, ["on", "late"]) as mqtt:
        broker.stop()
        until(lambda: "Trying again" in caplog.text)
        mqtt.send(Detection("late", 1, 2, 1, 2))
        mqtt.show_armed(True)
        mqtt.use(["on", "late", "new"])
        broker.start()
        with broker.subscribed() as wait_for:
            until(lambda: "Connected" in caplog.text)
            mqtt.send(Detection("on", 3, 4, 1, 4))
            wait_for("signtrellis/armed", "ON")
            heard = wait_for("signtrellis/signs/on", "start")
    assert len(triggers(heard)) == 6 and ("signtrellis/signs/late", "start") not in heard
    assert len(caplog.records) == 2 and broker.PASSWORD not in caplog.text


@pytest.mark.slow
def test_it_waits_for_a_broker_that_starts_later(broker, caplog):
    broker.stop()
    with connected(broker, ["on"]):
        assert "can't be reached" in caplog.text
        broker.start()
        with broker.subscribed() as wait_for:
            assert wait_for("signtrellis/status", "online")


@pytest.mark.slow
def test_the_triggers_of_signs_that_are_gone_are_withdrawn(broker):
    with broker.subscribed() as wait_for:
        with connected(broker, ["old", "kept"]):
            pass
        with connected(broker, ["kept"]):
            for event in ("start", "release"):
                heard = wait_for(f"homeassistant/device_automation/signtrellis/{event}-old/config", "")
    assert [it["subtype"] for it in triggers(heard).values()] == ["kept", "kept"]


@pytest.mark.slow
def test_a_wrong_password_gets_one_line_without_it(broker, caplog):
    with (
        pytest.raises(SigntrellisError, match="refused the login") as raised,
        connected(broker, [], "secret"),
    ):
        pass
    assert "secret" not in str(raised.value) and not caplog.text

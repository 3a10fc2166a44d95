import socket
import subprocess
from contextlib import closing

import numpy as np
import pytest
from acted_signs import hand, pose, recording, rest
from listening import OscListener, free_port
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from running import PATIENCE

from signtrellis.app.outputs.hand_signals import HandSignals
from signtrellis.app.outputs.osc import Osc, OscStream
from signtrellis.app.types import Belief, Candidate, Detection
from signtrellis.features.errors import SigntrellisError


@pytest.mark.parametrize("address", ["{}", ":{}", "localhost:{}", "127.0.0.1:{}"])
def test_osc_reaches_a_listener_and_a_name_is_no_pattern(address):
    heard, dispatcher = [], Dispatcher()
    dispatcher.map("/signtrellis/signs/hello", lambda *_: heard.append("the handler of hello"))
    dispatcher.set_default_handler(lambda *message: heard.append(message))
    with (
        BlockingOSCUDPServer(("127.0.0.1", 0), dispatcher) as server,
        closing(Osc(address.format(server.server_address[1]))) as osc,
    ):
        server.timeout = PATIENCE
        for sign in ("hello", "*", "ž/a b"):
            osc.send(Detection(sign, 1, 1.5, 0.75, 2))
            server.handle_request()
            server.handle_request()
    assert heard == [
        ("/signtrellis/sign", "hello", 0.75, 1, 1.5),
        "the handler of hello",
        ("/signtrellis/sign", "*", 0.75, 1, 1.5),
        ("/signtrellis/signs/%2A", 0.75),
        ("/signtrellis/sign", "ž/a b", 0.75, 1, 1.5),
        ("/signtrellis/signs/%C5%BE%2Fa%20b", 0.75),
    ]


@pytest.mark.parametrize("address", ["", "localhost", "0", "70000", "localhost:x", "udp://localhost:9000"])
def test_a_bad_osc_address_is_explained(address):
    with pytest.raises(SigntrellisError, match="HOST:PORT"):
        Osc(address)


def test_the_host_is_looked_up_once_and_ipv4_is_preferred(monkeypatch):
    asked, look_up = [], socket.getaddrinfo

    def resolver(host, port, **options):
        if host != "studio":
            return look_up(host, port, **options)
        asked.append(host)
        return [
            (socket.AF_INET6, socket.SOCK_DGRAM, 17, "", ("::1", port, 0, 0)),
            (socket.AF_INET, socket.SOCK_DGRAM, 17, "", ("127.0.0.1", port)),
        ]

    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    with OscListener() as listener, closing(Osc(f"studio:{listener.port}")) as osc:
        for sign in "ab":
            osc.send(Detection(sign, 1, 2, 0.5, 2))
        assert [it[0] for it in listener.heard()["/signtrellis/sign"]] == ["a", "b"]
    assert asked == ["studio"]


def signals(*parts):
    """(frames, 5) of the right hand."""
    smoother = HandSignals()
    return np.array([smoother.push(frame)[0] for frame in recording(*parts)])


def test_a_hand_is_placed_as_in_a_mirror_and_keeps_its_numbers_when_lost():
    raised_on_the_right = [hand((-0.4, -0.2), 0, (1, 1, 1, 1, 1))] * 5
    *_, (seen, x, y, pinch, openness), lost = signals(raised_on_the_right, rest(1 / 15))
    assert seen == 1 and 0.75 < x < 0.85 and 0.7 < y < 0.85 and pinch < 0.2 and openness > 0.9
    assert lost.tolist() == [0, x, y, pinch, openness]


def test_pinch_and_openness_span_their_range_at_any_distance():
    for palm in (0.05, 0.2):
        pinched = hand((0, 0), 0, (1, 1, 1, 1, 1), palm)
        pinched[4] = pinched[8]
        assert signals([pinched] * 5)[-1, 3] > 0.95
        assert signals(pose("yes", 1, palm=palm))[-1, 4] < 0.05


def test_smoothing_removes_jitter_but_follows_a_jump():
    frames = recording(pose("peace", 4))
    raw = [HandSignals().push(frame)[0, 1] for frame in frames]
    assert signals(pose("peace", 4))[10:, 1].std() < 0.6 * np.std(raw)
    x = signals(pose("peace", 1), pose("peace", 1, shift=(0.6, 0)))[:, 1]
    assert abs(x[17] - x[-1]) < 0.1 * abs(x[0] - x[-1])


def stream_one_step(port):
    with closing(OscStream(port)) as stream:
        stream.use(["yes", "Hello", "no"])
        stream.use(["a new one", "yes", "Hello", "no"])
        (frame,) = recording([hand((0, 0), 0, (1, 1, 1, 1, 1))])
        for moment in (0, 0.01):
            stream.push(frame._replace(time=moment), Belief([Candidate("yes", 0.75)], 2, 9))


def test_the_stream_is_floats_once_a_step_and_ends_with_nothing_seen():
    with OscListener() as listener:
        stream_one_step(listener.port)
        heard = listener.heard()
    assert heard["/signtrellis/name"] == [["yes"], [""]] and heard["/signtrellis/leading"][0] == [
        3,
        0.75,
        0.25,
    ]
    (inputs, last), right, left = (
        heard["/wek/inputs"],
        heard["/signtrellis/right"][0],
        heard["/signtrellis/left"][0],
    )
    assert last == [0, 0, 0, 0, *right[1:], *left]
    assert inputs == [3, 0.75, 0.25, *right, *left] and left == [0, 0.5, 0.5, 0, 0]
    assert {type(it) for it in inputs} == {float}


PATCH = """#N canvas 0 0 400 300 10;
#X obj 0 0 netreceive -u -b;
#X obj 0 0 oscparse;
#X obj 0 0 list trim;
#X obj 0 0 route wek;
#X obj 0 0 route inputs;
#X obj 0 0 print inputs;
#X obj 0 0 loadbang;
#X obj 0 0 print ready;
#X msg 0 0 listen {port} 127.0.0.1;
#X connect 0 0 1 0;
#X connect 1 0 2 0;
#X connect 2 0 3 0;
#X connect 3 0 4 0;
#X connect 4 0 5 0;
#X connect 6 0 8 0;
#X connect 6 0 7 0;
#X connect 8 0 0 0;
"""


@pytest.mark.slow
def test_pure_data_reads_the_lists_as_they_are(tmp_path):
    port = free_port(socket.SOCK_DGRAM)
    (tmp_path / "hands.pd").write_text(PATCH.format(port=port))
    line = ["timeout", str(PATIENCE), "pd", "-nogui", "-nosound", "-nomidi", "-nrt", "-noprefs", "hands.pd"]
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as pd:
        try:
            next(it for it in pd.stderr if it.startswith("ready"))
            stream_one_step(port)
            numbers = [
                float(it) for it in next(it for it in pd.stderr if it.startswith("inputs")).split()[1:]
            ]
        finally:
            pd.terminate()
    assert len(numbers) == 13 and numbers[:4] == [3, 0.75, 0.25, 1]

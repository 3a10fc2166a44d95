import importlib.util
import io
import json
import os
import subprocess
import sys
from contextlib import closing, redirect_stdout

import numpy as np
import pytest
from damage import SEEDED, damaged
from hypothesis import given
from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from running import PATIENCE, environment, virtual_screen

from signtrellis.app.outputs import JsonLines, KeyPresses, Osc
from signtrellis.app.outputs.keys import Binding, read_key_map
from signtrellis.app.types import Detection
from signtrellis.features.errors import SigntrellisError


def test_json_lines_are_flushed_and_valid_in_any_encoding():
    raw = io.BytesIO()
    with redirect_stdout(io.TextIOWrapper(raw, encoding="ascii")):
        JsonLines(0).send(Detection('ž"\n', np.float32(0.1), 1 / 3, np.float32(0.9), 2))
        assert json.loads(raw.getvalue()) == {
            "input": "0",
            "sign": 'ž"\n',
            "start": 0.1,
            "end": 0.333,
            "confidence": 0.9,
            "emitted": 2,
        }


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


KEY_MAP = """sign,key,cooldown
žuta,Ctrl + Shift+T,0.5
NA,Page Down,
1,1,
#OK,ctrl++,0
yes,type:Hi there,
null,ARM,
"""


@pytest.fixture
def key_map(tmp_path):
    def write(content):
        (tmp_path / "keys.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "keys.csv"

    return write


@pytest.mark.parametrize(
    "content",
    [
        KEY_MAP,
        KEY_MAP.replace(",", ";").replace(".", ",").replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        KEY_MAP.replace("sign,key,cooldown", "Sign,KEY,Cool-down").replace(",", "\t").encode("utf-16"),
    ],
    ids=["clean", "excel", "notepad"],
)
def test_a_key_map_reads_the_same_however_it_was_saved(key_map, content):
    assert read_key_map(key_map(content)) == {
        "žuta": Binding("press", ("ctrl", "shift", "t"), 0.5),
        "NA": Binding("press", ("page_down",), 1),
        "1": Binding("press", ("1",), 1),
        "#OK": Binding("press", ("ctrl", "+"), 0),
        "yes": Binding("type", tuple("Hi there"), 1),
        "null": Binding("arm", (), 1),
    }


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("yes,spcae", "'spcae' is not a key"),
        ("yes,", "the key is missing"),
        ("yes,ctrl+", "the key is missing"),
        (",a", "A sign's name is empty"),
        ("yess,a", "the model has no sign 'yess'. Did you mean 'yes'?"),
        ("HELLO,b", "'hello' already has another key"),
        ("yes,a,-1", "cooldown '-1' is not a time"),
        ("yes,a,0,5", "has more cells"),
    ],
)
def test_a_bad_key_map_names_the_line(key_map, row, cause):
    with pytest.raises(SigntrellisError) as raised:
        read_key_map(key_map(f"sign,key,cooldown\nhello,a\n{row}\n"), ["hello", "yes"])
    assert f"keys.csv, line 3: {cause}" in str(raised.value)


@SEEDED
@given(content=damaged(KEY_MAP.encode()))
def test_a_damaged_key_map_gives_bindings_or_our_error(key_map, content):
    try:
        assert read_key_map(key_map(content))
    except SigntrellisError as error:
        assert "keys.csv" in str(error)


def test_key_presses_name_their_extra(key_map, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynput.keyboard", None)
    with pytest.raises(SigntrellisError, match=r"\.\[keys\]"):
        KeyPresses(key_map(KEY_MAP))


# pynput binds to a display as it is imported, so it gets a process of its own.
SENDER = """
import sys
from signtrellis.app.outputs import KeyPresses
from signtrellis.app.types import Detection
keys = KeyPresses(sys.argv[1])
for step in sys.argv[2:]:
    sign, _, time = step.partition("@")
    if time:
        keys.send(Detection(sign, 0, 0, 1, float(time)))
    else:
        keys.armed = not keys.armed
keys._keyboard._display.sync()
"""
needs_pynput = pytest.mark.skipif(
    sys.platform != "linux" or not (os.environ.get("CI") or importlib.util.find_spec("pynput")),
    reason="needs X11 and the keys extra",
)


def send(path, steps, **variables):
    line = [sys.executable, "-c", SENDER, str(path), *steps.split()]
    return subprocess.run(
        line, env=environment(**variables), capture_output=True, text=True, timeout=PATIENCE
    )


@pytest.fixture(scope="module")
def typed():
    """Runs the sender on a virtual screen, and returns the keys that a window with the focus received."""
    # A window manager would take the focus at some moment while it starts.
    with virtual_screen(managed=False) as screen:
        from Xlib import XK, X, display

        server = display.Display(screen.display)
        window = server.screen().root.create_window(
            0, 0, 50, 50, 0, X.CopyFromParent, override_redirect=True, event_mask=X.KeyPressMask
        )
        window.map()
        names = {getattr(XK, name): name[3:] for name in dir(XK) if name.startswith("XK_")}

        def typed(path, steps):
            window.set_input_focus(X.RevertToParent, X.CurrentTime)
            server.sync()
            done = send(path, steps, DISPLAY=screen.display)
            assert done.returncode == 0, done.stderr
            server.sync()
            assert not any(server.query_keymap()), "a key is still held down"
            events = [server.next_event() for _ in range(server.pending_events())]
            return [
                ("^" if event.state & X.ControlMask else "")
                + names[server.keycode_to_keysym(event.detail, event.state & X.ShiftMask)]
                for event in events
                if event.type == X.KeyPress
            ]

        yield typed
        server.close()


@needs_pynput
def test_keys_really_arrive_and_each_sign_cools_down(key_map, typed):
    path = key_map("sign,key,cooldown\nnext,right\ncopy,Ctrl+C,3\nhi,type:Hi!\n")
    steps = "next@0 next@0.5 copy@0.6 other@0.7 next@1.1 copy@3 hi@4"
    assert typed(path, steps) == ["Right", "Control_L", "^c", "Right", "H", "i", "exclam"]


@needs_pynput
def test_a_sign_or_a_key_arms_and_disarms(key_map, typed):
    path = key_map("sign,key\nwake,arm\na,a\nb,b\nc,c\nd,d\n")
    assert typed(path, "a@0 wake@1 wake@1.5 b@2 wake@3 c@4 toggle d@5 toggle a@6") == ["b", "d"]
    path = key_map("sign,key\nwake,arm\nsleep,disarm\na,a\nb,b\n")
    assert typed(path, "wake@0 wake@2 a@3 sleep@4 sleep@6 b@7") == ["a"]


@needs_pynput
def test_key_presses_need_a_desktop(key_map):
    assert "keys can't be pressed without a desktop" in send(key_map(KEY_MAP), "").stderr.splitlines()[-1]

"""The other ends of the live outputs: an OSC port, an MQTT broker, and a window that gets the keys."""

import getpass
import queue
import shutil
import socket
import subprocess
from collections import defaultdict
from contextlib import closing, contextmanager, suppress

from pythonosc.osc_message import OscMessage
from running import PATIENCE, until, virtual_screen

LOOPBACK = "127.0.0.1"


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(socket.AF_INET, kind) as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


class OscListener(socket.socket):
    def __init__(self):
        super().__init__(socket.AF_INET, socket.SOCK_DGRAM)
        self.bind((LOOPBACK, 0))
        self.port = self.getsockname()[1]
        self._heard = defaultdict(list)

    def heard(self):
        """The arguments of every message so far, by address. The socket holds only some two hundred."""
        self.settimeout(0.02)
        with suppress(TimeoutError):
            while True:
                message = OscMessage(self.recv(4096))
                self._heard[message.address].append(message.params)
        return self._heard


class Mosquitto:
    """A broker on loopback that keeps nothing over a restart. It lets in only `maker`, with `PASSWORD`."""

    PASSWORD = "p@ss/w#rd:1"

    def __init__(self, folder):
        self.port, self._config = free_port(), folder / "mosquitto.conf"
        subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "users", "maker", self.PASSWORD], check=True)
        self._config.write_text(
            f"user {getpass.getuser()}\nlistener {self.port} {LOOPBACK}\npassword_file {folder / 'users'}\n"
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self._process = subprocess.Popen([program, "-c", self._config], stderr=subprocess.DEVNULL)
        until(self._is_listening)

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0

    @contextmanager
    def subscribed(self):
        """Gives a function that waits for a message, and returns all so far as pairs of topic and payload."""
        from paho.mqtt.client import CallbackAPIVersion, Client

        client, arrivals, heard = Client(CallbackAPIVersion.VERSION2), queue.SimpleQueue(), []
        client.username_pw_set("maker", self.PASSWORD)
        client.on_connect = lambda *_: client.subscribe("#")
        client.on_subscribe = lambda *_: arrivals.put(None)
        client.on_message = lambda *it: arrivals.put((it[2].topic, it[2].payload.decode()))

        def wait_for(topic, payload):
            while (topic, payload) not in heard:
                heard.append(arrivals.get(timeout=PATIENCE))
            return heard

        client.connect(LOOPBACK, self.port)
        client.loop_start()
        try:
            arrivals.get(timeout=PATIENCE)
            yield wait_for
        finally:
            client.disconnect()
            client.loop_stop()


class KeyWindow:
    """A window with the focus, on a virtual screen."""

    def __init__(self, display, server):
        from Xlib import XK, X

        self.display, self._server = display, server
        window = server.screen().root.create_window(
            0, 0, 50, 50, 0, X.CopyFromParent, override_redirect=True, event_mask=X.KeyPressMask
        )
        window.map()
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        server.change_keyboard_control(auto_repeat_mode=X.AutoRepeatModeOff)
        server.sync()
        self._names = {getattr(XK, name): name[3:] for name in dir(XK) if name.startswith("XK_")}

    def down(self):
        """The keys that are held now."""
        bits = int.from_bytes(bytes(self._server.query_keymap()), "little")
        return {self._name(code, 0) for code in range(256) if bits >> code & 1}

    def pressed(self):
        """The keys that arrived since the last call, with ^ for Ctrl."""
        from Xlib import X

        self._server.sync()
        events = [self._server.next_event() for _ in range(self._server.pending_events())]
        return [
            ("^" if it.state & X.ControlMask else "") + self._name(it.detail, it.state & X.ShiftMask)
            for it in events
            if it.type == X.KeyPress
        ]

    def _name(self, code, shift):
        keysym = self._server.keycode_to_keysym(code, shift)
        return self._names.get(keysym, hex(keysym))


@contextmanager
def key_window():
    from Xlib.display import Display

    # A window manager would take the focus at some moment while it starts.
    with virtual_screen(managed=False) as screen, closing(Display(screen.display)) as server:
        yield KeyWindow(screen.display, server)

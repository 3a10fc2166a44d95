import signal

from calling import call
from fake_cameras import Camera, Computer

from signtrellis.app.live.session import Session


def test_live_outlasts_an_unplugged_camera_and_stops_while_it_waits(monkeypatch, tmp_path):
    computer = Computer(monkeypatch, tmp_path)
    camera, pushed, push = computer.plug(0, Camera("Desk", 0)), [], Session.push
    script = [
        (False, lambda: camera.show(1)),
        (True, lambda: computer.unplug(0)),
        *[(False, lambda: None)] * 3,
        (False, lambda: computer.plug(0, Camera("Desk", 2))),
        (True, lambda: computer.unplug(0)),
        (False, lambda: signal.raise_signal(signal.SIGINT)),
    ]

    def push_and_go_on(session, item):
        """Each step of the script waits for a frame, or for the lack of one."""
        if script and script[0][0] == (item is not None):
            script.pop(0)[1]()
        tracked = push(session, item)
        pushed.append((item is None, session.image is None))
        return tracked

    monkeypatch.setattr(Session, "push", push_and_go_on)
    said = call("live --no-window --model dgs").stderr
    assert not script
    assert said.count("Regained camera 0") == 1 <= said.count("Lost camera 0")
    assert set(pushed) == {(True, True), (False, False)}

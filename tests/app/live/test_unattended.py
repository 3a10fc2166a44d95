"""`live` with no window, through an unplugged camera, a sleep and SIGTERM."""

import signal
import sys
from functools import partial
from unittest.mock import MagicMock

from acted_signs import examples, pose, recording, rest, signed
from calling import call, posix_only
from fake_cameras import QUICK, Camera, Computer

from signtrellis.app import Recogniser
from signtrellis.app.live.session import Session
from signtrellis.app.recognition.training import train_model
from signtrellis.features.io import feed

ARM, HOLD = rest(0.5) + signed("hello") + rest(1), pose("peace", 3)


class Day:
    """Shows the camera one picture at a time, and stands for the tracker, the clock and the keyboard."""

    def __init__(self, monkeypatch, folder):
        self.computer, self.now, self.down, self._frame = Computer(monkeypatch, folder), 0.0, set(), None
        self.camera = self.computer.plug(0, Camera("Webcam", 128))
        pynput = MagicMock(Key={"shift": "shift"})
        pynput.Controller().press, pynput.Controller().release = self.down.add, self.down.remove
        monkeypatch.setitem(sys.modules, "pynput.keyboard", pynput)
        monkeypatch.setattr("signtrellis.app.outputs.keys._start_guard", lambda: None)
        monkeypatch.setattr(feed, "FeedConfig", partial(QUICK, pause=60))
        monkeypatch.setattr(feed, "_clock", lambda: self.now)
        monkeypatch.setattr(Recogniser, "_load_tracker", lambda _: None)
        monkeypatch.setattr(Recogniser, "track", lambda _, image, time: self._frame._replace(time=time))

    def show(self, *parts):
        for frame in recording(*parts):
            self._frame, self.now = frame, self.now + 1 / 15
            self.camera.show(128)
            while (yield) is None:
                pass

    def unplug(self):
        self.computer.unplug(0)
        assert (yield) is None

    def live(self):
        """Is sent what the session was given, each time that it has dealt with it."""
        yield from self.show(ARM, HOLD)
        assert self.down == {"shift"}
        yield from self.unplug()
        assert not self.down
        self.camera = self.computer.plug(0, Camera("Webcam"))
        yield from self.show(HOLD)
        assert not self.down
        yield from self.show(ARM, HOLD)
        assert self.down
        self.now += 3600
        yield from self.show(rest(1 / 15))
        assert not self.down
        yield from self.show(ARM, HOLD)
        assert self.down
        signal.raise_signal(signal.SIGTERM)
        yield


@posix_only
def test_it_lets_go_when_the_pictures_stop_and_goes_on_when_they_return(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    train_model(examples("hello", "peace")).model.save("two.model")
    (tmp_path / "keys.csv").write_text("sign,key\nhello,arm\npeace,hold:shift\n")
    day, push, iterate = Day(monkeypatch, tmp_path), Session.push, feed.CameraFeed.__iter__
    script = day.live()
    monkeypatch.setattr(feed.CameraFeed, "__iter__", lambda it: next(script) or iterate(it))
    monkeypatch.setattr(Session, "push", lambda it, item: (push(it, item), script.send(item))[0])
    said = call("live -m two.model --keys keys.csv --no-window --certainty 0.5").stderr
    assert not day.down and said.count("Armed") == 3 and said.count("because the pictures stopped") == 2
    assert "Regained" in said

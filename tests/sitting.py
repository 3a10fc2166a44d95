"""A user at the live window, in this process."""

from acted_signs import recording, rest
from running import until

from signtrellis import app
from signtrellis.app.display.window import Input
from signtrellis.app.live.controls import Controls
from signtrellis.app.live.session import Notices, Session
from signtrellis.app.teaching.folder import TakeFolder
from signtrellis.app.teaching.teacher import Teacher


class Sitting:
    """A session with its keys, but no window."""

    def __init__(self, model_file, folder):
        self.said = []
        notices = Notices(self.said.append)
        self.teacher = Teacher(TakeFolder(folder), notices.say, model_file)
        self.session = Session(app.Recogniser(model_file), [], notices, self.teacher)
        self.controls = Controls(self.session)
        self._clock = 0.0

    def watch(self, stream):
        for frame in stream:
            self._clock += 1 / 15
            self.session.push(frame._replace(time=self._clock))
            self.controls.update()

    def press(self, *keys):
        for key in keys:
            self.controls.handle(Input("key", key))
        self.controls.update()

    def answer(self, key, text):
        for event in (Input("key", key), Input("text", text), Input("key", "return")):
            self.controls.handle(event)

    def learned(self):
        until(lambda: self.watch(recording(rest(0.1))) or not self.teacher.busy)
        self.teacher.announce(wait=True)
        self.controls.update()
        return self.session.recogniser.model.examples

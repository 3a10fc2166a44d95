"""One run of the live loop: frames go to the recogniser or to a lesson, and signs go to the outputs."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...features.io.media import Frame
from ...features.recording import Landmarks
from ..api import Recogniser
from ..messages import Notice
from ..outputs import Sink
from ..outputs.osc import OscStream
from ..teaching.lesson import Lesson
from ..teaching.teacher import Teacher
from ..types import Detection, Hand
from .actions import Actions
from .feedback import Feedback

READING_RATE = 12
"""Characters a second."""


class Notices:
    """Passes each notice to the terminal, and keeps the latest for the window."""

    def __init__(self, echo: Callable[[str], None]) -> None:
        self.echo = echo
        self._latest: Notice | None = None
        self._until = 0.0

    def say(self, notice: Notice) -> None:
        seconds = max(6.0 if notice.tone == "warning" else 2.5, len(notice.text) / READING_RATE)
        self._latest, self._until = notice, time.monotonic() + seconds
        self.echo(notice.text)

    def of_camera(self, line: str, good: bool) -> None:
        self.say(Notice(line, "good" if good else "warning"))

    @property
    def current(self) -> Notice | None:
        return self._latest if time.monotonic() < self._until else None


@dataclass
class Session:
    """The state of one run. With a `teacher`, signs can be taught and corrected during it."""

    recogniser: Recogniser
    outputs: Sequence[Sink]
    notices: Notices
    teacher: Teacher | None = None
    hand: Hand = "auto"
    actions: Actions | None = None
    stream: OscStream | None = None

    def __post_init__(self) -> None:
        self.feedback = Feedback(self.recogniser, self.hand)
        self.image: np.ndarray | None = None
        self.landmarks: Landmarks | None = None
        self.reported_at = -math.inf
        """When a sign last went out or was held, by `time.monotonic`."""
        self.narrate = False
        """Whether the terminal is told what a window would show."""
        self._narrated: dict[str, str] = {}
        self._company: str | None = None
        self.paused = False
        """While the user types, what their hands do is not signing."""
        self.no_picture = False
        """Whether the camera has stalled or is lost."""

    @property
    def lesson(self) -> Lesson | None:
        return self.teacher.lesson if self.teacher else None

    def push(self, item: Frame | Landmarks | None) -> bool:
        """Returns whether the frame was tracked. None comes while the camera gives no picture."""
        self._adopt_new_model()
        if item is None and not self.no_picture:
            if self.actions:
                self.actions.interrupt()
            if self.stream:
                self.stream.blank()
            self.settle()
            self.image = self.landmarks = None
        self.no_picture = item is None
        if isinstance(item, Frame):
            self.image = self.recogniser.subject.cut(item.image)
            landmarks = self.recogniser.track(item.image, item.time)
        else:
            landmarks = item
        if landmarks is None:
            return False
        self.landmarks = landmarks
        if (company := self.recogniser.company) and company != self._company:
            self._company = company
            self.notices.say(Notice(f"{company}. Choose with --person", "warning"))
        self.feedback.observe(landmarks, self.image)
        if self.teacher and self.lesson:
            self.teacher.push(landmarks)
        elif not self.paused:
            self.feedback.push(landmarks, self._report(self.recogniser.push_landmarks(landmarks)))
        if self.actions and (self.lesson or self.paused):
            self.actions.push(landmarks, [])  # Arming lapses meanwhile too.
        if self.stream:
            aspect = None if self.image is None else self.image.shape[1] / self.image.shape[0]
            self.stream.push(landmarks, self.recogniser.belief, aspect)
        if self.narrate:
            self._narrate()
        return True

    def settle(self) -> None:
        """Report the signs that are still open, before a pause or at the end."""
        self.feedback.finish(self._report(self.recogniser.finish()))
        if self.actions:
            self.actions.release()

    def _narrate(self) -> None:
        lines = {}
        if self.lesson:
            view = self.lesson.view()
            lines["lesson"] = view.instruction.text + (f": {view.countdown}" if view.countdown else "")
        if (hint := self.feedback.hint) and (hint.tone == "warning" or self.lesson):
            lines["hint"] = hint.text
        for topic, line in lines.items():
            if line != self._narrated.get(topic):
                self.notices.echo(line)
        self._narrated = lines

    def _adopt_new_model(self) -> None:
        if self.teacher:
            if learned := self.teacher.collect():
                self.settle()
                self.recogniser.use(learned.model)
                if self.actions and learned.model:
                    self.actions.use(learned.model.signs)
            self.teacher.announce()

    def _report(self, detections: list[Detection]) -> list[Detection]:
        for detection in detections:
            for output in self.outputs:
                output.send(detection)
        if self.actions and self.landmarks:
            self.actions.push(self.landmarks, detections)
        if detections or (self.actions and self.actions.held):
            self.reported_at = time.monotonic()
        return detections

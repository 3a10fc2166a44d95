"""What the keys of the live window do."""

import time
from collections.abc import Callable
from pathlib import Path

from ...features.errors import SigntrellisError, reported_to
from ..display.gallery import Gallery
from ..display.live_screen import Question
from ..display.window import Input
from ..messages import Notice, quoted
from ..teaching.lesson import Lesson
from ..teaching.teacher import Teacher, sign_named
from ..types import BACKGROUND
from .look_up import LookUp
from .review import Review
from .session import Session

LONGEST_NAME = 60
OWN_KEYS_SECONDS = 0.5
"""Keys that arrive this soon after a sign may be the ones that the sign pressed."""


class Controls:
    """Turns key presses into actions on a session, and holds the question or gallery that is open."""

    def __init__(self, session: Session) -> None:
        self.closed = False
        self.question: Question | None = None
        self.look_up = LookUp(session)
        self.review: Review | None = None
        self._session = session
        self._offered: set[Path] = set()
        self._on_answer: Callable[[str], None] = lambda typed: None

    @property
    def keys(self) -> list[tuple[str, str]]:
        """The keys that work now, with their meanings."""
        if self.question:
            return [("Enter", "Confirm"), ("Esc", "Cancel")]
        if self._session.lesson:
            return [("U", "Undo the last take"), ("Esc", "Stop teaching"), ("Q", "Quit")]
        teacher = self._session.teacher
        keys = [("T", "Teach a sign"), ("W", "That was wrong"), ("U", "Undo")] if teacher else []
        if self.review:
            keys = [("Enter", "Redo this take"), *self.review.keys, ("Esc", "Close")]
        elif self.look_up.candidates:
            keys += [*self.look_up.keys, ("Esc", "Close")]
        else:
            keys += [("R", "Review takes"), ("L", "Look up")] if teacher else [("L", "Look up")]
            keys += [("B", "Not signing")] if teacher and teacher.lacks_background else []
        if actions := self._session.actions:
            keys.append(("K", "Disarm" if actions.armed else "Arm"))
        return [*keys, ("Q", "Quit")]

    @property
    def gallery(self) -> Gallery | None:
        """What plays under the picture."""
        if self.review:
            return self.review.gallery()
        return self.look_up.gallery() if self.look_up.candidates else None

    def update(self) -> None:
        """Call it for every frame. It opens and closes the galleries that need no key."""
        teacher = self._session.teacher
        if self._session.lesson:
            self.review = None
        elif teacher and teacher.doubted and (take := teacher.doubted[-1]).path not in self._offered:
            self._offered |= {it.path for it in teacher.doubted}
            with reported_to(self._warn):
                self.review = Review(teacher, take.sign, take.path)
        self.look_up.update(may_open=not (self.review or self._session.lesson))

    def handle(self, event: Input) -> None:
        # A bad name or a folder that can't be written is no reason to close the window.
        with reported_to(self._warn):
            if event.kind == "close":
                self.closed = True
            elif self.question:
                self._type(self.question, event)
            elif event.kind == "key" and not self._pressed_by_a_sign() and not self._in_gallery(event.value):
                self._command(event.value)

    def _pressed_by_a_sign(self) -> bool:
        pressing = self._session.actions is not None and self._session.actions.presses_keys
        return pressing and time.monotonic() - self._session.reported_at < OWN_KEYS_SECONDS

    def _warn(self, error: SigntrellisError) -> None:
        self._session.notices.say(Notice(str(error), "warning"))

    def _in_gallery(self, key: str) -> bool:
        """Returns whether the key was for an open gallery."""
        teacher = self._session.teacher
        if self.review and teacher:
            if key == "return":
                self.review.remove()
                self._begin(teacher, Lesson(self.review.sign, takes=1))
            elif key not in ("escape", "r"):
                return self.review.press(key)
            self.review = None
        elif self.look_up.candidates and key in ("left", "right"):
            self.look_up.turn(1 if key == "right" else -1)
        elif self.look_up.candidates and key in ("escape", "l"):
            self.look_up.close()
        else:
            return False
        return True

    def _command(self, key: str) -> None:
        teacher = self._session.teacher
        if key == "escape" and teacher and teacher.lesson:
            teacher.end_lesson()
        elif key in ("q", "escape"):
            self.closed = True
        elif key == "k" and self._session.actions:
            self._session.actions.toggle()
        elif key == "u" and teacher:
            teacher.undo()
        elif key == "t" and teacher and not teacher.lesson:
            question = Question(
                "Which sign will you teach?", "A new name, or an old one to give it more takes."
            )
            self._ask(question, lambda typed: teacher.begin(Lesson(self._sign_named(typed))))
        elif key == "w" and teacher and not teacher.lesson:
            self._ask_correction(teacher)
        elif key == "b" and teacher and not teacher.lesson:
            self._begin(teacher, Lesson(BACKGROUND))
        elif key == "r" and teacher and not teacher.lesson:
            recent = [it.signs[0] for it in teacher.saved] or [
                it.sign for it in self._session.feedback.history
            ]
            self.review = Review(teacher, recent[-1] if recent else None)
        elif key == "l" and not self._session.lesson:
            self.review = None
            if not self.look_up.ask():
                self._session.notices.say(Notice("Make a sign and lower your hands. Then press L"))

    def _begin(self, teacher: Teacher, lesson: Lesson) -> None:
        self._session.settle()
        teacher.begin(lesson)

    def _ask_correction(self, teacher: Teacher) -> None:
        self._session.settle()
        attempt = self._session.feedback.attempt
        if attempt is None:
            self._session.notices.say(Notice("No sign to correct yet"))
            return

        def correct(typed: str) -> None:
            teacher.correct(self._sign_named(typed) if typed.strip() else BACKGROUND, attempt.recording)
            self._session.feedback.retract(attempt)

        guess = quoted(attempt.detection.sign)
        title = (
            f"Not {guess}? What was it?" if attempt.reported else f"That looked like {guess}. What was it?"
        )
        self._ask(Question(title, "Type the right sign. Leave it empty if you were not signing."), correct)

    def _sign_named(self, typed: str) -> str:
        model = self._session.recogniser.model
        return sign_named(typed, list(model.signs) if model else [])

    def _ask(self, question: Question, on_answer: Callable[[str], None]) -> None:
        self._session.settle()
        self._session.paused, self.review = True, None
        self.question, self._on_answer = question, on_answer

    def _type(self, question: Question, event: Input) -> None:
        if event.kind == "text":
            self.question = question._replace(typed=(question.typed + event.value)[:LONGEST_NAME])
        elif event.value == "backspace":
            self.question = question._replace(typed=question.typed[:-1])
        elif event.value in ("return", "escape"):
            self.question, self._session.paused = None, False
            if event.value == "return":
                self._on_answer(question.typed)

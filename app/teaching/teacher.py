"""Teaching while the picture runs: lessons, corrections and undo, each followed by retraining."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

from ...features.recording import Landmarks, Recording
from ...hmm.lexicon import Lexicon
from ..datasets import normalise_sign, sign_folder
from ..messages import Notice, quoted
from ..recognition.model import Model
from ..types import BACKGROUND, Example
from .cutter import Refusal, Take
from .folder import Learned, TakeFolder, learn
from .lesson import Lesson
from .lookup import open_model


class Teacher:
    """`running` is the file of the model in use, if it may be another than the folder's own."""

    def __init__(
        self, folder: TakeFolder, say: Callable[[Notice], None], running: Path | None = None
    ) -> None:
        self.folder = folder
        self.lesson: Lesson | None = None
        self.saved: list[Example] = []
        """The takes of this run that were not undone, each named by its file."""
        self.undone = 0
        self._say = say
        self._running = running
        self.new_base: Path | None = None
        """A model file to make the folder's base. Nothing changes on disk until there is a take."""
        self._guest: Model | None = None
        """A running model that the folder knows nothing of. It learns this run's takes, in memory only."""
        self._run: Future[Learned] | None = None
        self._outdated = False
        """Whether the takes have changed since that run of training began."""
        self._to_announce: str | None = None
        self._notes: list[str] = []
        self._said: set[str] = set()
        self._model: Model | None = None

    @property
    def busy(self) -> bool:
        return self._run is not None

    def relearn(self) -> None:
        """Learn the folder's takes beside the live loop. Requests made during a run share the next run."""
        self._outdated = self.busy
        if not self.busy:
            self._run = Future()
            # An executor's thread would keep the process alive after a second Ctrl-C.
            Thread(target=self._retrain, args=(self._run,), daemon=True).start()

    def begin(self, lesson: Lesson) -> None:
        self.folder.check_writable()
        self.lesson = lesson

    def push(self, landmarks: Landmarks) -> None:
        if self.lesson:
            self._handle(self.lesson, self.lesson.push(landmarks))

    def end_lesson(self, *, keep_unfinished: bool = False) -> None:
        if self.lesson and keep_unfinished:
            self._handle(self.lesson, self.lesson.finish())
        self.lesson = None

    def correct(self, sign: str, recording: Recording) -> None:
        self._save(sign, recording)
        self._say(Notice(f"Saved as a take of {quoted(sign)}", "good"))

    def undo(self) -> None:
        if not self.saved:
            self._say(Notice("Nothing to undo"))
            return
        take = self.saved[-1]
        self.folder.withdraw(Path(take.name))
        self.saved.pop()
        self.undone += 1
        if self.lesson and self.lesson.taken:
            self.lesson.taken -= 1
        self._to_announce = None
        self.relearn()
        self._say(Notice(f"Undid the last take of {quoted(take.signs[0])}"))

    def collect(self, *, wait: bool = False) -> Learned | None:
        """The new model, once retraining has caught up with the takes."""
        while (run := self._run) and (wait or run.done()):
            run.exception()
            self._run = None
            if not self._outdated:
                self._model, self._notes = run.result()
                return run.result()
            self.relearn()
        return None

    def announce(self) -> None:
        """Say what was learned, once the lesson is over."""
        if self.lesson or self.busy or not self._model:
            return
        sign, self._to_announce = self._to_announce, None
        notes, self._notes = [note for note in self._notes if note not in self._said], []
        self._said.update(notes)
        if sign:
            self._say(Notice(f"Learned {quoted(sign)}", "good"))
        for note in notes:
            self._say(Notice(note, "warning"))

    def _handle(self, lesson: Lesson, outcome: Take | Refusal | None) -> None:
        if isinstance(outcome, Refusal):
            self._say(Notice(f"Not saved: {outcome.reason}", "warning"))
        elif outcome:
            self._save(lesson.sign, outcome.recording)
            self._say(Notice(f"Saved take {lesson.taken} of {lesson.takes}", "good"))
        if lesson.done:
            self.lesson = None

    def _save(self, sign: str, recording: Recording) -> None:
        if self.new_base:
            self.folder.start_from(self.new_base)
            self.new_base = None
        if self._running:
            if not self.folder.signs():
                self.folder.start_from(self._running)
            elif not self.folder.holds(self._running):
                self._guest = open_model(self._running)
            self._running = None
        self.saved.append(Example(recording, (sign,), name=str(self.folder.add(sign, recording))))
        self._to_announce = sign
        self.relearn()

    def _retrain(self, run: Future[Learned]) -> None:
        try:
            learned = self.folder.retrain()
            run.set_result(learn(list(self.saved), self._guest) if self._guest else learned)
        except Exception as error:
            run.set_exception(error)


def sign_named(typed: str, known: list[str]) -> str:
    """The sign that a user means. Some file systems can't tell `Hello` from `hello`, so neither does this."""
    sign = normalise_sign(typed)
    sign_folder(sign)  # A name that is too long is refused now, not after the first take.
    return Lexicon([*known, BACKGROUND]).find(sign) or sign

"""Teaching while the picture runs: lessons, corrections, removals and undo, each followed by retraining."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import TypeVar

from ...features.recording import Landmarks, Recording
from ...hmm.lexicon import Lexicon
from ..datasets import normalise_sign, sign_folder
from ..messages import Notice, quoted
from ..recognition.model import Model
from ..types import BACKGROUND, Example
from .checkup import Checkup, ReviewedTake, check_up
from .cutter import Refusal, Take
from .folder import Learned, TakeFolder, learn
from .lesson import Lesson
from .lookup import open_model

_T = TypeVar("_T")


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
        self.removed: list[tuple[str, Path]] = []
        """The sign of each take that `remove` put aside, and where it is kept."""
        self.doubted: list[ReviewedTake] = []
        """The takes of this run's lessons that were unlike the others, and are still there."""
        self.lacks_background = False
        """Whether signs were taught in this run, in a folder that has no take of not signing."""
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
        self._to_check: tuple[str, set[Path]] | None = None
        """The sign of the last lesson, and the takes that it gave."""
        self._checkup: Future[Checkup] | None = None
        self._unsaved: dict[Path, Example] = {}
        """What `remove` took out of `saved`, by where it is kept."""
        self._notes: list[str] = []
        self._said: set[str] = set()
        self._model: Model | None = None

    @property
    def busy(self) -> bool:
        return self._run is not None

    def relearn(self) -> None:
        """Learn the folder's takes beside the live loop. Requests made during a run share the next run."""
        self._outdated, self._checkup = self.busy, None
        self.doubted = [take for take in self.doubted if take.path.exists()]
        if not self.busy:
            self._run = _in_background(self._retrain)

    def begin(self, lesson: Lesson) -> None:
        self.folder.check_writable()
        self.lesson, self._to_check, self._checkup = lesson, None, None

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

    def remove(self, sign: str, take: Path) -> None:
        """Put any take of the folder aside."""
        self._before_change()
        self.folder.prepare()
        if kept := self.folder.withdraw(take):
            self.removed.append((sign, kept))
            if example := next((it for it in self.saved if Path(it.name) == take), None):
                self.saved.remove(example)
                self._unsaved[kept] = example
            self.undone += 1
            self.relearn()
            self._say(Notice(f"Removed a take of {quoted(sign)}. It is kept, and can be brought back"))

    def bring_back(self) -> tuple[str, Path] | None:
        """Undo the last `remove`, if there is one. Returns the sign and its take."""
        if not self.removed:
            return None
        sign, kept = self.removed.pop()
        if not kept.exists():
            return None
        take = self.folder.bring_back(kept)
        if example := self._unsaved.pop(kept, None):
            self.saved.append(example._replace(name=str(take)))
        self.relearn()
        self._say(Notice(f"Brought back a take of {quoted(sign)}", "good"))
        return sign, take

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

    def announce(self, *, wait: bool = False) -> None:
        """Say what was learned once the lesson is over, and then what its checkup finds."""
        if self.lesson or self.busy or not self._model:
            return
        sign, self._to_announce = self._to_announce, None
        notes, self._notes = [note for note in self._notes if note not in self._said], []
        self._said.update(notes)
        if sign:
            self._say(Notice(f"Learned {quoted(sign)}", "good"))
            self.lacks_background = BACKGROUND not in self.folder.takes()
        for note in notes:
            self._say(Notice(note, "warning"))
        if self._to_check:
            taught, takes = self._to_check
            self._checkup = self._checkup or _in_background(lambda: check_up(self.folder, taught))
            if wait or self._checkup.done():
                self._tell(self._checkup.result(), takes)
                self._to_check = self._checkup = None

    def _tell(self, checkup: Checkup, new_takes: set[Path]) -> None:
        if checkup.accidents:
            self._say(checkup.accidents.notice)
        for take in (it for it in checkup.odd if it.path in new_takes):
            self.doubted.append(take)
            self._say(Notice(take.doubt, "warning"))

    def _handle(self, lesson: Lesson, outcome: Take | Refusal | None) -> None:
        if isinstance(outcome, Refusal):
            self._say(Notice(f"Not saved: {outcome.reason}", "warning"))
        elif outcome:
            self._to_check = self._to_check or (lesson.sign, set())
            self._to_check[1].add(self._save(lesson.sign, outcome.recording))
            self._say(Notice(f"Saved take {lesson.taken} of {lesson.takes}", "good"))
        if lesson.done:
            self.lesson = None

    def _save(self, sign: str, recording: Recording) -> Path:
        self._before_change()
        path = self.folder.add(sign, recording)
        self.saved.append(Example(recording, (sign,), name=str(path)))
        self._to_announce = sign
        self.relearn()
        return path

    def _before_change(self) -> None:
        if self.new_base:
            self.folder.start_from(self.new_base)
            self.new_base = None
        if self._running:
            if not self.folder.signs():
                self.folder.start_from(self._running)
            elif not self.folder.holds(self._running):
                self._guest = open_model(self._running)
            self._running = None

    def _retrain(self) -> Learned:
        learned = self.folder.retrain()
        return learn(list(self.saved), self._guest) if self._guest else learned


def _in_background(work: Callable[[], _T]) -> Future[_T]:
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    # An executor's thread would keep the process alive after a second Ctrl-C.
    Thread(target=run, daemon=True).start()
    return future


def sign_named(typed: str, known: list[str]) -> str:
    """The sign that a user means. Some file systems can't tell `Hello` from `hello`, so neither does this."""
    sign = normalise_sign(typed)
    sign_folder(sign)  # A name that is too long is refused now, not after the first take.
    return Lexicon([*known, BACKGROUND]).find(sign) or sign

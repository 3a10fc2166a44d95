"""Running a slow job beside the live loop."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Worker(Generic[Result]):
    """Runs `job` whenever asked, one run at a time. Requests made during a run share the next run."""

    def __init__(self, job: Callable[[], Result]) -> None:
        self._job = job
        self._run: Future[Result] | None = None
        self._asked_again = False

    @property
    def busy(self) -> bool:
        return self._run is not None

    def request(self) -> None:
        if self._run is None:
            self._run = Future()
            # An executor's thread would keep the process alive after a second Ctrl-C.
            Thread(target=self._work, args=(self._run,), daemon=True).start()
        else:
            self._asked_again = True

    def collect(self, *, wait: bool = False) -> Future[Result] | None:
        """The finished run, once no request is newer than it."""
        while self._run is not None and (wait or self._run.done()):
            finished = self._run
            finished.exception()
            self._run = None
            if not self._asked_again:
                return finished
            self._asked_again = False
            self.request()
        return None

    def _work(self, run: Future[Result]) -> None:
        try:
            run.set_result(self._job())
        except Exception as error:
            run.set_exception(error)

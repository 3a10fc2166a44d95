"""The process pool that tracking, recognition and evaluation share.

It is loky's, from joblib. Unlike `multiprocessing`, loky does not run the user's script again in each worker.
"""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import count
from multiprocessing import resource_tracker
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# A process takes over a second to start, so short runs stay in this one.
PATIENCE_SECONDS = 2.0
_BATCH_SECONDS = 0.2
_MOST_PROCESSES = 16
# Each worker has one core, and imports nothing from the working folder while it starts.
_WORKER_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}

# In a worker.
_work: Callable[[Any], Any]
_working = threading.Event()


def available_cores() -> int:
    """The number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> Iterator[Result]:
    """`map(work, items)`, moved to `jobs` processes once it proves long. If they fail, it goes on here."""
    done, spent, jobs = 0, 0.0, jobs or min(available_cores(), _MOST_PROCESSES)
    while left := len(items) - done:
        if min(jobs, left) > 1 and spent > PATIENCE_SECONDS and left * spent / done > 2 * PATIENCE_SECONDS:
            size = max(min(int(_BATCH_SECONDS * done / spent), left // jobs), 1)
            pool = ProcessPool(partial(_map, work), min(jobs, left))
            with suppress(BrokenExecutor), closing(pool):
                for task in [pool.submit(items[at : at + size]) for at in range(done, len(items), size)]:
                    results = pool.result(task)
                    done += len(results)
                    yield from results
            jobs = 1
        else:
            began = time.perf_counter()
            result = work(items[done])
            done, spent = done + 1, spent + time.perf_counter() - began
            yield result


class ProcessPool(Generic[Item, Result]):
    """`size` processes that apply `work` to items. They ignore Ctrl-C, and end when this process does."""

    def __init__(self, work: Callable[[Item], Result], size: int) -> None:
        self.size = size
        # As bytes, or each worker would have to finish its imports before the next could start.
        self._work = pickle.dumps(work)
        self._executor: Any = None
        self._tasks: dict[int, tuple[Item, Future[Result]]] = {}
        self._numbers = count()

    def submit(self, item: Item) -> int:
        """Queue an item, and return the task's number."""
        task = next(self._numbers)
        self._tasks[task] = item, self._send(item)
        return task

    def result(self, task: int) -> Result:
        """Wait for a task. Raises `BrokenExecutor` if it kills its worker, or if no process can start."""
        item, future = self._tasks.pop(task)
        if isinstance(future.exception(), BrokenExecutor):
            # A worker's death fails every unfinished task. Running this one alone shows if it was the cause.
            self.close()
            future = self._send(item)
            if isinstance(future.exception(), BrokenExecutor):
                self.close()
            self._send_unfinished()
        return future.result()

    def cancel(self, tasks: Iterable[int]) -> None:
        """Drop tasks whose results are no longer wanted."""
        dropped = [self._tasks.pop(task)[1] for task in tasks]
        if not all(future.done() for future in dropped):
            self.close()
            self._send_unfinished()

    def close(self) -> None:
        """Stop the workers at once. New ones start if more is submitted."""
        if self._executor:
            executor, self._executor = self._executor, None
            # With tasks queued, loky's own `kill_workers` can crash its thread with a KeyError.
            self._lifeline.send(None)
            executor.shutdown()

    def _send(self, item: Item) -> Future[Result]:
        try:
            with _interrupts_held():
                return self._executor.submit(_do, item) if self._executor else self._start(item)
        except (BrokenExecutor, OSError, NotImplementedError) as error:
            failed: Future[Result] = Future()
            failed.set_exception(BrokenExecutor(error))
            return failed

    def _send_unfinished(self) -> None:
        for task, (item, future) in self._tasks.items():
            if isinstance(future.exception(), BrokenExecutor):
                self._tasks[task] = item, self._send(item)

    def _start(self, first: Item) -> Future[Result]:
        from joblib.externals.loky import ProcessPoolExecutor, backend

        watched, self._lifeline = backend.get_context().Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            self.size, initializer=_begin, initargs=(self._work, watched), env=_WORKER_ENVIRONMENT
        )
        future = self._executor.submit(_do, first)
        # At exit loky finishes the whole queue, before `atexit` runs. The latest of these hooks runs first.
        threading._register_atexit(self.close)  # pyright: ignore[reportAttributeAccessIssue]
        return future


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Processes inherit the block, so Ctrl-C can't make one print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would lift the block.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _begin(work: bytes, watched: Any) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Errors come back as exceptions. All else is native libraries' logs and crash dumps.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    threading.Thread(target=_end_with_parent, args=[watched], daemon=True).start()
    _work = pickle.loads(work)


def _end_with_parent(watched: Any) -> None:
    """Wait for `close`, or for the pipe to break as it does however the parent stops, even by SIGKILL."""
    with suppress(EOFError, OSError):
        watched.poll(None)
    # Ending halfway through sending a result would leave the parent waiting for the rest.
    _working.wait(timeout=1)
    os._exit(0)


def _do(item: Any) -> Any:
    _working.set()
    try:
        return _work(item)
    finally:
        _working.clear()


def _map(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [work(item) for item in items]

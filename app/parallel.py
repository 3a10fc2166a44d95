"""Spreading a long run of recognition or training over the cores."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeVar

from .extraction.pools import available_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

# A process takes over a second to start, so short runs stay in this one.
PATIENCE_SECONDS = 2.0
_CHUNK_SECONDS = 0.2
_MOST_PROCESSES = 16

_work: Callable[[Any], Any]


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> Iterator[Result]:
    """`map(work, items)`, moved to `jobs` processes once it proves long. If one dies, it goes on here."""
    done, spent, jobs = 0, 0.0, jobs or min(available_cores(), _MOST_PROCESSES)
    while done < len(items):
        left = len(items) - done
        if min(jobs, left) > 1 and spent > PATIENCE_SECONDS and left * spent / done > 2 * PATIENCE_SECONDS:
            chunk = max(min(int(_CHUNK_SECONDS * done / spent), left // jobs), 1)
            results = _in_processes(work, items[done:], min(jobs, left), chunk)
            with suppress(BrokenExecutor), closing(results):
                for result in results:
                    done += 1
                    yield result
            jobs = 1
        else:
            began = time.perf_counter()
            result = work(items[done])
            done, spent = done + 1, spent + time.perf_counter() - began
            yield result


def _in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int, chunk: int
) -> Generator[Result]:
    context = multiprocessing.get_context("spawn")
    watched, lifeline = context.Pipe(duplex=False)
    # As bytes, or each process would have to finish its imports before the next could start.
    setup = (pickle.dumps(work), watched)
    try:
        with closing(watched), ProcessPoolExecutor(jobs, context, _begin, setup) as pool, closing(lifeline):
            with _interrupts_held():
                parts = [pool.submit(_do, items[at : at + chunk]) for at in range(0, len(items), chunk)]
            for part in parts:
                yield from part.result()
    except (OSError, NotImplementedError) as error:
        raise BrokenExecutor("this system starts no more processes") from error


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Processes inherit the block, so Ctrl-C can't make one print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def _begin(work: bytes, watched: Any) -> None:
    from threadpoolctl import threadpool_limits

    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=[watched], daemon=True).start()
    _work = pickle.loads(work)
    threadpool_limits(1)


def _end_with_parent(watched: Any) -> None:
    """The pipe closes however the parent stops, even by SIGKILL."""
    with suppress(EOFError, OSError):
        watched.recv()
    os._exit(0)


def _do(items: Sequence[Any]) -> list[Any]:
    return [_work(item) for item in items]

"""Places to track chunks: worker processes on this machine, or this process itself."""

import json
import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Protocol

from ...features.errors import SigntrellisError
from ...features.recording import Recording
from ...features.tracker.weights import load_weights
from .chunks import Chunk, track_chunk
from .worker import read_answer

_ATTEMPTS = 2
# The parent's import path is handed on, so that a worker runs the same code wherever it is started.
_START_WORKER = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.worker import serve; serve()"


class Pool(Protocol):
    size: int

    def submit(self, chunk: Chunk) -> Future[Recording]: ...

    def close(self) -> None: ...


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThisProcess:
    """For a lone clip, which is done before a worker could start. Spare cores decode it."""

    size = 1

    def __init__(self, cores: int) -> None:
        from ...features.tracker.tracker import Tracker

        self._tracker, self._cores = Tracker(), cores

    def submit(self, chunk: Chunk) -> Future[Recording]:
        future: Future[Recording] = Future()
        try:
            future.set_result(track_chunk(self._tracker, chunk._replace(threads=min(self._cores, 4))))
        except SigntrellisError as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        self._tracker.close()


class Workers:
    """Processes started as work arrives. One that dies is replaced, and costs at most its own video.

    They are plain subprocesses: `multiprocessing` would rerun a user's unguarded script in each, lose every
    job when one worker dies, and leave them all running if the parent is killed.
    """

    def __init__(self, size: int) -> None:
        # Here rather than in each worker, so that there is one download and the user hears of it.
        load_weights()
        self.size = size
        self._queue: queue.SimpleQueue[tuple[Chunk, Future[Recording]] | None] = queue.SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False
        # Daemons, or Python would finish the whole queue before it let an interrupted program end.
        self._threads = [threading.Thread(target=self._feed_a_worker, daemon=True) for _ in range(size)]
        for thread in self._threads:
            thread.start()

    def submit(self, chunk: Chunk) -> Future[Recording]:
        future: Future[Recording] = Future()
        self._queue.put((chunk, future))
        return future

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._started:
                process.kill()
        for _ in self._threads:
            self._queue.put(None)
        # As Python ends, the threads are frozen, perhaps while they hold a pipe.
        if not sys.is_finalizing():
            for thread in self._threads:
                thread.join()
            for process in self._started:
                with suppress(OSError), process:
                    pass

    def _feed_a_worker(self) -> None:
        process = None
        for chunk, future in iter(self._queue.get, None):
            if not future.set_running_or_notify_cancel():
                continue
            try:
                for _ in range(_ATTEMPTS):
                    process = process or self._start()
                    if answer := _ask(process, chunk):
                        future.set_result(read_answer(answer))
                        break
                    process = None
                else:
                    raise worker_died(chunk)
            except Exception as error:
                future.set_exception(error)

    def _start(self) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise SigntrellisError("Tracking was stopped.")
            process = subprocess.Popen(
                [sys.executable, "-c", _START_WORKER, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            )
            self._started.append(process)
            return process


def _ask(worker: "subprocess.Popen[bytes]", chunk: Chunk) -> bytes | None:
    """The worker's answer, or None if it died."""
    assert worker.stdin and worker.stdout
    with suppress(OSError):
        worker.stdin.write(json.dumps(chunk).encode() + b"\n")
        worker.stdin.flush()
    answer = worker.stdout.readline()
    return answer if answer.endswith(b"\n") else None


def worker_died(chunk: Chunk) -> SigntrellisError:
    return SigntrellisError(
        f"{chunk.path}: the process tracking it kept dying. If memory is short, try --jobs 1; "
        "otherwise save the video again as an H.264 MP4."
    )

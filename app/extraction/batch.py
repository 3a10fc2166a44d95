"""Turning a list of files into recordings, in order, while the videos further down are being tracked."""

import logging
import sys
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...features.errors import SigntrellisError
from ...features.io.assumed import USUAL_FPS
from ...features.io.stills import is_filmed, is_picture
from ...features.recording import Recording
from ...features.tracker.subject import ANYONE, Subject
from ...features.tracker.weights import load_weights
from ..messages import counted
from ..parallel import ProcessPool, available_cores
from .cache import entry_for
from .cast import Cast, Sighting
from .chunks import Chunk, open_video, plan_chunks, track_chunk, track_in_worker
from .cluster import Cluster

_log = logging.getLogger(__name__)
# Enough files in hand that short clips keep every worker busy behind a long one.
_FILES_AHEAD_PER_WORKER = 32
_BAR = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}]"


def load_recording(path: str | Path, subject: Subject = ANYONE) -> Recording:
    """The landmarks of a video or a recording file."""
    return load_cast(path, subject).choose(subject.person, path)


def load_cast(path: str | Path, subject: Subject = ANYONE) -> Cast:
    """Everyone in a video or a recording file."""
    (result,) = load_casts([path], subject=subject, progress=False)
    if isinstance(result, SigntrellisError):
        raise result
    return result


def load_recordings(
    paths: Iterable[str | Path],
    *,
    subject: Subject = ANYONE,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Generator[Recording | SigntrellisError]:
    """As `load_casts`, but only the subject's recording. A warning is logged if that leaves someone out."""
    paths = list(paths)
    with closing(
        load_casts(paths, subject=subject, jobs=jobs, scheduler=scheduler, progress=progress)
    ) as casts:
        for cast, path in zip(casts, paths, strict=True):
            yield cast if isinstance(cast, SigntrellisError) else cast.choose(subject.person, path)


def load_casts(
    paths: Iterable[str | Path],
    *,
    subject: Subject = ANYONE,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Generator[Cast | SigntrellisError]:
    """For each path in turn, everyone within the subject's crop, or the reason there is no result.

    Videos are tracked by `jobs` processes (default: one for each core), or on the Dask `scheduler`.
    What stops every video, such as missing weights, is raised.
    """
    waiting = deque(map(Path, paths))
    shown = progress and any(map(is_filmed, waiting))
    bar = tqdm(
        desc=f"Tracking {counted(len(waiting), 'file')}",
        total=len(waiting),
        bar_format=_BAR,
        leave=False,
        disable=None if shown else True,
    )
    with bar, closing(_Loader(len(waiting), jobs or available_cores(), scheduler, subject)) as loader:
        begun: deque[_File] = deque()
        while waiting or begun:
            while waiting and len(begun) < loader.files_ahead:
                begun.append(loader.begin(waiting.popleft()))
            result = loader.finish(begun.popleft(), bar)
            # The caller may print now.
            bar.clear()
            yield result


@dataclass
class _File:
    path: Path
    result: Cast | SigntrellisError | None = None
    tasks: list[Any] = field(default_factory=list)
    entry: Path | None = None
    """Where to cache the result."""


class _Loader:
    """Begins and finishes each of `count` files. Workers start with the first video that needs them."""

    def __init__(self, count: int, jobs: int, scheduler: str | None, subject: Subject) -> None:
        self._count, self._jobs, self._scheduler, self._subject = count, jobs, scheduler, subject
        self._writes_cache = True
        self._note = cache(partial(_log.warning, "%s"))  # Each note is given once.
        self._pool: ProcessPool[Chunk, list[Sighting]] | Cluster | None = None

    @property
    def files_ahead(self) -> int:
        return self._pool.size * _FILES_AHEAD_PER_WORKER if self._pool else 1

    def begin(self, path: Path) -> _File:
        try:
            if not is_filmed(path):
                if self._subject.crop:
                    _log.warning("%s: is not a video, so it is not cropped.", path)
                return _File(path, Cast.of_one(Recording.load(path, self._subject.assumed, self._note)))
            if path.is_dir() and not self._subject.fps:
                self._note(
                    f"Folders of pictures are read at {USUAL_FPS} frames a second. --fps sets the rate."
                )
            entry = entry_for(path, self._subject)
            with suppress(SigntrellisError):  # If the entry is missing or damaged, the video is tracked.
                return _File(path, Cast.load(entry))
        except SigntrellisError as error:
            return _File(path, error)
        # Outside the `try`: if OpenCV can't be loaded, that is no fault of this file.
        import_module("...features.io.opencv", __package__)
        try:
            chunks = self._plan(path)
        except SigntrellisError as error:
            return _File(path, error)
        if self._count == len(chunks) == 1 and not self._scheduler:
            return _File(path, self._track_here(chunks[0]), entry=entry)
        pool = self._pool = self._pool or self._open_pool()
        try:
            return _File(path, tasks=[pool.submit(chunk) for chunk in chunks], entry=entry)
        except SigntrellisError as error:
            return _File(path, error)

    def finish(self, file: _File, bar: tqdm) -> Cast | SigntrellisError:
        done = round(bar.n) + 1
        result = self._collect(file, bar) if file.result is None else file.result
        bar.n = done
        if file.entry and self._writes_cache and isinstance(result, Cast):
            try:
                result.save(file.entry)
            except SigntrellisError:
                self._writes_cache = False
                tqdm.write(
                    f"{file.entry.parents[2]}: the cache is full or read-only, so these videos will be "
                    "tracked again next time. Free space, or set SIGNTRELLIS_CACHE to another folder.",
                    file=sys.stderr,
                )
        return result

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _plan(self, path: Path) -> list[Chunk]:
        if is_picture(path):
            return [Chunk(str(path), subject=self._subject)]
        with open_video(path, self._subject) as video:
            return plan_chunks(video, self._subject)

    def _track_here(self, chunk: Chunk) -> Cast | SigntrellisError:
        """A lone clip is done before a worker could start. Spare cores decode it."""
        from ...features.tracker.tracker import Tracker

        with Tracker() as tracker:
            try:
                return Cast.gather(track_chunk(tracker, chunk, threads=min(self._jobs, 4)))
            except SigntrellisError as error:
                return error

    def _open_pool(self) -> ProcessPool[Chunk, list[Sighting]] | Cluster:
        if self._scheduler:
            return Cluster(self._scheduler)
        # Here rather than in each worker, so that there is one download and the user hears of it.
        load_weights()
        return ProcessPool(track_in_worker, self._jobs)

    def _collect(self, file: _File, bar: tqdm) -> Cast | SigntrellisError:
        assert self._pool
        parts, share = [], 0.999 / len(file.tasks)
        try:
            while file.tasks:
                bar.refresh()
                parts.append(self._pool.result(file.tasks.pop(0)))
                bar.n += share
            return Cast.gather(list(chain(*parts)))
        except SigntrellisError as error:
            failure = error
        except BrokenExecutor:
            failure = SigntrellisError(
                f"{file.path}: the process tracking it kept dying. If memory is short, try --jobs 1; "
                "otherwise save the video again as an H.264 MP4."
            )
        self._pool.cancel(file.tasks)
        return failure

"""Turning a list of files into recordings, in order, while the videos further down are being tracked."""

import sys
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from ...features.errors import SigntrellisError
from ...features.io.media import is_video
from ...features.recording import Recording
from ..messages import counted
from .cache import entry_for, read_entry
from .chunks import Chunk, join_chunks, plan_chunks
from .pools import Pool, ThisProcess, Workers, available_cores

# Enough files in hand that short clips keep every worker busy behind a long one.
_FILES_AHEAD_PER_WORKER = 32
_BAR = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}]"


def load_recording(path: str | Path) -> Recording:
    """The landmarks of a video or a recording file."""
    (result,) = load_recordings([path], progress=False)
    if isinstance(result, SigntrellisError):
        raise result
    return result


def load_recordings(
    paths: Iterable[str | Path],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Generator[Recording | SigntrellisError]:
    """For each path in turn, its recording or the reason there is none.

    Videos are tracked by `jobs` processes (default: one for each core), or on the Dask `scheduler`.
    What stops every video, such as missing weights, is raised.
    """
    waiting = deque(map(Path, paths))
    shown = progress and any(map(is_video, waiting))
    bar = tqdm(
        desc=f"Tracking {counted(len(waiting), 'file')}",
        total=len(waiting),
        bar_format=_BAR,
        leave=False,
        disable=None if shown else True,
    )
    with bar, closing(_Batch(len(waiting), jobs or available_cores(), scheduler, cache)) as batch:
        begun: deque[_File] = deque()
        while waiting or begun:
            while waiting and (not begun or len(begun) < batch.files_ahead):
                begun.append(batch.begin(waiting.popleft()))
            result = batch.finish(begun.popleft(), bar)
            # The caller may print now.
            bar.clear()
            yield result


@dataclass
class _File:
    result: Recording | SigntrellisError | None = None
    parts: list[Future[Recording]] = field(default_factory=list)
    entry: Path | None = None


class _Batch:
    def __init__(self, count: int, jobs: int, scheduler: str | None, cache: bool) -> None:
        self._count, self._jobs, self._scheduler = count, jobs, scheduler
        self._reads_cache = self._writes_cache = cache
        self._pool: Pool | None = None

    @property
    def files_ahead(self) -> int:
        return self._pool.size * _FILES_AHEAD_PER_WORKER if self._pool else 1

    def begin(self, path: Path) -> _File:
        try:
            if not is_video(path):
                return _File(Recording.load(path))
            entry = entry_for(path) if self._reads_cache else None
            if entry and (cached := read_entry(entry)) is not None:
                return _File(cached)
        except SigntrellisError as error:
            return _File(error)
        # Outside the `try`: if OpenCV can't be loaded, that is no fault of this file.
        from ...features.io.video import Video

        try:
            with Video(path) as video:
                chunks = plan_chunks(video)
        except SigntrellisError as error:
            return _File(error)
        self._pool = self._pool or self._open_pool(chunks)
        return _File(parts=[self._pool.submit(chunk) for chunk in chunks], entry=entry)

    def finish(self, file: _File, bar: tqdm) -> Recording | SigntrellisError:
        done = round(bar.n) + 1
        try:
            return self._collect(file, bar) if file.result is None else file.result
        except SigntrellisError as error:
            for part in file.parts if isinstance(self._pool, Workers) else ():
                part.cancel()
            return error
        finally:
            bar.n = done

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def _open_pool(self, first: list[Chunk]) -> Pool:
        if self._scheduler:
            from .cluster import Cluster

            return Cluster(self._scheduler)
        return ThisProcess(self._jobs) if self._count == len(first) == 1 else Workers(self._jobs)

    def _collect(self, file: _File, bar: tqdm) -> Recording:
        parts = []
        for part in file.parts:
            bar.refresh()
            parts.append(part.result())
            bar.n += 0.999 / len(file.parts)
        recording = join_chunks(parts)
        if file.entry and self._writes_cache:
            try:
                recording.save(file.entry)
            except SigntrellisError:
                self._writes_cache = False
                tqdm.write(
                    f"{file.entry.parents[2]}: the cache is full or read-only, so these videos will be "
                    "tracked again next time. Free space, or set SIGNTRELLIS_CACHE to another folder.",
                    file=sys.stderr,
                )
        return recording

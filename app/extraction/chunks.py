"""The unit of tracking work: a clip, or a stretch of a long video."""

import math
import os
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...features.io.media import Frame
from ...features.io.stills import is_picture
from ...features.tracker.subject import ANYONE, Subject
from .cast import Sighting, sightings_of
from .photos import track_photo

if TYPE_CHECKING:
    from ...features.io.pictures import FrameFolder
    from ...features.io.video import Video
    from ...features.tracker.tracker import Tracker

CHUNK_SECONDS = 30.0
# Tracked before a chunk and thrown away, so that it starts with the face found and the hands told apart.
_LEAD_IN = 1.0
_per_thread = threading.local()


class Chunk(NamedTuple):
    """A video from `start` until before `end`, in seconds."""

    path: str
    start: float = 0.0
    end: float = math.inf
    subject: Subject = ANYONE


def open_video(path: str | Path, subject: Subject = ANYONE, threads: int = 1) -> "Video | FrameFolder":
    """A video, or a folder of its frames."""
    if os.path.isdir(path):
        from ...features.io.pictures import FrameFolder  # Loads Pillow.

        return FrameFolder(path, subject=subject)
    from ...features.io.video import Video

    return Video(path, threads=threads, subject=subject)


def plan_chunks(video: "Video | FrameFolder", subject: Subject = ANYONE) -> list[Chunk]:
    """Cut a video by its length alone, so that its landmarks don't depend on the number of workers."""
    duration = video.stated_duration
    count = round(duration / CHUNK_SECONDS)
    if count < 2 or not video.can_seek():
        count = 1
    bounds = [duration * index / count for index in range(count)]
    return [Chunk(str(video.path), start, end, subject) for start, end in pairwise([*bounds, math.inf])]


def track_chunk(tracker: "Tracker", chunk: Chunk, threads: int = 1) -> list[Sighting]:
    """Everyone in a chunk. Give more `threads` if there are cores to spare for decoding."""
    if is_picture(chunk.path):
        from ...features.io.pictures import read_picture

        return track_photo(tracker, read_picture(chunk.path, chunk.subject))
    tracker.reset()
    with open_video(chunk.path, chunk.subject, threads) as video:
        frames = video.tracked_frames(max(chunk.start - _LEAD_IN, 0), chunk.end)
        with closing(_read_ahead(frames) if threads > 1 else frames) as frames:
            return sightings_of(map(tracker.push_all, frames), chunk.start)


def track_in_worker(chunk: Chunk) -> list[Sighting]:
    """`track_chunk` with a tracker that this thread keeps for its next chunk."""
    from ...features.io.opencv import cv2
    from ...features.tracker.tracker import Tracker

    if not hasattr(_per_thread, "tracker"):
        cv2.setNumThreads(1)
        _per_thread.tracker = Tracker()
    return track_chunk(_per_thread.tracker, chunk)


def _read_ahead(frames: Iterator[Frame]) -> Generator[Frame]:
    """Decode the next frame while this one is tracked."""
    with ThreadPoolExecutor(1) as decoder:
        coming = decoder.submit(next, frames, None)
        while frame := coming.result():
            coming = decoder.submit(next, frames, None)
            yield frame

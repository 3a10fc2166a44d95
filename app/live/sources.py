"""What the live loop reads: a camera, a video or a recording."""

import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from ...features.io.media import Frame
from ...features.recording import RECORDING_SUFFIXES, Landmarks, Recording

Feed = Iterable[Frame] | Iterable[Landmarks]


def replay(recording: Recording) -> Iterator[Landmarks]:
    """The recording's frames, each at its time."""
    started = time.monotonic()
    for landmarks in recording:
        time.sleep(max(0.0, started + landmarks.time - recording.time[0] - time.monotonic()))
        yield landmarks


def recording_in(source: int | Path) -> Recording | None:
    """The recording that `source` names; None for a camera or a video."""
    if isinstance(source, Path) and source.suffix.lower() in RECORDING_SUFFIXES:
        return Recording.load(source).from_start()
    return None


def open_feed(
    source: int | Path | Recording, *, realtime: bool, every_frame: bool
) -> AbstractContextManager[Feed]:
    if isinstance(source, Recording):
        return nullcontext(replay(source) if realtime else source)
    from ...features.io.camera import open_source  # Loads OpenCV, which recordings do without.

    return open_source(source, realtime=realtime, every_frame=every_frame)

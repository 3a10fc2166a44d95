"""The arguments of the Python API, checked and read."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from ..features.errors import ArgumentError, OnError, SigntrellisError
from ..features.recording import Recording
from ..features.tracker.subject import Subject
from .datasets import Clip, find_clips, load_clips, normalise_sign
from .extraction import load_recording, load_recordings
from .types import Example

Source = str | Path | Recording
"""A video, a photo, a folder of frames, a landmark file or a recording."""
Data = str | Path | Mapping[str, Iterable[Source]]

warn = partial(logging.getLogger("signtrellis").warning, "%s")


def path_of(value: object, name: str, alternative: str) -> str | Path:
    if not isinstance(value, str | PathLike):
        raise ArgumentError(f"{name} must be a path or {alternative}, not {type(value).__name__}.")
    return value if isinstance(value, str) else Path(value)


def check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ArgumentError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def sources_of(clips: Source | Iterable[Source]) -> list[Path | Recording]:
    """One clip or several, as a list."""
    listed = [clips] if isinstance(clips, Source) or not isinstance(clips, Iterable) else clips
    return [it if isinstance(it, Recording) else Path(path_of(it, "a clip", "a Recording")) for it in listed]


def recording_of(clip: Source, subject: Subject) -> Recording:
    """With times that count from its first frame."""
    if not isinstance(clip, Recording):
        clip = load_recording(path_of(clip, "a clip", "a Recording"), subject)
    return clip.from_start()


def recordings_of(clips: Iterable[Source], subject: Subject) -> Iterator[Recording]:
    """`recording_of` each clip. Videos are tracked in parallel."""
    sources = sources_of(clips)
    loaded = load_recordings([it for it in sources if isinstance(it, Path)], subject=subject, progress=False)
    try:
        for source in sources:
            recording = source if isinstance(source, Recording) else next(loaded)
            if isinstance(recording, SigntrellisError):
                raise recording
            yield recording.from_start()
    finally:
        loaded.close()


def labelled_clips(
    data: Data,
    subject: Subject,
    chosen: Callable[[list[Clip]], list[Clip]] = list,
    on_error: OnError = warn,
    **labels: Any,
) -> list[tuple[Clip, Example]]:
    """The readable clips among those `chosen` from `data`. `labels` go to `find_clips`."""
    given, clips = [], []
    if not isinstance(data, Mapping):
        path = path_of(data, "data", "a dict of clips")
        clips = chosen(find_clips(path, assumed=subject.assumed, on_error=on_error, **labels))
    for name, sources in data.items() if isinstance(data, Mapping) else ():
        if not isinstance(name, str):
            raise ArgumentError(f"A sign's name must be text, not {name!r}. Convert it with str().")
        signs = (normalise_sign(name),)
        for number, source in enumerate(sources_of(sources)):
            if isinstance(source, Recording):
                example = Example(source, signs, name=f"a clip of {signs[0]}")
                given.append((Clip(Path(f"{name}[{number}]"), signs), example))
            else:
                clips.append(Clip(source, signs))
    return given + load_clips(clips, subject=subject, progress=False, on_error=on_error)

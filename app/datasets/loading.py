"""From labelled clips to labelled recordings."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from ...features.errors import OnError, SigntrellisError, raise_error, reported_to
from ...features.io.stills import is_filmed
from ...features.recording import Recording
from ...features.tracker.subject import ANYONE, Subject
from ..extraction import load_casts
from ..extraction.cast import Cast
from ..messages import listed
from ..types import Example
from .clip import Clip
from .faults import merging

_log = logging.getLogger(__name__)
_END_SLACK_SECONDS = 1


def load_clips(
    clips: Sequence[Clip],
    *,
    subject: Subject = ANYONE,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    on_error: OnError = raise_error,
) -> list[tuple[Clip, Example]]:
    """Each readable clip with its example, in order. A file is read once, however many clips it holds."""
    places_in: dict[Path, list[int]] = {}
    for place, clip in enumerate(clips):
        places_in.setdefault(clip.path, []).append(place)
    examples = {}
    casts = load_casts(list(places_in), subject=subject, jobs=jobs, scheduler=scheduler, progress=progress)
    if progress and not any(map(is_filmed, places_in)):
        # Tracking has a bar of its own.
        casts = tqdm(casts, "Reading", len(places_in), leave=False, disable=None, delay=2, unit=" files")
    with merging(on_error) as collect:
        for cast, (path, places) in zip(casts, places_in.items(), strict=True):
            if isinstance(cast, SigntrellisError):
                collect(cast)
                continue
            recordings: dict[str | None, Recording] = {}
            for place in places:
                clip = clips[place]
                with reported_to(collect):
                    if clip.person not in recordings:
                        recordings[clip.person] = _whose(cast, clip.person, subject, path).from_start()
                    cut = _cut(recordings[clip.person], clip)
                    examples[place] = Example(cut, clip.signs, clip.signer, clip.name)
    return [(clips[place], examples[place]) for place in sorted(examples)]


def _whose(cast: Cast, person: str | None, subject: Subject, path: Path) -> Recording:
    """The recording of the person whom a row names, or else the subject's. Nobody stands in for them."""
    if person is None:
        return cast.choose(subject.person, path)
    if person not in cast.people:
        raise SigntrellisError(
            f"{path}: has no person '{person}', only {listed(sorted(cast.people))}. "
            "Correct the person column, or use the crop with which it was written."
        )
    return cast.people[person]


def _cut(recording: Recording, clip: Clip) -> Recording:
    if clip.start is None and clip.end is None:
        return recording
    cut = recording.between(*clip.span)
    extent = f"{recording.time[-1]:.1f} s"
    if not len(cut):
        raise SigntrellisError(
            f"{clip.name}: holds no frame; the file lasts {extent}. Give the times in seconds from its start."
        )
    if clip.end is not None and clip.end > recording.time[-1] + _END_SLACK_SECONDS:
        _log.warning("%s: ends after the file, which lasts %s. Are the times in seconds?", clip.name, extent)
    return cut

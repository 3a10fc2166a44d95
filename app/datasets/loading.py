"""From labelled clips to labelled recordings."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from ...features.errors import OnError, SigntrellisError, raise_error, reported_to
from ...features.io.stills import is_filmed
from ...features.recording import Recording
from ...features.tracker.subject import ANYONE, Subject
from ..extraction import load_recordings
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
    recordings = load_recordings(
        list(places_in), subject=subject, jobs=jobs, scheduler=scheduler, progress=progress
    )
    if progress and not any(map(is_filmed, places_in)):
        # Tracking has a bar of its own.
        recordings = tqdm(
            recordings, "Reading", len(places_in), leave=False, disable=None, delay=2, unit=" files"
        )
    with merging(on_error) as collect:
        for recording, places in zip(recordings, places_in.values(), strict=True):
            if isinstance(recording, SigntrellisError):
                collect(recording)
                continue
            recording = recording.from_start()
            for place in places:
                clip = clips[place]
                with reported_to(collect):
                    examples[place] = Example(_cut(recording, clip), clip.signs, clip.signer, clip.name)
    return [(clips[place], examples[place]) for place in sorted(examples)]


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

"""Which of a data set's clips are learned and which are tested, by its own splits."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence

from ...features.io.stills import is_picture
from ..messages import counted
from .clip import Clip, SplitName

_log = logging.getLogger(__name__)
MOST_PHOTOS = 10_000
"""That are learned at once. Training on them takes about 1.5 GB."""


def tested_split(clips: Sequence[Clip]) -> SplitName | None:
    """The split to test on, if there is also one to train on."""
    present = {clip.split for clip in clips}
    held_out: list[SplitName] = [it for it in ("test", "val") if it in present]
    return held_out[0] if held_out and present - {"test", "val"} else None


def is_held_out(clip: Clip) -> bool:
    return clip.split in ("val", "test")


def training_clips(clips: Sequence[Clip]) -> list[Clip]:
    """Without the val and test splits, unless they are all there is."""
    if not tested_split(clips):
        return _thinned(clips)
    counts = Counter(clip.split for clip in clips if is_held_out(clip))
    left_out = " and ".join(counted(count, f"{split} clip") for split, count in counts.items())
    _log.warning("Only the training split is learned. Kept out: %s.", left_out)
    return _thinned([clip for clip in clips if not is_held_out(clip)])


def evaluation_clips(clips: Sequence[Clip], *, trains: bool) -> list[Clip]:
    """The split to test on and, if a model has to be trained, the training split."""
    if not (tested := tested_split(clips)):
        return _thinned(clips) if trains else list(clips)
    training = _thinned([clip for clip in clips if not is_held_out(clip)]) if trains else []
    return [*training, *(clip for clip in clips if clip.split == tested)]


def _thinned(clips: Sequence[Clip]) -> list[Clip]:
    """Of too many photos, an equal number for each sign, spread evenly over that sign's."""
    photos = defaultdict(list)
    for place, clip in enumerate(clips):
        if is_picture(clip.path):
            photos[clip.signs].append(place)
    dropped = {place for places in photos.values() for place in places}
    if len(dropped) <= MOST_PHOTOS:
        return list(clips)
    each = max(MOST_PHOTOS // len(photos), 1)
    _log.warning(
        "Of %s photos, at most %s of each sign are used. To use all, `extract` them and give the recordings.",
        f"{len(dropped):,}",
        f"{each:,}",
    )
    dropped -= {places[n * len(places) // each] for places in photos.values() for n in range(each)}
    return [clip for place, clip in enumerate(clips) if place not in dropped]

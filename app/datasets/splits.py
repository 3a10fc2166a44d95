"""Keeping to a data set's own division into train, val and test."""

import logging
from collections import Counter
from collections.abc import Sequence

from ..messages import counted
from .clip import Clip, SplitName

_log = logging.getLogger(__name__)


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
        return list(clips)
    counts = Counter(clip.split for clip in clips if is_held_out(clip))
    left_out = " and ".join(counted(count, f"{split} clip") for split, count in counts.items())
    _log.warning("Only the training split is learned. Kept out: %s.", left_out)
    return [clip for clip in clips if not is_held_out(clip)]


def evaluation_clips(clips: Sequence[Clip], *, trains: bool) -> list[Clip]:
    """The split to test on and, if a model has to be trained, the training split."""
    tested = tested_split(clips)
    return [it for it in clips if not tested or it.split == tested or (trains and not is_held_out(it))]

"""Keeping what a foreign model file knows, when a folder's own model is about to replace it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from ..recognition.model import Model, clip_digest
from ..types import BACKGROUND, Example


def adopted_base(
    foreign: Model, base: Model | None, takes: Sequence[Example], former_takes: Counter[str]
) -> Model | None:
    """The foreign model as a new base, or None if `base` and the takes account for all that it knows.

    Signs that it learned only from takes are left out, so that they follow the takes, even deleted ones:
    `former_takes` counts the digests of those that the folder last learned. A sign with other examples as
    well is kept whole, and the result's `clips` stop its takes from counting again.
    """
    # `train --encoder none` is a choice of terms, which learning the takes afresh would undo.
    if foreign.clips and not foreign.vocabulary.encoder and (base is None or base.vocabulary.encoder):
        return foreign
    inherited, inherited_clips = (base.examples, base.clips) if base else ({}, {})
    gained = Counter(foreign.examples) - Counter(inherited)
    if foreign.clips:
        counts = Counter(clip_digest(take.recording) for take in takes) | former_takes
        new_clips = foreign.clips.keys() - inherited_clips.keys()
        from_takes = Counter(sign for it in new_clips for sign in [*foreign.clips[it]] * counts[it])
        has_other_clips = bool(new_clips - counts.keys())
    else:
        # Release 0.1.0 recorded no clips. What a sign with takes has beyond the base came from its takes.
        from_takes = Counter({take.signs[0]: gained[take.signs[0]] for take in takes})
        foreign, has_other_clips = _with_clips(foreign, takes, gained), False
    own = Counter(foreign.examples) - from_takes
    if not own or not (has_other_clips or any(own[sign] != inherited.get(sign) for sign in own)):
        return None
    return reduce(Model.without, sorted(set(foreign.signs) - own.keys()), foreign)


def _with_clips(model: Model, takes: Sequence[Example], gained: Counter[str]) -> Model:
    """The model, marked as having learned the first `gained[sign]` takes of each sign, and its background."""
    clips: dict[str, frozenset[str]] = {}
    seen: Counter[str] = Counter()
    for take in takes:
        (sign,), digest = take.signs, clip_digest(take.recording)
        seen[sign] += 1
        if seen[sign] <= gained[sign] or (sign == BACKGROUND and sign in model.vocabulary.names):
            clips[digest] = clips.get(digest, frozenset()) | {sign}
    return replace(model, clips=clips)

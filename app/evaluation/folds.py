"""Splitting clips for cross-validation, so that none is tested on a model that has as good as seen it."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from ...features.errors import SigntrellisError
from ...hmm.lexicon import folded
from ..datasets import Clip
from ..datasets.splits import is_held_out, tested_split
from ..messages import counted
from ..types import BACKGROUND, Example

Labelled = tuple[Clip, Example]


class Fold(NamedTuple):
    """Indices of clips."""

    train: list[int]
    test: list[int]


class Split(NamedTuple):
    by: str
    """What is never on both sides of a fold: "signer", "video", "clip", or the data's own "split"."""
    folds: list[Fold]
    notes: list[str]


def split_clips(labelled: Sequence[Labelled], n_folds: int) -> Split:
    """Split by signer, else by video, else by clip: the first under which most clips can be tested.

    Data that has splits of its own gets one fold, which tests only some of the clips.
    """
    clips = [clip for clip, _ in labelled]
    if tested := tested_split(clips):
        return _own_split(labelled, tested)
    files = [os.path.realpath(clip.path) for clip in clips]
    twins = _groups(len(clips), [*identical_clips(labelled), *_overlapping(clips, files)])
    videos = _groups(len(clips), [*_sharing(twins), *_sharing(files)])
    signers = [folded(clip.signer or "") or video for clip, video in zip(clips, videos, strict=True)]
    named = {signer for signer in signers if isinstance(signer, str)}

    notes = []
    if len(named) > 1 and _mostly_testable(clips, signers):
        by, groups = "signer", signers
        if unnamed := sum(clip.signer is None for clip in clips):
            notes.append(
                f"No signer is named for {counted(unnamed, 'clip')}: they may be on both sides of a fold."
            )
    elif _mostly_testable(clips, videos):
        by, groups = "clip" if len(set(files)) == len(files) else "video", videos
    elif _mostly_testable(clips, twins):
        by, groups = "clip", twins
        notes.append("Most signs occur in one video only, so clips of one video are on both sides of a fold.")
    else:
        raise SigntrellisError(
            "most signs have only one clip, or copies of one, which can't be both trained on and tested. "
            "Add clips, or test a model with --model."
        )
    if by != "signer":
        cause = "Most signs have one signer only" if named else "No signers are named"
        notes.append(f"{cause}, so expect lower figures for a new signer or another day.")
    if repeated := sum(map(len, _sharing(twins))):
        notes.append(f"{repeated} clips are identical to or overlap another. None was tested on its copy.")

    # Clips whose signer is unknown may be by anyone who shares their video.
    kept_apart = videos if by == "signer" and any(clip.signer is None for clip in clips) else twins
    folds = []
    for test in _deal(clips, groups, n_folds):
        tested = {kept_apart[index] for index in test}
        folds.append(Fold([index for index, group in enumerate(kept_apart) if group not in tested], test))
    return Split(by, folds, notes)


def _own_split(labelled: Sequence[Labelled], tested: str) -> Split:
    clips = [clip for clip, _ in labelled]
    train = [index for index, clip in enumerate(clips) if not is_held_out(clip)]
    test = [index for index, clip in enumerate(clips) if clip.split == tested]
    notes = [f"Trained on the {counted(len(train), 'clip')} of the training split."]
    # The split is kept as it is, so that the figures can be compared with published ones.
    leaked = [it for it in identical_clips(labelled) if not all(is_held_out(clips[index]) for index in it)]
    if copies := sum(clips[index].split == tested for it in leaked for index in it):
        notes.append(
            f"A training clip is identical to {counted(copies, 'tested clip')}: the figures are too high."
        )
    if shared := {clips[index].signer for index in train} & {clips[index].signer for index in test} - {None}:
        notes.append(
            f"Both splits have {counted(len(shared), 'signer')}, so expect lower figures for a new one."
        )
    return Split("split", [Fold(train, test)], notes)


def identical_clips(labelled: Sequence[Labelled]) -> list[list[int]]:
    """Sets of clips with the very same hands."""
    recordings = [example.recording for _, example in labelled]
    return _sharing(it.fingerprint if it.shows_hand else index for index, it in enumerate(recordings))


def _sharing(keys: Iterable[Hashable]) -> list[list[int]]:
    """The indices of each key that occurs more than once."""
    return [indices for indices in _indices_by(keys) if len(indices) > 1]


def _indices_by(keys: Iterable[Hashable]) -> list[list[int]]:
    indices = defaultdict(list)
    for index, key in enumerate(keys):
        indices[key].append(index)
    return list(indices.values())


def _overlapping(clips: Sequence[Clip], files: Sequence[str]) -> list[list[int]]:
    pairs = []
    for indices in _sharing(files):
        unfinished: list[int] = []
        for index in sorted(indices, key=lambda index: clips[index].span):
            unfinished = [other for other in unfinished if clips[other].span[1] > clips[index].span[0]]
            pairs += [[other, index] for other in unfinished if clips[other].overlaps(clips[index])]
            unfinished.append(index)
    return pairs


def _groups(count: int, linked: Iterable[Sequence[int]]) -> list[int]:
    """A group for each index, the same for all that are linked, directly or through others."""
    from scipy.cluster.hierarchy import DisjointSet  # Slow to import, and not needed with --model.

    groups = DisjointSet(range(count))
    for first, *others in linked:
        for other in others:
            groups.merge(first, other)
    return [groups[index] for index in range(count)]


def _mostly_testable(clips: Sequence[Clip], groups: Sequence[Hashable]) -> bool:
    """Whether at least half of the signs made also occur in another group."""
    made = [
        (sign, group)
        for clip, group in zip(clips, groups, strict=True)
        for sign in clip.signs
        if sign != BACKGROUND
    ]
    spread = Counter(sign for sign, _ in set(made))
    return 2 * sum(spread[sign] > 1 for sign, _ in made) >= max(len(made), 1)


def _deal(clips: Sequence[Clip], groups: Sequence[Hashable], n_folds: int) -> list[list[int]]:
    """Give each group, largest first, to the fold that has least of its signs."""
    folds: list[list[int]] = [[] for _ in range(min(n_folds, len(set(groups))))]
    held = [Counter[str]() for _ in folds]
    for members in sorted(_indices_by(groups), key=len, reverse=True):
        signs = [sign for index in members for sign in clips[index].signs]
        _, _, emptiest = min(
            (sum(held[n][sign] for sign in signs), len(folds[n]), n) for n in range(len(folds))
        )
        folds[emptiest] += members
        held[emptiest].update(signs)
    return [sorted(fold) for fold in folds]

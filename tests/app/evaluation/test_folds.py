from pathlib import Path

import pytest
from acted_signs import story

from signtrellis.app.datasets import Clip
from signtrellis.app.evaluation.folds import split_clips
from signtrellis.app.types import Example
from signtrellis.features.errors import SigntrellisError

RECORDINGS = [story("hello", seed=seed) for seed in range(24)]


def labelled(clips, copies=None):
    """`copies` maps a clip's index to that of the clip it is identical to."""
    return [(clip, Example(RECORDINGS[(copies or {}).get(n, n)], clip.signs)) for n, clip in enumerate(clips)]


def takes(count, signer=lambda take: None):
    return [Clip(Path(f"{sign}/{take}"), (sign,), signer(take)) for sign in "abc" for take in range(count)]


def test_every_clip_is_tested_once_and_every_sign_is_spread_over_the_folds():
    clips = takes(3)
    split = split_clips(labelled(clips), 3)
    assert split.by == "clip" and "No signers are named" in split.notes[0]
    assert sorted(index for fold in split.folds for index in fold.test) == list(range(9))
    for train, test in split.folds:
        assert sorted(train + test) == list(range(9))
        assert [clips[index].signs[0] for index in test] == ["a", "b", "c"]


def test_known_signers_are_never_on_both_sides():
    clips = takes(6, signer=lambda take: "xXyyzz"[take])
    split = split_clips(labelled(clips), 5)
    assert (split.by, len(split.folds), split.notes) == ("signer", 3, [])
    for train, test in split.folds:
        assert len(train) == 12
        assert not {clips[n].signer.lower() for n in train} & {clips[n].signer.lower() for n in test}


@pytest.mark.parametrize(
    "signer", [lambda take: None, lambda take: f"signer {take}"], ids=["unnamed", "named"]
)
def test_a_clip_is_never_tested_on_its_copy(signer):
    split = split_clips(labelled(takes(4, signer), copies={1: 0, 6: 0}), 4)
    assert "3 clips are identical" in split.notes[-1]
    for train, test in split.folds:
        assert not ({0, 1, 6} & set(train) and {0, 1, 6} & set(test))


def test_clips_cut_from_one_video_stay_together():
    clips = [Clip(Path(video), (sign,), None, n, n + 1) for video in "xyz" for n, sign in enumerate("abab")]
    split = split_clips(labelled(clips), 5)
    assert split.by == "video"
    assert sorted(fold.test for fold in split.folds) == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]


def test_one_video_for_each_sign_is_split_with_a_warning_but_overlaps_stay_together():
    clips = [
        Clip(Path(sign), (sign,), None, start, start + 1) for sign in "ab" for start in (0, 0.5, 2, 2.95)
    ]
    split = split_clips(labelled(clips), 3)
    assert "clips of one video are on both sides" in split.notes[0]
    assert all((0 in test) == (1 in test) and not {2, 3} <= set(test) for _, test in split.folds)


def test_signers_who_share_no_signs_cannot_be_held_out():
    clips = [clip._replace(signer=clip.signs[0]) for clip in takes(3)]
    split = split_clips(labelled(clips), 3)
    assert split.by == "clip" and "one signer only" in split.notes[0]


@pytest.mark.parametrize("data", [labelled(takes(1)), labelled(takes(2), copies={1: 0, 3: 2, 5: 4})])
def test_single_clips_cannot_be_cross_validated(data):
    with pytest.raises(SigntrellisError, match="only one clip"):
        split_clips(data, 5)

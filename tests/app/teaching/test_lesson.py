import numpy as np
import pytest
from acted_signs import pose, recording, rest, signed, story

from signtrellis.app.teaching.cutter import Refusal, Take
from signtrellis.app.teaching.lesson import Lesson


def outcomes(stream, sign="hello", takes=9, countdown=0):
    lesson = Lesson(sign, takes, countdown)
    found = [lesson.push(frame) for frame in stream if not lesson.done]
    return [it for it in [*found, None if lesson.done else lesson.finish()] if it is not None]


def seen(take):
    return np.isfinite(take.recording.hands[:, 0, 0, 0])


def test_each_sign_is_one_take_with_a_little_rest_around_it():
    takes = outcomes(recording(rest(1), *[signed("hello") + rest(1)] * 3))
    assert len(takes) == 3
    for take in takes:
        assert seen(take).sum() == len(signed("hello"))
        assert not seen(take)[:2].any() and not seen(take)[-2:].any()
        assert take.recording.time[0] == 0 and take.recording.time[-1] < 2


def test_hands_that_hang_in_view_are_at_rest():
    hanging = pose("yes", 1.5, shift=(0, 0.6))
    takes = outcomes(recording(hanging, signed("hello"), hanging, signed("hello"), hanging))
    assert [type(take) for take in takes] == [Take, Take]
    assert max(take.recording.time[-1] for take in takes) < 2


def test_a_short_dropout_does_not_split_a_take():
    sign = signed("hello", 1.4)
    sign[10:14] = [None] * 4
    assert len(outcomes(recording(rest(1), sign, rest(1)))) == 1


def test_what_is_signed_during_the_countdown_is_no_take():
    assert outcomes(story("hello", gap=3), countdown=3) == []


def test_a_sign_begun_just_before_the_countdown_ends_is_kept_whole():
    (take,) = outcomes(recording(rest(2.5), signed("hello"), rest(1)), countdown=3)
    assert seen(take).sum() == len(signed("hello"))


def test_lowering_a_hand_after_the_countdown_is_no_take():
    assert outcomes(recording(pose("yes", 3.4), rest(2)), countdown=3) == []


def test_a_pose_held_in_view_throughout_gives_every_take():
    takes = outcomes(recording(pose("peace", 12)), takes=3, countdown=3)
    assert len(takes) == 3
    assert all(seen(take).all() and 1 < take.recording.time[-1] < 1.5 for take in takes)


def test_a_hand_that_sways_slowly_is_held():
    swaying = [it + np.array([0, 0.04 * np.sin(n / 12), 0]) for n, it in enumerate(pose("peace", 12))]
    takes = outcomes(recording(swaying), takes=3, countdown=3)
    assert len(takes) == 3 and all(take.end - take.start < 1.5 for take in takes)


def test_a_pose_raised_three_times_gives_three_takes():
    takes = outcomes(recording(rest(1), *[signed("peace", 2.5) + rest(0.8)] * 3))
    assert [type(take) for take in takes] == [Take] * 3


def test_a_movement_that_ends_in_a_hold_is_kept_with_its_movement():
    sign = pose("hello", 2)
    (take,) = outcomes(recording(rest(1), sign, sign[-1:] * 25))
    assert np.ptp(take.recording.hands[seen(take), 0, 0, 0]) > 0.15


def test_a_clip_that_ends_in_mid_air_is_a_take():
    assert [type(take) for take in outcomes(recording(pose("hello", 1)))] == [Take]


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        (pose("hello", 0.15), "only for a moment"),
        (pose("yes", 1) * 9, "over 8 s"),
        ([it if index % 5 == 0 else None for index, it in enumerate(pose("hello", 1.1))], "getting lost"),
        (signed("hello", palm=0.011), "Come closer"),
    ],
)
def test_a_bad_take_is_refused_with_the_reason_and_the_next_is_taken(frames, reason):
    refusal, take = outcomes(recording(rest(1), frames, rest(1), signed("hello"), rest(1)))
    assert isinstance(refusal, Refusal) and reason in refusal.reason
    assert isinstance(take, Take)


def test_background_is_cut_by_the_clock():
    (take,) = outcomes(story(*["yes"] * 8), "_background", takes=None, countdown=3)
    assert take.recording.time[-1] == pytest.approx(10, abs=0.1)


def test_the_view_counts_down_and_then_says_what_to_do():
    lesson, shown = Lesson("hello"), []
    for frame in story("hello", lead=3.5):
        lesson.push(frame)
        view = lesson.view()
        shown.append(view.countdown or view.instruction.text.split(".")[0])
    assert list(dict.fromkeys(shown)) == [3, 2, 1, "Sign now", "Recording", "Sign it again"]

import numpy as np
import pytest
from acted_signs import FACE, hand, story

from signtrellis.features import hand_features
from signtrellis.features.geometry import raised_hands
from signtrellis.features.hand_features import extract_features, permutation
from signtrellis.features.normalise import Normaliser
from signtrellis.features.recording import Recording


def rows_of(recording):
    return extract_features(Normaliser().push(recording.time, recording.hands, recording.face))


def two_hands(fps=15, seconds=2):
    time = np.arange(round(seconds * fps) + 1) / fps
    right = [hand((-0.2 + 0.1 * np.sin(2 * t), 0.05 * t), 0.3 * t, (1, 1, 0, 0, 1)) for t in time]
    left = [hand((-0.25, 0.2 - 0.1 * t), -0.2 * t, (0, 1, 1, 1, 1)) * (-1, 1, 1) for t in time]
    return Recording(time, np.stack([right, left], axis=1), np.tile(FACE, (len(time), 1)))


def assert_same(first, second, tolerance=2e-3):
    np.testing.assert_allclose(first, second, atol=tolerance)


def test_frames_pushed_one_by_one_give_what_the_whole_array_gives():
    clip, normaliser = story("hello", "yes"), Normaliser()
    time = clip.time * 0.83
    pieces = [
        extract_features(normaliser.push(time[n : n + 1], clip.hands[n : n + 1], clip.face[n : n + 1]))
        for n in range(len(clip))
    ]
    np.testing.assert_array_equal(np.concatenate(pieces), rows_of(Recording(time, clip.hands, clip.face)))


def test_later_frames_change_nothing_earlier():
    clip = two_hands(24)
    early = rows_of(clip.between(0, 1))
    np.testing.assert_array_equal(early, rows_of(clip)[: len(early)])


@pytest.mark.parametrize("fps", [10, 24, 30, 120])
def test_the_frame_rate_does_not_matter(fps):
    assert np.nanmean(np.abs(rows_of(two_hands(fps)) - rows_of(two_hands()))) < 3e-3


def test_distance_and_place_in_the_picture_do_not_matter():
    clip, shift = two_hands(), np.array([0.3, -0.1, 0])
    assert_same(
        rows_of(Recording(clip.time + 77, 0.5 * clip.hands + shift, 0.5 * clip.face + shift)), rows_of(clip)
    )


def test_without_a_face_the_form_does_not_depend_on_distance_or_place():
    clip = two_hands()
    near, far = (Recording(clip.time, it, clip.face * np.nan) for it in (clip.hands, 0.4 * clip.hands + 0.3))
    for form in hand_features.HANDSHAPES:
        assert np.isfinite(rows_of(far)[:, form]).all()
        assert_same(rows_of(near)[:, form], rows_of(far)[:, form])


@pytest.mark.parametrize(("mirrored", "swapped"), [(True, False), (False, True), (True, True)])
def test_a_reading_is_what_the_changed_recording_would_give(mirrored, swapped):
    clip = changed = two_hands()
    if swapped:
        changed = Recording(changed.time, changed.hands[:, ::-1], changed.face)
    order, signs = permutation(mirrored=mirrored, swapped=swapped)
    assert_same(rows_of(changed.mirrored() if mirrored else changed), rows_of(clip)[:, order] * signs)


def test_a_swap_of_sides_in_the_source_is_no_jump():
    clip = two_hands()
    hands = clip.hands.copy()
    hands[15:] = clip.hands[15:, ::-1]
    order, signs = permutation(mirrored=False, swapped=True)
    assert_same(rows_of(Recording(clip.time, hands, clip.face))[15:], (rows_of(clip)[:, order] * signs)[15:])


def test_a_hanging_hand_is_at_rest_and_a_lost_one_is_missing():
    clip = two_hands()
    hands = clip.hands.copy()
    hands[:10, 1, :, 1] += 0.7
    hands[20:, 1] = np.nan
    changed = Recording(clip.time, hands, clip.face)
    rows, steps = rows_of(changed), np.arange(len(clip))
    is_raised = np.isfinite(rows[:, hand_features.HANDSHAPES[1]]).all(axis=1)
    np.testing.assert_array_equal(is_raised, (steps >= 10) & (steps < 20))
    np.testing.assert_array_equal(np.isfinite(rows[:, hand_features.RESTS[1].start]), steps < 10)
    np.testing.assert_array_equal(np.isfinite(rows[:, hand_features.PAIR.start]), is_raised)
    np.testing.assert_array_equal([raised_hands(frame)[1] for frame in changed], is_raised)


def test_a_long_gap_costs_one_second_of_empty_steps():
    clip = two_hands()
    rows = rows_of(Recording(clip.time + 5e4 * (clip.time > 1), clip.hands, clip.face))
    assert len(rows) == len(clip) + 15
    assert np.isnan(rows[16:31]).all()


def test_a_hand_comes_back_from_its_numbers():
    clip = two_hands()
    points = (clip.hands[5, 0, :, :2] - FACE[:2]) @ np.array([1, 1j]) / FACE[2]
    rebuilt = hand_features.hand_from(rows_of(clip)[5, hand_features.HANDS[0]], abs(points[9] - points[0]))
    assert np.abs(rebuilt - points).max() < 0.2

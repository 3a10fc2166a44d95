"""Hands that are dark, covered or blurred, and the short cuts that save time."""

import numpy as np
import pytest
from drawn_hand import hand_picture, write_video

from signtrellis.app.extraction.photos import track_photo
from signtrellis.features.geometry import raised_hands
from signtrellis.features.io.video import Video
from signtrellis.features.tracker.light import denoised
from signtrellis.features.tracker.networks import Networks
from signtrellis.features.tracker.roi import ImagePyramid
from signtrellis.features.tracker.subject import Subject
from signtrellis.features.tracker.tracker import Tracker


def frames_of(corpora, word):
    with Video(corpora / "videos" / "asl-words" / f"{word}.mkv") as video:
        return list(video.tracked_frames())


def test_the_small_palm_detector_agrees_with_the_full_one():
    networks, pyramid = Networks(), ImagePyramid(hand_picture(0.3, 0.55))
    (full,), (small,) = (networks.palms(pyramid, pyramid.whole, 0.5, small=it) for it in (False, True))
    networks.close()
    assert small.spine == pytest.approx(full.spine, abs=0.08 * full.roi.side)


def test_denoising_removes_blotches_of_colour_and_keeps_an_edge():
    picture = np.full((224, 224, 3), 60, np.uint8)
    picture[:, 112:] = 170
    picture[40:50, 40:50] = (120, 30, 60)
    smooth = denoised(picture, 2).astype(int)
    assert np.ptp(smooth[45, 45]) < 12
    assert smooth[150, [106, 118], 1] == pytest.approx([60, 170], abs=3)


def test_a_covered_hand_is_not_a_second_reading_of_the_one_in_front(corpora):
    """In this clip the right hand points up, behind a left hand that points sideways."""
    with Tracker() as tracker:
        hands = np.array([tracker.push(frame).hands for frame in frames_of(corpora, "school")])[15:35]
    across, down = (hands[:, 0, 12, :2] - hands[:, 0, 0, :2]).T
    assert np.mean(np.abs(np.arctan2(across, -down)) < 0.45) >= 0.85


def test_a_blurred_hand_in_a_photo_is_found_by_its_arm(corpora):
    with Tracker() as tracker:
        (signer,) = track_photo(tracker, frames_of(corpora, "eat")[17].image)
    assert raised_hands(next(iter(signer.recording))).tolist() == [True, False]


def test_4k_is_tracked_at_half_its_size_unless_it_is_cropped(tmp_path):
    picture = np.full((2160, 3840, 3), (40, 90, 200), np.uint8)
    picture[:, 1920:] = 20
    path = write_video(tmp_path / "4k.mp4", [picture])
    with Video(path) as video, Video(path, subject=Subject(crop=(1900, 0, 40, 10))) as cropped:
        (half,), (part,) = video.tracked_frames(), cropped.tracked_frames()
    assert half.image.shape == (1080, 1920, 3)
    assert half.image[500, [950, 970]] == pytest.approx(picture[0, [0, -1]].astype(int), abs=6)
    assert part.image[5, [5, 35]] == pytest.approx(picture[0, [0, -1]].astype(int), abs=6)


def test_a_resting_hand_seen_edge_on_does_not_crowd_out_the_one_that_signs(corpora):
    with Video(corpora / "videos" / "fingerspelling" / "words" / "HIS.mp4") as video, Tracker() as tracker:
        raised = [raised_hands(tracker.push(frame))[0] for frame in video.tracked_frames(end=1)]
    assert all(raised)


def test_a_covered_hand_is_not_left_on_the_chest_when_the_hands_drop(corpora):
    with Tracker() as tracker:
        raised = [raised_hands(tracker.push(frame)).sum() for frame in frames_of(corpora, "again")]
    assert raised[30] == 2 and not any(raised[34:])

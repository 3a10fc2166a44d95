"""Whom a live stream follows."""

import numpy as np
import pytest
from drawn_hand import blank, draw_hand, draw_head
from drawn_people import pair, side_of

from signtrellis.features.errors import ArgumentError, SigntrellisError
from signtrellis.features.io.media import Frame
from signtrellis.features.tracker.subject import Subject
from signtrellis.features.tracker.tracker import Tracker

FPS = 5


def follow(tracker, picture_at, start, end):
    return [tracker.push(Frame(time, picture_at(time))) for time in np.arange(start, end - 0.01, 1 / FPS)][-1]


def test_the_one_who_signs_is_followed_and_the_other_is_mentioned():
    with Tracker() as tracker:
        assert side_of(follow(tracker, lambda time: pair(time, "right"), 0, 1)) == ("right", ["right"])
        assert side_of(follow(tracker, lambda time: pair(time, "right", "left"), 1, 2)) == (
            "right",
            ["right"],
        )
        assert tracker.company == "Two people sign. Following the one on the right"
        assert side_of(follow(tracker, lambda time: pair(time, "left"), 2, 4)) == ("left", ["left"])


def test_the_chosen_person_is_followed_and_nobody_once_they_leave():
    with Tracker(subject=Subject("left")) as tracker:
        assert side_of(follow(tracker, lambda time: pair(time, "right"), 0, 1)) == ("left", [])
        assert tracker.company is None
        assert side_of(follow(tracker, lambda _: pair(0, "right", present=["right"]), 1, 7)) == (None, [])


def test_someone_small_in_a_corner_is_found_beside_a_presenter():
    def programme(time):
        image = draw_head(blank((1280, 720)), 0.3, 0.3, 0.3)
        draw_head(image, 0.92, 0.7, 0.085)
        return draw_hand(image, 0.89, 0.8 + 0.02 * np.sin(7 * time), 0.11)

    with Tracker() as tracker:
        assert side_of(follow(tracker, programme, 0, 4.4)) == ("right", ["right"])


def test_a_crop_gives_what_the_cropped_picture_gives():
    picture = pair(0, "left", "right")
    with Tracker() as plain, Tracker(subject=Subject(crop=(320, 10, 320, 300))) as cropping:
        expected = plain.push(Frame(0, picture[10:310, 320:].copy()))
        assert np.isfinite(expected.hands).any()
        assert np.array_equal(cropping.push(Frame(0, picture)).hands, expected.hands, equal_nan=True)
        with pytest.raises(SigntrellisError, match="reaches past the picture, which is 320x240"):
            cropping.push(Frame(1, blank()))


@pytest.mark.parametrize(
    "choice", [{"person": "all"}, {"crop": (0, 0, 9)}, {"crop": (-1, 0, 9, 9)}, {"crop": (0, 0, 0.5, 0.5)}]
)
def test_a_wrong_choice_is_named(choice):
    with pytest.raises(ArgumentError, match=f"{next(iter(choice))} must be"):
        Subject(**choice)

"""Landmarks from MediaPipe's results, in the shapes that its trackers return."""

from types import SimpleNamespace as Result

import numpy as np
import pytest
from acted_signs import hand

from signtrellis import SigntrellisError, landmarks_from_mediapipe

RIGHT, LEFT = hand((-0.2, 0.1), 0, (1, 1, 1, 1, 1)), hand((0.3, 0.2), 0, (0, 0, 0, 0, 0))
BODY = np.zeros((33, 3))
BODY[[0, 7, 8], :2] = (0, -0.2), (0.08, -0.2), (-0.08, -0.2)


def listed(points):
    return [Result(x=x * 3 / 4 + 0.5, y=y + 0.5, z=z) for x, y, z in points]


def message(points):
    return Result(landmark=listed(points))


def tasks(*hands):
    sides = [[Result(category_name=side)] for side, _ in hands]
    return Result(hand_landmarks=[listed(points) for _, points in hands], handedness=sides)


def legacy(*hands):
    sides = [Result(classification=[Result(label=side)]) for side, _ in hands]
    return Result(
        multi_hand_landmarks=[message(it) for _, it in hands] or None, multi_handedness=sides or None
    )


def read(*results, **options):
    return landmarks_from_mediapipe(*results, time=1.5, width=640, height=480, **options)


@pytest.mark.parametrize(
    "result",
    [
        tasks(("Left", LEFT), ("Right", RIGHT)),
        tasks(("Left", LEFT), ("Left", RIGHT)),
        legacy(("Right", LEFT), ("Left", RIGHT)),
        Result(right_hand_landmarks=listed(RIGHT), left_hand_landmarks=listed(LEFT), pose_landmarks=[]),
        Result(right_hand_landmarks=message(RIGHT), left_hand_landmarks=message(LEFT), pose_landmarks=None),
    ],
)
def test_the_right_hand_comes_first(result):
    time, hands, face = read(result)
    assert time == 1.5 and hands == pytest.approx(np.array([RIGHT, LEFT]), abs=1e-6) and np.isnan(face).all()


@pytest.mark.parametrize("body", [message(BODY), listed(BODY), [listed(BODY)]])
def test_a_body_gives_the_face_and_a_mirror_is_undone(body):
    flipped = legacy(("Right", RIGHT * (-1, 1, 1)))
    _, hands, face = read(flipped, Result(pose_landmarks=body), mirrored=True)
    assert hands[0] == pytest.approx(RIGHT, abs=1e-6) and np.isnan(hands[1]).all()
    assert face == pytest.approx([0, -0.2, 0.16])


def test_no_hand_is_not_seen_and_something_else_is_refused():
    assert all(np.isnan(read(result).hands).all() for result in (tasks(), legacy()))
    with pytest.raises(SigntrellisError, match="as it was returned"):
        read(listed(RIGHT))

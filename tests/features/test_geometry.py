import numpy as np
import pytest

from signtrellis.features.geometry import StillnessTimer, hand_sizes, raised_hands
from signtrellis.features.recording import Landmarks


def hands_at(x=0.0, y=0.0):
    """One hand of size 0.1, with its middle knuckle straight above its wrist."""
    hands = np.full((2, 21, 3), np.nan)
    hands[0] = x, y, 0
    hands[0, 0, 1] += 0.1
    return hands


def test_a_foreshortened_hand_is_measured_across_its_knuckles():
    hands = np.stack([hands_at(), hands_at()])
    hands[1, 0, 17, 0] += 0.2
    np.testing.assert_allclose(hand_sizes(hands), [[0.1, np.nan], [0.29, np.nan]])


@pytest.mark.parametrize(
    ("y", "face", "depth", "raised"),
    [(0.4, 0.1, 5, True), (0.5, 0.1, 5, False), (0.4, 0.1, 3.6, False), (9, np.nan, 5, True)],
)
def test_a_hand_rests_only_far_below_a_face(y, face, depth, raised):
    landmarks = Landmarks(0, hands_at(y=y), np.array([0, 0, face]))
    assert raised_hands(landmarks, depth).tolist() == [raised, False]


def test_slow_sway_is_still_and_a_step_is_not():
    timer = StillnessTimer()
    assert {timer.push(hands_at(x=0.002 * frame), frame / 15) for frame in range(30)} == {0}
    assert timer.push(hands_at(x=0.1), 2) == 2
    timer.reset()
    assert timer.push(hands_at(x=0.1), 3) == 3

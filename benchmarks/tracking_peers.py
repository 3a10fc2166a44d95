"""Track videos with MediaPipe's Hands and Holistic, for tracking_accuracy.py, which runs this script.

    PYTHON benchmarks/tracking_peers.py VIDEO RESULT.npz [VIDEO RESULT.npz]...

Later releases of MediaPipe have neither solution, so PYTHON is that of an environment with
mediapipe==0.10.21. Both get every frame, and keep their default settings.
"""

import sys
from pathlib import Path

import cv2
import mediapipe as mp
import numpy as np


def hands_of(found: list, aspect: float) -> np.ndarray:
    """(2, 21, 3) in a recording's units."""
    hands = np.full((2, 21, 3), np.nan)
    for slot, hand in enumerate(found):
        if hand:
            hands[slot] = [(point.x - 0.5, point.y - 0.5, point.z) for point in hand.landmark]
    return hands * (aspect, 1, aspect)


def track(video: str, result: Path) -> None:
    capture, rows = cv2.VideoCapture(video), []
    solutions = mp.solutions  # pyright: ignore[reportAttributeAccessIssue]
    with solutions.hands.Hands() as hands, solutions.holistic.Holistic() as holistic:
        while (picture := capture.read()[1]) is not None:
            rgb, aspect = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), picture.shape[1] / picture.shape[0]
            alone, body = hands.process(rgb).multi_hand_landmarks or [], holistic.process(rgb)
            sides = [body.right_hand_landmarks, body.left_hand_landmarks]
            time = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            rows.append((time, hands_of(alone[:2], aspect), hands_of(sides, aspect)))
    result.parent.mkdir(parents=True, exist_ok=True)
    time, alone, sides = map(np.array, zip(*rows, strict=True))
    np.savez(result, time=time, Hands=alone, Holistic=sides)


if __name__ == "__main__":
    for video, result in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        track(video, Path(result))

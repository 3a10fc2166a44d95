"""The results of MediaPipe's own trackers as `Landmarks`. MediaPipe is not imported."""

from typing import Any

import numpy as np

from ..errors import ArgumentError
from ..recording import Landmarks, Recording
from .mediapipe_points import BODY_HEAD, MESH_HEAD, from_fractions

_HAND_FIELDS = ("hand_landmarks", "multi_hand_landmarks", "right_hand_landmarks")


def landmarks_from_mediapipe(
    *results: Any, time: float, width: int, height: int, mirrored: bool = False
) -> Landmarks:
    """One frame, from what MediaPipe found in a picture of this size in pixels, at `time` in seconds.

    One result has the hands: Tasks' HandLandmarker, GestureRecognizer or HolisticLandmarker, or the legacy
    Hands or Holistic. A pose or face-mesh result may be added for the face. Set `mirrored` if the picture
    was flipped before MediaPipe saw it.
    """
    if not (width > 0 and height > 0):
        raise ArgumentError(
            f"width and height must be the picture's size in pixels, not {width} and {height}."
        )
    with_hands = [it for it in results if any(hasattr(it, field) for field in _HAND_FIELDS)]
    if len(with_hands) != 1:
        raise ArgumentError("Give one result of MediaPipe's hand or holistic tracker, as it was returned.")
    body = _head(results, BODY_HEAD, "pose_landmarks")
    mesh = _head(results, MESH_HEAD, "face_landmarks", "multi_face_landmarks")
    frame = Recording(*from_fractions(np.zeros(1), _hands(*with_hands)[None], body, mesh, width / height))
    frame = frame.mirrored() if mirrored else frame
    return Landmarks(time, frame.hands[0], frame.face[0])


def _hands(result: Any) -> np.ndarray:
    """(2, 21, 3), the right hand first."""
    hands = np.full((2, 21, 3), np.nan)
    if hasattr(result, "right_hand_landmarks"):
        found = [(0, result.right_hand_landmarks), (1, result.left_hand_landmarks)]
    else:
        if hasattr(result, "multi_hand_landmarks"):
            # The legacy tracker names each hand as if the picture were mirrored.
            labels = [it.classification[0].label != "Left" for it in result.multi_handedness or ()]
            found = list(zip(labels, result.multi_hand_landmarks or (), strict=True))[:2]
        else:
            labels = [it[0].category_name != "Right" for it in result.handedness]
            found = list(zip(labels, result.hand_landmarks, strict=True))[:2]
        if len(found) == 2 and labels[0] == labels[1]:
            # Facing the camera, the right hand is on the picture's left.
            found = enumerate(sorted((hand for _, hand in found), key=lambda hand: _points(hand)[0, 0]))
    for slot, hand in found:
        if len(points := _points(hand)):
            hands[int(slot)] = points
    return hands


def _head(results: tuple[Any, ...], nose_and_ears: list[int], *fields: str) -> np.ndarray:
    """(1, 3, 3) from the first result that saw them."""
    found = (_points(getattr(result, field, None)) for result in results for field in fields)
    return next((it[nose_and_ears] for it in found if len(it)), np.full((3, 3), np.nan))[None]


def _points(landmarks: Any) -> np.ndarray:
    """(points, 3) of a protobuf or a list of landmarks. Of a list with one for each person, the first."""
    listed: Any = getattr(landmarks, "landmark", landmarks) or []
    if len(listed) and not hasattr(listed[0], "x"):
        return _points(listed[0])
    return np.array([(it.x, it.y, it.z) for it in listed], float)

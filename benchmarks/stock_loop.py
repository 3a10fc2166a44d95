"""The peer of the tracking benchmarks: MediaPipe's HandLandmarker in VIDEO mode, two hands, every frame."""

import io
import sys
import zipfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import mediapipe as mp
import numpy as np
from corpora import corpora_folder

from signtrellis.features.io.opencv import cv2
from signtrellis.features.tracker import weights


class StockResult(NamedTuple):
    time: np.ndarray
    hands: np.ndarray
    """(frames, 2, 21, 3) in a recording's units, in the order MediaPipe gave them."""
    right: np.ndarray
    """(frames, 2): MediaPipe's probability that each is a right hand."""


def corpus_videos() -> Path:
    return corpora_folder().resolve() / "videos"


def stock_loop(path: Path) -> StockResult:
    vision = mp.tasks.vision
    base = mp.tasks.BaseOptions(model_asset_buffer=_task_bundle())
    options = vision.HandLandmarkerOptions(base, vision.RunningMode.VIDEO, num_hands=2)
    capture = cv2.VideoCapture(str(path))
    aspect = capture.get(cv2.CAP_PROP_FRAME_WIDTH) / capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    frames = []
    with vision.HandLandmarker.create_from_options(options) as landmarker:
        while (picture := capture.read()[1]) is not None:
            image = mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            found = landmarker.detect_for_video(image, 33 * len(frames))
            hands, right = np.full((2, 21, 3), np.nan), np.full(2, np.nan)
            for index, (points, (side,)) in enumerate(
                zip(found.hand_landmarks, found.handedness, strict=True)
            ):
                hands[index] = [(point.x - 0.5, point.y - 0.5, point.z) for point in points]
                right[index] = side.score if side.category_name == "Right" else 1 - side.score
            frames.append((capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, hands * (aspect, 1, aspect), right))
    return StockResult(*map(np.array, zip(*frames, strict=True)))


@cache
def _task_bundle() -> bytes:
    networks, bundle = weights.load_weights(), io.BytesIO()
    with zipfile.ZipFile(bundle, "w") as archive:
        archive.writestr("hand_detector.tflite", networks[weights.PALM])
        archive.writestr("hand_landmarks_detector.tflite", networks[weights.HAND])
    return bundle.getvalue()


if __name__ == "__main__":
    stock_loop(Path(sys.argv[1]))

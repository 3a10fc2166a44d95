"""MediaPipe's landmarks as `.npy`: a file for a clip, a file for a held pose, or a folder of frames."""

import math
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..errors import SigntrellisError, located
from .archive import read_array
from .assumed import USUAL_FPS, Assumed
from .mediapipe_points import (
    ASPECTS,
    BODY_HEAD,
    MESH_BROW_AND_CHIN,
    MESH_HEAD,
    Arrays,
    from_fractions,
    picture_aspect,
)
from .npy_layout import LAYOUTS, split_parts
from .sides import right_hand_first
from .stills import frame_files

_WEBCAM_ASPECT = 4 / 3
_BODY_WRISTS = [16, 15]  # Right, left.
_MOST_FRACTION = 10  # Larger values are pixels.


def read_frames(path: str | Path) -> np.ndarray:
    """A file's values as (frames, width), whether they are stored flat or as points."""
    array = read_array(path)
    if array.dtype.kind in "fiu" and array.size:
        if array.ndim > 1 and array.shape[-1] == 4:
            array = array[..., :3]  # Without visibility.
        # A frame is a row of values, of points, or of hands made of points.
        is_points = array.ndim > 1 and array.shape[-1] <= 3
        axes = 3 if array.shape[-3:-1] == (2, 21) and is_points else 2 if is_points else 1
        width = math.prod(array.shape[-axes:])
        is_one_clip = sum(length > 1 for length in array.shape[:-axes]) <= 1
        if (
            width in LAYOUTS
            and is_one_clip
            and (not is_points or LAYOUTS[width][0].values == array.shape[-1])
        ):
            return array.reshape(-1, width).astype(float)
    raise SigntrellisError(
        f"{path}: holds {array.dtype.name} of shape {array.shape}, not a frame or clip of MediaPipe's. "
        "Save 63, 126, 225, 258 or 1,662 values for each frame."
    )


@np.errstate(all="ignore")
def read_npy(path: str | Path, assumed: Assumed, note: Callable[[str], None]) -> Arrays:
    """A file, or a folder of numbered files. `note` is told what was assumed."""
    frames = _joined(path) if os.path.isdir(path) else read_frames(path)
    parts = split_parts(frames)
    body, mesh = (dict(parts).get(name) for name in ("pose", "face"))
    # Holistic's left hand is stored first.
    stored = [points for name, points in parts if name == "hand"][::-1]
    hands = np.stack([*stored, np.full_like(stored[0], np.nan)][:2], axis=1)
    with located(path):
        _check_units(hands, note)

    def chosen(points: np.ndarray | None, indices: list[int]) -> np.ndarray:
        return np.full((len(frames), len(indices), 3), np.nan) if points is None else points[:, indices]

    mesh_head = chosen(mesh, MESH_HEAD)
    by_face = picture_aspect(mesh_head[:, 1:], chosen(mesh, MESH_BROW_AND_CHIN))
    aspect, fps = assumed.aspect or by_face or _WEBCAM_ASPECT, assumed.fps or USUAL_FPS
    scale = np.array([aspect, 1, aspect])
    hands = right_hand_first(hands * scale, None if body is None else body[:, _BODY_WRISTS] * scale) / scale

    shape = next((name for name, it in ASPECTS.items() if math.isclose(it, aspect)), f"{aspect:.3g}:1")
    order = ", ".join(name for name, _ in parts).replace("hand, hand", "two hands")
    timing = f"at {fps:g} frames a second" if len(frames) > 1 else "as a held pose"
    note(
        f".npy: {frames.shape[1]:,} values were read as MediaPipe's {order}, "
        f"{timing}, in a {shape} picture. --fps and --aspect set the rate and the shape."
    )
    return from_fractions(np.arange(len(frames)) / fps, hands, chosen(body, BODY_HEAD), mesh_head, aspect)


def _joined(folder: str | Path) -> np.ndarray:
    files = frame_files(folder)
    frames = list(map(read_frames, files))
    # Scripts that save whichever hands they find write another width, often of zeros, when they find none.
    width = max(frames, key=lambda frame: (frame.any(), frame.shape[1])).shape[1]
    for file, frame in zip(files, frames, strict=True):
        if len(frame) > 1:
            raise SigntrellisError(f"{file}: is a whole clip, in a folder of frames. Name the file itself.")
        if frame.any() and frame.shape[1] != width and (frame.shape[1], width) != (63, 126):
            raise SigntrellisError(
                f"{file}: has {frame.shape[1]} values, and other frames have {width}. Record this take again."
            )
    joined = np.zeros((len(frames), width))
    for row, (values,) in zip(joined, frames, strict=True):
        row[: len(values)] = values[:width]
    return joined


def _check_units(hands: np.ndarray, note: Callable[[str], None]) -> None:
    seen = hands[np.isfinite(hands[..., 0, 0])][..., :2]
    if not len(seen):
        return
    if np.nanmedian(np.abs(seen)) > _MOST_FRACTION:
        raise SigntrellisError(
            "looks like pixels. Divide x by the picture's width and y by its height, as MediaPipe does."
        )
    # Measured from the wrist, the nose or the shoulders, much of a hand is below zero.
    if not seen[:, 0].any() or np.mean(seen < 0) > 0.4:
        note(
            ".npy: some files are not in fractions of the picture, but were normalised. A model trained on "
            "them may not recognise video or the camera. If you can, use the values as MediaPipe gave them."
        )

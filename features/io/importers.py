"""Other tools' whole-body landmark files, converted to a recording's `time`, `hands` and `face`."""

from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SigntrellisError, import_extra
from .assumed import USUAL, Assumed
from .files import open_input
from .mediapipe_points import (
    BODY_HEAD,
    FACE_OVER_MESH,
    MESH_BROW_AND_CHIN,
    MESH_HEAD,
    Arrays,
    face_of,
    from_fractions,
    in_image_heights,
    picture_aspect,
)

MAX_PARQUET_ROWS = 20_000_000
# Parquet files state neither their frame rate nor their picture's shape. Kaggle's were filmed on phones.
PARQUET_FPS = 30
_PHONE_ASPECT = 3 / 4

_HEAD_NAMES = {
    ("nose", "left_ear", "right_ear"): 1,
    ("nose", "lear", "rear"): 1,
    tuple(map(str, MESH_HEAD)): FACE_OVER_MESH,
}
# `reduce_holistic` keeps only the face's contours. In MediaPipe's canonical face, the nose is this
# combination of the upper lip, the inner corners of the eyes, and the ears.
_NOSE_FROM_CONTOURS = {"0": 0.73, "133": 0.305, "362": 0.305, "234": -0.17, "454": -0.17}


# Overflows and the like are reported once, when the recording is checked.
@np.errstate(all="ignore")
def read_pose(path: str | Path) -> Arrays:
    """A pose-format file with 21-point hands, as MediaPipe Holistic and OpenPose give."""
    pose_format = import_extra("pose_format", "pose", path)
    with open_input(path) as file:
        try:
            pose = pose_format.Pose.read(file.read())
            points = _signer_points(pose.body)
        except Exception as error:  # The library checks nothing itself, so damage raises anything.
            raise SigntrellisError(f"{path}: is damaged or not a .pose file. Make it again.") from error
    width, height, fps = pose.header.dimensions.width, pose.header.dimensions.height, pose.body.fps
    if not (width > 0 and height > 0 and fps > 0):
        raise SigntrellisError(f"{path}: lacks the picture's size or frame rate. Set them and save it again.")

    ends = np.cumsum([len(component.points) for component in pose.header.components])
    parts = list(zip(pose.header.components, np.split(points, ends[:-1], axis=1), strict=True))
    hands = _named_hands(parts, path)
    if max(width, height) > 20 and 0 < np.nanmax(np.abs(hands[..., :2]), initial=0) < 10:
        raise SigntrellisError(f"{path}: has been normalised. Use the file as it was estimated, in pixels.")
    # pose-format has stored depth both in pixels and in image widths.
    if np.nanmax(np.abs(hands[..., 2]), initial=0) < 2:
        hands[..., 2] *= width
    return in_image_heights(np.arange(len(points)) / fps, hands, _named_faces(parts), width, height)


def _signer_points(body: Any) -> np.ndarray:
    """(frames, points, 3) of the person seen best, NaN where unseen."""
    confidence = np.asarray(body.confidence)
    person = confidence.sum(axis=(0, 2)).argmax()
    stored = np.asarray(body.data)[:, person, :, :3]
    points = np.full((*stored.shape[:2], 3), np.nan, np.float32)
    points[..., : stored.shape[2]] = stored
    points[~(confidence[:, person] > 0)] = np.nan
    return points


def _named_hands(parts: list[tuple[Any, np.ndarray]], path: str | Path) -> np.ndarray:
    found = [
        (slot, points)
        for component, points in parts
        for slot, side in enumerate(("right", "left"))
        if {side, "hand"} <= set(component.name.lower().split("_")) and points.shape[1] == 21
    ]
    if not found:
        raise SigntrellisError(
            f"{path}: has no 21-point hands. Estimate it with MediaPipe Holistic or OpenPose."
        )
    hands = np.full((len(found[0][1]), 2, 21, 3), np.nan, np.float32)
    for slot, points in found:
        hands[:, slot] = points
    return hands


def _named_faces(parts: list[tuple[Any, np.ndarray]]) -> list[np.ndarray]:
    faces = []
    for component, points in parts:
        index = {name.lower(): place for place, name in enumerate(component.points)}
        if "1" not in index and index.keys() >= _NOSE_FROM_CONTOURS.keys():
            nose = sum(weight * points[:, [index[name]]] for name, weight in _NOSE_FROM_CONTOURS.items())
            index["1"], points = len(index), np.concatenate([points, nose], axis=1)
        for names, width_factor in _HEAD_NAMES.items():
            if index.keys() >= set(names) and "world" not in component.name.lower():
                faces.append(face_of(points[:, [index[name] for name in names]], width_factor))
    return faces


@np.errstate(all="ignore")
def read_parquet(path: str | Path, assumed: Assumed = USUAL) -> Arrays:
    """Kaggle's asl-signs layout: a row for each point of each frame, in fractions of the picture."""
    kinds, columns = _parquet_columns(path)
    frames, frame_of_row = np.unique(columns["frame"], return_inverse=True)
    xyz = np.stack([columns[axis] for axis in "xyz"], axis=1)

    def part(kind: str, indices: list[int]) -> np.ndarray:
        points = np.full((len(frames), len(indices), 3), np.nan, np.float32)
        rows = np.flatnonzero(kinds[kind] & np.isin(columns["landmark_index"], indices))
        points[frame_of_row[rows], np.searchsorted(indices, columns["landmark_index"][rows])] = xyz[rows]
        return points

    hands = np.stack([part(kind, list(range(21))) for kind in ("right_hand", "left_hand")], axis=1)
    mesh = part("face", MESH_HEAD)
    aspect = assumed.aspect or picture_aspect(mesh[:, 1:], part("face", MESH_BROW_AND_CHIN)) or _PHONE_ASPECT
    time = (frames - frames[:1]) / (assumed.fps or PARQUET_FPS)
    return from_fractions(time, hands, part("pose", BODY_HEAD), mesh, aspect)


def _parquet_columns(path: str | Path) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Which rows are of each type, and the numeric columns."""
    parquet = import_extra("pyarrow.parquet", "parquet", path)
    numeric = ["frame", "landmark_index", "x", "y", "z"]
    with open_input(path) as file:
        try:
            source = parquet.ParquetFile(file)
            if missing := {"type", *numeric} - set(source.schema_arrow.names):
                raise SigntrellisError(
                    f"{path}: has no '{min(missing)}' column. Use the layout of Kaggle's asl-signs files."
                )
            if source.metadata.num_rows > MAX_PARQUET_ROWS:
                raise SigntrellisError(
                    f"{path}: has more than the limit of {MAX_PARQUET_ROWS:,} rows. Split it."
                )
            table = source.read(["type", *numeric], use_threads=False)
            types = table["type"].cast("string").fill_null("").combine_chunks().dictionary_encode()
            codes = {name: code for code, name in enumerate(types.dictionary.to_pylist())}
            kinds = {
                kind: types.indices.to_numpy() == codes.get(kind, -1)
                for kind in ("right_hand", "left_hand", "pose", "face")
            }
            return kinds, {name: table[name].cast("float64").to_numpy() for name in numeric}
        except SigntrellisError:
            raise
        except Exception as error:
            raise SigntrellisError(f"{path}: is damaged or not a parquet file. Download it again.") from error

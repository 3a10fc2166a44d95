"""Other tools' whole-body landmark files, converted to a recording's `time`, `hands` and `face`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import SigntrellisError, import_extra
from .files import open_input

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]

MAX_PARQUET_ROWS = 20_000_000
# Parquet files state neither their frame rate nor their picture's shape. Kaggle's were filmed on phones.
PARQUET_FPS = 30
_PHONE_ASPECT = 3 / 4
_ASPECTS = np.array([9 / 16, 3 / 4, 1, 4 / 3, 16 / 9])

# Points are listed as nose, then the ears.
_BODY_HEAD = [0, 7, 8]
_MESH_HEAD = [1, 234, 454]
_MESH_BROW_AND_CHIN = [10, 152]
_MESH_HEIGHT_OVER_WIDTH = 1.2
# On the same videos, our tracker's face spans a body model's ears, and is narrower than the mesh.
_FACE_OVER_MESH = 0.88
_HEAD_NAMES = {
    ("nose", "left_ear", "right_ear"): 1,
    ("nose", "lear", "rear"): 1,
    tuple(map(str, _MESH_HEAD)): _FACE_OVER_MESH,
}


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
    return _in_image_heights(np.arange(len(points)) / fps, hands, _named_faces(parts), width, height)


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
        for names, width_factor in _HEAD_NAMES.items():
            if index.keys() >= set(names) and "world" not in component.name.lower():
                faces.append(_face(points[:, [index[name] for name in names]], width_factor))
    return faces


@np.errstate(all="ignore")
def read_parquet(path: str | Path) -> Arrays:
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
    mesh = part("face", _MESH_HEAD)
    aspect = _picture_aspect(mesh[:, 1:], part("face", _MESH_BROW_AND_CHIN))
    scale = np.array([aspect, 1, aspect])
    time = (frames - frames[:1]) / PARQUET_FPS
    return _in_image_heights(
        time,
        hands * scale,
        [_face(part("pose", _BODY_HEAD) * scale, 1), _face(mesh * scale, _FACE_OVER_MESH)],
        aspect,
        1,
    )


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


def _picture_aspect(ears: np.ndarray, brow_and_chin: np.ndarray) -> float:
    """The usual width over height at which the face has a face's proportions."""
    aspects = _ASPECTS[:, None, None]
    scales = np.concatenate([aspects, np.ones_like(aspects), aspects], axis=2)
    width, height = (
        np.linalg.norm((pair[:, 0] - pair[:, 1]) * scales, axis=2) for pair in (ears, brow_and_chin)
    )
    seen = ((width > 0) & (height > 0) & np.isfinite(width + height)).all(axis=0)
    if not seen.any():
        return _PHONE_ASPECT
    proportions = np.median(height[:, seen] / width[:, seen], axis=1)
    return float(_ASPECTS[np.abs(np.log(proportions / _MESH_HEIGHT_OVER_WIDTH)).argmin()])


def _face(head: np.ndarray, width_factor: float) -> np.ndarray:
    nose, one_ear, other_ear = head[..., :2].swapaxes(0, 1)
    return np.column_stack([nose, width_factor * np.linalg.norm(one_ear - other_ear, axis=1)])


def _in_image_heights(
    time: np.ndarray, hands: np.ndarray, faces: list[np.ndarray], width: float, height: float
) -> Arrays:
    """From square units with the origin at the top left. Each frame takes the first of `faces` seen in it."""
    face = np.full((len(time), 3), np.nan)
    for estimate in faces:
        face = np.where(np.isnan(face[:, :1]), estimate, face)
    hands[..., 2] -= hands[..., :1, 2]
    centre = np.array([width, height, 0]) / 2
    return time, (hands - centre) / height, (face - centre) / height


READERS: dict[str, Callable[[str | Path], tuple[np.ndarray, ...]]] = {
    ".pose": read_pose,
    ".parquet": read_parquet,
}

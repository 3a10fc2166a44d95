"""From MediaPipe's body, face mesh and hands to a recording's `time`, `hands` and `face`."""

import numpy as np

Arrays = tuple[np.ndarray, np.ndarray, np.ndarray]

# Points are listed as nose, then the ears.
BODY_HEAD = [0, 7, 8]
MESH_HEAD = [1, 234, 454]
MESH_BROW_AND_CHIN = [10, 152]
# On the same videos, our tracker's face spans a body model's ears, and is narrower than the mesh.
FACE_OVER_MESH = 0.88
ASPECTS = {"9:16": 9 / 16, "3:4": 3 / 4, "1:1": 1, "4:3": 4 / 3, "16:9": 16 / 9}
_MESH_HEIGHT_OVER_WIDTH = 1.2


def picture_aspect(ears: np.ndarray, brow_and_chin: np.ndarray) -> float | None:
    """The usual width over height at which the face has a face's proportions. Both are (frames, 2, 3)."""
    aspects = np.array(list(ASPECTS.values()))[:, None, None]
    scales = np.concatenate([aspects, np.ones_like(aspects), aspects], axis=2)
    width, height = (
        np.linalg.norm((pair[:, 0] - pair[:, 1]) * scales, axis=2) for pair in (ears, brow_and_chin)
    )
    seen = ((width > 0) & (height > 0) & np.isfinite(width + height)).all(axis=0)
    if not seen.any():
        return None
    proportions = np.median(height[:, seen] / width[:, seen], axis=1)
    return aspects[np.abs(np.log(proportions / _MESH_HEIGHT_OVER_WIDTH)).argmin()].item()


def face_of(head: np.ndarray, width_factor: float = 1) -> np.ndarray:
    """(frames, 3) nose and width, from (frames, 3, 3) nose and ears."""
    nose, one_ear, other_ear = head[..., :2].swapaxes(0, 1)
    return np.column_stack([nose, width_factor * np.linalg.norm(one_ear - other_ear, axis=1)])


def from_fractions(
    time: np.ndarray, hands: np.ndarray, body_head: np.ndarray, mesh_head: np.ndarray, aspect: float
) -> Arrays:
    """From MediaPipe's own units: x and z in picture widths, y in picture heights."""
    scale = np.array([aspect, 1, aspect])
    faces = [face_of(body_head * scale), face_of(mesh_head * scale, FACE_OVER_MESH)]
    return in_image_heights(time, hands * scale, faces, aspect, 1)


def in_image_heights(
    time: np.ndarray, hands: np.ndarray, faces: list[np.ndarray], width: float, height: float
) -> Arrays:
    """From square units with the origin at the top left. Each frame takes the first of `faces` seen in it."""
    face = np.full((len(time), 3), np.nan)
    for estimate in faces:
        face = np.where(np.isnan(face[:, :1]), estimate, face)
    hands[..., 2] -= hands[..., :1, 2]
    centre = np.array([width, height, 0]) / 2
    return time, (hands - centre) / height, (face - centre) / height

"""A recording as other tools would have saved it, written with those tools' own libraries."""

import numpy as np
import pandas as pd
from pose_format import Pose
from pose_format.numpy import NumPyPoseBody
from pose_format.pose_header import PoseHeader, PoseHeaderComponent, PoseHeaderDimensions

HOLISTIC = (
    "POSE_LANDMARKS",
    ["NOSE", "LEFT_EAR", "RIGHT_EAR"],
    "LEFT_HAND_LANDMARKS",
    "RIGHT_HAND_LANDMARKS",
)
OPENPOSE = (
    "pose_keypoints_2d",
    ["Nose", "LEar", "REar"],
    "hand_left_keypoints_2d",
    "hand_right_keypoints_2d",
)
BODY_HEAD = [(0, 0), (0.5, 0), (-0.5, 0)]
# Nose, cheeks, brow and chin. The mesh's outline lies outside the body model's ears.
MESH_HEAD = np.array([*BODY_HEAD, (0, -0.6), (0, 0.6)]) / 0.88


def around_the_nose(recording, offsets):
    """Points at these offsets from the nose, in face widths."""
    nose, width = recording.face[:, None] * [1, 1, 0], recording.face[:, None, 2:]
    return nose + width * np.array([(x, y, 0) for x, y in offsets])


def fractions(points, aspect):
    """MediaPipe's units: x and z in picture widths, y in heights, from the top left."""
    return points / [aspect, 1, aspect] + [0.5, 0.5, 0]


def write_pose(path, recording, *, size=(640, 480), names=HOLISTIC, depth_unit=1, bystander=False, fps=15):
    body, head_names, left, right = names
    head = around_the_nose(recording, BODY_HEAD)
    points = np.concatenate([head, recording.hands[:, 1], recording.hands[:, 0]], axis=1)
    points = fractions(points, size[0] / size[1]) * [*size, depth_unit]
    axes = "XYC" if names is OPENPOSE else "XYZC"
    people = np.stack([points * np.nan, points] if bystander else [points], axis=1)[..., : len(axes) - 1]
    joints = list(map(str, range(21)))
    components = [
        PoseHeaderComponent(name, labels, [], [], axes)
        for name, labels in [(body, head_names), (left, joints), (right, joints)]
    ]
    header = PoseHeader(0.2, PoseHeaderDimensions(*size), components)
    with open(path, "wb") as file:
        Pose(header, NumPyPoseBody(fps, np.nan_to_num(people), np.isfinite(people[..., 0]) * 1.0)).write(file)
    return path


def write_reduced_pose(path, recording):
    """Through `reduce_holistic`, which drops the body's head and the mesh's nose."""
    from pose_format.utils.generic import reduce_holistic

    mesh = np.zeros((468, 2))
    mesh[[0, 133, 362, 234, 454]] = [
        (0, 0.17),
        (-0.14, -0.27),
        (0.14, -0.27),
        (-0.565, -0.13),
        (0.565, -0.13),
    ]
    pose = Pose.read(write_pose(path, recording).read_bytes())
    points = fractions(around_the_nose(recording, mesh), 4 / 3)[:, None] * [640, 480, 1]
    pose.header.components.append(
        PoseHeaderComponent("FACE_LANDMARKS", list(map(str, range(468))), [], [], "XYZC")
    )
    pose.header.components[0].points[-1] = "RIGHT_WRIST"
    data = np.concatenate([pose.body.data, points], axis=2)
    confidence = np.concatenate([pose.body.confidence, np.ones(points.shape[:3])], axis=2)
    with open(path, "wb") as file:
        reduce_holistic(Pose(pose.header, NumPyPoseBody(15, data, confidence))).write(file)


def mediapipe_rows(recording, order, *, aspect=4 / 3, visibility=True):
    """(frames, width) as a Holistic script joins the parts that `order` names, with zeros for the unseen."""
    random = np.random.default_rng(0)
    body = around_the_nose(recording, [*random.uniform(-0.3, 0.3, (11, 2)), *random.uniform(-2, 6, (22, 2))])
    body[:, [0, 7, 8]] = around_the_nose(recording, BODY_HEAD)
    body[:, [16, 15]] = np.nan_to_num(recording.hands[:, :, 0], nan=0.9)
    body[..., 2] = -0.6
    mesh = around_the_nose(recording, random.uniform(-0.5, 0.5, (468, 2)))
    mesh[:, [1, 454, 234, 10, 152]] = around_the_nose(recording, MESH_HEAD)
    hands = recording.hands - recording.hands[:, :, :1] * [0, 0, 1]
    parts = {"pose": body, "face": mesh, "right": hands[:, 0], "left": hands[:, 1]}
    parts = {name: np.nan_to_num(fractions(points, aspect)) for name, points in parts.items()}
    if visibility:
        parts["pose"] = np.dstack([parts["pose"], np.full(body.shape[:2], 0.99)])
    return np.hstack([parts[name].reshape(len(recording), -1) for name in order.split()])


def write_npy_frames(folder, rows):
    folder.mkdir(parents=True, exist_ok=True)
    for number, row in enumerate(rows):
        np.save(folder / f"{number}.npy", row)
    return folder


def write_parquet(path, recording, *, aspect=3 / 4):
    """Every second frame of 30 a second, starting in mid-video, as Kaggle's files may."""
    head = around_the_nose(recording, MESH_HEAD)
    parts = [
        ("face", [1, 454, 234, 10, 152], head),
        ("left_hand", range(21), recording.hands[:, 1]),
        ("pose", [0, 7, 8], around_the_nose(recording, BODY_HEAD)),
        ("right_hand", range(21), recording.hands[:, 0]),
    ]
    rows = [
        (20 + 2 * frame, f"{frame}-{kind}-{index}", kind, index, *point)
        for frame in range(len(recording))
        for kind, indices, points in parts
        for index, point in zip(indices, fractions(points[frame], aspect), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["frame", "row_id", "type", "landmark_index", "x", "y", "z"])
    path.parent.mkdir(parents=True, exist_ok=True)
    table.astype({"frame": "int16", "landmark_index": "int16"}).to_parquet(path)
    return path

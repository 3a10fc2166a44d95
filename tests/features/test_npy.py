"""MediaPipe's landmarks as projects save them with NumPy."""

from pathlib import Path

import numpy as np
import pytest
from other_formats import mediapipe_rows, write_npy_frames

from signtrellis import data
from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io.assumed import Assumed
from signtrellis.features.recording import Recording

DEMO = Path(data.__file__).parent / "demo"
YES, WANT = (Recording.load(DEMO / f"{name}.npz") for name in ("yes", "want"))


def load(path, values, **assumed):
    np.save(path / "clip.npy", values)
    notes = []
    return Recording.load(path / "clip.npy", Assumed(**assumed), notes.append), " ".join(notes)


def assert_same_hands(found, expected):
    np.testing.assert_allclose(found.hands[..., :2], expected.hands[..., :2], atol=1e-5)


@pytest.mark.parametrize("signed", [YES, WANT, YES.mirrored()])
@pytest.mark.parametrize(
    ("order", "visibility", "width"),
    [
        ("left right", False, 126),
        ("right left", False, 126),
        ("pose left right", False, 225),
        ("left right pose", False, 225),
        ("pose left right", True, 258),
        ("pose right left", True, 258),
        ("left right pose", True, 258),
        ("face left pose right", False, 1629),
        ("pose face left right", True, 1662),
        ("face pose right left", True, 1662),
        ("left right pose face", True, 1662),
    ],
)
def test_every_width_and_order_gives_the_same_recording(tmp_path, signed, order, visibility, width):
    found, note = load(tmp_path, mediapipe_rows(signed, order, visibility=visibility))
    assert_same_hands(found, signed)
    if "pose" in order:
        np.testing.assert_allclose(found.face, signed.face, atol=1e-5)
    assert f"{width:,} values" in note and "15 frames a second, in a 4:3 picture" in note


@pytest.mark.parametrize(("side", "other"), [("right", 1), ("left", 0)])
def test_a_lone_hand_is_known_by_the_way_its_fingers_bend(tmp_path, side, other):
    signed = YES.mirrored() if side == "left" else YES.between(0, 9)
    signed.hands[:, other] = np.nan
    assert_same_hands(load(tmp_path, mediapipe_rows(signed, side))[0], signed)


def test_hands_stored_in_the_order_found_are_sorted(tmp_path):
    rows = mediapipe_rows(YES, "left right").reshape(-1, 2, 63)
    rows[::3] = rows[::3, ::-1]
    assert_same_hands(load(tmp_path, rows.reshape(-1, 126))[0], YES)


@pytest.mark.parametrize("shape", [(-1, 126), (-1, 42, 3), (-1, 2, 21, 3), (1, -1, 126)])
def test_a_clip_is_the_same_in_any_shape_or_as_a_file_for_each_frame(tmp_path, shape):
    rows = mediapipe_rows(WANT, "left right")
    assert_same_hands(load(tmp_path, rows.reshape(shape))[0], WANT)
    folder = write_npy_frames(tmp_path / "0", rows.reshape(len(rows), *shape[shape.index(-1) + 1 :]))
    assert_same_hands(Recording.load(folder), WANT)


def test_one_frame_is_a_held_pose(tmp_path):
    middle = len(WANT) // 2
    found, note = load(tmp_path, mediapipe_rows(WANT, "left right")[middle])
    assert "as a held pose" in note and found.time[-1] > 0.9
    np.testing.assert_allclose(found.hands[-1, ..., :2], WANT.hands[middle, ..., :2], atol=1e-5)


def test_the_aspect_comes_from_the_face_or_the_user_and_the_rate_from_the_user(tmp_path):
    found, note = load(tmp_path, mediapipe_rows(WANT, "pose face left right", aspect=16 / 9))
    assert_same_hands(found, WANT)
    assert "16:9" in note
    found, _ = load(tmp_path, mediapipe_rows(WANT, "left right", aspect=0.5), aspect=0.5, fps=25)
    assert_same_hands(found, WANT)
    assert found.time[5] == 0.2


def test_normalised_hands_are_read_with_a_warning(tmp_path):
    rows = mediapipe_rows(WANT, "left right").reshape(-1, 2, 21, 3)
    found, note = load(tmp_path, rows - rows[:, :, :1])
    assert found.shows_hand and "were normalised" in note


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.ones((30, 100)), r"shape \(30, 100\)"),
        (np.ones((9, 30, 126)), r"shape \(9, 30, 126\)"),
        (np.ones((0, 63)), "shape"),
        (np.array(1.0), "shape"),
        (np.array([{}]), "Python objects"),
        (np.full((9, 63), 300), "pixels"),
        (np.full((9, 63), np.inf), "infinite"),
    ],
)
def test_other_arrays_are_refused(tmp_path, values, cause):
    with pytest.raises(SigntrellisError, match=rf"clip\.npy: .*{cause}"):
        load(tmp_path, values)


def test_a_damaged_frame_is_named(tmp_path):
    write_npy_frames(tmp_path, np.ones((3, 63)))
    (tmp_path / "1.npy").write_bytes((tmp_path / "1.npy").read_bytes()[:-8])
    with pytest.raises(SigntrellisError, match=r"1\.npy: is damaged"):
        Recording.load(tmp_path)

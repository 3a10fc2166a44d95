"""Photos as held poses, and folders of numbered pictures as video."""

import numpy as np
import pytest
from drawn_hand import hand_picture
from PIL import ExifTags, Image

from signtrellis.app.datasets import expand_inputs, find_clips
from signtrellis.app.extraction import load_recording
from signtrellis.features.io.assumed import Assumed
from signtrellis.features.io.pictures import read_picture
from signtrellis.features.tracker.subject import Subject


def save(folder, pictures, name="{}.jpg"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, picture in enumerate(pictures, 1):
        Image.fromarray(picture[..., ::-1]).save(folder / name.format(number))
    return folder


@pytest.fixture(scope="module")
def frames():
    return [hand_picture(x) for x in np.linspace(0.3, 0.7, 12)]


def test_a_photo_is_turned_upright(tmp_path):
    picture, exif = hand_picture(), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(picture)[..., ::-1]).save(tmp_path / "a.png", exif=exif)
    assert np.array_equal(read_picture(tmp_path / "a.png"), picture)


def test_a_photo_is_a_held_pose_and_is_tracked_once(tmp_path, monkeypatch):
    photo = save(tmp_path, [hand_picture()]) / "1.jpg"
    held = load_recording(photo)
    assert (
        held.time[-1] > 0.9 and np.isfinite(held.hands[:, 0]).all() and not np.ptp(held.hands[:, 0], 0).any()
    )
    monkeypatch.delattr("signtrellis.app.extraction.chunks.track_photo")
    assert load_recording(photo).fingerprint == held.fingerprint


def test_frames_are_played_in_the_order_of_their_numbers_at_the_given_rate(tmp_path, frames):
    folder = save(tmp_path / "clip", frames)
    usual, fast = load_recording(folder), load_recording(folder, Subject(fps=30))
    assert (np.diff(usual.hands[:, 0, 9, 0]) > 0).all()
    assert (usual.time[-1], fast.time[-1]) == pytest.approx((11 / 15, 10 / 30))


@pytest.mark.parametrize(
    ("folders", "name", "in_order", "is_clip"),
    [
        (["a", "b"], "{}.jpg", True, False),
        (["0", "1"], "{}.jpg", True, False),
        (["a", "b"], "{:05}.jpg", True, True),
        (["a", "b"], "{:05}.jpg", False, False),
        (["a/1", "b/1"], "{}.jpg", True, True),
        (["a_1", "a_2", "b_1", "b_2"], "{}.png", True, True),
        (["Ann/hello", "Bo/hello"], "{}.jpg", True, False),
        (["signer1/0", "signer2/0"], "{}.jpg", True, False),
    ],
)
def test_photos_are_told_from_frames_and_the_choice_is_stated(
    tmp_path, frames, caplog, folders, name, in_order, is_clip
):
    for folder in folders:
        save(tmp_path / folder, frames if in_order else [frames[5 * n % 12] for n in range(12)], name)
    assert len(find_clips(tmp_path)) == len(folders) * (1 if is_clip else 12)
    assert ("read as the frames of one clip" if is_clip else "read as held poses") in caplog.text
    assert len(expand_inputs([tmp_path], assumed=Assumed(fps=12))) == len(folders)


def test_a_folder_that_is_given_itself_is_a_clip_if_its_pictures_follow_each_other(tmp_path, frames):
    assert expand_inputs([save(tmp_path / "a", frames)]) == [tmp_path / "a"]
    assert len(expand_inputs([save(tmp_path / "b", [it[n:] for n, it in enumerate(frames)])])) == 12

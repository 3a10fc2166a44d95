import sys

import numpy as np
import pandas as pd
import pytest
from acted_signs import story
from damage import SEEDED, damaged
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from other_formats import OPENPOSE, write_parquet, write_pose, write_reduced_pose
from pose_format import Pose

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.recording import Recording


@pytest.fixture(scope="module")
def truth():
    recording = story("hello")
    hands = recording.hands.copy()
    hands[..., 2] = np.linspace(0, -0.05, 21)
    return Recording(recording.time, hands, recording.face)


def assert_same(found, truth, axes=3):
    assert_allclose(found.time, truth.time, atol=1e-6)
    assert_allclose(found.hands[..., :axes], truth.hands[..., :axes], atol=1e-5)
    assert_allclose(found.face, truth.face, atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"size": (1080, 1920)}, {"depth_unit": 640}, {"bystander": True}])
def test_a_pose_file_arrives_in_our_units_with_the_right_hand_first(tmp_path, truth, options):
    assert_same(Recording.load(write_pose(tmp_path / "a.POSE", truth, **options)), truth)


@pytest.mark.filterwarnings("ignore:.*invalid escape sequence")  # In pose-format's own source.
def test_a_pose_file_cut_down_by_reduce_holistic_keeps_its_face(tmp_path, truth):
    write_reduced_pose(tmp_path / "a.pose", truth)
    assert_allclose(Recording.load(tmp_path / "a.pose").face, truth.face, atol=0.005)


def test_openpose_has_no_depth(tmp_path, truth):
    found = Recording.load(write_pose(tmp_path / "a.pose", truth, names=OPENPOSE))
    assert_same(found, truth, axes=2)
    assert np.isnan(found.hands[..., 2]).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda pose: pose.normalize(
                pose.header.normalization_info(
                    *[("POSE_LANDMARKS", f"{side}_EAR") for side in ("LEFT", "RIGHT")]
                )
            ),
            "normalised",
        ),
        (lambda pose: pose.get_components(["POSE_LANDMARKS"]), "no 21-point hands"),
    ],
)
def test_a_pose_file_that_would_mislead_is_refused(tmp_path, truth, change, cause):
    pose = change(Pose.read(write_pose(tmp_path / "a.pose", truth).read_bytes()))
    with (tmp_path / "b.pose").open("wb") as file:
        pose.write(file)
    with pytest.raises(SigntrellisError, match=cause):
        Recording.load(tmp_path / "b.pose")


@pytest.mark.parametrize("aspect", [9 / 16, 3 / 4, 4 / 3, 16 / 9])
def test_a_parquet_file_arrives_in_our_units_whatever_the_picture_was(tmp_path, truth, aspect):
    assert_same(Recording.load(write_parquet(tmp_path / "a.parquet", truth, aspect=aspect)), truth)


@pytest.mark.parametrize("dropped", ["face", "pose"])
def test_parquet_rows_may_be_shuffled_and_either_kind_of_head_missing(tmp_path, truth, dropped):
    table = pd.read_parquet(write_parquet(tmp_path / "a.parquet", truth)).sample(frac=1, random_state=0)
    table[table.type != dropped].dropna().astype({"type": "category"}).to_parquet(tmp_path / "b.parquet")
    assert_same(Recording.load(tmp_path / "b.parquet"), truth)


def test_another_parquet_layout_is_refused(tmp_path):
    pd.DataFrame({"frame": [0], "x_face_0": [0.5]}).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(SigntrellisError, match="no 'landmark_index' column"):
        Recording.load(tmp_path / "a.parquet")


@pytest.mark.parametrize(("extra", "module"), [("pose", "pose_format"), ("parquet", "pyarrow.parquet")])
def test_a_missing_extra_is_named(monkeypatch, extra, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SigntrellisError, match=rf'pip install "\.\[{extra}\]"'):
        Recording.load(f"a.{extra}")


@pytest.fixture(
    scope="module", params=[("pose", write_pose), ("parquet", write_parquet)], ids=["pose", "parquet"]
)
def small_file(request, tmp_path_factory, truth):
    suffix, write = request.param
    return write(tmp_path_factory.mktemp("small") / f"a.{suffix}", truth.between(1, 1.1))


@SEEDED
@given(data=st.data())
def test_a_damaged_file_gives_a_recording_or_our_error(small_file, data):
    path = small_file.with_stem("damaged")
    path.write_bytes(data.draw(damaged(small_file.read_bytes())))
    try:
        assert len(Recording.load(path)) > 0
    except SigntrellisError as error:
        assert str(error).startswith(f"{path}: ")

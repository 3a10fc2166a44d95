import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from acted_signs import story
from damage import SEEDED, damaged
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose, assert_array_equal

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io import archive
from signtrellis.features.recording import Landmarks, Recording

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "recording-v1.npz"
GOOD = vars(story("hello"))
FRAMES = len(GOOD["time"])


def refusal(path):
    with pytest.raises(SigntrellisError) as raised:
        Recording.load(path)
    message = str(raised.value)
    assert message.startswith(f"{path}: ") and "\n" not in message
    return message


def with_value(name, index, value):
    array = GOOD[name].astype(float)
    array[index] = value
    return {name: array}


def test_a_version_1_file_always_loads_the_same():
    recording = Recording.load(VERSION_1)
    assert recording.time.tolist() == [0, 0.0625, 0.125, 0.25]
    assert_allclose(recording.hands[1:, 0].ravel(), np.arange(189) / 1000, atol=1e-7)
    assert np.isnan(recording.hands[0]).all() and np.isnan(recording.hands[:, 1]).all()
    assert_array_equal(recording.face, [[np.nan] * 3] + [[0, -0.25, 0.125]] * 3)


def test_what_is_saved_is_read_back_by_us_and_by_numpy(tmp_path):
    Recording(**GOOD).save(tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as plain:
        assert plain["version"] == 1
        for name, array in vars(Recording.load(tmp_path / "a.npz")).items():
            assert_array_equal(array, GOOD[name])
            assert_array_equal(plain[name], GOOD[name])


@pytest.mark.parametrize("dtype", ["float16", "float64", ">f4"])
def test_any_float_type_and_layout_is_read_without_a_version(tmp_path, dtype):
    np.savez(
        tmp_path / "a.npz", **GOOD | {"hands": np.asfortranarray(GOOD["hands"].astype(dtype)), "note": "x"}
    )
    hands = Recording.load(tmp_path / "a.npz").hands
    assert hands.dtype == np.float32 and hands.flags.c_contiguous
    assert_allclose(hands, GOOD["hands"], atol=1e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hands": GOOD["hands"][..., :2]}, "(frames, 2, 21, 3)"),
        ({"hands": GOOD["hands"].reshape(FRAMES, -1)}, "(frames, 2, 21, 3)"),
        ({"face": GOOD["face"][:-1]}, f"{FRAMES} and {FRAMES - 1} frames"),
        ({"time": np.float64(1)}, "has the shape ()"),
        ({"time": GOOD["time"].astype(str)}, "Store it as floats"),
        ({"face": GOOD["face"].astype(complex)}, "Store it as floats"),
        (with_value("hands", (9, 0, 3, 2), np.inf), "infinite"),
        (with_value("face", (0, 2), -np.inf), "infinite"),
        (with_value("hands", (9, 0, 3, 0), 1e300), "pixels"),
        (with_value("time", 3, np.nan), "NaN"),
        (with_value("time", 5, 0), "backwards at frame 5"),
        (with_value("time", -1, 1e6), "24 hours"),
        ({"time": np.zeros(FRAMES)}, "same in every frame"),
        ({"time": GOOD["time"] * 1000}, "milliseconds"),
        ({"time": np.arange(FRAMES)}, "counts frames"),
        ({"hands": GOOD["hands"] * 480 + 240}, "pixels"),
    ],
)
def test_bad_arrays_are_refused_from_a_file_and_from_python(tmp_path, change, cause):
    np.savez(tmp_path / "a.npz", **GOOD | change)
    assert cause in refusal(tmp_path / "a.npz")
    with pytest.raises(SigntrellisError) as raised:
        Recording(**GOOD | change)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD | {"version": 2}, "Upgrade"),
        (GOOD | {"version": "one"}, "not a version number"),
        (GOOD | {"version": [1, 1]}, "not a version number"),
        ({"time": GOOD["time"]}, "no 'hands' array"),
        ({name: array[:0] for name, array in GOOD.items()}, "no frames"),
    ],
)
def test_files_that_are_not_ours_to_read_are_refused(tmp_path, content, cause):
    np.savez(tmp_path / "a.npz", **content)
    assert cause in refusal(tmp_path / "a.npz")


def test_frames_of_unequal_shape_are_refused():
    frames = [Landmarks(0, np.ones((2, 21, 3)), np.ones(3)), Landmarks(0.1, np.ones((1, 21, 3)), np.ones(3))]
    with pytest.raises(SigntrellisError, match="unequal"):
        Recording.from_frames(frames)
    assert len(Recording.from_frames([])) == 0


def test_repeated_timestamps_are_spread_evenly():
    coarse = np.arange(FRAMES) // 3 * 0.2
    assert_allclose(Recording(**GOOD | {"time": coarse}).time, GOOD["time"], atol=1e-9)


def test_zeros_and_half_seen_hands_count_as_unseen_and_the_callers_arrays_stay():
    hands = np.nan_to_num(GOOD["hands"])
    hands[10, 0, 4, 0] = np.nan
    recording = Recording(GOOD["time"], hands, np.zeros((FRAMES, 3)))
    expected = GOOD["hands"].copy()
    expected[10] = np.nan
    assert_array_equal(recording.hands, expected)
    assert np.isnan(recording.face).all()
    assert not hands[0].any()


def test_depth_and_the_face_width_may_be_unknown():
    recording = Recording(
        **GOOD | with_value("hands", (..., 2), np.nan) | with_value("face", (..., 2), np.nan)
    )
    assert_array_equal(recording.hands[..., :2], GOOD["hands"][..., :2])
    assert_array_equal(recording.face[:, :2], GOOD["face"][:, :2])


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"path,sign\n", "not a recording"), (VERSION_1.read_bytes()[:-40], "cut short")],
    ids=["empty", "text", "truncated"],
)
def test_corrupt_files_are_refused(tmp_path, content, cause):
    (tmp_path / "a.npz").write_bytes(content)
    assert cause in refusal(tmp_path / "a.npz")


def test_a_missing_file_and_a_folder_are_named_as_such(tmp_path):
    assert "no such file" in refusal(tmp_path / "a.npz")
    assert "is a folder" in refusal(tmp_path)


def test_pickled_objects_are_never_loaded(tmp_path):
    class LeavesAMark:
        def __reduce__(self):
            return Path.touch, (tmp_path / "mark",)

    np.savez(tmp_path / "a.npz", **GOOD, extra=np.array([LeavesAMark()]))
    assert "Python objects" in refusal(tmp_path / "a.npz")
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize("shape", [(10**12,), (10**12, 0), (1,), (-2,)])
def test_an_array_header_that_lies_is_refused(tmp_path, shape):
    member = io.BytesIO()
    np.lib.format.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": shape})
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as file:
        file.writestr("time.npy", member.getvalue() + bytes(0 if 0 in shape else 16))
    assert "damaged" in refusal(tmp_path / "a.npz")


def test_the_unpacked_size_is_limited_for_reading_and_writing(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    big = {"zeros": np.zeros(2**20)}
    np.savez_compressed(tmp_path / "a.npz", **big)
    with pytest.raises(SigntrellisError, match=r"more than 1 MiB.*limit for a model"):
        archive.read_arrays(tmp_path / "a.npz", "model")
    with pytest.raises(SigntrellisError, match="limit of 1 MiB"):
        archive.write_arrays(tmp_path / "b.npz", big)


@SEEDED
@given(content=damaged(VERSION_1.read_bytes()))
def test_a_damaged_file_is_refused_or_read_as_it_was(tmp_path, content):
    (tmp_path / "a.npz").write_bytes(content)
    try:
        recording = Recording.load(tmp_path / "a.npz")
    except SigntrellisError:
        return
    assert_array_equal(recording.hands, Recording.load(VERSION_1).hands)


@st.composite
def odd_arrays(draw):
    frames = draw(st.integers(0, 6))
    dtypes = st.sampled_from(["f2", "f4", "f8", "i1", "u1", "i8"])
    shapes = {"time": (frames,), "hands": (frames, 2, 21, 3), "face": (frames, 3)}
    content = {name: array[:frames] for name, array in GOOD.items()}
    name = draw(st.sampled_from(list(shapes)))
    content[name] = draw(arrays.arrays(dtypes, shapes[name]))
    return content | {"time": np.sort(content["time"])}


@SEEDED
@given(content=odd_arrays())
@pytest.mark.filterwarnings("error")
def test_any_numbers_are_refused_or_give_a_sound_recording(tmp_path, content):
    np.savez(tmp_path / "a.npz", **content)
    try:
        recording = Recording.load(tmp_path / "a.npz")
    except SigntrellisError:
        return
    assert (np.diff(recording.time) > 0).all() and np.isfinite(recording.time).all()
    assert not np.isinf(recording.hands).any() and not np.isinf(recording.face).any()
    unseen = np.isnan(recording.hands[..., :2])
    assert_array_equal(unseen.any(axis=(2, 3)), unseen.all(axis=(2, 3)))

import os
import unicodedata
from pathlib import Path, PureWindowsPath

import pytest
from damage import SEEDED
from hypothesis import assume, example, given
from hypothesis import strategies as st

from signtrellis.app.datasets import (
    expand_inputs,
    find_clips,
    folder_sign,
    known_sign,
    normalise_sign,
    sign_folder,
    split_transcript,
)
from signtrellis.app.datasets.names import is_hidden
from signtrellis.app.datasets.paths import output_names
from signtrellis.features.errors import SigntrellisError


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def found(folder):
    return [(clip.signs[0], clip.path.name) for clip in find_clips(folder)]


def test_only_the_clips_are_found_and_in_natural_order(tmp_path, caplog):
    junk = [".DS_Store", "a/._1.mp4", "a/Thumbs.db", "a/notes.txt", "__MACOSX/a/._1.mp4", ".removed/b/1.npz"]
    make(
        tmp_path,
        *junk,
        "taught.model",
        "stray.mp4",
        "a/10.MP4",
        "a/2.Mov",
        "a/take 1.NPZ",
        "a/.partial-1.npz",
    )
    assert found(tmp_path) == [("a", "2.Mov"), ("a", "10.MP4"), ("a", "take 1.NPZ")]
    assert caplog.messages == [
        "Labels from the names, as {sign}/* (--layout changes this): 3 clips of 1 sign (a)."
    ]


def test_names_stay_what_they_are(tmp_path):
    names = ["1", "007", "NA", "null", "thank you", "100%", "a%20b", "ありがとう", "شكرا", "_background"]
    make(tmp_path, *(f"{name}/1.mp4" for name in names))
    assert {sign for sign, _ in found(tmp_path)} == set(names)


def test_composed_and_decomposed_accents_are_one_sign(tmp_path):
    make(tmp_path, "žuta/1.mp4", unicodedata.normalize("NFD", "žuta/2.mp4"))
    assert sorted(found(tmp_path)) == [("žuta", "1.mp4"), ("žuta", "2.mp4")]


def test_what_is_left_out_or_doubtful_is_mentioned(tmp_path, caplog):
    make(tmp_path, "a/1.mp4", "a/old/1.mp4", "empty/.DS_Store", "_Background/1.mp4")
    assert found(tmp_path) == [("_Background", "1.mp4"), ("a", "1.mp4")]
    assert "empty: holds no videos" in caplog.text and "a: 1 of its clips lie in sub-folders" in caplog.text
    assert "'_background' and '_Background' count as two signs" in caplog.text


@pytest.mark.parametrize(
    "names", [[], ["1.mp4"], ["train/1.mp4", "test/2.mp4"], ["IMG_1.MOV", "IMG_2.MOV"], ["001_002_003.mp4"]]
)
def test_another_layout_is_refused_and_ours_explained(tmp_path, names):
    with pytest.raises(SigntrellisError, match=r"has no labelled clips.*DATA/hello/1\.mp4"):
        find_clips(make(tmp_path, *names))


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, "elsewhere/1.mp4", "data/a/1.mp4")
    (tmp_path / "data/b").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/a/loop").symlink_to(tmp_path / "data")
    assert expand_inputs([tmp_path / "data"]) == [tmp_path / "data/a/1.mp4", tmp_path / "data/b/1.mp4"]


@SEEDED
@given(st.text(max_size=12) | st.text("./\\%2Fe:* con", max_size=8))
@example("..")
@example("../up")
@example("CON")
@example("nul.txt")
@example("__MACOSX")
@example("taught.model")
def test_a_sign_has_one_safe_folder_that_reads_back_as_it(text):
    try:
        sign = normalise_sign(text)
    except SigntrellisError:
        assume(False)
    folder = sign_folder(sign)
    assert folder_sign(folder) == folder_sign(unicodedata.normalize("NFD", folder)) == sign
    assert PureWindowsPath(folder).parts == (folder,) and not set(folder) & set('<>:"/\\|?*')
    assert not is_hidden(folder) and not folder.endswith((".", " ", ".model"))
    assert folder.split(".")[0].upper() not in ("CON", "NUL")


@pytest.mark.parametrize("text", ["", " \t", "a\x1b[31m", "a\udcff", "x" * 300])
def test_unusable_names_are_refused(text):
    with pytest.raises(SigntrellisError):
        normalise_sign(text)


def test_a_transcript_is_split_at_spaces_outside_quotes():
    assert split_transcript(' "thank you"  don\'t\u00a0“ice cream” 1 ') == (
        "thank you",
        "don't",
        "ice cream",
        "1",
    )


def test_a_models_sign_is_found_in_any_case_unless_that_is_ambiguous():
    assert known_sign("HELLO", ["hello", "a", "A"]) == "hello"
    assert known_sign("A", ["a", "A"]) == "A"
    with pytest.raises(SigntrellisError, match="Did you mean 'hello'"):
        known_sign("helo", ["hello"])


def test_output_names_keep_the_structure_and_never_collide():
    expected = {
        "d/a/1.mp4": "a/1.mp4",
        "d/a/1.mov": "a/1.mov",
        "d/a/1.MOV": "a/1.MOV-2",
        "d/a/1.mp4.npz": "a/1.mp4-2",
        "d/b/1.mp4": "b/1",
    }
    names = output_names(list(map(Path, expected)))
    assert {path.as_posix(): name.as_posix() for path, name in names.items()} == expected
    assert output_names([Path("d/a/1.mp4")], [Path("d")]) == {Path("d/a/1.mp4"): Path("a/1")}

"""Real signing in pictures that hide a hand or a person from a plain tracker."""

import numpy as np
import pytest
from drawn_hand import write_video

import signtrellis
from benchmarks.corpora import load_corpus
from signtrellis.app.extraction import load_recording
from signtrellis.app.recognition.training import train_model
from signtrellis.features.geometry import raised_hands
from signtrellis.features.io.opencv import cv2
from signtrellis.features.io.video import read_frames

pytestmark = pytest.mark.slow


@pytest.fixture
def pictures(corpora):
    return lambda word: [it.image for it in read_frames(corpora / f"videos/asl-words/{word}.mkv")][::2]


@pytest.fixture
def video(tmp_path):
    return lambda frames: write_video(tmp_path / "clip.mp4", frames, fps=15, preset="veryfast")


def shrunk(picture, scale):
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def pasted(ground, picture, x, y):
    ground = ground.copy()
    ground[y : y + len(picture), x : x + picture.shape[1]] = picture
    return ground


def hands_raised(recording):
    return np.array([raised_hands(landmarks).sum() for landmarks in recording])


@pytest.mark.parametrize("word", ["school", "night", "book"])
def test_both_of_two_touching_hands_are_tracked(word, pictures, video):
    counts = hands_raised(load_recording(video(shrunk(it, 0.75) for it in pictures(word))))
    assert (counts == 2).sum() > 0.6 * (counts > 0).sum() > 8


def test_touching_hands_are_named_by_a_model_of_the_words(corpora, pictures, video):
    words = {path.stem for path in corpora.glob("videos/asl-words/*.mkv")}
    model = train_model([it for it in load_corpus("wlasl300").examples if it.signs[0] in words]).model
    clip = video(shrunk(it, 0.75) for it in pictures("school"))
    assert signtrellis.classify(clip, model).candidates[0].sign == "school"


@pytest.mark.parametrize("word", ["eat", "sorry"])
def test_a_hand_on_the_face_or_chest_gets_no_second(word, pictures, video):
    assert hands_raised(load_recording(video(pictures(word)))).max() == 1


def test_dim_light_gives_the_same_sign(pictures, video):
    dim = video((shrunk(it, 0.75) * 0.12).astype(np.uint8) for it in pictures("please"))
    assert signtrellis.classify(dim).sign == "please"


@pytest.mark.parametrize("corner", [(1000, 440), (20, 20)])
def test_a_corner_inset_gives_the_same_sign(corner, pictures, video):
    ground = np.full((720, 1280, 3), (120, 85, 50), np.uint8)
    inset = video(pasted(ground, shrunk(it[:, 80:560], 0.54), *corner) for it in pictures("please"))
    assert signtrellis.classify(inset).sign == "please"


def test_two_signers_are_told_apart(pictures, video, caplog):
    want, please = pictures("want"), pictures("please")
    want += want[-1:] * (len(please) - len(want))
    clip = video(np.hstack([a[:, 140:500], b[:, 140:500]]) for a, b in zip(want, please, strict=True))
    for person, sign in (("left", "want"), ("right", "please")):
        assert signtrellis.classify(clip, person=person).candidates[0].sign == sign
    assert not caplog.text
    signtrellis.transcribe(clip)
    assert "Two people sign" in caplog.text


def test_someone_who_walks_behind_the_signer_changes_nothing(pictures, video, caplog):
    signer = [np.pad(it, ((0, 0), (320, 0), (0, 0)), "edge") for it in pictures("please")]
    alone = load_recording(video(signer))
    walker = [shrunk(it[:, 180:460], 0.55) for it in pictures("walk")]
    steps = enumerate(zip(signer, walker, strict=False))
    passed = load_recording(video(pasted(front, behind, 9 * n, 60) for n, (front, behind) in steps))
    assert not caplog.text
    assert passed.face == pytest.approx(alone.face, abs=0.02)
    # The hand is a blur as it comes and goes, so the frame on which it is first and last found is chance.
    assert np.abs(hands_raised(passed) - hands_raised(alone)).sum() <= 4
    sharp = np.flatnonzero(hands_raised(alone))[3:-3]
    assert hands_raised(passed)[sharp].tolist() == [1] * len(sharp)
    assert np.abs(passed.hands - alone.hands)[sharp, 0, :, :2].mean() < 0.005
    assert signtrellis.classify(passed).sign == "please"

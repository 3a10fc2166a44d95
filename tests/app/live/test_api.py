import numpy as np
import pytest
from acted_signs import story
from drawn_hand import sign_pictures, write_video

from signtrellis import app


def pushed(recogniser, recording):
    return [it for frame in recording for it in recogniser.push_landmarks(frame)] + recogniser.finish()


def test_pushing_landmarks_gives_what_transcribe_gives_stream_after_stream(model_file):
    recording = story("yes", "hello", "hello", "thanks", seed=3)
    expected = app.transcribe(recording, model_file)
    assert [it.sign for it in expected] == ["yes", "hello", "hello", "thanks"]
    with app.Recogniser(model_file) as recogniser:
        for _ in range(2):
            found = pushed(recogniser, recording)
            assert [it[:3] for it in found] == [pytest.approx(it[:3]) for it in expected]


def test_videos_in_and_frames_pushed(tmp_path):
    clips = {
        sign: [write_video(tmp_path / f"{sign}{n}.mp4", sign_pictures(sign, shift=0.03 * n)) for n in (0, 1)]
        for sign in ("wave", "circle")
    }
    model = app.train(clips)
    pictures = sign_pictures("circle", shift=0.015, rest=0.4)
    assert app.classify(write_video(tmp_path / "new.mp4", pictures), model).sign == "circle"
    with app.Recogniser(model) as recogniser:
        found = [it for n, picture in enumerate(pictures) for it in recogniser.push_frame(picture, n / 30)]
        assert [it.sign for it in found + recogniser.finish()] == ["circle"]


def test_train_adds_to_a_copy_and_names_what_it_left_out(model_file, caplog):
    base = app.load(model_file)
    model = app.train({"pe\u0301ace": [story("peace"), "gone.npz"]}, base=base)
    assert set(model.signs) - set(base.signs) == {"péace"}
    assert "gone.npz" in caplog.text


def test_wrong_settings_and_shapes_are_named(model_file):
    with pytest.raises(ValueError, match="'Left'"):
        app.Recogniser(model_file, hand="Left")
    with pytest.raises(ValueError, match="50"):
        app.classify(story("yes"), model_file, sensitivity=50)
    with pytest.raises(app.SigntrellisError, match=r"\(21, 3\)"):
        app.Recogniser(model_file).push_landmarks(app.Landmarks(0.0, np.zeros((21, 3)), np.zeros(3)))

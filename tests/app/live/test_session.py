import gc
import tracemalloc

import numpy as np
import pytest
from acted_signs import pose, recording, rest, signed, story
from sitting import Sitting

from signtrellis import app
from signtrellis.app.live import feedback
from signtrellis.app.teaching.folder import TakeFolder


@pytest.mark.parametrize(
    ("frames", "brightness", "notice"),
    [
        (rest(3), 120, feedback.NO_HANDS),
        (rest(3), 12, feedback.TOO_DARK),
        (pose("yes", 3, palm=0.015), 120, feedback.TOO_FAR),
        (pose("yes", 3, shift=(0, 0.6)), 120, feedback.RESTING),
        (pose("yes", 3), 12, None),
        (rest(0.5), 120, None),
    ],
)
def test_it_says_why_nothing_is_recognised(frames, brightness, notice):
    watcher = feedback.Feedback(app.Recogniser(None), "auto")
    for frame in recording(frames):
        watcher.observe(frame, np.full((48, 64, 3), brightness, np.uint8))
    assert watcher.hint == notice


def test_a_correction_saves_the_sign_even_long_after_it(model_file, tmp_path):
    sitting = Sitting(model_file, tmp_path)
    sitting.watch(story("yes", "hello", gap=30))
    sitting.answer("w", "Thanks")
    assert sitting.learned() == {"hello": 4, "thanks": 5, "yes": 4}
    (take,) = sitting.teacher.saved
    assert app.classify(take.name, model_file).sign == "hello"
    assert [it.sign for it in sitting.session.feedback.history] == ["yes"]


def test_a_movement_like_no_sign_is_explained_and_can_be_corrected(model_file, tmp_path):
    sitting = Sitting(model_file, tmp_path)
    sitting.watch(recording(rest(1), signed("peace", shift=(0.5, -0.3)), rest(1)))
    assert not sitting.session.feedback.history and "Looked most like" in sitting.session.feedback.hint.text
    sitting.watch(recording(rest(4)))
    assert sitting.session.feedback.hint == feedback.NO_HANDS
    sitting.answer("w", "peace")
    assert sitting.learned()["peace"] == 1


@pytest.mark.parametrize(("hand", "nearest"), [("right", "left"), ("left", "mirrored left")])
def test_the_nearest_sign_is_judged_with_the_given_hand(hand, nearest):
    takes = [story("left", seed=seed) for seed in range(3)]
    model = app.train({"left": takes, "mirrored left": [it.mirrored() for it in takes]})
    watcher = feedback.Feedback(app.Recogniser(model, hand=hand), hand)
    for frame in story("left", seed=5):
        watcher.observe(frame, None)
        watcher.push(frame, [])
    assert watcher.hint.text.endswith(f"“{nearest}”")


def test_a_recognised_sign_is_no_miss(model_file, tmp_path):
    sitting = Sitting(model_file, tmp_path)
    sitting.watch(story("hello"))
    assert sitting.session.feedback.attempt.reported and sitting.session.feedback.hint is None


def test_a_folder_with_other_signs_keeps_its_own_vocabulary(model_file, tmp_path):
    TakeFolder(tmp_path).add("older", story("thanks"))
    sitting = Sitting(model_file, tmp_path)
    sitting.answer("t", "peace")
    sitting.watch(story("peace", lead=3.2, gap=0.6))
    assert set(sitting.learned()) == {"hello", "thanks", "yes", "peace"}
    assert set(app.load(tmp_path).signs) == {"older", "peace"}


def test_mistakes_at_the_keyboard_leave_the_window_open(model_file, tmp_path):
    (tmp_path / "file").touch()
    sitting = Sitting(model_file, tmp_path / "file" / "signs")
    for key, text in (("u", ""), ("w", ""), ("t", " "), ("t", "fine")):
        sitting.answer(key, text)
    wanted = ["Nothing to undo", "No sign to correct", "empty", "can't be written"]
    assert all(part in line for part, line in zip(wanted, sitting.said, strict=True))
    assert not sitting.controls.closed and not sitting.session.paused and not sitting.session.lesson


def test_memory_stays_flat(model_file, tmp_path):
    sitting, minute = Sitting(model_file, tmp_path), story(*["hello", "yes", "peace"] * 4, gap=3)
    sitting.watch(minute)
    tracemalloc.start()
    try:
        held = []
        for _ in range(3):
            sitting.watch(minute)
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[-1] - held[1] < 50_000  # Keeping one round of frames would take several times this.

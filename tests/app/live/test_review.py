import pytest
from acted_signs import story, write_clips
from sitting import Sitting

from signtrellis import app
from signtrellis.app.teaching.folder import TakeFolder


@pytest.fixture
def spoiled(model_file, tmp_path):
    """After a lesson whose second take was another sign."""
    sitting = Sitting(model_file, tmp_path)
    sitting.answer("t", "peace")
    sitting.watch(story("peace", "left", "peace", lead=3.2))
    sitting.learned()
    return sitting


def test_an_odd_take_is_offered_and_redone(spoiled):
    gallery = spoiled.controls.gallery
    assert (len(gallery.players), gallery.selected) == (3, 1) and "Take 2" in gallery.title
    spoiled.press("return")
    spoiled.watch(story("peace", lead=3.2, seed=4))
    assert spoiled.learned()["peace"] == 3 and not spoiled.controls.gallery and not spoiled.teacher.doubted
    assert app.classify(story("left", seed=9), spoiled.session.recogniser.model).sign is None
    assert len(spoiled.teacher.folder.withdrawn()["peace"]) == 1


def test_recognition_goes_on_under_the_offer_and_a_kept_take_is_not_offered_again(spoiled):
    spoiled.watch(story("yes"))
    assert spoiled.controls.review and spoiled.session.feedback.history[-1].sign == "yes"
    spoiled.press("escape")
    assert spoiled.learned()["peace"] == 3 and not spoiled.controls.gallery and not spoiled.controls.closed


def test_any_take_is_removed_and_brought_back_and_the_running_model_keeps_its_signs(model_file, tmp_path):
    folder = TakeFolder(write_clips(tmp_path, ["left", "peace"], takes=4))
    before, sitting = folder.takes(), Sitting(model_file, tmp_path)
    sitting.press("r", "down", "left", "delete")
    assert folder.takes() == before | {"peace": before["peace"][:3]}
    assert set(sitting.learned()) == {"hello", "thanks", "yes"}
    sitting.press(*["delete"] * 4, "left")
    assert sitting.controls.gallery.title == "“peace” has 0 takes"
    sitting.press("up", *["u"] * 5)
    sitting.learned()
    assert folder.takes() == before and app.load(tmp_path).examples == {"left": 4, "peace": 4}


def test_a_folder_without_takes_has_nothing_to_review(model_file, tmp_path):
    sitting = Sitting(model_file, tmp_path / "new")
    sitting.press("r")
    assert "no takes" in sitting.said[-1] and not sitting.controls.gallery


def test_not_signing_is_offered_until_it_is_recorded(spoiled):
    spoiled.press("escape")
    assert ("B", "Not signing") in spoiled.controls.keys
    spoiled.press("b")
    spoiled.watch(story(*["yes"] * 5, lead=3.2))
    spoiled.learned()
    assert "accident: “yes”" in spoiled.said[-1] and ("B", "Not signing") not in spoiled.controls.keys

import pytest
from acted_signs import examples, hand, pose, recording, rest, signed, story
from sitting import Sitting

from signtrellis import app
from signtrellis.app.live.actions import Actions
from signtrellis.app.recognition.training import train_model

TWIRL = [hand((0.3, -0.3), 2 + step / 4, (1, 0, 0, 0, 1)) for step in range(15)]


@pytest.fixture(scope="module")
def five_signs(tmp_path_factory):
    path = tmp_path_factory.mktemp("five") / "five.model"
    train_model(examples("hello", "thanks", "yes", "peace", "left")).model.save(path)
    return path


@pytest.fixture
def sitting(five_signs, tmp_path):
    return Sitting(five_signs, tmp_path)


@pytest.fixture
def strict(sitting):
    """Recognises nothing, so that every sign is a near miss."""
    sitting.session.recogniser = app.Recogniser(sitting.session.recogniser.model, sensitivity=0)
    sitting.session.__post_init__()
    return sitting


def names(sitting):
    gallery = sitting.controls.gallery
    return [player.name for player in gallery.players] if gallery else []


def test_a_missed_sign_plays_its_candidates_until_the_next_one_or_for_a_while(strict):
    strict.watch(story("yes", gap=15))
    assert names(strict)[0] == "yes" and len(names(strict)) == 3
    strict.watch(story("hello"))
    assert names(strict)[0] == "hello"
    strict.watch(recording(rest(21)))
    assert not names(strict)


def test_a_recognised_sign_closes_them(strict):
    strict.watch(story("yes"))
    assert names(strict)
    strict.session.recogniser = app.Recogniser(strict.session.recogniser.model)
    strict.watch(story("hello"))
    assert not names(strict)


@pytest.mark.parametrize(
    "fidget",
    [pose("yes", 0.4), signed("yes") * 4, signed("yes", shift=(0, 0.17)), TWIRL],
    ids=["brief", "long", "low", "like no sign"],
)
def test_a_fidget_opens_nothing_but_can_be_asked_about(strict, fidget):
    strict.watch(recording(rest(1), fidget, rest(1)))
    assert not names(strict)
    strict.press("l")
    assert names(strict)


def test_a_controller_looks_nothing_up_while_it_is_armed(strict):
    strict.session.actions = Actions([], {}, strict.session.notices.say, armed=True)
    strict.watch(story("yes"))
    assert not names(strict)
    strict.press("k")
    strict.watch(story("yes"))
    assert names(strict)


def test_a_held_pose_is_not_looked_up_just_before_it_is_reported(sitting):
    for frame in recording(rest(1), pose("peace", 3), rest(1)):
        sitting.watch([frame])
        assert not names(sitting)
    assert sitting.session.feedback.history


def test_what_was_asked_for_has_pages_and_stays_until_it_is_closed(sitting):
    sitting.watch(story("thanks"))
    assert not names(sitting)
    sitting.press("l")
    first = names(sitting)
    sitting.watch(story("yes", gap=21))
    sitting.press("right")
    assert first[0] == "thanks" and len({*first, *names(sitting)}) == 5
    sitting.press("right")
    assert names(sitting) == first
    sitting.press("escape")
    assert not names(sitting) and not sitting.controls.closed

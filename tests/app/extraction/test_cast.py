"""Putting a video's people together from its chunks."""

import numpy as np
import pytest
from drawn_hand import write_video
from drawn_people import pair

from signtrellis.app.extraction import load_recording
from signtrellis.app.extraction.cast import Cast, Sighting
from signtrellis.app.extraction.chunks import plan_chunks
from signtrellis.features.io.video import Video
from signtrellis.features.recording import Recording
from signtrellis.features.tracker.presence import Presence
from signtrellis.features.tracker.subject import Subject


def seen(x, start, end, *, signed=0.0, width=0.1, stayed=None):
    time = np.arange(start, end, 0.25)
    recording = Recording(
        time, np.full((len(time), 2, 21, 3), np.nan), np.tile([x, 0, width], (len(time), 1))
    )
    return Sighting(
        recording, Presence(x, width, end - start if stayed is None else stayed, signed), time[-1]
    )


def places(cast):
    return {
        name: np.unique(it.face[:, 0].astype(float).round(2)).tolist() for name, it in cast.people.items()
    }


def test_one_person_is_followed_through_chunks_in_which_the_other_signs_more(caplog):
    chunks = [
        seen(-0.4, 0, 30, signed=20),
        seen(0.4, 0, 30),
        seen(0.42, 30, 60, signed=9),
        seen(-0.41, 30, 60),
    ]
    cast = Cast.gather(chunks)
    assert places(cast) == {"left": [-0.41, -0.4], "right": [0.4, 0.42]}
    assert cast.choose(None, "talk.mp4") is cast.people["left"]
    assert "talk.mp4: Two people sign. Following the one on the left" in caplog.text


def test_whoever_is_alone_for_a_while_keeps_their_own_recording():
    cast = Cast.gather([seen(-0.4, 0, 30, signed=20), seen(0.4, 0, 30), seen(0.4, 30, 60, signed=9)])
    assert np.isnan(cast.people["left"].face[120:]).all()
    assert np.isfinite(cast.people["right"].face).all()


def test_a_signer_who_changes_place_is_one_person():
    cast = Cast.gather([seen(-0.5, 0, 30, signed=5), seen(0.3, 30, 60, signed=5, width=0.2)])
    assert list(places(cast).values()) == [[-0.5, 0.3]]


@pytest.mark.parametrize("other", [{"stayed": 0.5}, {"width": 0.05}], ids=["passing", "behind"])
def test_a_bystander_changes_nothing(other, caplog):
    cast = Cast.gather([seen(0.5, 0, 30, **other), seen(-0.1, 0, 30, signed=2)])
    assert (cast.choose(None, "talk.mp4").face[:, 0] == np.float32(-0.1)).all()
    assert len(cast.people) == 1 and not caplog.text


def test_three_people_are_named_by_place_and_cached_whole(tmp_path):
    Cast.gather([seen(x, 0, 9, signed=2 - abs(x)) for x in (0.6, 0, -0.6)]).save(tmp_path / "entry.npz")
    cast = Cast.load(tmp_path / "entry.npz")
    assert places(cast) == {"middle": [0], "left": [-0.6], "right": [0.6]}
    assert cast.recording_of(None) is cast.people["middle"] and cast.signing == 3


@pytest.mark.slow
def test_a_long_video_follows_one_person_although_the_other_signs_in_its_second_chunk(tmp_path):
    times = np.arange(0, 60, 1 / 3)
    pictures = (
        pair(time, *["left"] * int(2 < time < 12), *["right"] * int(40 < time < 44)) for time in times
    )
    video = write_video(tmp_path / "talk.mp4", pictures, fps=3, g="6")
    with Video(video) as opened:
        assert len(plan_chunks(opened)) == 2
    followed, other = load_recording(video), load_recording(video, Subject("right"))
    assert (followed.face[:, 0] < 0).all() and (other.face[:, 0] > 0).all()
    assert followed.between(2, 12).shows_hand and not followed.between(13, 60).shows_hand
    assert other.between(40, 44).shows_hand and not other.between(0, 39).shows_hand

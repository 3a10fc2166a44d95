"""The real MediaPipe networks, on drawn hands and a photographed face."""

import subprocess
import sys
from collections import Counter
from importlib.util import find_spec

import numpy as np
import psutil
import pytest
from drawn_hand import blank, draw_hand, draw_head, hand_picture, sign_pictures

from signtrellis.features.errors import SigntrellisError
from signtrellis.features.io.media import Frame
from signtrellis.features.io.opencv import cv2
from signtrellis.features.io.video import read_frames
from signtrellis.features.recording import Recording
from signtrellis.features.tracker.config import TrackerConfig
from signtrellis.features.tracker.networks import Networks
from signtrellis.features.tracker.tracker import Tracker

ROOM = (640, 480)


@pytest.fixture(scope="module")
def tracker():
    with Tracker() as tracker:
        yield tracker


@pytest.fixture
def track(tracker):
    def track(pictures, fps=15):
        tracker.reset()
        frames = (Frame(index / fps, picture) for index, picture in enumerate(pictures))
        return Recording.from_frames(filter(None, map(tracker.push, frames)))

    return track


@pytest.fixture
def runs(monkeypatch):
    """How often each network is run."""
    counts = Counter()
    for name in ("palms", "hand", "faces", "arms"):
        network = getattr(Networks, name)

        def counted(*arguments, name=name, network=network, **options):
            counts[name] += 1
            return network(*arguments, **options)

        monkeypatch.setattr(Networks, name, counted)
    return counts


def seen(recording):
    return np.isfinite(recording.hands[:, :, 0, 0])


def place(recording, slot):
    """The middle knuckle's x, as a fraction of a 4:3 picture's width."""
    return recording.hands[:, slot, 9, 0] * 0.75 + 0.5


def test_a_drawn_hand_is_found_where_it_is(track):
    recording = track([hand_picture(0.5, 0.5, 0.8)] * 3)
    drawn = {0: (201, 330), 4: (316, 210), 12: (213, 47), 20: (118, 117)}
    expected = (np.array(list(drawn.values())) - 200) * 0.8 / 400
    assert recording.hands[-1, 0, list(drawn), :2] == pytest.approx(expected, abs=0.05)
    assert np.isnan(recording.hands[:, 1]).all()
    assert np.isnan(recording.face).all()


@pytest.mark.parametrize("x", [0.25, 0.75])
@pytest.mark.parametrize("slot", [0, 1])
def test_a_lone_hand_takes_the_slot_of_its_chirality(track, x, slot):
    assert (seen(track([hand_picture(x, left=slot == 1)] * 3)) == [slot == 0, slot == 1]).all()


def test_a_mirrored_video_gives_the_mirrored_recording(track):
    pictures = [draw_head(picture, 0.8, 0.25, 0.45) for picture in sign_pictures("wave", fps=15, seconds=0.6)]
    expected, found = track(pictures).mirrored(), track(picture[:, ::-1] for picture in pictures)
    assert seen(expected).any()
    assert found.hands[..., :2] == pytest.approx(expected.hands[..., :2], abs=0.05, nan_ok=True)
    assert found.face == pytest.approx(expected.face, abs=0.02)


@pytest.mark.parametrize("entry", [12, 14, 16, 18])
def test_a_second_hand_is_picked_up_in_a_fifth_of_a_second_and_the_first_keeps_its_slot(track, entry):
    pictures = [hand_picture(0.7, angle=index, left=True) for index in range(entry + 8)]
    for picture in pictures[entry:]:
        draw_hand(picture, 0.25, 0.5)
    recording = track(pictures, fps=30)
    assert seen(recording)[:, 1].all()
    assert 0 <= recording.time[seen(recording)[:, 0]][0] - entry / 30 < 0.2 - 1 / 30


def test_hands_keep_their_slots_when_they_cross(track):
    path = np.linspace(0.25, 0.75, 14)
    room = draw_head(blank(ROOM), 0.5, 0.16, 0.3)
    recording = track(
        draw_hand(draw_hand(room.copy(), x, 0.52, 0.4), 1 - x, 0.66, 0.4, left=True) for x in path
    )
    assert seen(recording)[[0, -1]].all()
    assert np.nanmax(np.abs(place(recording, 0) - path)) < 0.05
    assert np.nanmax(np.abs(place(recording, 1) - (1 - path))) < 0.05


def test_a_quick_hand_is_followed_without_searching_again(track, runs):
    path = [0.2, 0.2, 0.28, 0.4, 0.54, 0.68, 0.78]
    assert place(track(hand_picture(x, size=0.45) for x in path), 0) == pytest.approx(path, abs=0.04)
    assert runs["palms"] <= 2


def test_a_still_noisy_scene_is_left_alone_until_a_hand_enters(track, runs):
    noise = np.random.default_rng(0).normal(0, 6, (7, 240, 320, 3))
    empty = [(blank() + grain).astype(np.uint8) for grain in noise]
    recording = track([*(empty * 130), *[hand_picture()] * 2], fps=30)
    assert recording.time[seen(recording)[:, 0]].tolist() == [910 / 30]
    assert runs.total() <= 8


def test_a_hand_entering_a_dim_room_is_noticed(track):
    assert seen(track([blank() // 9] * 60 + [hand_picture() // 9] * 2))[60:].any()


def test_a_dark_room_gives_the_same_hand_and_face_even_with_a_lamp_in_it(track):
    lit = draw_hand(draw_head(blank(ROOM), 0.6, 0.25, 0.35), 0.35, 0.55, 0.4)
    dark = (lit * 0.07).astype(np.uint8)
    dark[:25, :60] = 255
    expected, found = track([lit] * 2), track([dark] * 2)
    assert seen(expected)[-1, 0]
    assert found.hands[..., :2] == pytest.approx(expected.hands[..., :2], abs=0.02, nan_ok=True)
    assert found.face == pytest.approx(expected.face, abs=0.02)


def test_a_held_hand_is_seldom_measured_but_a_change_of_finger_is_seen(track, runs):
    recording = track([*[hand_picture()] * 30, hand_picture(fingers=(True, True, True, True, False))])
    assert seen(recording)[:, 0].all()
    assert runs["hand"] <= 13
    assert recording.hands[-1, 0, 20, 1] > recording.hands[-2, 0, 20, 1] + 0.08


@pytest.mark.parametrize(("fps", "tracked"), [(10, 20), (24, 30), (29.97, 30), (60, 30), (120, 30)])
def test_frames_are_tracked_at_fifteen_a_second_at_most(track, fps, tracked):
    assert len(track([blank()] * int(2 * fps), fps=fps)) == tracked


def test_the_face_is_held_while_hidden_and_dropped_when_gone(track):
    person = draw_head(blank(ROOM), 0.4, 0.3, 0.3)
    recording = track([person] * 3 + [blank(ROOM)] * 90)
    assert recording.face[0] == pytest.approx([-0.135, -0.185, 0.115], abs=0.02)
    assert (recording.face[:45] == recording.face[0]).all()
    assert np.isnan(recording.face[-1]).all()


def test_a_setting_is_changed_through_the_config():
    with Tracker(TrackerConfig(least_presence=1.1)) as strict:
        assert np.isnan(strict.push(Frame(0, hand_picture())).hands).all()


def with_bystander():
    return draw_hand(draw_head(blank(ROOM), 0.85, 0.15, 0.2), 0.85, 0.42, 0.22, left=True)


def test_someone_behind_the_signer_takes_neither_hand_nor_face(track):
    behind = with_bystander()
    assert seen(track([behind] * 2))[-1, 1], "alone, they are the signer"
    both = draw_head(behind.copy(), 0.42, 0.25, 0.4)
    signing = [draw_hand(both.copy(), 0.25, 0.65, 0.45, angle=2 * index) for index in range(6)]
    face_hidden = [draw_hand(behind.copy(), 0.25, 0.65, 0.45)] * 30
    recording = track([both] * 3 + signing + face_hidden)
    assert not seen(recording)[:, 1].any()
    assert seen(recording)[6:, 0].all()
    assert recording.face[:, 0] == pytest.approx(-0.11, abs=0.03)


@pytest.mark.parametrize("bystander_stays", [True, False])
def test_a_signer_whose_face_stays_hidden_keeps_their_raised_hand(track, bystander_stays):
    both = draw_head(with_bystander(), 0.42, 0.25, 0.4)
    signing = [draw_hand(both.copy(), 0.25, 0.65, 0.45, angle=2 * index) for index in range(6)]
    hidden = draw_hand(with_bystander(), 0.25, 0.65, 0.45)
    later = hidden if bystander_stays else hand_picture(frame=ROOM)
    recording = track([both] * 3 + signing + [hidden] * 30 + [later] * 90)
    assert seen(recording)[6:, 0].all() and not seen(recording)[:, 1].any()


def test_a_signer_who_steps_in_front_takes_over(track):
    signer = draw_hand(draw_head(with_bystander(), 0.42, 0.25, 0.4), 0.25, 0.65, 0.45)
    recording = track([with_bystander()] * 5 + [signer] * 50)
    assert recording.face[-1, 0] == pytest.approx(-0.11, abs=0.03)
    assert seen(recording)[-1].tolist() == [True, False]


def test_a_close_up_hand_is_not_anchored_to_a_face_far_behind(track):
    recording = track([draw_hand(draw_head(blank(ROOM), 0.88, 0.15, 0.16), 0.35, 0.5, 1.0)] * 8)
    assert seen(recording)[-1, 0]
    assert np.isnan(recording.face[-1]).all()


def test_a_real_person_in_the_background_changes_nothing(track, corpora):
    signer, other = (
        [f.image for f in read_frames(corpora / f"videos/asl-words/{w}.mkv")] for w in ("eat", "walk")
    )
    crowded = [picture.copy() for picture in signer]
    for picture, behind in zip(crowded, other[16:], strict=False):
        picture[60:324, 440:627] = cv2.resize(behind[:, 140:480], (187, 264), interpolation=cv2.INTER_AREA)
    alone, together = track(signer, fps=30), track(crowded, fps=30)
    assert together.face == pytest.approx(alone.face, abs=0.01)
    assert np.nanmax(together.hands[..., 0]) < 0.2
    assert seen(together)[:, 0].sum() >= seen(alone)[:, 0].sum() - 1 > 5


@pytest.mark.parametrize("word", ["HER", "OUT"])
def test_a_raised_fist_is_not_a_second_person(tracker, corpora, word):
    tracker.reset()
    frames = read_frames(corpora / "videos" / "fingerspelling" / "words" / f"{word}.mp4")
    assert max(len(tracker.push_all(frame)) for frame in frames) == 1


def test_memory_stays_flat(track):
    pictures = sign_pictures("circle", fps=5, frame=(1280, 720))
    track(pictures * 2, fps=5)
    before = psutil.Process().memory_info().rss
    track(pictures * 10, fps=5)
    assert psutil.Process().memory_info().rss - before < 10e6


def test_a_stream_may_restart_or_change_size(tracker):
    tracker.reset()
    for time, size in [(5, ROOM), (0, ROOM), (1, (240, 320)), (2, (320, 240))]:
        assert np.isfinite(tracker.push(Frame(time, hand_picture(frame=size))).hands[0]).all()
    assert np.isnan(tracker.push(Frame(3, blank((1, 1)))).hands).all()


@pytest.mark.parametrize(
    "image", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8)]
)
def test_a_frame_of_the_wrong_kind_is_named(tracker, image):
    with pytest.raises(SigntrellisError, match="BGR"):
        tracker.push(Frame(0, image))


def test_the_runtime_is_silent_and_loads_no_plotting_while_our_own_lines_get_through():
    script = """
import sys, numpy
from signtrellis.features.tracker.tracker import Frame, Tracker
from signtrellis.features.tracker.weights import load_weights
load_weights()
print("before", file=sys.stderr)
tracker = Tracker()
tracker.push(Frame(0, numpy.zeros((48, 64, 3), "uint8")))
print("after", file=sys.stderr)
print("matplotlib" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stderr.partition("before\n")[2] == "after\n"
    # MediaPipe imports it, so only LiteRT can do without.
    assert done.stdout == "False\n" or not find_spec("ai_edge_litert")

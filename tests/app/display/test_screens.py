import numpy as np
import pygame
import pytest
from acted_signs import pose, recording, story
from PIL import Image

from signtrellis.app import SigntrellisError
from signtrellis.app.display import theme
from signtrellis.app.display.canvas import Canvas
from signtrellis.app.display.figure import annotate
from signtrellis.app.display.gallery import Gallery, Player
from signtrellis.app.display.live_screen import SIZE, Arming, Question, View, draw_live_screen
from signtrellis.app.display.showcase import Animation, write_gif
from signtrellis.app.display.window import Window
from signtrellis.app.messages import LessonView, Notice
from signtrellis.app.types import Belief, Candidate, Detection

STAGE = slice(16, 784)
SIDEBAR = slice(800, 1100)
LANDMARKS = next(iter(recording(pose("peace", 0.2))))


def pixels(view, size=SIZE):
    surface = pygame.Surface(size, depth=32)
    draw_live_screen(Canvas(surface, min(size[0] / SIZE[0], size[1] / SIZE[1])), view)
    return pygame.surfarray.array3d(surface)


def mint(area):
    return np.argwhere((area == theme.MINT).all(axis=-1))


def test_the_picture_is_mirrored_and_the_skeleton_lies_on_the_hand():
    image = np.zeros((480, 640, 3), np.uint8)
    left, top = (LANDMARKS.hands[0, :, :2].min(axis=0) * 480 + (320, 240) - 8).astype(int)
    right, bottom = (LANDMARKS.hands[0, :, :2].max(axis=0) * 480 + (320, 240) + 8).astype(int)
    image[top:bottom, left:right] = (0, 0, 255)
    bare = pixels(View(image=image))
    skeleton = mint(pixels(View(image=image, landmarks=LANDMARKS))[STAGE])
    assert left < 320 and skeleton[:, 0].min() > 384
    assert (bare[STAGE][tuple(skeleton.T)] == (255, 0, 0)).all()


def test_only_an_armed_window_has_a_red_frame():
    for armed in (True, False):
        edge = pixels(View(arming=Arming(armed, "Signs act")))[12, 100:500]
        assert (edge == theme.CORAL).all() == armed


def test_a_gallery_plays_under_the_picture_and_covers_none_of_it():
    image, player = (
        np.full((480, 640, 3), (0, 0, 255), np.uint8),
        Player.of("W" * 99, Notice("9%"), story("yes")),
    )
    early, late = (pixels(View(image=image, gallery=Gallery("", "", [player] * 3, at))) for at in (1.3, 1.6))
    red = np.argwhere((early == (255, 0, 0)).all(axis=-1))
    width, height = np.ptp(red, axis=0) + 1
    assert len(red) == width * height and width / height == pytest.approx(4 / 3, abs=0.02)
    moved = np.argwhere((early != late).any(axis=-1))
    assert moved[:, 1].min() > red[:, 1].max() and set(moved[:, 0] // 265) == {0, 1, 2}


def test_bars_grow_with_the_belief_and_with_progress():
    def lit(probability, state):
        return len(mint(pixels(View(belief=Belief([Candidate("yes", probability)], state, 10)))[SIDEBAR]))

    assert 0 < lit(0.4, 2) < lit(0.9, 2) < lit(0.9, 8)


@pytest.mark.parametrize("name", ["W" * 500, "<b>%s{0}\x1b[31m\n", "谢" * 80])
def test_no_name_spills_out_of_its_place(name):
    def view(sign):
        found = [Detection(sign, 0, 1, 0.9, 1)] * 20
        return View(
            belief=Belief([Candidate(sign, 0.9)], 1, 5), captions=found, history=found, notice=Notice(sign)
        )

    changed = (pixels(view(name)) != pixels(view("a"))).any(axis=(1, 2))
    assert changed[STAGE].any() and changed[SIDEBAR].any()
    assert not changed[:24].any() and not changed[776:818].any() and not changed[1040:].any()


@pytest.mark.parametrize("size", [(372, 214), (400, 900), (1920, 400)])
@pytest.mark.parametrize("shape", [(640, 360), (2, 2000)])
def test_every_screen_draws_at_any_window_size(size, shape):
    image = np.full((*shape, 3), 200, np.uint8)
    views = [
        View(image=image, landmarks=LANDMARKS),
        View(landmarks=LANDMARKS),
        View(image=image, lesson=LessonView("yes", 40, 100, Notice("Get ready"), 3)),
        View(image=image, question=Question("Which?", "Type", "x" * 60)),
    ]
    assert len({pixels(view, size).tobytes() for view in views}) == len(views)


def test_annotation_is_not_mirrored_and_leaves_the_original_alone():
    image = np.zeros((240, 320, 3), np.uint8)
    drawn = annotate(image, LANDMARKS, None)
    assert not image.any() and drawn[:, :160].any() and not drawn[:, 160:].any()
    assert annotate(image, None, "yes")[190:].max() > 200


def test_the_gif_moves_and_loops(tmp_path):
    write_gif(tmp_path / "hello.gif", Animation("hello", story("hello", lead=0, gap=0)))
    with Image.open(tmp_path / "hello.gif") as gif:
        assert gif.n_frames > 15 and gif.info["loop"] == 0


def test_a_window_that_cannot_be_opened_is_our_own_error(monkeypatch):
    def refuse(*_, **__):
        raise pygame.error("Couldn't find matching visual")

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(pygame, "Window", refuse)
    with pytest.raises(SigntrellisError, match=r"matching visual.*Do without"):
        Window("signtrellis", SIZE, instead="Do without.")
    assert not pygame.display.get_init()

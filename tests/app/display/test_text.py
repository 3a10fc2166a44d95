import numpy as np
import pygame
import pytest

from signtrellis.app.display.text import _letters, font_path, render_text, runs
from signtrellis.app.messages import printable


def ink(text, **options):
    return pygame.surfarray.array_alpha(render_text(text, 32, **options))


def needs_font(text):
    pygame.font.init()
    path = font_path(frozenset(text), runs(text)[0].script, False)
    if not path or not set(map(ord, text)) <= _letters(path):
        pytest.skip(f"this system has no font for {text}")


@pytest.mark.parametrize("letters", ["谢本", "あの", "한글", "شك", "कम", "של", "ขอ", "žđ"])
def test_letters_of_any_script_are_not_drawn_as_the_same_box(letters):
    needs_font(letters)
    first, second = map(ink, letters)
    assert first.any() and not np.array_equal(first, second)


@pytest.mark.parametrize("word", ["سلسل", "क्ष"])
def test_letters_join(word):
    needs_font(word)
    apart = sum(len(ink(letter)) for letter in word.replace("्", ""))
    assert len(ink(word)) < 0.8 * apart


@pytest.mark.parametrize(
    ("text", "left_to_right"),
    [
        ("thank you", ["thank", " ", "you"]),
        ("שלום עולם", ["עולם", " ", "שלום"]),
        ("a שלום 12 b", ["a", " ", "12", " ", "שלום", " ", "b"]),
        ("ok谢谢", ["ok", "谢谢"]),
    ],
)
def test_runs_stand_in_reading_order(text, left_to_right):
    assert [run.text for run in runs(text)] == left_to_right


@pytest.mark.parametrize(
    "text", ["", "\u200d", "\u0301", "a\0b", "\udc80", "x" * 100_000, "👍🏽", "\U000e0041"]
)
@pytest.mark.parametrize("width", [120, 0, -5])
def test_any_text_fits_the_room_it_is_given(text, width):
    assert len(ink(text, width=width)) <= max(width, len(ink("…")))


def test_control_characters_are_shown_and_not_obeyed():
    assert printable("a\x1b[2J\n\u202eb") == r"a\x1b[2J\n\u202eb"
    assert np.array_equal(ink("a\nb"), ink(r"a\nb"))
    assert printable("می\u200cخواهم žuta") == "می\u200cخواهم žuta"

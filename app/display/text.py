"""One line of text in any script. HarfBuzz, inside SDL_ttf, shapes each run of one script."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

import pygame
from fontTools.ttLib import TTFont, TTLibError
from fontTools.unicodedata import script, script_horizontal_direction, script_name

from ..messages import printable
from .theme import BRIGHT, Colour

LINE_HEIGHT = 1.6
BASELINE = 1.16
LONGEST = 200
"""Characters. No line has room for more, and SDL limits the width of a surface."""

_COMMON = "Zyyy"
SYMBOLS = "Zsym"
"""The script code of emoji and other pictures."""

INTERFACE = ("inter", "segoeui", "helveticaneue", "notosans", "ubuntu", "liberationsans", "dejavusans")
WIDE_COVERAGE = (
    *("notosanscjksc", "microsoftyahei", "malgungothic", "pingfang", "hiraginosansgb", "applesdgothicneo"),
    *("nirmalaui", "leelawadeeui", "geezapro", "kohinoor", "arialunicode", "arialunicodems"),
    *("notocoloremoji", "segoeuiemoji", "segoeuisymbol", "notosanssymbols2", "dejavusans"),
)


class Run(NamedTuple):
    text: str
    script: str

    @property
    def right_to_left(self) -> bool:
        return script_horizontal_direction(self.script, "LTR") == "RTL" and not self.text.isdecimal()


def runs(text: str) -> list[Run]:
    """Split `text` where its script changes, and order the pieces as they stand from left to right."""
    pieces: list[Run] = []
    for letter in text:
        code = SYMBOLS if unicodedata.category(letter) == "So" else script(letter)
        if pieces and _continues(pieces[-1], letter, code):
            pieces[-1] = Run(pieces[-1].text + letter, pieces[-1].script)
        else:
            pieces.append(Run(letter, code))
    return _visual_order(pieces)


def _continues(run: Run, letter: str, code: str) -> bool:
    if unicodedata.category(letter) in ("Mn", "Mc", "Me", "Cf", "Sk"):
        return True
    if letter.isdecimal() or run.text.isdecimal():  # A number is a run of its own.
        return letter.isdecimal() and run.text.isdecimal()
    # Fonts for one script often lack punctuation, so only Latin text takes it in.
    return code == run.script or (code == _COMMON and run.script == "Latn" and letter != " ")


def _visual_order(pieces: list[Run]) -> list[Run]:
    """Reverse each stretch of right-to-left runs, with the spaces and numbers inside it."""
    ordered: list[Run] = []
    start = end = None
    for piece in [*pieces, Run("", "Latn")]:
        if piece.right_to_left or (start is not None and piece.text.isdecimal()):
            start = len(ordered) if start is None else start
            end = len(ordered) + 1
        elif piece.script not in (_COMMON, SYMBOLS) and start is not None:
            ordered[start:end] = ordered[start:end][::-1]
            start = None
        ordered.append(piece)
    return ordered[:-1]


@lru_cache(maxsize=16)
def _letters(path: str) -> frozenset[int]:
    try:
        with open(path, "rb") as file:
            return frozenset(TTFont(file, fontNumber=0, lazy=True).getBestCmap() or ())
    except (OSError, TTLibError, KeyError):  # Systems also list bitmap and Type 1 fonts.
        return frozenset()


@cache
def _families(code: str) -> list[str]:
    """Installed families worth trying for an ISO 15924 script code, likeliest first."""
    installed = pygame.font.get_fonts()
    name = "symbols" if code == SYMBOLS else re.sub("[ _]", "", script_name(code)).lower()
    named = sorted((it for it in installed if name in it), key=lambda it: ("sans" not in it, len(it)))
    own = [] if code == "Hani" else named  # "han" is a part of many unrelated names.
    return [it for it in dict.fromkeys([*INTERFACE, *own, *WIDE_COVERAGE]) if it in installed]


@lru_cache(maxsize=1024)
def font_path(letters: frozenset[str], code: str, bold: bool) -> str | None:
    """The first font that has all of `letters`, else the one that has most. None is pygame's own font."""
    wanted = set(map(ord, letters))
    best, fewest_missing = None, len(wanted) + 1
    for family in _families(code):
        path = pygame.font.match_font(family, bold=bold)
        missing = len(wanted - _letters(path)) if path else fewest_missing
        if missing < fewest_missing:
            best, fewest_missing = path, missing
        if not missing:
            break
    return best


@lru_cache(maxsize=64)
def _font(path: str | None, size: int) -> pygame.Font:
    return pygame.Font(path, size)


def _shape(run: Run, size: int, colour: Colour, bold: bool) -> tuple[pygame.Surface, int]:
    """The run's picture, and how far below its top the baseline is."""
    visible = frozenset(letter for letter in run.text if unicodedata.category(letter) not in ("Cf", "Mn"))
    font = _font(font_path(visible, run.script, bold), size)
    font.set_script(run.script)
    font.set_direction(pygame.DIRECTION_RTL if run.right_to_left else pygame.DIRECTION_LTR)
    if not font.size(run.text)[0]:
        return pygame.Surface((0, 0)), 0
    picture, ascent = font.render(run.text, True, colour), font.get_ascent()
    if ascent > 2 * size:  # Colour emoji come in one large size.
        return pygame.transform.smoothscale_by(picture, size / ascent), size
    return picture, ascent


def _line(text: str, size: int, colour: Colour, bold: bool) -> pygame.Surface:
    pygame.font.init()
    shaped = [_shape(run, size, colour, bold) for run in runs(text)]
    width = sum(picture.width for picture, _ in shaped)
    line = pygame.Surface((width, round(size * LINE_HEIGHT)), pygame.SRCALPHA)
    left = 0
    for picture, ascent in shaped:
        line.blit(picture, (left, round(size * BASELINE) - ascent))
        left += picture.width
    return line


@lru_cache(maxsize=384)
def render_text(
    text: str, size: int, colour: Colour = BRIGHT, *, bold: bool = False, width: int | None = None
) -> pygame.Surface:
    """A transparent picture of `text`, cut short with an ellipsis if it is wider than `width`."""
    text = printable(text)[:LONGEST]
    line = _line(text, size, colour, bold)
    while width is not None and line.width > max(width, 0) and text:
        text = text[: min(len(text) - 1, len(text) * max(width, 0) // line.width)]
        line = _line(text.rstrip() + "…", size, colour, bold)
    return line

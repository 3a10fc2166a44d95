"""Finding a font on this computer that has the letters of a piece of text."""

import re
from functools import cache, lru_cache

import pygame
from fontTools import unicodedata
from fontTools.ttLib import TTFont, TTLibError

SYMBOLS = "Zsym"
"""The script code of emoji and other pictures."""

INTERFACE = ("inter", "segoeui", "helveticaneue", "notosans", "ubuntu", "liberationsans", "dejavusans")
WIDE_COVERAGE = (
    *("notosanscjksc", "microsoftyahei", "malgungothic", "pingfang", "hiraginosansgb", "applesdgothicneo"),
    *("nirmalaui", "leelawadeeui", "geezapro", "kohinoor", "arialunicode", "arialunicodems"),
    *("notocoloremoji", "segoeuiemoji", "segoeuisymbol", "notosanssymbols2", "dejavusans"),
)


@lru_cache(maxsize=16)
def _letters(path: str) -> frozenset[int]:
    try:
        with open(path, "rb") as file:
            return frozenset(TTFont(file, fontNumber=0, lazy=True).getBestCmap() or ())
    except (OSError, TTLibError, KeyError):  # Systems also list bitmap and Type 1 fonts.
        return frozenset()


@cache
def _families(script: str) -> list[str]:
    """Installed families worth trying for an ISO 15924 script, likeliest first."""
    installed = pygame.font.get_fonts()
    name = "symbols" if script == SYMBOLS else re.sub("[ _]", "", unicodedata.script_name(script)).lower()
    named = sorted((it for it in installed if name in it), key=lambda it: ("sans" not in it, len(it)))
    own = [] if script == "Hani" else named  # "han" is a part of many unrelated names.
    return [it for it in dict.fromkeys([*INTERFACE, *own, *WIDE_COVERAGE]) if it in installed]


@lru_cache(maxsize=1024)
def font_path(letters: frozenset[str], script: str, bold: bool) -> str | None:
    """The first font that has all of `letters`, else the one that has most. None is pygame's own font."""
    wanted = set(map(ord, letters))
    best, fewest_missing = None, len(wanted) + 1
    for family in _families(script):
        path = pygame.font.match_font(family, bold=bold)
        missing = len(wanted - _letters(path)) if path else fewest_missing
        if missing < fewest_missing:
            best, fewest_missing = path, missing
        if not missing:
            break
    return best

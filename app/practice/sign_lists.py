"""Which signs to practise: those named, those in a teacher's list, or some picked at random."""

import os
import random
import re
from collections.abc import Sequence
from pathlib import Path

from ...features.errors import SigntrellisError, located
from ...hmm.lexicon import Lexicon
from ..datasets import known_sign, normalise_sign
from ..tables import read_text

_COMMENT = re.compile(r"^#.*|\s#\s.*")
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")


def chosen_signs(words: Sequence[str], signs: Sequence[str], count: int) -> list[str]:
    """Each word is one of the model's `signs`, or else a list's file. With no words, `count` are picked."""
    if not words:
        return random.sample(signs, min(count, len(signs)))
    lexicon, chosen = Lexicon(signs), []
    for word in words:
        is_list = not lexicon.find(word) and (os.path.isfile(word) or Path(word).suffix in (".txt", ".csv"))
        chosen += _listed(word, lexicon) if is_list else [known_sign(normalise_sign(word), signs)]
    return chosen


def _listed(path: str, lexicon: Lexicon) -> list[str]:
    """Signs on lines of their own, or parted by commas, semicolons or tabs."""
    found = []
    for number, line in enumerate(read_text(path, "list of signs").splitlines(), 1):
        line = _BULLET.sub("", line.strip())
        # A sign's name may hold a comma, or begin with #.
        names = [line] if lexicon.find(line) else re.split(r"[,;\t]", _COMMENT.sub("", line))
        with located(f"{path}, line {number}"):
            names = filter(None, (name.strip().strip('"“”') for name in names))
            found += [known_sign(normalise_sign(name), lexicon.words) for name in names]
    if not found:
        raise SigntrellisError(f"{path}: names no sign. Write one on each line.")
    return found

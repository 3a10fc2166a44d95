"""What the name of a folder or a file says that it is: a split, a signer, a take, or nothing much."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from ... import models
from ...features.errors import SigntrellisError
from ...hmm.lexicon import folded
from ..types import BACKGROUND
from .clip import SplitName

_SPLITS: dict[str, SplitName] = {
    **dict.fromkeys(("train", "training", "trainset"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing", "testset", "eval"), "test"),
}
_SIGNER = r"(?:signer|user|subject|subj|person|participant|speaker)[-_ ]?\d+|[ps]\d+"
_TAKE = r"take|practice|rep|repetition|trial|sample|seq|sequence|session|copy|clip|video|vid|img|image|frame"
_CONTAINER = (
    r"(?:raw|processed|mp|my)?[-_ ]?"
    r"(?:data|data[-_ ]?sets?|archive|videos?|clips|images?|photos|pictures|frames|landmarks|keypoints|poses"
    r"|recordings|media|files|rgb|colou?r_?frames|npy|raw|processed|splits?|annotations?|labels|eaf|elan)"
)
# These more often end a sign's name, as in `volume_up`, or tell its takes apart.
_VARIANTS = {
    "up",
    "down",
    "left",
    "right",
    "on",
    "off",
    "in",
    "out",
    "open",
    "close",
    "front",
    "back",
    "side",
    "fast",
    "slow",
}
_GIVEN_NAMES = {
    "april",
    "art",
    "autumn",
    "grace",
    "hope",
    "joy",
    "june",
    "mark",
    "may",
    "rob",
    "rose",
    "will",
}
_CAMERA = r"mvi|mov|dsc[fn]?|pxl|win|gopr|gx|screenshot|output|(?:whatsapp|screen) .*"


def split_of(name: str) -> SplitName | None:
    """The split of a name such as `train`, `Validation` or `asl_alphabet_test`."""
    named: set[SplitName] = {_SPLITS[word] for word in re.findall("[a-z]+", name.lower()) if word in _SPLITS}
    return named.pop() if len(named) == 1 else None


def stated_split(text: str) -> SplitName | None:
    """The split in a field that is meant for one. A test clip must not be learned for a slip of the pen."""
    if text and not split_of(text):
        raise SigntrellisError(f"its split '{text}' is not train, val or test. Correct it.")
    return split_of(text)


def is_signer(name: str) -> bool:
    """Such as `signer_3` or `P12`."""
    return bool(re.fullmatch(_SIGNER, name, re.I))


def is_take(name: str) -> bool:
    """Such as `7`, `take_2` or `session3`."""
    return bool(re.fullmatch(rf"(?:(?:{_TAKE})[-_ ]?)?\d+", name, re.I))


def is_take_word(word: str) -> bool:
    """Whether in a file's name this word may follow the sign without being part of it."""
    return bool(re.fullmatch(rf"(?:{_TAKE})\d*", word, re.I)) or word.lower() in _SPLITS


def is_container(name: str) -> bool:
    """Such as `videos` or `MP_Data`: it says what is inside, but not which sign."""
    return bool(re.fullmatch(_CONTAINER, name, re.I))


def says_nothing(name: str) -> bool:
    """Whether a camera or a script would give this name to any clip."""
    return not name or is_container(name) or bool(re.fullmatch(rf"(?:{_TAKE}|{_CAMERA})\d*|\d+", name, re.I))


def are_signs_first(first: Collection[str], second: Collection[str]) -> bool:
    """Of two sets of names, one of signs and one of people, whether the first is clearly the signs."""
    return BACKGROUND in first or share_of_signs(first) > share_of_signs(second) + 0.25


def are_people(names: Collection[str]) -> bool:
    """Whether these could all be people's names, as none is a common sign or part of one."""
    return share_of_signs(names) == 0 and _VARIANTS.isdisjoint(map(folded, names))


def share_of_signs(names: Collection[str]) -> float:
    """The share of the names that are common glosses in English."""
    return sum(folded(name).replace("_", " ") in _common_signs() for name in names) / len(names)


@cache
def _common_signs() -> set[str]:
    from ..recognition.container import Contents

    starter = Contents(Path(models.__file__).with_name("asl2000.model"), "model")
    # Single letters are as often people's codes as signs.
    return {folded(sign) for sign in starter.field("names", list) if len(sign) > 1} - _VARIANTS - _GIVEN_NAMES

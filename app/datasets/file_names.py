"""The sign and the signer in a clip's own name: `hello`, `hello_01` or `Hello_take_2_Ann`."""

import re
from collections import Counter
from collections.abc import Sequence

from ...hmm.lexicon import folded
from .words import are_people, is_signer, is_take_word, says_nothing, share_of_signs

# Labelling tools append these to keep names apart.
_UNIQUE_TAIL = re.compile(
    r"(?:_(?:jpe?g|png)\.rf\.\w+|[-._][0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$", re.I
)
_WORD = re.compile(r"(?:^_)?[^-_ .()]+")
_DIGITS = "0123456789"

Named = tuple[str, str | None]
"""A sign, empty if the name has none, and perhaps a signer."""


def read_names(stems: Sequence[str]) -> list[Named] | None:
    """What each name says. None if the names are a camera's, or only numbers."""
    named = [_parse(_UNIQUE_TAIL.sub("", stem)) for stem in stems]
    signs, signers = _without_take_digits(stems, [sign for sign, _ in named]), [it for _, it in named]
    if 2 * sum(map(says_nothing, signs)) > len(signs):
        return None
    if not any(signers):
        signs, signers = _crossed(signs) or (signs, signers)
    # Names are typed one by one, so their case varies. The most common spelling stands for all.
    spelling = {folded(sign): sign for sign, _ in reversed(Counter(signs).most_common())}
    return [(spelling[folded(sign)], signer) for sign, signer in zip(signs, signers, strict=True)]


def _parse(stem: str) -> Named:
    """The sign is the words before the take's number, and the signer a word after it."""
    words = list(_WORD.finditer(stem))
    coded = [word for word in words if is_signer(word[0])] if len(words) > 1 else []
    words = [word for word in words if word not in coded]
    # In `101-PLEASE`, the number only keeps the files apart.
    first = next((n for n, word in enumerate(words) if not word[0].isdigit() and not _is_filler(words, n)), 0)
    words = words[first:]
    end = next((n for n, word in enumerate(words) if n and _ends_sign(word[0])), len(words))
    sign, rest = words[:end], [word[0] for word in words[end:]]
    while len(sign) > 1 and is_take_word(sign[-1][0]):
        sign.pop()
    people = [word for word in rest if word.isalpha() and not is_take_word(word)]
    signer = coded[0][0] if coded else " ".join(people) or None
    return stem[sign[0].start() : sign[-1].end()] if sign else "", signer


def _is_filler(words: list[re.Match[str]], place: int) -> bool:
    """Such as `test` in `3_test`, whose sign is 3."""
    return place > 0 and len(words[0][0]) == 1 and is_take_word(words[place][0])


def _ends_sign(word: str) -> bool:
    return word.isdigit() or (word[-1].isdigit() and is_take_word(word))


def _without_take_digits(stems: Sequence[str], signs: list[str]) -> list[str]:
    """`A1` is a take of `A` if most names end so. `Num1_take_2` and a lone `Num1` are signs."""
    bare = [
        sign.rstrip(_DIGITS) or sign if _UNIQUE_TAIL.sub("", stem).endswith(sign) else sign
        for stem, sign in zip(stems, signs, strict=True)
    ]
    is_usual, plain = 2 * sum(map(str.__ne__, signs, bare)) >= len(signs), set(signs)
    return [short if is_usual or short in plain else sign for sign, short in zip(signs, bare, strict=True)]


def _crossed(labels: list[str]) -> tuple[list[str], list[str]] | None:
    """Signs and signers, if every label is one of each, as in `hello_ann` or `ann_hello`."""
    for pattern in r"(.+?)[-_ ]+(.+)", r"(.+)[-_ ]+(.+)":
        matches = [re.fullmatch(pattern, label) for label in labels]
        pairs = [(it[1], it[2]) for it in matches if it]
        counts = [Counter(names) for names in zip(*set(pairs), strict=True)]
        if len(pairs) == len(labels) and all(min(it.values()) > 1 for it in counts):
            firsts, seconds = map(list, zip(*pairs, strict=True))
            for signs, signers in (firsts, seconds), (seconds, firsts):
                if share_of_signs(set(signs)) >= 0.5 and are_people(set(signers)):
                    return signs, signers
    return None

"""Matching the words that people write to the words that have models."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable


def folded(word: str) -> str:
    """The same for words, or file names, that differ only in case or in how accents are composed."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).casefold())


class Lexicon:
    """Finds a word however its accents are composed, and in any case where that is unambiguous."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = tuple(dict.fromkeys(words))
        self._exact = {unicodedata.normalize("NFC", word): word for word in self.words}
        self._folded = defaultdict(list)
        for word in self.words:
            self._folded[folded(word)].append(word)

    def find(self, written: str) -> str | None:
        """The word that `written` spells; None if there is none, or several that differ only in case."""
        if (exact := self._exact.get(unicodedata.normalize("NFC", written))) is not None:
            return exact
        alike = self._folded.get(folded(written), [])
        return alike[0] if len(alike) == 1 else None

    def nearest(self, written: str) -> str | None:
        """The word that a misspelling most likely meant."""
        close = difflib.get_close_matches(folded(written), self._folded, n=1)
        return self._folded[close[0]][0] if close else None

"""Word error counts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class WordErrors(NamedTuple):
    substitutions: int
    deletions: int
    insertions: int
    words: int
    """How many the reference has."""

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float:
        return self.errors / max(self.words, 1)


def aligned_words(reference: Sequence[str], hypothesis: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """Pairs of a true and a recognised word, along the fewest edits. None faces a missed or extra one."""
    return [
        pair
        for edit in Levenshtein.opcodes(list(reference), list(hypothesis))
        for pair in zip_longest(
            reference[edit.src_start : edit.src_end], hypothesis[edit.dest_start : edit.dest_end]
        )
    ]


def total_word_errors(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> WordErrors:
    """The fewest edits that turn each reference into its hypothesis, summed over those pairs."""
    edits, words = Counter[str](), 0
    for reference, hypothesis in pairs:
        edits.update(edit.tag for edit in Levenshtein.editops(list(reference), list(hypothesis)))
        words += len(reference)
    return WordErrors(edits["replace"], edits["delete"], edits["insert"], words)

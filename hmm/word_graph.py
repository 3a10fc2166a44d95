"""Which words may follow which: the common form of grammars and language models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

EPSILON = -1


@dataclass(frozen=True, eq=False)
class WordGraph:
    """A weighted acceptor. Arc `k` spells `words[labels[k]]`, or nothing if its label is EPSILON.

    An epsilon arc must lead to a higher-numbered node. `log_final` has an entry for each node. The
    builders here only allow and forbid: every log weight is zero.
    """

    words: tuple[str, ...]
    sources: np.ndarray
    targets: np.ndarray
    labels: np.ndarray
    log_weights: np.ndarray
    log_final: np.ndarray
    start: int = 0

    @classmethod
    def from_arcs(
        cls, arcs: Iterable[tuple[int, int, str | None, float]], final: dict[int, float], *, start: int = 0
    ) -> Self:
        """Build from `(source, target, word or None, log weight)` arcs and the final nodes' log weights."""
        arcs = list(arcs)
        words = tuple(dict.fromkeys(word for _, _, word, _ in arcs if word is not None))
        label = {None: EPSILON} | {word: index for index, word in enumerate(words)}
        table = np.array([(source, target, label[word]) for source, target, word, _ in arcs], np.int64)
        sources, targets, labels = table.reshape(-1, 3).T
        log_final = np.full(1 + max(start, *final, sources.max(initial=0), targets.max(initial=0)), -np.inf)
        log_final[list(final)] = list(final.values())
        return cls(
            words, sources, targets, labels, np.array([arc[3] for arc in arcs], float), log_final, start
        )

    @classmethod
    def loop(cls, words: Iterable[str]) -> Self:
        """Any number of the words, in any order."""
        return cls.from_arcs(((0, 0, word, 0.0) for word in words), {0: 0.0})

    @classmethod
    def one_word(cls, words: Iterable[str]) -> Self:
        """Exactly one of the words."""
        return cls.from_arcs(((0, 1, word, 0.0) for word in words), {1: 0.0})

    @classmethod
    def side_by_side(cls, words: Iterable[str]) -> Self:
        """Exactly one word, with word `i` ending in its own node `i + 1`, so that one pass scores each."""
        arcs = [(0, node, word, 0.0) for node, word in enumerate(words, 1)]
        return cls.from_arcs(arcs, {arc[1]: 0.0 for arc in arcs})

    @classmethod
    def sequence(cls, words: Sequence[str]) -> Self:
        """Exactly these words in this order."""
        arcs = ((node, node + 1, word, 0.0) for node, word in enumerate(words))
        return cls.from_arcs(arcs, {len(words): 0.0})

    @property
    def n_nodes(self) -> int:
        return len(self.log_final)

    def repeated(self) -> Self:
        """The graph of one or more of this graph's sentences, one after another."""
        # A new last node offers the first words again. An arc back to the start could close an epsilon loop.
        restart, reach = self.n_nodes, self._closed(self._at_start())
        first = np.flatnonzero((self.labels != EPSILON) & (reach[self.sources] > -np.inf))
        ends = np.flatnonzero(self.log_final > -np.inf)
        return type(self)(
            self.words,
            np.r_[self.sources, ends, np.full_like(first, restart)],
            np.r_[self.targets, np.full_like(ends, restart), self.targets[first]],
            np.r_[self.labels, np.full_like(ends, EPSILON), self.labels[first]],
            np.r_[self.log_weights, self.log_final[ends], (reach[self.sources] + self.log_weights)[first]],
            np.r_[self.log_final, -np.inf],
            self.start,
        )

    def score(self, sentence: Iterable[str]) -> float:
        """The log weight of the sentence's best path: minus infinity if the graph forbids it."""
        return float((self.advanced(sentence) + self.log_final).max())

    def advanced(self, words: Iterable[str], scores: np.ndarray | None = None) -> np.ndarray:
        """(nodes,) the best log weight of each node after these words, from earlier `scores` or the start."""
        scores = self._closed(self._at_start()) if scores is None else scores
        for word in words:
            after = np.full(self.n_nodes, -np.inf)
            if word not in self.words:
                return after
            arcs = self.labels == self.words.index(word)
            np.maximum.at(after, self.targets[arcs], scores[self.sources[arcs]] + self.log_weights[arcs])
            scores = self._closed(after)
        return scores

    def _at_start(self) -> np.ndarray:
        return np.where(np.arange(self.n_nodes) == self.start, 0.0, -np.inf)

    def _closed(self, scores: np.ndarray) -> np.ndarray:
        arcs = np.flatnonzero(self.labels == EPSILON)
        for arc in arcs[np.argsort(self.sources[arcs])]:
            target = self.targets[arc]
            scores[target] = max(scores[target], scores[self.sources[arc]] + self.log_weights[arc])
        return scores

"""What may be signed in which order: reading a grammar, and weighing a stream's signs by it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ...features.errors import SigntrellisError
from ...hmm.errors import GrammarError
from ...hmm.grammar import parse_grammar
from ...hmm.ngram import is_arpa, learn_ngrams, parse_arpa
from ...hmm.word_graph import WordGraph
from ..tables import read_text
from ..types import Candidate
from .model import Model

Grammar = WordGraph
LEARNED = "learned"


def load_grammar(spec: str | Path, model: Model) -> Grammar:
    """A word grammar or an ARPA file, or for "learned" the bigrams of the model's training transcripts."""
    if spec == LEARNED:
        if not model.sentences:
            raise SigntrellisError(
                "The model was trained on no sentences, so it has learned no grammar. Give a grammar file."
            )
        return learn_ngrams(model.sentences, model.signs).to_graph(model.signs)
    text = read_text(Path(spec), "grammar")
    try:
        return parse_arpa(text).to_graph(model.signs) if is_arpa(text) else parse_grammar(text, model.signs)
    except GrammarError as error:
        raise SigntrellisError(f"{spec}: {error}") from error


class GrammarContext:
    """Follows a stream through a grammar, which changes which sign is likely, never whether there is one."""

    def __init__(self, grammar: Grammar, out_of_grammar: float) -> None:
        self._graph, self._out_of_grammar = grammar.repeated(), out_of_grammar
        self.restart()

    def restart(self) -> None:
        self._scores = self._graph.advanced(())

    def advance(self, word: str) -> None:
        """Move past a word of the decoded path, whether it was reported or not."""
        self._scores = self._graph.advanced([word], self._scores)

    def best(self, probabilities: Mapping[str, float], following: Sequence[str]) -> Candidate:
        """The likeliest of these signs that may stand here, before the `following` words."""
        signs, heard = list(probabilities), np.array(list(probabilities.values()))
        scores = np.array([self._graph.advanced([sign, *following], self._scores).max() for sign in signs])
        shares = heard * np.maximum(np.exp(scores - scores.max()), self._out_of_grammar)
        shares *= heard.sum() / max(shares.sum(), 1e-300)
        best = np.where(np.isfinite(scores), shares, -1).argmax()
        return Candidate(signs[best], float(shares[best]))

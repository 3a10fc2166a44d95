"""Reading what may be signed in which order."""

from pathlib import Path

from ...features.errors import SigntrellisError
from ...hmm.errors import GrammarError
from ...hmm.grammar import parse_grammar
from ...hmm.ngram import is_arpa, learn_ngrams, parse_arpa
from ...hmm.word_graph import WordGraph
from ..tables import read_text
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

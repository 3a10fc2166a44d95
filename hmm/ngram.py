"""Back-off n-gram language models: read from ARPA text or learned from transcripts."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .errors import GrammarError
from .lexicon import Lexicon
from .word_graph import WordGraph

BEGIN, END = "<s>", "</s>"
UNKNOWN = ("<unk>", "<UNK>", "[UNKNOWN]")
MAX_NGRAMS = 2_000_000
MAX_ORDER = 10
ARPA_NEVER = -99
ARPA_HEADER = re.compile(r"(?<![^\r\n])[\ufeff \t]*\\data\\[^\S\r\n]*(?![^\r\n])", re.IGNORECASE)

Gram = tuple[str, ...]


@dataclass(frozen=True)
class NGrams:
    """Natural-log probabilities of n-grams, and the back-off weights of their histories."""

    log_probabilities: dict[Gram, float]
    log_backoffs: dict[Gram, float]

    def log_probability(self, word: str, history: Sequence[str] = ()) -> float:
        """log p(word | history). A sentence's history begins with BEGIN, and its last word is END."""
        history, backed_off = tuple(history)[-MAX_ORDER:], 0.0
        while (*history, word) not in self.log_probabilities:
            if not history:
                return -math.inf
            backed_off += self.log_backoffs.get(history, 0.0)
            history = history[1:]
        return backed_off + self.log_probabilities[(*history, word)]

    def to_graph(self, vocabulary: Iterable[str]) -> WordGraph:
        """A graph with a node for each history and an epsilon arc for each back-off.

        Words outside the vocabulary are dropped. Words of the vocabulary that the model lacks get the
        probability of its unknown word, or else of its rarest.
        """
        probabilities, backoffs = self._restricted(Lexicon(vocabulary))
        histories = dict.fromkeys(gram[:length] for gram in probabilities for length in range(len(gram)))
        nodes = {history: node for node, history in enumerate(sorted(histories, key=len, reverse=True))}

        def nearest(history: Gram) -> tuple[int, float]:
            weight = 0.0
            while history not in nodes:
                weight, history = weight + backoffs.get(history, 0.0), history[1:]
            return nodes[history], weight

        arcs, final = [], {}
        for gram, log_probability in probabilities.items():
            if gram[-1] == END:
                final[nodes[gram[:-1]]] = log_probability
            elif gram[-1] != BEGIN and log_probability > -math.inf:
                target, weight = nearest(gram)
                arcs.append((nodes[gram[:-1]], target, gram[-1], log_probability + weight))
        for history, node in nodes.items():
            if history:
                target, weight = nearest(history[1:])
                arcs.append((node, target, None, backoffs.get(history, 0.0) + weight))
        start, _ = nearest((BEGIN,))
        return WordGraph.from_arcs(arcs, final or {nodes[()]: 0.0}, start=start)

    def _restricted(self, known: Lexicon) -> tuple[dict[Gram, float], dict[Gram, float]]:
        unigrams = {gram[0]: value for gram, value in self.log_probabilities.items() if len(gram) == 1}
        # Where the model has both "I" and "i", the one that is spelled as in the vocabulary wins.
        exact = set(known.words)
        spelling = {known.find(word): word for word in sorted(unigrams, key=exact.__contains__)}
        names = {written: word for word, written in spelling.items() if word not in (None, BEGIN, END)}
        if not names:
            raise GrammarError("has none of the vocabulary's words. Use a language model made for them.")
        names |= {BEGIN: BEGIN, END: END}

        def renamed(table: dict[Gram, float]) -> dict[Gram, float]:
            kept = (gram for gram in table if all(word in names for word in gram))
            return {tuple(str(names[word]) for word in gram): table[gram] for gram in kept}

        rarest = min((value for value in unigrams.values() if value > -math.inf), default=0.0)
        unknown = next(
            (unigrams[word] for word in UNKNOWN if unigrams.get(word, -math.inf) > -math.inf), rarest
        )
        missing = {(word,): unknown for word in known.words if word not in spelling}
        return missing | renamed(self.log_probabilities), renamed(self.log_backoffs)


def learn_ngrams(
    transcripts: Iterable[Sequence[str]],
    vocabulary: Iterable[str] = (),
    *,
    order: int = 2,
    discount: float = 0.75,
) -> NGrams:
    """Interpolated Kneser-Ney (Chen and Goodman, 1999). The known words stay possible in any order."""
    if not 1 <= order <= MAX_ORDER or not 0 < discount < 1:
        raise ValueError(f"need an order from 1 to {MAX_ORDER} and 0 < discount < 1, got {order}, {discount}")
    counts = [Counter() for _ in range(order + 1)]
    for transcript in transcripts:
        sentence = (BEGIN, *transcript, END)
        for end in range(2, len(sentence) + 1):
            gram = sentence[max(0, end - order) : end]
            counts[len(gram)][gram] += 1
    if not any(counts):
        raise GrammarError("there are no transcripts to learn from")
    # A shorter n-gram counts the different words that it was seen to follow.
    for length in range(order, 1, -1):
        counts[length - 1].update(gram[1:] for gram in counts[length])
    counts[1].update({(word,): 0 for word in vocabulary})

    model = NGrams({}, {})
    for level in counts[1:]:
        totals, spare = Counter(), defaultdict(float)
        for gram, seen in level.items():
            totals[gram[:-1]] += seen
            spare[gram[:-1]] += min(seen, discount)
        for gram, seen in level.items():
            history = gram[:-1]
            shorter = math.exp(model.log_probability(gram[-1], history[1:])) if history else 1 / len(level)
            share = max(seen - discount, 0) + spare[history] * shorter
            model.log_probabilities[gram] = math.log(share / totals[history])
        model.log_backoffs.update({each: math.log(spare[each] / totals[each]) for each in totals if each})
    return model


def is_arpa(text: str) -> bool:
    """Whether the text is meant as an ARPA file, not a grammar."""
    return ARPA_HEADER.search(text) is not None


def parse_arpa(text: str) -> NGrams:
    """Read an ARPA back-off model. Raises GrammarError, naming the line."""
    text = re.sub(r"\r\n?", "\n", text)
    if not (header := ARPA_HEADER.search(text)):
        raise GrammarError("has no \\data\\ line, so it is not an ARPA file. Export it in ARPA format.")
    model, declared, order = NGrams({}, {}), {}, 0
    for number, line in enumerate(text[header.end() :].split("\n"), 1 + text.count("\n", 0, header.end())):
        if not (line := line.strip()):
            continue
        if line.lower() == "\\end\\":
            break
        if section := re.fullmatch(r"\\([0-9]{1,9})-grams:", line, re.IGNORECASE):
            if (order := int(section[1])) not in declared:
                raise GrammarError(
                    f"line {number}: the header has no 'ngram {order}=' line. Export it again."
                )
        elif order:
            _add_entry(model, line.split(), order, number)
        elif count := re.fullmatch(r"ngram\s+([1-9][0-9]{0,8})\s*=\s*([0-9]{1,18})", line, re.IGNORECASE):
            declared[int(count[1])] = int(count[2])
            if sum(declared.values()) > MAX_NGRAMS or max(declared) > MAX_ORDER:
                raise GrammarError(
                    f"line {number}: is past the limit of {MAX_NGRAMS:,} n-grams or order {MAX_ORDER}. "
                    "Prune it."
                )
        else:
            raise GrammarError(f"line {number}: expected 'ngram N=COUNT' or '\\1-grams:'. Export it again.")
    else:
        raise GrammarError("has no \\end\\ line, so it was cut short. Copy or export it again.")
    found = Counter(map(len, model.log_probabilities))
    for order, expected in declared.items():
        if found[order] != expected:
            raise GrammarError(
                f"declares {expected} {order}-grams but has {found[order]}. Correct the header."
            )
    return model


def _add_entry(model: NGrams, fields: list[str], order: int, line: int) -> None:
    try:
        numbers = [float(field.replace(",", ".")) for field in fields[:1] + fields[order + 1 :]]
    except ValueError:
        numbers = []
    # Rounding leaves some toolkits' certain events just above zero.
    if not (len(fields) > order and 1 <= len(numbers) <= 2 and numbers[0] < 1e-3 and numbers[-1] < 100):
        raise GrammarError(
            f"line {line}: expected a log probability (0 or less), {order} word(s) and at most a back-off."
        )
    for table, value in zip((model.log_probabilities, model.log_backoffs), numbers, strict=False):
        table[tuple(fields[1 : order + 1])] = value * math.log(10) if value > ARPA_NEVER else -math.inf

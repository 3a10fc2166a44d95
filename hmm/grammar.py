"""Compiling a readable word grammar into a small word graph. docs/grammars.md describes the syntax."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count, pairwise

from ._grammar_syntax import Node, parse
from .errors import GrammarError
from .lexicon import Lexicon
from .word_graph import WordGraph

MAX_CHARACTERS = 1_000_000
MAX_WORDS = 200_000
MAX_DEPTH = 200
MAX_MERGE_STEPS = 1_000_000
START, END = 0, 1

# For each node, whether it is final and where each word leads.
Automaton = list[tuple[bool, dict[str, int]]]


def parse_grammar(text: str, vocabulary: Iterable[str]) -> WordGraph:
    """The graph of the sentences that the grammar allows. Raises GrammarError, naming the line.

    >>> graph = parse_grammar("want (milk | bread) [please]", ["want", "milk", "bread", "please"])
    >>> graph.score(["want", "milk"]), graph.score(["milk", "want"])
    (0.0, -inf)
    """
    if len(text) > MAX_CHARACTERS:
        raise GrammarError(f"is longer than the limit of {MAX_CHARACTERS:,} characters. Shorten it.")
    sentences, classes = parse(text)
    if not sentences:
        raise GrammarError("has no sentence. Add a line of words or <classes> without an equals sign.")
    known = Lexicon(vocabulary)
    if not classes and all(sentence.kind == "word" for sentence in sentences):
        sentences = [_spelled(sentence, known) for sentence in sentences]
    expansion = _Expansion(classes, known)
    whole = Node("choice", sentences[0].line, parts=tuple(sentences))
    for node in (*classes.values(), whole):
        expansion.check(node)
    expansion.connect(whole, START, END)
    return _merged_endings(expansion.deterministic())


def _spelled(word: Node, known: Lexicon) -> Node:
    """In a plain list, a word that has no model of its own is spelled, if its letters have."""
    if known.find(word.text) is not None or any(known.find(letter) is None for letter in word.text):
        return word
    return Node("sequence", word.line, parts=tuple(word._replace(text=letter) for letter in word.text))


class _Expansion:
    """The grammar with its classes written out, as a nondeterministic automaton."""

    def __init__(self, classes: dict[str, Node], known: Lexicon) -> None:
        self.classes, self.known = classes, known
        self.measures: dict[str, tuple[int, int]] = {}
        self.arcs: dict[int, list[tuple[str, int]]] = defaultdict(list)
        self.epsilons: dict[int, list[int]] = defaultdict(list)
        self.new_nodes = count(END + 1)

    def check(self, node: Node, depth: int = 0, inside: tuple[str, ...] = ()) -> tuple[int, int]:
        """How many words and repeats the node expands to, and how deep, found without expanding it."""
        size, height = 1, 0
        if depth > MAX_DEPTH:
            height = depth
        elif node.kind == "class":
            name = node.text.casefold()
            if name not in self.classes:
                raise GrammarError(f"line {node.line}: <{node.text}> is not defined. Add <{node.text}> = ...")
            if name in inside:
                raise GrammarError(
                    f"line {node.line}: <{node.text}> contains itself, so it never ends. Repeat with + or *."
                )
            if name not in self.measures:
                self.measures[name] = self.check(self.classes[name], depth + 1, (*inside, name))
            size, height = self.measures[name]
        elif node.parts:
            sizes, heights = zip(*[self.check(part, depth + 1, inside) for part in node.parts], strict=True)
            size, height = sum(sizes) + (len(sizes) == 1), max(heights)
        else:
            self.word(node)
        if height >= MAX_DEPTH:
            raise GrammarError(f"line {node.line}: nests more than {MAX_DEPTH} levels deep. Flatten it.")
        if size > MAX_WORDS:
            raise GrammarError(
                f"line {node.line}: expands past the limit of {MAX_WORDS:,} words. Simplify it."
            )
        return size, height + 1

    def word(self, node: Node) -> str:
        if (word := self.known.find(node.text)) is not None:
            return word
        if node.text.casefold() in self.classes:
            advice = f"For the class, write <{node.text}>."
        elif nearest := self.known.nearest(node.text[:100]):
            advice = f"Did you mean {nearest!r}?"
        else:
            advice = "Remove it, or add it to the model."
        raise GrammarError(f"line {node.line}: {node.text[:100]!r} is not in the vocabulary. {advice}")

    def connect(self, node: Node, source: int, target: int) -> None:
        if node.kind == "class":
            self.connect(self.classes[node.text.casefold()], source, target)
        elif node.kind == "sequence":
            stops = [source, *(next(self.new_nodes) for _ in node.parts[1:]), target]
            for part, ends in zip(node.parts, pairwise(stops), strict=True):
                self.connect(part, *ends)
        elif node.kind in ("*", "+"):
            before, after = next(self.new_nodes), next(self.new_nodes)
            self.connect(node.parts[0], before, after)
            self.epsilons[source].append(before)
            self.epsilons[after] += [before, target]
        elif node.parts:
            for part in node.parts:
                self.connect(part, source, target)
        else:
            self.arcs[source].append((self.word(node), target))
        if node.kind in ("?", "*"):
            self.epsilons[source].append(target)

    def deterministic(self) -> Automaton:
        """The subset construction (Rabin and Scott, 1959), which makes sentences share their beginnings."""
        subsets, automaton, steps = [frozenset([START])], [], 0
        numbers = {subsets[0]: 0}
        for subset in subsets:
            pending, reached, moves = sorted(subset), set(subset), defaultdict(set)
            for node in pending:
                steps += 1 + len(self.arcs[node]) + len(self.epsilons[node])
                for word, target in self.arcs[node]:
                    moves[word].add(target)
                pending += sorted(set(self.epsilons[node]) - reached)
                reached.update(self.epsilons[node])
            if steps > MAX_MERGE_STEPS or len(subsets) > MAX_WORDS:
                raise GrammarError(
                    "expands past the limit: too many optional or repeated parts overlap. Simplify it."
                )
            following = {}
            for word, targets in moves.items():
                following[word] = numbers.setdefault(frozenset(targets), len(subsets))
                if following[word] == len(subsets):
                    subsets.append(frozenset(targets))
            automaton.append((END in reached, following))
        return automaton


def _merged_endings(automaton: Automaton) -> WordGraph:
    """Merge nodes that have the same future, successors first (Revuz, 1992). Minimal if nothing repeats."""
    same, by_future = {}, {}
    path, seen = [(0, iter(automaton[0][1].values()))], {0}
    while path:
        node, successors = path[-1]
        if (successor := next((each for each in successors if each not in seen), None)) is not None:
            seen.add(successor)
            path.append((successor, iter(automaton[successor][1].values())))
            continue
        path.pop()
        final, moves = automaton[node]
        future = final, frozenset((word, same.get(target, target)) for word, target in moves.items())
        same[node] = by_future.setdefault(future, node)
    number = {node: index for index, node in enumerate(sorted(by_future.values()))}
    arcs = [
        (number[node], number[same[target]], word, 0.0)
        for node in number
        for word, target in automaton[node][1].items()
    ]
    final = {number[node]: 0.0 for node in number if automaton[node][0]}
    return WordGraph.from_arcs(arcs, final, start=number[same[0]])

"""Reading a grammar's text into expression trees."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from .errors import GrammarError

MAX_NESTING = 50
CLOSERS = {"(": ")", "[": "]"}
TOKEN = re.compile(
    r"""(?P<skip> [^\S\n]+ | [\u200b\u200e\u200f\ufeff] | \#.* )
      | ["“„] (?P<quoted> (?:[^"“”\n]|"")+ ) ["“”]
      | < (?P<class> [^<>\n]+ ) >
      | (?P<word> [^\s\u200b\u200e\u200f\ufeff"“”„<>()\[\]|*+?=\#]+ )
      | (?P<mark> [\s\S] )""",
    re.VERBOSE,
)


class Node(NamedTuple):
    """A token, or an expression: a "word", "quoted", "class", "sequence", "choice", "?", "*" or "+"."""

    kind: str
    line: int
    text: str = ""
    parts: tuple["Node", ...] = ()


def _tokens(text: str) -> Iterator[Node]:
    line = 1
    for match in TOKEN.finditer(re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text))):
        kind = str(match.lastgroup)
        if kind != "skip":
            yield Node(match[kind] if kind == "mark" else kind, line, match[kind].replace('""', '"').strip())
        line += match[0] == "\n"
    yield Node("end", line)


def _without_continuations(tokens: Iterator[Node]) -> list[Node]:
    """Drop the line ends inside brackets, next to a bar and after an equals sign, and blank lines."""
    kept, depth = [Node("\n", 0)], 0
    for token in tokens:
        depth += (token.kind in CLOSERS) - (token.kind in CLOSERS.values())
        if token.kind == "|" and kept[-1].kind == "\n":
            kept.pop()
        if token.kind != "\n" or (depth <= 0 and kept[-1].kind not in ("\n", "|", "=")):
            kept.append(token)
    return kept


class _Parser:
    def __init__(self, text: str) -> None:
        self.ahead = _without_continuations(_tokens(text))[::-1]

    def take(self, *kinds: str) -> Node | None:
        return self.ahead.pop() if self.ahead[-1].kind in kinds else None

    def unexpected(self) -> GrammarError:
        token = self.ahead[-1]
        if token.kind in ("\n", "end"):
            return GrammarError(f"line {token.line}: ends where a word should follow. Complete it.")
        advice = (
            "Name a class as in <name> = one | two." if token.kind == "=" else "Remove it or complete it."
        )
        return GrammarError(f"line {token.line}: unexpected {token.kind!r}. {advice}")

    def choice(self, depth: int) -> Node:
        options = [self.sequence(depth)]
        while self.take("|"):
            options.append(self.sequence(depth))
        return Node("choice", options[0].line, parts=tuple(options)) if options[1:] else options[0]

    def sequence(self, depth: int) -> Node:
        items = []
        while item := self.take("word", "quoted", "class", *CLOSERS):
            if item.kind in CLOSERS:
                item = self.bracketed(item, depth + 1)
            if repeat := self.take("?", "*", "+"):
                item = repeat._replace(parts=(item,))
            items.append(item)
        if not items:
            raise self.unexpected()
        return Node("sequence", items[0].line, parts=tuple(items)) if items[1:] else items[0]

    def bracketed(self, opener: Node, depth: int) -> Node:
        if depth > MAX_NESTING:
            raise GrammarError(
                f"line {opener.line}: brackets nest more than {MAX_NESTING} deep. Flatten them."
            )
        inner, closer = self.choice(depth), CLOSERS[opener.kind]
        if not self.take(closer):
            raise GrammarError(f"line {opener.line}: {opener.kind!r} is never closed. Add {closer!r}.")
        return Node("?", opener.line, parts=(inner,)) if opener.kind == "[" else inner


def parse(text: str) -> tuple[list[Node], dict[str, Node]]:
    """The sentences, and the classes by their case-folded names."""
    parser, sentences, classes = _Parser(text), [], {}
    parser.take("\n")
    while not parser.take("end"):
        if parser.ahead[-1].kind == "class" and parser.ahead[-2].kind == "=":
            name, _ = parser.ahead.pop(), parser.ahead.pop()
            if name.text.casefold() in classes:
                raise GrammarError(f"line {name.line}: <{name.text}> is defined twice. Join the two with |.")
            classes[name.text.casefold()] = parser.choice(0)
        else:
            sentences.append(parser.choice(0))
        if not parser.take("\n") and parser.ahead[-1].kind != "end":
            raise parser.unexpected()
    return sentences, classes

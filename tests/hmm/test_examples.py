import doctest
from importlib.resources import files

import pytest

from signtrellis.hmm import grammar, inference, parse_grammar


@pytest.mark.parametrize("module", [grammar, inference])
def test_the_docstrings_examples_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_the_shipped_grammar_reads():
    signs = ["again", "book", "eat", "learn", "milk", "please", "school", "student", "walk", "want", "yes"]
    graph = parse_grammar((files("signtrellis.data") / "classroom.grammar").read_text(), signs)
    assert sorted(graph.words) == signs
    assert graph.score(["student", "want", "milk", "please"]) == 0 > graph.score(["milk", "want"])

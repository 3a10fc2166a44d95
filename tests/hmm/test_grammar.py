import re
import unicodedata
from contextlib import suppress
from itertools import product
from string import ascii_uppercase

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signtrellis.hmm import GrammarError, Topology, build_network, parse_grammar

WORDS = ["I", "you", "want", "milk", "book", "please", "thank you", "žuta", "水", "NA", "1", 'a "b"']
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def allows(graph, sentence):
    return graph.score(sentence) == 0


def test_classes_choices_options_repeats_and_comments():
    text = """
        # Asking for things
        <who> want <thing>+ [please]   # one or more things
        "thank you"

        <who> = I | you
        <Thing> = milk
                | (book |
                   水)
    """
    graph = parse_grammar(text, WORDS)
    for sentence in ["I,want,milk", "you,want,水,book,please", "thank you"]:
        assert allows(graph, sentence.split(","))
    for sentence in ["I,want", "I,want,please", "milk", "thank you,thank you"]:
        assert not allows(graph, sentence.split(","))
    assert allows(graph.repeated(), ["thank you", "I", "want", "milk", "thank you"])
    assert not allows(graph.repeated(), ["thank you", "I", "want"])


@pytest.mark.parametrize(
    "text",
    [
        '"thank you" žuta NA 1\nmilk',
        '\ufeff"thank you" žuta NA 1\r\n\r\nmilk\r\n',
        "“thank you”\tžuta\u00a0NA  1 \rmilk",
        unicodedata.normalize("NFD", '"Thank You" ŽUTA na 1\nMilk'),
    ],
)
def test_text_as_editors_save_it(text):
    graph = parse_grammar(text, WORDS)
    assert graph.words == ("thank you", "milk", "žuta", "NA", "1") and allows(graph, ["milk"])


def test_a_quote_in_a_name_is_doubled_and_case_counts_where_it_must():
    assert parse_grammar('"a ""b"""', WORDS).words == ('a "b"',)
    assert parse_grammar("May may", ["may", "May"]).words == ("May", "may")
    with pytest.raises(GrammarError):
        parse_grammar("MAY", ["may", "May"])


def test_a_plain_list_is_spelled_and_shares_beginnings_and_endings():
    graph = parse_grammar("cat\ncar\nbat\nbar\n", ascii_uppercase)
    assert allows(graph, "BAT") and not allows(graph, "CA") and len(graph.sources) == 5
    words = ["".join(letters) for letters in product("ABCDEFGHIJKLMNOPQR", repeat=3)]
    assert len(parse_grammar("\n".join(words), ascii_uppercase).sources) == 3 * 18


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no sentence"),
        ("<a> = milk", "no sentence"),
        ("milk\n\nI mlik", "line 3: 'mlik' .* Did you mean 'milk'"),
        ("<food> = milk\nwant food", "line 2: .* write <food>"),
        ("want <food>", "line 1: <food> is not defined"),
        ("<a> = milk <b>\n<b> = [<a>]\n<a>", "never ends"),
        ("<a> = milk\n<a> = book\n<a>", "line 2: <a> is defined twice"),
        ("milk\nI (want\nbook", "line 2: '\\(' is never closed"),
        ("milk )", "line 1: unexpected '\\)'"),
        ('"thank you', "line 1: unexpected '\"'"),
        ("food = milk", "line 1: .* <name> ="),
        ("milk |", "line 1: ends"),
        pytest.param("(" * 999 + "milk" + ")" * 999, "nest", id="brackets"),
        pytest.param(
            "".join(f"<{n}> = <{n + 1}>\n" for n in range(999)) + "<999> = I\n<0>", "nests", id="down"
        ),
        pytest.param(
            "<0> = I\n" + "".join(f"<{n + 1}> = <{n}>\n" for n in range(999)) + "<999>", "nests", id="up"
        ),
        pytest.param(
            "<0> = I\n" + "".join(f"<{n + 1}> = <{n}> <{n}>\n" for n in range(60)) + "<60>",
            "limit",
            id="doubling",
        ),
        pytest.param("(I | you)* I" + " (I | you)" * 30, "limit", id="subsets"),
        pytest.param("milk " * 300_000, "limit", id="long"),
    ],
)
def test_a_bad_grammar_gets_one_line(text, message):
    with pytest.raises(GrammarError, match=message) as error:
        parse_grammar(text, WORDS)
    assert "\n" not in str(error.value)


expressions = st.recursive(
    st.sampled_from("ab"),
    lambda inner: st.builds(
        str.format, st.sampled_from(["({} {})", "({}|{})", "({})*", "({})+", "({})?", "[{}]"]), inner, inner
    ),
    max_leaves=8,
)


@seeded
@given(expressions)
def test_accepts_what_the_same_regular_expression_accepts(text):
    pattern = re.compile(text.replace(" ", "").replace("[", "(").replace("]", ")?"))
    graph = parse_grammar(text, "ab")
    for sentence in ("".join(letters) for length in range(5) for letters in product("ab", repeat=length)):
        assert allows(graph, sentence) == bool(pattern.fullmatch(sentence))


@seeded
@given(st.lists(st.sampled_from([*'ab()[]|*+?="#<>\n ', " a ", "<x>", "\n<x> = "]) | st.text(max_size=2)))
def test_any_text_gives_a_usable_graph_or_our_error(pieces):
    with suppress(GrammarError):
        graph = parse_grammar("".join(pieces), "ab")
        network = build_network(graph.repeated(), dict.fromkeys("ab", Topology.left_to_right(1)))
        assert np.isfinite(network.topology.log_end).any()

import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signtrellis.hmm import GrammarError, Topology, build_network, is_arpa, learn_ngrams, parse_arpa

ARPA = r"""Made by some toolkit.

\data\
ngram 1=6
ngram 2=3
ngram 3=1

\1-grams:
-1.0 </s>
-99 <s> -0.5
-0.6 WANT -0.3
-0.7 MILK -0.2
-0.9 ZEBRA
-2.0 <unk>

\2-grams:
-0.2 <s> WANT -0.1
-0.3 WANT MILK -0.05
-0.4 MILK </s>

\3-grams:
-0.1 <s> WANT MILK

\end\
"""


@pytest.mark.parametrize(
    ("sentence", "log10"),
    [
        ("want milk", -0.2 - 0.1 - 0.05 - 0.4),
        ("milk want", -0.5 - 0.7 - 0.2 - 0.6 - 0.3 - 1.0),
        ("want want", -0.2 - 0.1 - 0.3 - 0.6 - 0.3 - 1.0),
        ("book", -0.5 - 2.0 - 1.0),
        ("ZEBRA", -math.inf),
    ],
)
def test_the_graph_backs_off_as_the_format_says(sentence, log10):
    graph = parse_arpa(ARPA).to_graph(["want", "milk", "book"])
    assert graph.score(sentence.split()) == pytest.approx(log10 * math.log(10))


@pytest.mark.parametrize(
    "text",
    [
        ARPA.replace("\n", "\r\n"),
        ARPA.replace("\n", "\r"),
        ARPA.replace(" ", "\t"),
        ARPA.replace(".", ","),
        "\ufeff" + ARPA[ARPA.index("\\") :],
    ],
    ids=["crlf", "cr", "tabs", "decimal commas", "bom"],
)
def test_text_as_editors_save_it(text):
    assert is_arpa(text) and parse_arpa(text) == parse_arpa(ARPA)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("want milk", "not an ARPA file"),
        (ARPA[: ARPA.index("-0.4")], "cut short"),
        (ARPA.replace("-0.9 ZEBRA\n", ""), "declares 6 1-grams but has 5"),
        (ARPA.replace("-0.9", "0.9"), "line 13"),
        (ARPA.replace("-0.9", "nan"), "line 13"),
        (ARPA.replace("-0.4 MILK </s>", "-0.4 MILK"), "line 19"),
        (ARPA.replace("ngram 3=1", "ngram 3=999999999"), "line 6: is past the limit"),
        (ARPA.replace("WANT", "X").replace("MILK", "Y"), "none of the vocabulary"),
    ],
    ids=range(8),
)
def test_a_bad_file_gets_one_line(text, message):
    with pytest.raises(GrammarError, match=message):
        parse_arpa(text).to_graph(["want", "milk"])


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_learned_probabilities_sum_to_one_and_prefer_what_was_seen(order):
    model = learn_ngrams(["abc", "abd", "ab", "cab", ""], "abcde", order=order)
    for history in [["<s>"], ["<s>", "a"], ["<s>", "a", "b"], ["c", "a"], ["e"], ["d", "d"]]:
        chances = [math.exp(model.log_probability(word, history)) for word in [*"abcde", "</s>"]]
        assert sum(chances) == pytest.approx(1) and min(chances) > 0
    graph, sentence = model.to_graph("abcde"), ["<s>", "a", "b", "c", "</s>"]
    exact = sum(model.log_probability(word, sentence[:n]) for n, word in enumerate(sentence) if n)
    assert graph.score("abc") == pytest.approx(exact) and exact > graph.score("eba") > -math.inf


def test_the_graph_has_arcs_in_proportion_to_the_ngrams():
    words = [str(n) for n in range(1000)]
    assert len(learn_ngrams([words]).to_graph(words).sources) < 3100


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.dictionaries(
        st.integers(0, ARPA.count(" ")),
        st.sampled_from(["", "\n", "-inf", "inf", "1e999", "-99", "<s>", "</s>", "MILK"])
        | st.text(max_size=3),
        max_size=2,
    )
)
def test_a_damaged_file_gives_a_usable_graph_or_our_error(changes):
    text = " ".join(changes.get(index, field) for index, field in enumerate(ARPA.split(" ")))
    with suppress(GrammarError):
        graph = parse_arpa(text).to_graph(["want", "milk"])
        build_network(graph.repeated(), dict.fromkeys(["want", "milk"], Topology.left_to_right(1)))
        assert not math.isnan(graph.score(["want", "milk"]))

from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import jiwer
import pytest
from acted_signs import story
from damage import SEEDED
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from signtrellis.app.datasets import Clip
from signtrellis.app.evaluation.intervals import percentages_of, wilson_interval
from signtrellis.app.evaluation.report import write_report
from signtrellis.app.evaluation.summary import Summary
from signtrellis.app.evaluation.trials import Trial
from signtrellis.app.evaluation.word_errors import aligned_words, total_word_errors
from signtrellis.app.pages import reel
from signtrellis.app.types import Candidate

WORDS = st.lists(st.sampled_from(["a", "b", "c", "ab"]), max_size=8)


@SEEDED
@given(st.lists(st.tuples(WORDS.filter(bool), WORDS), min_size=1, max_size=3))
def test_word_errors_equal_jiwers(pairs):
    theirs = jiwer.process_words(*([" ".join(words) for words in side] for side in zip(*pairs, strict=True)))
    ours = total_word_errors(pairs)
    assert ours.rate == pytest.approx(theirs.wer)
    assert ours[:3] == (theirs.substitutions, theirs.deletions, theirs.insertions)
    assert sum(a != b for pair in pairs for a, b in aligned_words(*pair)) == ours.errors


def trial(name, label, best, probability=0.9, *, accepted=True, taught=True, signer=None):
    candidates = [Candidate(best, probability), Candidate(label, 0.01)][: 1 + (best != label)] if best else []
    return Trial(Clip(Path(name), (label,), signer), (best,) if accepted and best else (), candidates, taught)


def sentence(truth, found):
    return Trial(Clip(Path("story"), tuple(truth.split()), is_sentence=True), tuple(found.split()), [], True)


def test_the_figures_count_what_they_say():
    trials = [
        trial("1", "a", "a", signer="Ann"),
        trial("2", "a", "a", accepted=False, signer="Ann"),
        trial("3", "a", "b", 0.95, signer="Bo"),
        trial("4", "a", "b", 0.5, signer="Bo"),
        trial("5", "b", "a", 0.4, accepted=False),
        trial("6", "b", None),
        trial("7", "_background", "a", taught=False),
        trial("8", "z", "a", accepted=False, taught=False),
    ]
    result = Summary("data", "method", trials, identical=[[0, 4]]).as_json()
    shares = [
        result[key] for key in ("accuracy", "top5", "rejected", "wrong", "false_alarms", "word_error_rate")
    ]
    assert shares == [2 / 6, 5 / 6, 3 / 6, 2 / 6, 1 / 2, None]
    assert result["confused"] == [{"sign": "a", "taken_for": "b", "times": 2, "times_back": 1}]
    assert [(it["input"], it["looks_like"], it["copy_of"]) for it in result["mislabelled"]] == [
        ("5", "a", "1"),
        ("3", "b", None),
    ]
    assert list(result["signs"].items()) == [("b", {"right": 0, "total": 2}), ("a", {"right": 2, "total": 4})]
    assert list(result["signers"]) == ["Bo", "Ann"] and result["untaught"] == ["z"]
    assert result["right"] == 1 / 6 and result["intervals"]["right"] == list(wilson_interval(1, 6))
    assert [(it["input"], it["label"], it["reported"], it["best"]) for it in result["predictions"][3:6]] == [
        ("4", "a", "b", "b"),
        ("5", "b", None, "a"),
        ("6", "b", None, None),
    ]


@pytest.mark.parametrize(("hits", "total"), [(0, 1), (3, 10), (40, 40), (901, 1000)])
def test_intervals_equal_scipys(hits, total):
    assert wilson_interval(hits, total) == pytest.approx(
        binomtest(hits, total).proportion_ci(method="wilson")
    )


def test_errors_that_share_a_sentence_widen_the_interval():
    def interval(*found):
        trials = [sentence("a b c d e f g h", it) for it in found]
        return Summary("data", "method", trials).as_json()["intervals"]["word_error_rate"]

    spread, clustered = interval(*["a b c d e f"] * 8), interval("", "", *["a b c d e f g h"] * 6)
    assert clustered[0] < spread[0] < 1 / 4 < spread[1] < clustered[1]


def test_percentages_add_up():
    assert percentages_of([1, 1, 1]) == [33.4, 33.3, 33.3] and percentages_of([1, 1, 4]) == [16.7, 16.7, 66.6]


def test_sentences_are_scored_by_words():
    trials = [sentence("a b c", "a b c"), sentence("a b c", "a x"), sentence("_background", "a")]
    result = Summary("data", "method", trials).as_json()
    assert (result["word_error_rate"], result["sentence_accuracy"], result["accuracy"]) == (
        3 / 6,
        1 / 3,
        None,
    )
    assert result["word_errors"] == {"substitutions": 1, "deletions": 1, "insertions": 1, "words": 6}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = Counter(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("other_signs", [0, 300])
def test_the_report_is_self_contained_and_names_stay_text(tmp_path, other_signs):
    odd = '"><script>alert(1)</script>{{7*7}}'
    trials = [
        trial(tmp_path / "<img src=x>.mp4", odd, "žuta", signer=odd),
        trial(tmp_path / "2.mp4", "žuta", "žuta", signer="Ann"),
        sentence("<img/src=x> b", "b c"),
        *(trial(tmp_path / "3.mp4", f"sign {n}", f"sign {n}") for n in range(other_signs)),
    ]
    recordings = dict.fromkeys((it.clip for it in trials), story("hello"))
    write_report(tmp_path / "report.html", Summary(str(tmp_path), odd, trials, [], [odd], recordings))
    page = Page(tmp_path / "report.html")
    assert (
        page.tags["script"] == 2
        and not page.tags.keys() & {"img", "link", "iframe"}
        and "url(" not in page.text
    )
    assert not {name for name, _ in page.attributes} & {"src", "href"}
    assert ("title", f"{odd} was taken for žuta: 1 time") in page.attributes
    assert odd in page.text and "<img src=x>.mp4" in page.text and str(tmp_path) not in page.text
    assert ("svg" in page.tags) == bool(other_signs)


def test_clips_beyond_the_size_limit_are_listed_without_playing(tmp_path, monkeypatch):
    monkeypatch.setattr(reel, "MOST_BYTES", 10_000)
    trials = [trial(tmp_path / f"take {n}.mp4", "a", "b", 0.6) for n in range(30)]
    recordings = {it.clip: story("hello") for it in trials}
    write_report(tmp_path / "report.html", Summary(str(tmp_path), "", trials, recordings=recordings))
    page = Page(tmp_path / "report.html")
    assert 1 < page.tags["canvas"] < 6 and all(it.clip.path.name in page.text for it in trials)

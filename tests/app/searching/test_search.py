"""Search by example, on acted signs and on a corpus."""

import math
from itertools import pairwise

import numpy as np
import pytest
from acted_signs import pose, recording, rest, signed, story

import signtrellis
from signtrellis.app.searching.config import SearchConfig
from signtrellis.app.searching.query import Query
from signtrellis.app.searching.ranking import search_recordings

QUERY = story("hello", seed=9)


def among_others(*sign, seed=0):
    """The sign starts at 2.3 s, with no rest before or after it."""
    return recording(rest(1), signed("thanks")[:-1], *sign, signed("left"), signed("yes"), rest(1), seed=seed)


@pytest.mark.parametrize(
    ("seconds", "options", "mirror"),
    [(0.9, {}, True), (0.5, {}, False), (1.8, {}, False), (0.9, {"palm": 0.13, "shift": 0.03}, False)],
    ids=["mirrored", "quick", "slow", "another signer"],
)
def test_the_sign_comes_first_with_tight_times(seconds, options, mirror):
    footage = among_others(sign := signed("hello", seconds, **options))
    best, *others = hits = signtrellis.search(QUERY, footage.mirrored() if mirror else footage)
    assert (best.start, best.end) == pytest.approx((34 / 15, (33 + len(sign)) / 15), abs=0.3)
    assert best.score > 0.5 and all(best.score > it.score + 0.2 for it in others)
    assert all(one.end < other.start for one, other in pairwise(sorted(hits, key=lambda it: it.start)))


def test_a_repeated_movement_is_one_place_and_a_repeated_sign_is_two():
    example = recording(rest(1), pose("yes", 0.8) * 4, rest(1))
    interrupted = recording(rest(1), pose("yes", 0.8) * 2, pose("peace", 0.5), pose("yes", 0.8) * 2, rest(1))
    assert [it[1:3] for it in signtrellis.search(example, interrupted)] == [pytest.approx((1, 4.7), abs=0.3)]
    twice = signtrellis.search(QUERY, story("hello", "hello", gap=0.1), top=2)
    assert sorted(it.start for it in twice) == pytest.approx([0.6, 2.0], abs=0.2)


@pytest.mark.parametrize("gap", [0.1, 0.5, 1.5, 4])
def test_an_example_whose_hand_is_seen_only_twice(gap):
    glimpse = pose("peace", 1)[:1]
    hits = signtrellis.search(recording(glimpse, rest(gap), glimpse), story("hello", "peace"))
    assert hits and all(math.isfinite(it.score) for it in hits)


def test_a_short_shortlist_keeps_the_best_places_of_all_inputs():
    inputs = [story("yes", "left", "hello" if n in (1, 6) else "peace", "thanks", seed=n) for n in range(8)]
    whole, short = (
        search_recordings(Query(QUERY, config=SearchConfig(shortlist=n)), inputs, 2) for n in (5000, 150)
    )
    assert sorted(it[:3] for it in short) == sorted(it[:3] for it in whole)
    assert {it.number for it in short} == {1, 6}


def test_no_place_spans_two_inputs_and_the_example_scores_about_one():
    halves = [QUERY.between(0, 1.1), QUERY.between(1.15, 9)]
    hits = signtrellis.search(QUERY, [recording(rest(2)), *halves, QUERY])
    assert hits[0].input == 3 and hits[0].score == pytest.approx(1, abs=0.25)
    assert all(it.input and it.start < it.end for it in hits) and hits[1].score < 0.8 * hits[0].score


def test_footage_without_hands_has_no_places_and_an_example_without_them_is_refused():
    nothing = recording(rest(2))
    assert signtrellis.search(QUERY, [nothing, nothing.between(9, 9)]) == []
    for example, fault in (nothing, "no hand is raised"), (story(*["yes"] * 6), "too long for one sign"):
        with pytest.raises(signtrellis.SigntrellisError, match=fault):
            signtrellis.search(example, QUERY)


def test_real_signs_are_found(corpora):
    from benchmarks.corpora import first_signs, joined, load_corpus

    training, test = next(load_corpus("dgs30").folds(1))
    queries, test = first_signs(training, 6), first_signs(test, 15, takes=4)
    stream, bounds = joined(test)
    hits = [signtrellis.search(it.recording, stream, top=50) for it in queries]
    assert all(one[2] < other[1] for own in hits for one, other in pairwise(sorted(own)))
    firsts = [own[0] for own in hits]
    found = [test[np.searchsorted(bounds, (it.start + it.end) / 2) - 1].signs for it in firsts]
    assert sum(signs == it.signs for signs, it in zip(found, queries, strict=True)) >= 4

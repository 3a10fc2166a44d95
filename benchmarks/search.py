"""Search by example: mean average precision beside subsequence DTW, and the time for an hour.

python benchmarks/search.py [CORPUS...] [--queries N] [--speed]

Each fold's test clips are shuffled and joined with no gap. The first training clip of each sign is a query.
A hit is right if its middle lies in a clip of that sign which no better hit has claimed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import peers
from corpora import joined, load_corpus
from numba import njit

import signtrellis
from signtrellis.app.recognition.observations import any_raised, mirrored, observe, trimmed
from signtrellis.app.searching.query import Query
from signtrellis.app.searching.ranking import search_recordings
from signtrellis.app.types import Example
from signtrellis.features.normalise import RATE
from signtrellis.features.recording import Recording

TOP = 100
Spans = Sequence[tuple[float, float]]


class Task(NamedTuple):
    stream: Recording
    bounds: np.ndarray
    signs: np.ndarray
    """Of the clip between each two `bounds`."""
    queries: list[Example]

    def average_precision(self, query: Example, hits: Spans) -> float:
        unclaimed = set(np.flatnonzero(self.signs == query.signs[0]).tolist())
        wanted, total = len(unclaimed), 0.0
        for rank, (start, end) in enumerate(hits, 1):
            if (clip := np.searchsorted(self.bounds, (start + end) / 2, "right") - 1) in unclaimed:
                unclaimed.remove(clip)
                total += (wanted - len(unclaimed)) / rank
        return total / wanted


def tasks(corpus: str, most_queries: int | None = None) -> Iterator[Task]:
    """One for each fold. A query that shows no raised hand is left out."""
    for fold, (training, test) in enumerate(load_corpus(corpus).folds(1)):
        random = np.random.default_rng(fold)
        test = [test[index] for index in random.permutation(len(test))]
        signs = np.array([it.signs[0] for it in test])
        queries = [
            it for it in training if it.signs[0] in signs and any_raised(observe(it.recording)).sum() > 1
        ]
        yield Task(
            *joined(test), signs, [queries[n] for n in random.permutation(len(queries))[:most_queries]]
        )


@njit
def _warp(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each end in the stream, the best mean cost and its start, at half to twice the query's pace."""
    length, steps = costs.shape
    totals, starts = np.full((length + 2, steps + 2), np.inf), np.zeros((length + 2, steps + 2), np.int64)
    totals[2, 2:], starts[2, 2:] = costs[0], np.arange(steps)
    for i in range(1, length):
        for j in range(1, steps):
            here = costs[i, j]
            diagonal = totals[i + 1, j + 1] + here
            slower = totals[i + 1, j] + (here + costs[i, j - 1]) / 2
            faster = totals[i, j + 1] + here + costs[i - 1, j]
            best = totals[i + 2, j + 2] = min(diagonal, slower, faster)
            starts[i + 2, j + 2] = starts[i + 1 - (best == faster), j + 1 - (best == slower != faster)]
    return totals[-1, 2:] / length, starts[-1, 2:]


def subsequence_dtw(stream: Recording) -> Callable[[Recording], Spans]:
    """Cosine distance on features standardised over the stream. The query is also tried mirrored."""
    rows = observe(stream)
    fill = peers.Features([rows])

    def directions(rows: np.ndarray) -> np.ndarray:
        return (filled := fill(rows)) / (np.linalg.norm(filled, axis=1, keepdims=True) + 1e-6)

    searched = directions(rows)

    def search(query: Recording) -> Spans:
        own = trimmed(observe(query))
        ways = [_warp(1 - directions(it) @ searched.T) for it in (own, mirrored(own))]
        costs, starts = map(np.concatenate, zip(*ways, strict=True))
        taken, hits = np.zeros(len(rows), bool), []
        for index in np.argsort(costs)[: np.isfinite(costs).sum()]:
            first, last = starts[index], index % len(rows)
            if not taken[first : last + 1].any():
                taken[first : last + 1] = True
                hits.append((first / RATE, last / RATE))
                if len(hits) == TOP:
                    break
        return hits

    return search


def ours(stream: Recording) -> Callable[[Recording], Spans]:
    return lambda query: [(it.start, it.end) for it in search_recordings(Query(query), [stream], TOP)]


def precision(corpus: str, most_queries: int | None) -> None:
    scores = []
    for task in tasks(corpus, most_queries):
        searches = ours(task.stream), subsequence_dtw(task.stream)
        scores += [
            [task.average_precision(it, find(it.recording)) for find in searches] for it in task.queries
        ]
    mine, theirs = np.mean(scores, axis=0)
    print(
        f"{corpus}, {len(scores)} queries: {mine:.3f}; subsequence DTW {theirs:.3f}; "
        f"{(1 - mine) / (1 - theirs):.0%} of its shortfall",
        flush=True,
    )


def speed() -> None:
    """An hour in which a hand is nearly always raised, as six files. Best of three, on one core."""
    examples = load_corpus("webcam").examples
    stream = joined(examples)[0]
    with tempfile.TemporaryDirectory() as folder:
        examples[0].recording.save(query := Path(folder, "query.npz"))
        paths = [Path(folder, f"{part}.npz") for part in range(6)]
        for part, path in enumerate(paths):
            stream.between(600 * part, 600 * (part + 1)).save(path)
        command = [sys.executable, "-m", "signtrellis", "search", query, *paths, "--jobs", "1"]
        runs = {
            "signtrellis.search": lambda: signtrellis.search(query, paths),
            "the command": lambda: subprocess.run(command, check=True, capture_output=True),
        }
        for name, run in runs.items():
            spent = []
            for _ in range(3):
                before = time.perf_counter(), sum(os.times()[:4])
                run()
                spent.append((time.perf_counter() - before[0], sum(os.times()[:4]) - before[1]))
            print("an hour, {}: {:.2f} s, {:.2f} s of CPU".format(name, *np.min(spent, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="*", default=["include50", "webcam"])
    parser.add_argument("--queries", type=int, help="at most this many in each fold")
    parser.add_argument("--speed", action="store_true", help="time an hour instead")
    options = parser.parse_args()
    if options.speed:
        return speed()
    for corpus in options.corpora:
        precision(corpus, options.queries)


if __name__ == "__main__":
    main()

"""A round of practice: which sign comes next, and how each went."""

from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from .config import PracticeConfig
from .judge import Verdict


class Result(NamedTuple):
    """How one sign went. Its fields are the columns of the summary."""

    sign: str
    attempts: int
    passed: int
    best_score: float | None
    faults: str
    """The parts that were named, the commonest first."""


class Round:
    """With `endless`, the list starts again when it is done, as a file may hold any number of attempts."""

    def __init__(self, signs: Sequence[str], config: PracticeConfig, *, endless: bool = False) -> None:
        self._signs, self._config, self._endless = list(signs), config, endless
        self._queue, self._misses, self._returns = deque(signs), 0, Counter[str]()
        self._verdicts: dict[str, list[Verdict]] = {sign: [] for sign in signs}

    @property
    def target(self) -> str | None:
        """None when the round is over."""
        return self._queue[0] if self._queue else None

    @property
    def left(self) -> int:
        """How many signs are to come, the target included. 0 if there is no end."""
        return 0 if self._endless else len(self._queue)

    def record(self, verdict: Verdict) -> bool:
        """Take an attempt at the target. Returns whether the round has moved on."""
        self._verdicts[verdict.target].append(verdict._replace(evidence=None))
        self._misses += not verdict.passed
        if not verdict.passed and self._misses < self._config.tries:
            return False
        # A sign that passed in the end comes again too, unless it would come straight away.
        again = self._misses and (len(self._queue) > 1 or not verdict.passed)
        if again and self._returns[verdict.target] < self._config.returns:
            self._returns[verdict.target] += 1
            self._queue.append(verdict.target)
        self.skip()
        return True

    def skip(self) -> None:
        self._queue.popleft()
        self._misses = 0
        if self._endless and not self._queue:
            self._queue.extend(self._signs)

    def results(self) -> list[Result]:
        results = []
        for sign, verdicts in self._verdicts.items():
            faults = Counter(part for verdict in verdicts for part in verdict.faults)
            best = max((round(verdict.score, 3) for verdict in verdicts), default=None)
            named = ", ".join(part for part, _ in faults.most_common())
            results.append(Result(sign, len(verdicts), sum(it.passed for it in verdicts), best, named))
        return results


def outcome(result: Result) -> str:
    """Such as "passed 1 of 3"."""
    return f"passed {result.passed} of {result.attempts}" if result.attempts else "not tried"


def headline(results: Sequence[Result]) -> str:
    return f"Signs passed: {sum(it.passed > 0 for it in results)} of {len(results)}"

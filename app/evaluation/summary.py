"""From trials to the figures that `evaluate` prints and draws."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ...features.recording import Recording
from ..datasets import Clip
from ..datasets.paths import natural_order
from ..recognition.model import Model
from .false_signs import FalseSigns
from .intervals import Interval, percentages_of, wilson_interval, word_error_interval
from .trials import Trial
from .word_errors import WordErrors, aligned_words, total_word_errors

# A clip is suspect if the model is this sure of another sign.
_SURE = 0.8


class Score(NamedTuple):
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Score":
        outcomes = list(outcomes)
        return cls(sum(outcomes), len(outcomes))

    @property
    def share(self) -> float | None:
        return self.hits / self.total if self.total else None


class Figure(NamedTuple):
    key: str
    title: str
    score: Score
    meaning: str
    interval: Interval | None

    @classmethod
    def of(cls, key: str, title: str, outcomes: Iterable[bool], meaning: str) -> "Figure":
        score = Score.of(outcomes)
        return cls(key, title, score, meaning, wilson_interval(*score))


class Pair(NamedTuple):
    sign: str
    taken_for: str
    times: int
    times_back: int


class Suspect(NamedTuple):
    clip: Clip
    looks_like: str
    probability: float | None
    """None if the evidence is `copy`."""
    copy: Clip | None = None
    """An identical clip with the other label."""


@dataclass(frozen=True)
class Summary:
    data: str
    method: str
    trials: Sequence[Trial]
    identical: Sequence[Sequence[int]] = ()
    """Sets of indices of identical clips."""
    notes: Sequence[str] = ()
    recordings: Mapping[Clip, Recording] = field(default_factory=dict)
    model: Model | None = None
    """The one that was tested, unless each fold had its own."""

    @cached_property
    def singles(self) -> list[Trial]:
        """Clips of one sign that the model knows."""
        return [it for it in self.trials if it.taught and not it.clip.is_sentence]

    @cached_property
    def untaught(self) -> list[Trial]:
        """Clips of background, or of one sign that the model does not know."""
        return [it for it in self.trials if not it.taught and not it.clip.is_sentence]

    @cached_property
    def sentences(self) -> list[Trial]:
        return [it for it in self.trials if it.clip.is_sentence]

    @cached_property
    def word_errors(self) -> WordErrors:
        return total_word_errors((it.truth, it.reported) for it in self.sentences)

    @cached_property
    def false_signs(self) -> FalseSigns | None:
        return FalseSigns.of(self.trials)

    @cached_property
    def outcomes(self) -> list[Figure]:
        """Each of the `singles` counts in exactly one of these."""
        told = [(it.reported, it.truth) for it in self.singles]
        return [
            Figure.of(
                "right", "Right", (said == truth for said, truth in told), "the right sign was reported"
            ),
            Figure.of(
                "wrong",
                "Wrong",
                (said not in ((), truth) for said, truth in told),
                "another sign was reported",
            ),
            Figure.of("rejected", "Rejected", (not said for said, _ in told), "no sign was reported"),
        ]

    @cached_property
    def figures(self) -> list[Figure]:
        """Every measure, those with no clips to measure too."""
        singles, words = self.singles, self.word_errors
        first = (it.best == it.truth[0] for it in singles)
        top5 = (it.truth[0] in dict(it.candidates[:5]) for it in singles)
        alarms = (bool(it.reported) for it in self.untaught)
        alarm = "a sign was reported for background or an untaught sign"
        edits = f"{words.substitutions} wrong, {words.deletions} missed, {words.insertions} extra"
        spread = word_error_interval([total_word_errors([(it.truth, it.reported)]) for it in self.sentences])
        perfect = (it.reported == it.truth for it in self.sentences)
        return [
            *self.outcomes,
            Figure.of("accuracy", "Accuracy", first, "the right sign came first, reported or not"),
            Figure.of("top5", "Top 5", top5, "it was among the first five"),
            Figure.of("false_alarms", "False alarms", alarms, alarm),
            Figure("word_error_rate", "Word error rate", Score(words.errors, words.words), edits, spread),
            Figure.of("sentence_accuracy", "Sentences right", perfect, "no word was wrong"),
        ]

    @cached_property
    def percentages(self) -> dict[str, float]:
        """The measured figures by key, to one decimal place. The `outcomes` add up to 100."""
        shown = {it.key: round(100 * (it.score.share or 0), 1) for it in self.figures if it.score.total}
        if self.singles:
            parts = percentages_of([it.score.hits for it in self.outcomes])
            shown.update(zip((it.key for it in self.outcomes), parts, strict=True))
        return shown

    @cached_property
    def confusion(self) -> Counter[tuple[str | None, str | None]]:
        """Counts of (true sign, recognised sign). None stands for nothing."""
        return Counter(pair for trial in (*self.singles, *self.sentences) for pair in _pairs(trial))

    @cached_property
    def signs(self) -> list[str]:
        return sorted(
            {sign for pair in self.confusion for sign in pair if sign is not None}, key=natural_order
        )

    @cached_property
    def by_sign(self) -> dict[str, Score]:
        """Worst first."""
        totals = Counter[str | None]()
        for (sign, _), times in self.confusion.items():
            totals[sign] += times
        return _worst_first(
            {it: Score(self.confusion[it, it], totals[it]) for it in self.signs if totals[it]}
        )

    @cached_property
    def by_signer(self) -> dict[str, Score]:
        """Of the signs that each signer made, those recognised. Worst first."""
        outcomes = defaultdict(list)
        for trial in (*self.singles, *self.sentences):
            if trial.clip.signer is not None:
                outcomes[trial.clip.signer] += [true == found for true, found in _pairs(trial) if true]
        return _worst_first({signer: Score.of(hits) for signer, hits in outcomes.items() if hits})

    @cached_property
    def confused_pairs(self) -> list[Pair]:
        """Most confused first. A pair is listed once, in its more common direction."""
        pairs = [
            Pair(sign, other, times, self.confusion[other, sign])
            for (sign, other), times in self.confusion.items()
            if sign and other and (times, other) > (self.confusion[other, sign], sign)
        ]
        return sorted(pairs, key=lambda pair: (-pair.times - pair.times_back, pair.sign, pair.taken_for))

    @cached_property
    def suspects(self) -> list[Suspect]:
        """Clips that are likely mislabelled, the likeliest first."""
        copies = [
            Suspect(clip, " ".join(first.signs), None, first)
            for first, *others in (
                [self.trials[index].clip for index in indices] for indices in self.identical
            )
            for clip in others
            if clip.signs != first.signs
        ]
        named = {suspect.clip for suspect in copies}
        doubted = [
            Suspect(it.clip, *it.candidates[0])
            for it in self.singles
            if it.reported not in ((), it.truth)
            and it.candidates[0].probability >= _SURE
            and it.clip not in named
        ]
        return copies + sorted(doubted, key=lambda suspect: -(suspect.probability or 0))

    def as_json(self) -> dict[str, Any]:
        """The object that `evaluate --json` prints."""
        return {
            "data": self.data,
            "method": self.method,
            "clips": len(self.trials),
            **{figure.key: figure.score.share for figure in self.figures},
            "intervals": {it.key: it.interval and list(it.interval) for it in self.figures},
            "false_signs": self.false_signs.as_json() if self.false_signs else None,
            "word_errors": self.word_errors._asdict() if self.sentences else None,
            "signs": {sign: {"right": it.hits, "total": it.total} for sign, it in self.by_sign.items()},
            "signers": {name: {"right": it.hits, "total": it.total} for name, it in self.by_signer.items()},
            "confused": [pair._asdict() for pair in self.confused_pairs],
            "mislabelled": [
                {
                    "input": it.clip.name,
                    "label": " ".join(it.clip.signs),
                    "looks_like": it.looks_like,
                    "probability": it.probability,
                    "copy_of": it.copy and it.copy.name,
                }
                for it in self.suspects
            ],
            "untaught": sorted({sign for it in self.untaught for sign in it.truth}, key=natural_order),
            "notes": list(self.notes),
            "predictions": [_prediction(it) for it in self.trials],
        }


def _prediction(trial: Trial) -> dict[str, Any]:
    clip = trial.clip
    return {
        "input": str(clip.path),
        "start": clip.start,
        "end": clip.end,
        "signer": clip.signer,
        "label": " ".join(clip.signs),
        "taught": trial.taught,
        "reported": " ".join(trial.reported) or None,
        "best": trial.best,
        "probability": trial.candidates[0].probability if trial.candidates else None,
        "candidates": [it._asdict() for it in trial.candidates],
    }


def _pairs(trial: Trial) -> list[tuple[str | None, str | None]]:
    if trial.clip.is_sentence:
        return aligned_words(trial.truth, trial.reported)
    return [(trial.truth[0], trial.best)]


def _worst_first(scores: dict[str, Score]) -> dict[str, Score]:
    return dict(sorted(scores.items(), key=lambda item: (item[1].share, -item[1].total)))

"""Recognising labelled clips, with a given model or with one trained for each fold."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..datasets import Clip
from ..parallel import parallel_map
from ..recognition.classify import classify_recording
from ..recognition.decoder import transcribe_recording
from ..recognition.grammars import load_grammar
from ..recognition.model import Model
from ..types import BACKGROUND, Candidate, Hand
from .folds import Fold, Labelled


class Settings(NamedTuple):
    hand: Hand = "auto"
    sensitivity: float = 0.5
    grammar: str | None = None


class Trial(NamedTuple):
    clip: Clip
    reported: tuple[str, ...]
    """What a user would be told: nothing if the clip was rejected."""
    candidates: list[Candidate]
    """Best first; none for a sentence, or if no hand was raised."""
    taught: bool
    """Whether the model knows all of the clip's signs."""

    @property
    def truth(self) -> tuple[str, ...]:
        return tuple(sign for sign in self.clip.signs if sign != BACKGROUND)

    @property
    def best(self) -> str | None:
        return self.candidates[0].sign if self.candidates else None


def try_model(model: Model, labelled: Sequence[Labelled], settings: Settings) -> Iterator[Trial]:
    """A trial of every clip, in order: sentences are transcribed, other clips classified."""
    hand, sensitivity, grammar_spec = settings
    grammar = None if grammar_spec is None else load_grammar(grammar_spec, model)
    known = set(model.signs)
    for clip, (recording, *_) in labelled:
        taught = known.issuperset(clip.signs)
        if clip.is_sentence:
            found = transcribe_recording(
                model, recording, grammar=grammar, hand=hand, sensitivity=sensitivity
            )
            yield Trial(clip, tuple(detection.sign for detection in found), [], taught)
        else:
            sign, candidates = classify_recording(model, recording, hand=hand, sensitivity=sensitivity)
            yield Trial(clip, () if sign is None else (sign,), candidates, taught)


def cross_validate(
    labelled: Sequence[Labelled],
    folds: Sequence[Fold],
    settings: Settings,
    progress: Callable[[float], None],
    *,
    jobs: int | None = None,
    **training: Any,
) -> list[Trial]:
    """A trial of every clip, in order. `training` goes to `train_model`."""
    trials = {}
    outcomes = parallel_map(partial(_try_fold, labelled, settings, training), folds, jobs)
    for done, (tested, fold) in enumerate(zip(outcomes, folds, strict=True), 1):
        trials.update(zip(fold.test, tested, strict=True))
        progress(done / len(folds))
    return [trials[index] for index in sorted(trials)]


def _try_fold(
    labelled: Sequence[Labelled], settings: Settings, training: dict[str, Any], fold: Fold
) -> list[Trial]:
    from ..recognition.training import train_model

    model = train_model([labelled[index][1] for index in fold.train], **training).model
    return list(try_model(model, [labelled[index] for index in fold.test], settings))

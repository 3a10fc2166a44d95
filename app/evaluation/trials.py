"""Recognising labelled clips, with a given model or with one trained for each fold."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ...features.io.stills import is_picture
from ..datasets import Clip
from ..parallel import parallel_map
from ..recognition.classify import MAX_CLIP_SECONDS, classify_recording
from ..recognition.decoder import transcribe_recording
from ..recognition.grammars import load_grammar
from ..recognition.model import Model
from ..types import BACKGROUND, Candidate, Hand
from .folds import Fold, Labelled


class Settings(NamedTuple):
    hand: Hand = "auto"
    sensitivity: float = 0.5
    grammar: str | None = None


class Watched(NamedTuple):
    """What was reported when background footage was decoded as a stream."""

    signs: tuple[str, ...]
    seconds: float


class Trial(NamedTuple):
    clip: Clip
    reported: tuple[str, ...]
    """What a user would be told: nothing if the clip was rejected."""
    candidates: list[Candidate]
    """Best first; none for a sentence or long background, or if no hand was raised."""
    taught: bool
    """Whether the model knows all of the clip's signs."""
    watched: Watched | None = None
    """Only for background that the model has not learned."""

    @property
    def truth(self) -> tuple[str, ...]:
        return tuple(sign for sign in self.clip.signs if sign != BACKGROUND)

    @property
    def best(self) -> str | None:
        return self.candidates[0].sign if self.candidates else None


def try_model(model: Model, labelled: Sequence[Labelled], settings: Settings) -> Iterator[Trial]:
    """A trial of every clip, in order: sentences and background are transcribed, short clips classified."""
    hand, sensitivity, grammar_spec = settings
    grammar = None if grammar_spec is None else load_grammar(grammar_spec, model)
    known = set(model.signs)
    for clip, (recording, *_) in labelled:
        taught, idle = known.issuperset(clip.signs), set(clip.signs) == {BACKGROUND}
        seconds, signs = float(recording.time[-1] - recording.time[0]), ()
        if clip.is_sentence or idle:
            found = transcribe_recording(
                model, recording, grammar=grammar, hand=hand, sensitivity=sensitivity
            )
            signs = tuple(detection.sign for detection in found)
        # A photo is held as a pose for a made-up time, so it is no footage.
        is_footage = idle and not is_picture(clip.path) and not model.learned_from(recording)
        watched = Watched(signs, seconds) if is_footage else None
        if clip.is_sentence or (idle and seconds >= MAX_CLIP_SECONDS):
            yield Trial(clip, signs, [], taught, watched)
        else:
            sign, candidates = classify_recording(model, recording, hand=hand, sensitivity=sensitivity)
            yield Trial(clip, () if sign is None else (sign,), candidates, taught, watched)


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

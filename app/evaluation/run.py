"""One evaluation, from labelled clips to its summary."""

from collections.abc import Callable, Sequence
from typing import Any

from ...features.errors import located
from ..messages import counted, listed
from ..recognition.model import Model
from ..types import BACKGROUND, DEFAULT_FOLDS
from .folds import Labelled, identical_clips, split_clips
from .summary import Summary
from .trials import Settings, Trial, cross_validate, try_model


def evaluate_clips(
    data: str,
    labelled: Sequence[Labelled],
    settings: Settings,
    *,
    model: Model | None = None,
    model_name: str = "",
    folds: int | None = None,
    unreadable: int = 0,
    progress: Callable[[float], None] = lambda _: None,
    jobs: int | None = None,
    **training: Any,
) -> Summary:
    """Test `model`, or cross-validate. `data` names the clips, of which `unreadable` were left out."""
    recordings = {clip: example.recording for clip, example in labelled}
    if model is None:
        with located(data):
            by, parts, notes = split_clips(labelled, folds or DEFAULT_FOLDS)
        method = f"Cross-validation by {by}, {len(parts)} folds"
        trials = cross_validate(labelled, parts, settings, progress, jobs=jobs, **training)
        if by == "split":
            labelled = [labelled[index] for index in parts[0].test]
            method = f"The data's own {labelled[0][0].split} split"
    else:
        method, trials, notes = f"Model {model_name}", [], []
        if seen := sum(bool(model.learned_from(example.recording)) for _, example in labelled):
            notes.append(
                f"The model was trained on {seen} of these clips, so it will do worse on new ones. "
                "Leave --model out to cross-validate."
            )
        for trial in try_model(model, labelled, settings):
            trials.append(trial)
            progress(len(trials) / len(labelled))
    notes += _notes_on(trials, unreadable, cross_validated=model is None)
    return Summary(data, method, trials, identical_clips(labelled), notes, recordings, model)


def _notes_on(trials: Sequence[Trial], unreadable: int, *, cross_validated: bool) -> list[str]:
    notes = [f"Left out: {counted(unreadable, 'input')} with an error."] if unreadable else []
    untaught = [it for it in trials if not it.taught and BACKGROUND not in it.clip.signs]
    cause = "that no other fold has" if cross_validated else "that the model doesn't know"
    if lone := [it.truth[0] for it in untaught if not it.clip.is_sentence]:
        names = listed(list(dict.fromkeys(lone)))
        notes.append(
            f"Scored for false alarms only: {counted(len(lone), 'clip')} of signs {cause} ({names})."
        )
    if sentences := len(untaught) - len(lone):
        notes.append(f"Signs {cause} count as errors in {counted(sentences, 'sentence')}.")
    return notes

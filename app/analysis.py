"""The Python API for studying data: landmarks, features, search and evaluation."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..features.errors import ArgumentError, SigntrellisError
from ..features.io.files import check_outputs
from ..features.io.mediapipe_results import landmarks_from_mediapipe as landmarks_from_mediapipe
from ..features.recording import Recording
from ..features.tracker.subject import Crop, Side, Subject
from .api import ModelOrName, load
from .arguments import (
    Data,
    Source,
    check_count,
    labelled_clips,
    path_of,
    recording_of,
    recordings_of,
    sources_of,
    warn,
)
from .datasets import evaluation_clips, label_files, training_clips
from .datasets.footage import find_footage
from .evaluation.run import evaluate_clips
from .evaluation.trials import Settings
from .recognition.config import check_settings
from .recognition.model import Model
from .recognition.observations import timed_rows
from .recognition.pretrained import shipped_encoder
from .searching.query import Query
from .searching.ranking import search_recordings
from .teaching.lookup import locate_model
from .types import DEFAULT_HITS, Hand


class Features(NamedTuple):
    """What the recogniser reads: a row for each step of 1/15 s."""

    time: np.ndarray
    """(steps,) seconds from the clip's first frame."""
    features: np.ndarray
    """(steps, features): the right hand's, the left's and the pair's. NaN where a hand is not raised."""
    embeddings: np.ndarray
    """(steps, width) of length one, or zero where no hand is raised."""


class Hit(NamedTuple):
    """A place that `search` found. Times are in seconds from the input's first frame."""

    input: Path | int
    """The file or, for a `Recording`, its index among the inputs."""
    start: float
    end: float
    score: float


class Dataset(NamedTuple):
    clips: list[Recording]
    labels: list[str]
    """A sentence's signs are joined by spaces."""
    signers: list[str | None]


def extract(
    clip: Source,
    *,
    person: Side | None = None,
    crop: Crop | None = None,
    fps: float | None = None,
    aspect: float | None = None,
) -> Recording:
    """The landmarks of a clip. A video is tracked once, and then cached. The options are `classify`'s."""
    return recording_of(clip, Subject(person, crop, fps, aspect))


def clip_features(clip: Source) -> Features:
    """The hand features of a clip, and the built-in encoder's embeddings of them."""
    time, rows = timed_rows(extract(clip))
    return Features(time, rows, shipped_encoder()[0].embed(rows[:, None])[:, 0])


def search(
    query: Source,
    inputs: Source | Iterable[Source],
    *,
    top: int = DEFAULT_HITS,
    person: Side | None = None,
    crop: Crop | None = None,
    fps: float | None = None,
    aspect: float | None = None,
) -> list[Hit]:
    """The `top` likeliest places of the query's sign in clips or folders of them, best first.

    `person` and `crop` apply to the inputs. To cut the query, pass `extract(clip).between(start, end)`.
    """
    check_count("top", top, 1)
    subject, wanted = Subject(person, crop, fps, aspect), Query(extract(query, fps=fps, aspect=aspect))
    named: list[tuple[Path | int, Source]] = []
    for index, source in enumerate(sources_of(inputs)):
        if isinstance(source, Recording):
            named.append((index, source))
        else:
            named += [(it.path, it.path) for it in find_footage([source], subject.assumed)]
    places = search_recordings(wanted, recordings_of([it for _, it in named], subject), top)
    return [Hit(named[number][0], *place) for number, *place in places]


def read_dataset(
    data: Data,
    *,
    layout: str | None = None,
    tiers: Sequence[str] = (),
    video: str | None = None,
    person: Side | None = None,
    crop: Crop | None = None,
    fps: float | None = None,
    aspect: float | None = None,
) -> Dataset:
    """The clips that `train` would learn from `data`, as scikit-learn's `X`, `y` and `groups`."""
    subject = Subject(person, crop, fps, aspect)
    examples = [
        it for _, it in labelled_clips(data, subject, training_clips, layout=layout, tiers=tiers, video=video)
    ]
    return Dataset(
        [it.recording for it in examples],
        [" ".join(it.signs) for it in examples],
        [it.signer for it in examples],
    )


def evaluate(
    data: Data,
    model: ModelOrName | None = None,
    *,
    folds: int | None = None,
    report: str | Path | None = None,
    overwrite: bool = False,
    encoder: bool = True,
    grammar: str | Path | None = None,
    hand: Hand = "auto",
    sensitivity: float = 0.5,
    layout: str | None = None,
    tiers: Sequence[str] = (),
    video: str | None = None,
    person: Side | None = None,
    crop: Crop | None = None,
    fps: float | None = None,
    aspect: float | None = None,
) -> dict[str, Any]:
    """Test `model` on data as for `train`, or cross-validate. Returns what `evaluate --json` prints."""
    from .evaluation.report import is_report, write_report

    check_settings(hand, sensitivity)
    if folds is not None:
        check_count("folds", folds, 2)
    if not isinstance(encoder, bool) or (model is not None and (folds or not encoder)):
        raise ArgumentError(
            "encoder must be True or False. It and folds are for cross-validation, without a model."
        )
    tested, errors = None if model is None else load(model), []

    def left_out(error: SigntrellisError) -> None:
        errors.append(error)
        warn(error)

    chosen = training_clips if folds else partial(evaluation_clips, trains=model is None)
    subject = Subject(person, crop, fps, aspect)
    labelled = labelled_clips(data, subject, chosen, left_out, layout=layout, tiers=tiers, video=video)
    name = "data" if isinstance(data, Mapping) else str(data)
    if not labelled:
        raise SigntrellisError(f"{name}: has no clip that could be read. Fix them.")
    model_file = None if model is None or isinstance(model, Model) else locate_model(model)
    pages = [] if report is None else [Path(path_of(report, "report", "None"))]
    inputs = [*(clip.path for clip, _ in labelled), *label_files(Path(name)), model_file, grammar]
    check_outputs(pages, inputs, overwrite=overwrite, replaceable=is_report)
    summary = evaluate_clips(
        name,
        labelled,
        Settings(hand, sensitivity, None if grammar is None else str(grammar)),
        model=tested,
        model_name=f"of {len(model.signs)} signs" if isinstance(model, Model) else Path(model or "").name,
        folds=folds,
        unreadable=len(errors),
        jobs=1,  # Further processes would run a script's top level again.
        encoder=encoder,
    )
    for page in pages:
        write_report(page, summary)
    return summary.as_json()

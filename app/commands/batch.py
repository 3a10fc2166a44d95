"""What the commands on files share: one bad input is reported, the others are done, and the status is 1."""

import errno
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO, TypeVar

import click
from tqdm import tqdm

from ...features.errors import SigntrellisError, located
from ...features.io.stills import is_array, is_filmed
from ...features.recording import Recording
from ...features.tracker.subject import ANYONE, Subject
from ..datasets.faults import SharedFault
from ..extraction import load_casts
from ..messages import printable
from ..parallel import parallel_map

Result = TypeVar("Result")


class Failures:
    """Call it with each input's error."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: SigntrellisError) -> None:
        self.count += error.count if isinstance(error, SharedFault) else 1
        tell(f"Error: {error}")

    def exit_if_any(self) -> None:
        """End the command with status 1 if any input failed."""
        if self.count:
            click.get_current_context().exit(1)


def recognised(
    paths: Sequence[Path],
    recognise: Callable[[Recording], Result],
    failures: Failures,
    subject: Subject = ANYONE,
    *,
    everyone: bool = False,
    jobs: int | None,
) -> Iterator[tuple[Path, str | None, Result]]:
    """What `recognise` makes of each input, in order. With `everyone`, of each person in it, by name."""
    # With videos, tracking already keeps the cores busy. What is assumed of other files is said only once.
    if everyone or subject != ANYONE or any(is_filmed(it) or is_array(it) or it.is_dir() for it in paths):
        loaded = people_in(paths, failures, subject, everyone=everyone, jobs=jobs)
        outcomes = ((path, name, _recognise_one(recognise, path, it)) for path, name, it in loaded)
    else:
        results = parallel_map(partial(_recognise_one, recognise), paths, jobs)
        outcomes = ((path, None, result) for result, path in zip(results, paths, strict=True))
    for path, name, outcome in outcomes:
        if isinstance(outcome, SigntrellisError):
            failures(outcome)
            continue
        result, shows_hand = outcome
        if not shows_hand:
            note_handless(path, name)
        yield path, name, result


def people_in(
    paths: Sequence[Path], failures: Failures, subject: Subject, *, everyone: bool, **workers: Any
) -> Iterator[tuple[Path, str | None, Recording]]:
    """The subject's recording of each input, or with `everyone` each person's, with their name."""
    for cast, path in zip(load_casts(paths, subject=subject, **workers), paths, strict=True):
        if isinstance(cast, SigntrellisError):
            failures(cast)
        elif everyone:
            yield from ((path, name, recording) for name, recording in cast.left_to_right())
        else:
            yield path, None, cast.choose(subject.person, path)


def for_person(path: Path, person: str | None) -> Path:
    """The name of one person's own file: talk.left.srt for talk.srt."""
    return path.with_suffix(f".{person}{path.suffix}") if person else path


def _recognise_one(
    recognise: Callable[[Recording], Result], path: Path, loaded: Recording | None = None
) -> tuple[Result, bool] | SigntrellisError:
    try:
        recording = Recording.load(path) if loaded is None else loaded
        with located(path):
            return recognise(recording.from_start()), recording.shows_hand
    except SigntrellisError as error:
        return error


@contextmanager
def even_if_unread(stream: TextIO) -> Iterator[None]:
    """Print in this block where the work must go on after the reader has left, as `head` does."""
    try:
        yield
        stream.flush()
    except OSError as error:
        # Windows reports a closed pipe as EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def tell(line: str = "") -> None:
    """Say something that is not a result."""
    with even_if_unread(sys.stderr), tqdm.external_write_mode(sys.stderr):
        click.echo(printable(line), err=True)


def note_handless(path: str | Path, person: str | None = None) -> None:
    """Say that a clip shows no hand, or none of one person's."""
    whose = f" of the person named {person}" if person else ""
    tell(f"{path}: no hand{whose} was seen. Film the hands larger and in good light.")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the share that is done. Only a terminal shows the bar."""
    layout = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}]"
    with tqdm(desc=title, total=1.0, bar_format=layout, leave=False, disable=None) as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1.0) - bar.n)

        yield show


def training_settings(prior: str | None, encoder: str | None) -> dict[str, Any]:
    """`train_model`'s keyword arguments for --prior and --encoder."""
    from ..recognition.pretrained import load_prior

    chosen = {} if prior is None else {"prior": None if prior.lower() == "none" else load_prior(Path(prior))}
    return chosen | {"encoder": encoder != "none"}


def is_model(path: Path) -> bool:
    """Whether the file holds a model, which a new model may replace."""
    from ..recognition.model_file import load_model

    try:
        load_model(path)
    except SigntrellisError:
        return False
    return True

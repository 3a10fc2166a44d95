"""What the commands on files share: one bad input is reported, the others are done, and the status is 1."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ...features.errors import SigntrellisError
from ...features.recording import Recording
from ..display.plain import printable


class Failures:
    """Call it with each input's error."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: SigntrellisError) -> None:
        self.count += 1
        click.echo(f"Error: {printable(str(error))}", err=True)

    def exit_if_any(self) -> None:
        if self.count:
            click.get_current_context().exit(1)


def readable_recordings(
    paths: Sequence[Path], failures: Failures, *, jobs: int | None, scheduler: str | None = None
) -> Iterator[tuple[Path, Recording]]:
    from ..tracking import load_recordings

    for recording, path in zip(load_recordings(paths, jobs=jobs, scheduler=scheduler), paths, strict=True):
        if isinstance(recording, SigntrellisError):
            failures(recording)
        else:
            yield path, recording


def tell(line: str = "") -> None:
    """Say something that is not a result."""
    click.echo(printable(line), err=True)


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def note_if_handless(path: str | Path, recording: Recording) -> None:
    if not recording.shows_hand:
        tell(f"{path}: no hand was seen. Film the hands larger and in good light.")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the share that is done. Only a terminal shows the bar."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}]"
    with tqdm(desc=title, total=1.0, bar_format=layout, leave=False, disable=None) as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1.0) - bar.n)

        yield show


def prior_setting(name: str | None) -> dict[str, Any]:
    """`train_model`'s keyword argument for --prior."""
    from ..recognition.prior import load_prior

    return {} if name is None else {"prior": None if name.lower() == "none" else load_prior(Path(name))}

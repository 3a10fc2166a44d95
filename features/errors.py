"""The errors that users are meant to read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType


class SigntrellisError(Exception):
    """Something the user can fix. The message is one line: the file, the cause and what to do."""


class ArgumentError(SigntrellisError, ValueError):
    """A function of the API was given a value that it can't use."""


OnError = Callable[[SigntrellisError], None]
"""Told of each input that can't be used, while the others go on."""


def raise_error(error: SigntrellisError) -> None:
    """The `OnError` that stops at the first error."""
    raise error


@contextmanager
def reported_to(on_error: OnError) -> Iterator[None]:
    """Hand an error in this block to `on_error`, and go on after the block."""
    try:
        yield
    except SigntrellisError as error:
        on_error(error)


@contextmanager
def located(place: str | Path) -> Iterator[None]:
    """Begin the message of an error in this block with `place`: a file, a line or an option."""
    try:
        yield
    except SigntrellisError as error:
        raise SigntrellisError(f"{place}: {error}") from error


def import_extra(module: str, extra: str, needed_by: str | Path) -> ModuleType:
    """Import `module`, or say which extra to install for `needed_by`, a file or an option."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise SigntrellisError(
            f"{needed_by}: needs the '{extra}' extra. "
            f'In signtrellis\'s folder, run: pip install ".[{extra}]"'
        ) from error

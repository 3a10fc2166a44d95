"""Importing what an optional extra provides."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from .errors import SigntrellisError


def import_extra(module: str, extra: str, needed_by: str | Path) -> ModuleType:
    """Import `module`, or say which extra to install for `needed_by`, a file or an option."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise SigntrellisError(
            f"{needed_by}: needs the '{extra}' extra. "
            f'In signtrellis\'s folder, run: pip install ".[{extra}]"'
        ) from error

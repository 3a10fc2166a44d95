"""Writing files so that a crash or a full disk never damages the earlier version."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import SigntrellisError


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a hidden scratch path beside `path`, which replaces `path` once the block succeeds."""
    path = Path(path)
    # The suffix is kept because some writers choose their format by it.
    scratch = path.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or error
        raise SigntrellisError(f"{path}: can't be written ({cause}). Free space or write elsewhere.") from error

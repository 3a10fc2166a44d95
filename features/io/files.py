"""Opening inputs with a clear message, and writing so that a crash or a full disk never loses anything."""

import mimetypes
import os
import secrets
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path

from ..errors import SigntrellisError
from .media import is_video

_KINDS = {
    ".eaf": "an ELAN file",
    ".npy": "a single NumPy array",
    **dict.fromkeys((".csv", ".tsv"), "a table"),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "a spreadsheet"),
    **dict.fromkeys((".srt", ".vtt"), "a subtitle file"),
    **dict.fromkeys((".npz", ".pose", ".parquet"), "a landmark file"),
    ".model": "a model",
    "image": "a picture",
    "audio": "a sound file",
    "text": "a text file",
}


def open_input(path: str | Path) -> BufferedReader:
    """Open a file for reading, or say in one line why not."""
    try:
        return open(path, "rb")
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise SigntrellisError(f"{path}: no such file. Check the name.") from error
    except OSError as error:
        if os.path.isdir(path):
            raise SigntrellisError(f"{path}: is a folder. Name a file.") from error
        raise SigntrellisError(
            f"{path}: can't be read ({error.strerror}). Check the name and your rights."
        ) from error


def kind_of(path: str | Path) -> str | None:
    """What a file's name says it is, such as "a video": for messages about a file in the wrong place."""
    suffix, media_type = Path(path).suffix.lower(), mimetypes.guess_type(Path(path).name)[0] or ""
    return "a video" if is_video(path) else _KINDS.get(suffix) or _KINDS.get(media_type.partition("/")[0])


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a hidden scratch path beside `path`, which replaces `path` once the block succeeds."""
    # A link is written through, as `open` would, and not replaced.
    target = Path(os.path.realpath(path))
    # The suffix is kept because some writers choose their format by it.
    scratch = target.parent / f".partial-{secrets.token_hex(6)}{Path(path).suffix}"
    _refuse_special_file(path)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            # A file that its owner made private stays private.
            with suppress(OSError):
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        cause = error.strerror or error
        raise SigntrellisError(
            f"{path}: can't be written ({cause}). Free space or write elsewhere."
        ) from error


def write_bytes(path: str | Path, content: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def check_outputs(
    outputs: Iterable[str | Path],
    inputs: Iterable[str | Path | None],
    *,
    overwrite: bool,
    replaceable: Callable[[Path], bool] = lambda path: False,
) -> None:
    """Refuse, before any work is done, an output that can't be written or would destroy a file.

    An input is never replaced, under any of its names. Another existing file is replaced only with
    `overwrite`, or if it is not read-only and `replaceable` finds from its content that it can be made again.
    """
    outputs = [Path(output) for output in outputs]
    protected = {_identity(path) for path in inputs if path} - {None}
    for output in outputs:
        if _identity(output) in protected:
            raise SigntrellisError(
                f"{output}: is also an input, and would be overwritten. Write to another name."
            )
        _refuse_special_file(output)
        folder = next(folder for folder in Path(os.path.realpath(output)).parents if os.path.exists(folder))
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise SigntrellisError(
                f"{output}: can't be written, as {folder} is not a writable folder. Write elsewhere."
            )
    for output in () if overwrite else filter(os.path.exists, outputs):
        is_writable = output.stat().st_mode & stat.S_IWUSR and os.access(output, os.R_OK | os.W_OK)
        if not (is_writable and replaceable(output)):
            state = "already exists" if is_writable else "already exists and is read-only"
            raise SigntrellisError(
                f"{output}: {state}. Write to another name, or add --overwrite to replace it."
            )


def relative_name(path: Path, folder: Path) -> str:
    """How a file in `folder` refers to `path`, with forward slashes. Across drives it is absolute."""
    path, folder = path.parent.resolve() / path.name, folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _refuse_special_file(path: str | Path) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        kind = "a folder" if os.path.isdir(path) else "a device or a pipe"
        raise SigntrellisError(f"{path}: is {kind}. Name a file to write.")


def _identity(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(os.path.realpath(path))
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino

"""The commands that messages suggest for a folder, ready to paste."""

from pathlib import Path

from ..messages import shell_words
from ..types import DEFAULT_FOLDER, STARTERS
from .folder import TakeFolder


def live_command(folder: TakeFolder) -> str:
    """The command that recognises the folder's signs."""
    name = folder.model_file if str(folder.path) in STARTERS else folder.path
    return f"signtrellis live --model {shell_words(name)}"


def sign_command(folder: TakeFolder, command: str, sign: str, *options: object) -> str:
    """Such as `signtrellis teach hello --takes 1`, with the folder if it is not the usual one."""
    where = () if folder.path == Path(DEFAULT_FOLDER) else ("--folder", folder.path)
    words = (*options, *where, "--", sign) if sign.startswith("-") else (sign, *options, *where)
    return f"signtrellis {command} {shell_words(*words)}"


def way_back(folder: TakeFolder, sign: str, kept: Path) -> str:
    """Says how to bring back a take that was put aside as the file `kept`."""
    return f"To bring the take back: {sign_command(folder, 'signs restore', sign, '--take', kept.name)}"

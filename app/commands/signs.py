"""`signtrellis signs`: list, rename and remove what was taught."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...features.errors import SigntrellisError
from ...features.io.files import check_outputs
from ..datasets import normalise_sign
from ..messages import counted, printable, quoted, shell_words
from .batch import is_model, tell
from .options import json_option, overwrite_option
from .webcam import DEFAULT_FOLDER, folder_option

if TYPE_CHECKING:
    from ..recognition.model import Model
    from ..teaching.folder import TakeFolder


source_model_option = click.option(
    "--model",
    "-m",
    "model_name",
    metavar="MODEL",
    help="Change a copy of this model, not a folder. Needs -o.",
)
output_option = click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Where that copy is written."
)


@click.group(invoke_without_command=True, short_help="List, rename and remove the signs you taught.")
@folder_option
@click.pass_context
def signs(context: click.Context, folder_path: Path) -> None:
    """List, rename and remove the signs you taught. No take is ever deleted."""
    if context.invoked_subcommand is None:
        context.invoke(list_signs, folder_path=folder_path)
    else:  # --folder may stand before the sub-command as well as after it.
        context.default_map = {context.invoked_subcommand: {"folder_path": folder_path}}


@signs.command("list")
@folder_option
@json_option
def list_signs(folder_path: Path, as_json: bool) -> None:
    """List the signs, with their takes."""
    folder = _open(folder_path)
    takes, base = folder.takes(), folder.base()
    inherited = base.signs if base else ()
    for sign in sorted({*takes, *inherited}):
        count, note = len(takes.get(sign, ())), "  (from the base model)" if sign in inherited else ""
        fields = {"sign": sign, "takes": count, "from_base": sign in inherited}
        click.echo(json.dumps(fields) if as_json else f"{counted(count, 'take'):<9}  {printable(sign)}{note}")


@signs.command()
@click.argument("old", type=normalise_sign)
@click.argument("new", type=normalise_sign)
@folder_option
@source_model_option
@output_option
@overwrite_option
def rename(
    old: str, new: str, folder_path: Path, model_name: str | None, output: Path | None, overwrite: bool
) -> None:
    """Give the sign OLD the name NEW."""
    if model_name or output:
        _change_copy(model_name, output, overwrite, lambda model: model.renamed(old, new))
    else:
        with _changing(folder_path) as folder:
            folder.rename(old, new)
    tell(f"Renamed {quoted(old)} to {quoted(new)}.")


@signs.command()
@click.argument("sign", type=normalise_sign)
@folder_option
@source_model_option
@output_option
@overwrite_option
def remove(
    sign: str, folder_path: Path, model_name: str | None, output: Path | None, overwrite: bool
) -> None:
    """Forget SIGN. Its takes are put aside, and `restore` brings them back."""
    takes = 0
    if model_name or output:
        _change_copy(model_name, output, overwrite, lambda model: model.without(sign))
    else:
        with _changing(folder_path) as folder:
            takes = folder.remove(sign)
    tell(f"Removed {quoted(sign)}.")
    if takes:
        where = [] if folder_path == DEFAULT_FOLDER else ["--folder", str(folder_path)]
        tell(f"Its takes are kept. To bring them back: signtrellis signs restore {shell_words(sign, *where)}")


@signs.command()
@click.argument("sign", type=normalise_sign)
@folder_option
def restore(sign: str, folder_path: Path) -> None:
    """Bring back the takes of a removed SIGN."""
    with _changing(folder_path) as folder:
        folder.restore(sign)
    tell(f"Restored {quoted(sign)}.")


@signs.command()
@folder_option
def undo(folder_path: Path) -> None:
    """Put the latest take aside."""
    with _changing(folder_path) as folder:
        sign = folder.withdraw_latest()
    tell(f"Undid the last take of {quoted(sign)}.")


@signs.command()
@folder_option
def retrain(folder_path: Path) -> None:
    """Learn the takes again now, and show what training has to say."""
    with _changing(folder_path):
        pass
    tell(f"Learned {folder_path} again.")


def _open(folder_path: Path) -> "TakeFolder":
    from ..teaching.folder import TakeFolder

    folder = TakeFolder(folder_path)
    if not folder.removed.exists() and not folder.signs():
        raise SigntrellisError(
            f"{folder_path}: holds no signs yet. Teach one with `signtrellis teach hello`."
        )
    return folder


@contextmanager
def _changing(folder_path: Path) -> Iterator["TakeFolder"]:
    """Open the folder, and learn it again after the block."""
    folder = _open(folder_path)
    folder.prepare()
    yield folder
    for note in folder.retrain().notes:
        tell(note)


def _change_copy(
    model_name: str | None, output: Path | None, overwrite: bool, change: Callable[["Model"], "Model"]
) -> None:
    from ..teaching.lookup import locate_model, open_model

    if not model_name or not output:
        raise click.UsageError("--model and --output go together.")
    check_outputs([output], [locate_model(model_name)], overwrite=overwrite, replaceable=is_model)
    change(open_model(model_name)).save(output)

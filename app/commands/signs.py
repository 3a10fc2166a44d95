"""`signtrellis signs`: list, rename and remove what was taught."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from ...features.errors import SigntrellisError
from ..messages import counted, printable, quoted
from .batch import is_model, tell
from .options import json_option, overwrite_option
from .webcam import DEFAULT_FOLDER, folder_option

if TYPE_CHECKING:
    from ..recognition.model import Model
    from ..teaching.folder import Vocabulary

Result = TypeVar("Result")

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
def signs(context: click.Context, folder: Path) -> None:
    """List, rename and remove the signs you taught. No take is ever deleted."""
    if context.invoked_subcommand is None:
        context.invoke(list_signs, folder=folder)
    else:  # --folder may stand before the sub-command as well as after it.
        context.default_map = {context.invoked_subcommand: {"folder": folder}}


@signs.command("list")
@folder_option
@json_option
def list_signs(folder: Path, as_json: bool) -> None:
    """List the signs, with their takes."""
    vocabulary = _open(folder)
    takes, base = vocabulary.takes(), vocabulary.base()
    for sign in vocabulary.signs():
        count, inherited = len(takes.get(sign, ())), base is not None and sign in base.signs
        if as_json:
            click.echo(json.dumps({"sign": sign, "takes": count, "from_base": inherited}))
        else:
            click.echo(
                f"{counted(count, 'take'):<9}  {printable(sign)}{'  (from the base model)' * inherited}"
            )


@signs.command()
@click.argument("old")
@click.argument("new")
@folder_option
@source_model_option
@output_option
@overwrite_option
def rename(
    old: str, new: str, folder: Path, model_name: str | None, output: Path | None, overwrite: bool
) -> None:
    """Give the sign OLD the name NEW."""
    from ..datasets import normalise_sign

    old, new = normalise_sign(old), normalise_sign(new)
    if model_name or output:
        _change_copy(model_name, output, overwrite, lambda model: model.renamed(old, new))
    else:
        _change(folder, lambda vocabulary: vocabulary.rename(old, new))
    tell(f"Renamed {quoted(old)} to {quoted(new)}.")


@signs.command()
@click.argument("sign")
@folder_option
@source_model_option
@output_option
@overwrite_option
def remove(sign: str, folder: Path, model_name: str | None, output: Path | None, overwrite: bool) -> None:
    """Forget SIGN. Its takes are put aside, and `restore` brings them back."""
    from ..datasets import normalise_sign

    sign = normalise_sign(sign)
    had_takes = False
    if model_name or output:
        _change_copy(model_name, output, overwrite, lambda model: model.without(sign))
    else:
        had_takes = sign in _open(folder).takes()
        _change(folder, lambda vocabulary: vocabulary.remove(sign))
    tell(f"Removed {quoted(sign)}.")
    if had_takes:
        where = [] if folder == DEFAULT_FOLDER else ["--folder", str(folder)]
        tell(
            f"Its takes are kept. To bring them back: signtrellis signs restore {shlex.join([sign, *where])}"
        )


@signs.command()
@click.argument("sign")
@folder_option
def restore(sign: str, folder: Path) -> None:
    """Bring back the takes of a removed SIGN."""
    from ..datasets import normalise_sign

    sign = normalise_sign(sign)
    _change(folder, lambda vocabulary: vocabulary.restore(sign))
    tell(f"Restored {quoted(sign)}.")


@signs.command()
@folder_option
def undo(folder: Path) -> None:
    """Put the latest take aside."""
    sign = _change(folder, lambda vocabulary: vocabulary.withdraw_latest())
    tell(f"Undid the last take of {quoted(sign)}.")


@signs.command()
@folder_option
def retrain(folder: Path) -> None:
    """Learn again, after takes were added or moved by hand."""
    _change(folder, lambda vocabulary: None)
    tell(f"Learned {folder} again.")


def _open(folder: Path) -> "Vocabulary":
    from ..teaching.folder import Vocabulary

    vocabulary = Vocabulary(folder)
    if vocabulary.is_new and not vocabulary.removed.exists():
        raise SigntrellisError(f"{folder}: holds no signs yet. Teach one with `signtrellis teach hello`.")
    return vocabulary


def _change(folder: Path, change: Callable[["Vocabulary"], Result]) -> Result:
    vocabulary = _open(folder)
    vocabulary.prepare()
    result = change(vocabulary)
    training = vocabulary.retrain()
    for note in training.notes if training else ():
        tell(note)
    return result


def _change_copy(
    model_name: str | None, output: Path | None, overwrite: bool, change: Callable[["Model"], "Model"]
) -> None:
    from ...features.io.files import check_outputs
    from ..recognition.model_file import load_model, model_path

    if not model_name or not output:
        raise click.UsageError("--model and --output go together.")
    check_outputs([output], [model_path(model_name)], overwrite=overwrite, replaceable=is_model)
    change(load_model(model_name)).save(output)

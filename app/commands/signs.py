"""`signtrellis signs`: list, review, rename and remove what was taught."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...features.errors import SigntrellisError
from ...features.io.files import check_outputs
from ..datasets import normalise_sign
from ..messages import counted, listed, printable, quoted
from .batch import is_model, tell
from .options import json_option, overwrite_option
from .webcam import folder_option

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
take_option = click.option(
    "--take",
    "take_names",
    metavar="N|FILE",
    multiple=True,
    help="Only this take of the sign: its number, or its file's name. May be repeated.",
)


@click.group(invoke_without_command=True, short_help="List, review, rename and remove the signs you taught.")
@folder_option
@click.pass_context
def signs(context: click.Context, folder_path: Path) -> None:
    """List, review, rename and remove the signs you taught. No take is ever deleted."""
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
@click.argument("sign", type=normalise_sign, required=False)
@folder_option
@click.option("--window/--no-window", default=True, help="Play the takes (the default), or list them.")
@json_option
def review(sign: str | None, folder_path: Path, window: bool, as_json: bool) -> None:
    """Play a sign's takes side by side, and remove any one. A take unlike the others is marked."""
    from ..teaching.checkup import reviewed_takes

    folder = _open(folder_path)
    if sign and sign not in folder.takes():
        raise SigntrellisError(
            f"{folder_path}: has no takes of '{sign}'. `signtrellis signs` lists the signs."
        )
    if window and not as_json:
        _review_in_window(folder, sign)
        return
    for take in (
        it for name in ([sign] if sign else sorted(folder.takes())) for it in reviewed_takes(folder, name)
    ):
        seconds, mark = round(take.seconds, 2), "  unlike the others" if take.odd else ""
        fields = {"sign": take.sign, "take": take.number, "file": str(take.path), "seconds": seconds}
        line = f"{take.sign}  take {take.number}  {seconds:4.1f} s  {take.path.name}{mark}"
        click.echo(json.dumps(fields | {"odd": take.odd}) if as_json else printable(line))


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
@click.argument("names", metavar="SIGN...", type=normalise_sign, nargs=-1, required=True)
@take_option
@folder_option
@source_model_option
@output_option
@overwrite_option
def remove(
    names: Sequence[str],
    take_names: Sequence[str],
    folder_path: Path,
    model_name: str | None,
    output: Path | None,
    overwrite: bool,
) -> None:
    """Forget each SIGN, or one take. Takes are put aside, and `restore` brings them back."""
    from ..recognition.model import Model
    from ..teaching.commands import sign_command, way_back

    names = list(dict.fromkeys(names))
    if take_names and (len(names) > 1 or model_name or output):
        raise click.UsageError("--take is for one sign of a folder.")
    if model_name or output:
        _change_copy(model_name, output, overwrite, lambda model: reduce(Model.without, names, model))
        tell(f"Removed {listed([quoted(sign) for sign in names])}.")
        return
    folder = _open(folder_path)
    folder.require(*names)
    takes = _chosen(folder.takes().get(names[0], []), take_names, f"{folder_path}: '{names[0]}' has no take")
    with _changing(folder_path):
        for kept in filter(None, map(folder.withdraw, takes)):
            tell(f"Removed a take of {quoted(names[0])}. {way_back(folder, names[0], kept)}")
        for sign in () if takes else names:
            back = f" To bring its takes back: {sign_command(folder, 'signs restore', sign)}"
            tell(f"Removed {quoted(sign)}.{back if folder.remove(sign) else ''}")


@signs.command()
@click.argument("sign", type=normalise_sign)
@take_option
@folder_option
def restore(sign: str, take_names: Sequence[str], folder_path: Path) -> None:
    """Bring back the takes of a removed SIGN, or with --take one that was removed or undone."""
    folder = _open(folder_path)
    withdrawn = folder.withdrawn().get(sign, [])
    takes = _chosen(withdrawn, take_names, f"{folder_path}: '{sign}' has no removed take")
    with _changing(folder_path):
        for take in takes:
            folder.bring_back(take)
        if not takes:
            folder.restore(sign)
    tell(
        f"Restored {counted(len(takes), 'take')} of {quoted(sign)}." if takes else f"Restored {quoted(sign)}."
    )


@signs.command()
@folder_option
def undo(folder_path: Path) -> None:
    """Put the latest take aside."""
    from ..teaching.commands import way_back

    with _changing(folder_path) as folder:
        sign, kept = folder.withdraw_latest()
    tell(f"Undid the last take of {quoted(sign)}. {way_back(folder, sign, kept)}")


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
    if not folder.removed.exists() and not folder.signs() and not folder.withdrawn():
        raise SigntrellisError(
            f"{folder_path}: holds no signs yet. Teach one with `signtrellis teach hello`."
        )
    return folder


def _chosen(takes: Sequence[Path], names: Sequence[str], lacks: str) -> list[Path]:
    """The takes with these numbers or file names. `lacks` begins the error if one is not there."""
    known = {name: take for number, take in enumerate(takes, 1) for name in (str(number), take.name)}
    for name in names:
        if Path(name).name not in known:
            choices = listed([f"{number} ({take.name})" for number, take in enumerate(takes, 1)])
            advice = f"Choose from {choices}." if takes else "Check the sign's name."
            raise SigntrellisError(f"{lacks} '{name}'. {advice}")
    return list(dict.fromkeys(known[Path(name).name] for name in names))


def _review_in_window(folder: "TakeFolder", sign: str | None) -> None:
    from ..live.review import Review, review_in_window  # Loads pygame.
    from ..teaching.commands import way_back
    from ..teaching.teacher import Teacher

    teacher = Teacher(folder, lambda notice: tell(notice.text))
    try:
        review_in_window(Review(teacher, sign))
    finally:
        for name, kept in teacher.removed:
            tell(way_back(folder, name, kept))
        teacher.collect(wait=True)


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

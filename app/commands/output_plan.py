"""Which files the patterns of `-o` stand for."""

from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path

import click

from ...hmm.lexicon import folded
from ..datasets.paths import output_names

NAME = "{name}"


def plan_outputs(
    patterns: Sequence[Path], paths: Sequence[Path], formats: Collection[str]
) -> tuple[list[Path], dict[Path, list[Path]]]:
    """The CSV files that hold all inputs, and each input's own files. `formats` are the known suffixes."""
    patterns = list(dict.fromkeys(patterns))
    if unknown := [it for it in patterns if it.suffix.lower() not in formats]:
        raise click.UsageError(f"{unknown[0]}: has no known format. End its name in {', '.join(formats)}.")
    tables = [it for it in patterns if it.suffix.lower() == ".csv" and NAME not in str(it)]
    each = [it for it in patterns if it not in tables]
    own = {
        path: [Path(str(it).replace(NAME, str(name))) for it in each]
        for path, name in output_names(paths).items()
    }
    names = [folded(str(name)) for name in chain(tables, *own.values())]
    if len(set(names)) < len(names):
        suffix = (each or tables)[0].suffix
        raise click.UsageError(
            f'Each input needs a file of its own. Put {NAME} in -o, as in "out/{NAME}{suffix}".'
        )
    return tables, own

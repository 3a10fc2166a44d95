"""The evaluation as one HTML page, which runs no script and fetches nothing."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import jinja2

from ...features.io.files import open_input, relative_name, write_bytes
from ..datasets import Clip
from ..messages import counted, printable
from .summary import Summary
from .word_errors import aligned_words, total_word_errors


class Cell(NamedTuple):
    row: int
    column: int
    sign: str | None
    taken_for: str | None
    times: int
    share: float
    """Of its row."""


def is_report(path: Path) -> bool:
    """Whether `write_report` made this file."""
    with open_input(path) as file:
        start = file.read(2048)
    return start.lstrip().startswith(b"<!DOCTYPE html>") and b": signtrellis evaluation</title>" in start


def write_report(path: Path, summary: Summary) -> None:
    """Write the figures, the confusion matrix and the clips that went wrong."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    data = Path(os.path.abspath(summary.data))
    folder = data if data.is_dir() else data.parent

    def clip_name(clip: Clip) -> str:
        # The page gets passed on, so it doesn't tell where the data is kept.
        return printable(clip._replace(path=Path(relative_name(clip.path, folder))).name)

    rows, columns, cells = _matrix(summary)
    wrong_sentences = [it for it in summary.sentences if it.reported != it.truth]
    wrong_sentences.sort(key=lambda it: -total_word_errors([(it.truth, it.reported)]).rate)
    page = template.render(
        summary=summary,
        title=printable(data.name),
        rows=rows,
        columns=columns,
        cells=cells,
        wrong_sentences=wrong_sentences,
        wrong_clips=[it for it in summary.singles if it.best != it.truth[0]],
        aligned_words=aligned_words,
        clip_name=clip_name,
        counted=counted,
        version=version("signtrellis"),
    )
    write_bytes(path, page.encode(errors="backslashreplace"))


def _matrix(summary: Summary) -> tuple[list[str | None], list[str | None], list[Cell]]:
    """Rows, columns and filled cells. None is the row of extra signs, or the column of missed ones."""
    confusion = summary.confusion
    rows = [*summary.signs, *([None] if any(sign is None for sign, _ in confusion) else [])]
    columns = [*summary.signs, *([None] if any(found is None for _, found in confusion) else [])]
    place = {sign: index for index, sign in enumerate([*summary.signs, None])}
    cells = []
    for (sign, found), times in confusion.items():
        row_total = summary.word_errors.insertions if sign is None else summary.by_sign[sign].total
        cells.append(Cell(place[sign], place[found], sign, found, times, times / row_total))
    return rows, columns, sorted(cells, key=lambda cell: cell[:2])

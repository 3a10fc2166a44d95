"""The evaluation as one HTML page, in which the clips that went wrong play."""

import os
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ...features.io.files import relative_name
from ...features.recording import Recording
from ..datasets import Clip
from ..pages import Reel, is_page, write_page
from .summary import Summary, Suspect
from .trials import Trial
from .word_errors import aligned_words, total_word_errors

_KIND = "evaluation"
is_report = partial(is_page, _KIND)


class Cell(NamedTuple):
    row: int
    column: int
    sign: str | None
    taken_for: str | None
    times: int
    share: float
    """Of its row."""


class Case(NamedTuple):
    """A clip that the page lists."""

    item: Suspect | Trial
    clip: Clip
    taken_for: str | None
    plays: list[int]
    """Its number in the reel, and that of an example of `taken_for`. Empty once the reel is full."""


def write_report(path: Path, summary: Summary) -> None:
    """Write the figures, the confusion matrix and the clips that went wrong."""
    data, reel = Path(os.path.abspath(summary.data)), Reel()
    folder = data if data.is_dir() else data.parent
    example_of = cache(partial(_example_of, summary))

    def clip_name(clip: Clip) -> str:
        # The page gets passed on, so it doesn't tell where the data is kept.
        return clip._replace(path=Path(relative_name(clip.path, folder))).name

    def case(item: Suspect | Trial, taken_for: str | None) -> Case:
        shown = [] if reel.is_full else [summary.recordings[item.clip], taken_for and example_of(taken_for)]
        return Case(item, item.clip, taken_for, [reel.add(it) for it in shown if it])

    rows, columns, cells = _matrix(summary)
    wrong_sentences = [it for it in summary.sentences if it.reported != it.truth]
    wrong_sentences.sort(key=lambda it: -total_word_errors([(it.truth, it.reported)]).rate)
    write_page(
        path,
        Path(__file__).with_suffix(".html"),
        _KIND,
        data.name,
        reel,
        summary=summary,
        rows=rows,
        columns=columns,
        cells=cells,
        suspects=[case(it, it.looks_like) for it in summary.suspects],
        wrong_clips=[case(it, it.best) for it in summary.singles if it.best != it.truth[0]],
        wrong_sentences=[case(it, None) for it in wrong_sentences],
        aligned_words=aligned_words,
        clip_name=clip_name,
    )


def _example_of(summary: Summary, sign: str) -> Recording | None:
    """The clip that was recognised most surely as this sign, or else the model's idea of it, or any clip."""
    if right := [it for it in summary.singles if it.best == sign == it.truth[0]]:
        return summary.recordings[max(right, key=lambda it: it.candidates[0].probability).clip]
    if summary.model and sign in summary.model.signs:
        return summary.model.demonstration(sign)
    return next((it for clip, it in summary.recordings.items() if " ".join(clip.signs) == sign), None)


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

"""Text and CSV files as people and spreadsheets save them: manifests, key maps, grammars and results."""

import csv
import io
import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..features.errors import SigntrellisError
from ..features.io.files import kind_of, open_input

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 20
# Spreadsheets run a cell that starts like this as a formula, unless an apostrophe leads it.
_FORMULA = re.compile(r"'*\s*[-+=@]")
_SECONDS = re.compile(
    r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?\+?((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d\d?)?)\s?s?", re.I
)
_SURELY_THOUSANDS = re.compile(r"(?<=\d)(?:,(?=\d{3}\.)|\.(?=\d{3},)|[\s'](?=\d{3}\b))")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")

Columns = Mapping[str, Sequence[str]]
"""Each column, with the other names it goes by."""


class NoHeaderError(SigntrellisError):
    """No line of a table names the columns that it needs."""


class Row(NamedTuple):
    place: str
    """The file and line, to begin a message with."""
    cells: dict[str, str]
    """Every known column; one that the file lacks is empty."""
    has_surplus: bool
    """Whether there is text beyond the last column, so that the cells may have shifted."""

    def check_width(self) -> None:
        """Refuse a row whose cells may have shifted."""
        if self.has_surplus:
            raise SigntrellisError("has more cells than the header. Put quotes around a cell with commas.")

    def seconds(self, column: str, decimal_marks: Collection[str]) -> float | None:
        """A time such as `1.5`, `1,5` or `0:01.5`; None if the cell is empty."""
        text = self.cells[column]
        # R writes NA in an empty cell.
        if text.upper() in ("", "NA", "N/A"):
            return None
        if not (match := _SECONDS.fullmatch(_SURELY_THOUSANDS.sub("", text))):
            raise SigntrellisError(f"{column} '{text}' is not a time. Write seconds, like 1.5 or 1:02.5.")
        if (grouped := _MAYBE_THOUSANDS.fullmatch(text)) and set(decimal_marks) - {grouped[1]}:
            raise SigntrellisError(
                f"{column} '{text}' could be a fraction or thousands. "
                "Use one decimal mark throughout, and no thousands separator."
            )
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
        return 3600 * hours + 60 * minutes + seconds


def decimal_marks(rows: Iterable[Row], columns: Sequence[str]) -> set[str]:
    """The marks that these columns use beyond doubt, which is where they can't separate thousands."""
    cells = (row.cells[column] for row in rows for column in columns)
    return {
        mark
        for cell in cells
        if not _MAYBE_THOUSANDS.fullmatch(cell)
        for mark in re.findall("[.,]", cell)[-1:]
    }


def read_text(path: str | Path, kind: str) -> str:
    """The text, in whichever encoding it was saved, with no byte-order mark and with plain line ends.

    `kind` names what the file should be, for messages.
    """
    import chardet

    with open_input(path) as file:
        data = file.read()
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    try:
        text = data.decode(encoding) if encoding else None
    except UnicodeError:
        text = None
    if text is None or "\0" in text or "<ANNOTATION_DOCUMENT" in text[:1000]:
        actual = kind_of(path)
        # A name that promises text says nothing of what is in the file instead.
        found = "not a text file" if actual in (None, "a table", "a text file") else f"{actual}, not a {kind}"
        raise SigntrellisError(f"{path}: is {found}. Give the {kind} as plain text or CSV, in UTF-8.")
    if not text.isascii() and not str(encoding).lower().startswith("utf"):
        # A few accented letters fit several of the old code pages.
        logging.getLogger(__name__).warning(
            "%s: is not UTF-8, so it was read as %s. If letters look wrong, save it as UTF-8.", path, encoding
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_table(
    path: str | Path,
    kind: str,
    columns: Columns,
    required: Sequence[Sequence[str]],
    header: list[str] | None = None,
) -> list[Row]:
    """The rows of a `kind` of table, whose header needs one column of each group in `required`.

    `header` gives the columns of a table that has no header.
    """
    lines = io.StringIO(read_text(path, kind)).readlines()
    if header:
        header_line, delimiter = 0, max(_DELIMITERS, key=lambda it: sum(it in line for line in lines))
    else:
        header_line, delimiter, header = _find_header(path, lines, columns, required)
    places = _column_places(header, columns)
    if repeated := [name for name, place in places.items() if header.count(header[place]) > 1]:
        raise SigntrellisError(f"{path}: has two '{repeated[0]}' columns. Remove or rename one.")

    rows = []
    for line, raw in _records(path, lines, header_line, delimiter):
        cells = [_cell_text(cell) for cell in raw] + [""] * (len(header) - len(raw))
        # "#OK" is a sign's usual gloss, and no comment.
        is_comment = cells[0].startswith("# ") or (cells[0].startswith("#") and not any(cells[1:]))
        if any(cells) and not is_comment and _header_names(raw) != header:
            known = {name: cells[places[name]] if name in places else "" for name in columns}
            rows.append(Row(f"{path}, line {line}", known, any(cells[len(header) :])))
    if not rows:
        raise SigntrellisError(f"{path}: has no rows under its header. Add some.")
    return rows


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """A CSV file whose text a spreadsheet shows as text, and `read_table` reads back unchanged."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    for row in rows:
        writer.writerow(f"'{it}" if isinstance(it, str) and _FORMULA.match(it) else it for it in row)
    # Excel takes a file for UTF-8 only by its byte-order mark, which plain ASCII does better without.
    encoding = "ascii" if text.getvalue().isascii() else "utf-8-sig"
    return text.getvalue().encode(encoding, "backslashreplace")


def _find_header(
    path: str | Path, lines: list[str], columns: Columns, required: Sequence[Sequence[str]]
) -> tuple[int, str, list[str]]:
    """The header's line, the delimiter that splits it into the required names, and those names."""
    for number, line in enumerate(lines[:_MAX_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            cells = next(
                csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
            )
            header = _header_names(cells)
            found = _column_places(header, columns).keys()
            if all(found & set(group) for group in required):
                return number, delimiter, header
    needed = " and ".join(" or ".join(f"'{name}'" for name in group) for group in required)
    example = ",".join(group[0] for group in required)
    raise NoHeaderError(f"{path}: has no header with the columns {needed}. Start it with the line: {example}")


def _records(
    path: str | Path, lines: list[str], skipped: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Each record with the number of its first line."""
    # A quote that is never closed swallows every line after it, this last one too.
    last_line = "end of the table"
    reader = csv.reader([*lines[skipped:], last_line], delimiter=delimiter, skipinitialspace=True)
    line = skipped + 1
    try:
        for record in reader:
            if skipped + reader.line_num > len(lines):
                if line <= len(lines):
                    raise csv.Error
                return
            yield line, record
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise SigntrellisError(
            f'{path}, line {line}: has a quote (") that is never closed, or an endless cell. Fix that line.'
        ) from error


def _header_names(cells: Iterable[str]) -> list[str]:
    return ["_".join(cell.casefold().replace("-", " ").split()) for cell in cells]


def _column_places(header: list[str], columns: Columns) -> dict[str, int]:
    present = {
        column: [name for name in (column, *others) if name in header] for column, others in columns.items()
    }
    return {column: header.index(names[0]) for column, names in present.items() if names}


def _cell_text(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

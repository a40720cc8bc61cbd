"""Find a delimited file's separator and header row from its first lines."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from sparkdq.core.reading import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.text.headers import looks_like_data
from sparkdq.io.text.reading import nearly_all

_SEPARATORS = (",", "\t", ";", "|")
_HEAD_LINES = 200
_HEAD_CHARACTERS = 1 << 22
_DETAIL_ROWS = 20
_NAME_THE_LINE = "Set `header` under `read`, or --header, to the line that names the columns."
_VALUE = re.compile(r"[-+]?[0-9][-0-9.,:/ TZ]*")


@dataclass(frozen=True)
class Layout:
    """Where the table is in a file, and how its fields are parted."""

    delimiter: str
    header: tuple[str, ...]
    header_line: int
    """0 if there is none."""
    lines_before_data: int
    spaced: bool
    """A space follows every separator, and is no part of the value."""
    newline_only: bool
    """No line of the head ends in a bare carriage return."""
    first_records: list[list[str]] = field(repr=False)

    @property
    def separator_pattern(self) -> str:
        return rf"\x{ord(self.delimiter):02x}"


@dataclass(frozen=True)
class _Row:
    cells: list[str]
    first_line: int
    last_line: int

    @cached_property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def holds_values(self) -> bool:
        return any(map(_VALUE.fullmatch, self.cells))


def find_layout(path: Path, options: ReadOptions, usual: str) -> Layout:
    """The separator is the one that gives most records the width of their header."""
    delimiter, given = options.delimiter, options.header
    line = None if isinstance(given, bool) else given
    lines = _first_lines(path, line - 1 if line else 0)
    hint = re.fullmatch(r'"?sep=([\t -~])"?\1*\s*', lines[0])  # Excel's way to state the separator.
    if hint:
        delimiter = delimiter or hint[1]
    skipped = line - 1 if line else int(bool(hint))
    newline_only = not any(each.endswith("\r") for each in lines)
    lines[:skipped] = ["\n"] * len(lines[:skipped])

    candidates = []
    for separator in [delimiter] if delimiter else dict.fromkeys((usual, *_SEPARATORS)):
        if (rows := _split(lines, separator)) and (header := _header(rows, given)):
            width = len(header.cells)
            fitting = sum(len(row.cells) == width for row in rows if row.first_line >= header.first_line)
            candidates.append(((fitting, width) if width > 1 else (0, 0), separator, header, rows))
    if not candidates:
        if line is None:
            raise DataAccessError(f"its first {_HEAD_LINES} lines hold no row. {_NAME_THE_LINE}")
        raise DataAccessError(f"line {given} is empty or missing, so it is no header. {_NAME_THE_LINE}")
    _, separator, header, rows = max(candidates, key=lambda candidate: candidate[0])
    width = len(header.cells)
    records = [row.cells for row in rows[rows.index(header) + 1 :] if len(row.cells) == width]
    if given is None and looks_like_data(header.cells, records):
        raise DataAccessError(
            f"line {header.first_line} looks like data, and not like a header. Set `header` under `read`, or --header: "
            f"to false if there is none, or to {header.first_line} if that line does name the columns."
        )
    layout = Layout(
        separator,
        tuple(header.cells),
        header.first_line,
        header.last_line,
        spaced=lines[header.first_line - 1].count(separator + " ") >= width - 1 > 0,
        newline_only=newline_only,
        first_records=records,
    )
    if given is False:
        names = tuple(f"_c{n}" for n in range(width))
        return replace(layout, header=names, header_line=0, lines_before_data=skipped, spaced=False)
    return layout


def _first_lines(path: Path, above: int) -> list[str]:
    """The lines above the table, and then its first ones."""
    with path.open(encoding="utf-8-sig", newline="") as stream:
        lines = list(islice(stream, above))
        head = stream.read(_HEAD_CHARACTERS)
    if not (lines or head.strip()):
        raise DataAccessError("the file is empty")
    lines += islice(io.StringIO(head, newline=""), _HEAD_LINES)
    if "\0" in lines[0]:
        raise DataAccessError("it is not UTF-8 text. Set `encoding` under `read`, or --encoding, such as utf-16.")
    return lines


def _header(rows: list[_Row], given: bool | int | None) -> _Row | None:
    """The header row or, if there is none, the first row of the usual width."""
    if given is None:
        return _find_header(rows)
    filled = (row for row in rows if row.filled)
    if given is False:
        width = _usual_width(rows)
        return next((row for row in filled if len(row.cells) == width), None)
    return next((row for row in filled if given is True or row.first_line == given), None)


def header_position(rows: Iterable[Sequence[str]]) -> int | None:
    """Which of a sheet's rows is its header."""
    head = [_Row([cell.strip() for cell in cells], n, n) for n, cells in enumerate(islice(rows, _HEAD_LINES))]
    return header.first_line if (header := _find_header(head)) else None


def _split(lines: list[str], separator: str) -> list[_Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    rows: list[_Row] = []
    try:
        for cells in reader:
            first_line = rows[-1].last_line + 1 if rows else 1
            rows.append(_Row([cell.strip() for cell in cells], first_line, reader.line_num))
    except csv.Error:
        return rows  # A field past the module's size limit ends the sample.
    return rows


def _usual_width(rows: list[_Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if row.filled)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _find_header(rows: list[_Row]) -> _Row | None:
    width = _usual_width(rows)
    for n, row in enumerate(rows):
        if row.filled and not _is_above_table(row, rows[n + 1 :], width):
            return row
    return None


def _is_above_table(row: _Row, below: list[_Row], width: int) -> bool:
    """Whether this is a title, an export's details or a row of group names."""
    fuller = next(
        (n for n, other in enumerate(below[:_DETAIL_ROWS]) if other.filled > max(row.filled, width / 2)), None
    )
    if fuller is None or len(below[fuller].cells) != width:
        return False
    header, data = below[fuller], [other for other in below[fuller + 1 :] if other.filled]
    set_apart = any(not other.filled for other in below[:fuller])
    if header.holds_values:  # Years can be column names, but only a plain title may precede them.
        return row.filled == 1 and width > 2 and (set_apart or " " in row.cells[0])
    if set_apart or any(other.holds_values for other in data if len(other.cells) == width):
        return set_apart or row.filled <= max(2, width / 2)
    # Where all is text, skipping a true header would cost a row, so the sign must be clear.
    table_follows = len(data) > 1 and nearly_all(sum(len(other.cells) == width for other in data), len(data))
    return row.filled == 1 and bool(row.cells[0]) and (table_follows or " " in row.cells[0])

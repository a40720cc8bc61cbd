"""Find a delimited file's separator and header row from its first lines."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from sparkdq.exceptions import DataAccessError
from sparkdq.io.text.reading import nearly_all

_SEPARATORS = (",", "\t", ";", "|")
_HEAD_LINES = 200
_HEAD_CHARACTERS = 1 << 22
_DETAIL_ROWS = 20
_VALUE = re.compile(r"[-+]?[0-9][-0-9.,:/ TZ]*")


@dataclass(frozen=True)
class Layout:
    """Where the table is in a file, and how its fields are parted."""

    delimiter: str
    header: tuple[str, ...]
    header_line: int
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

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def holds_values(self) -> bool:
        return any(map(_VALUE.fullmatch, self.cells))


def find_layout(path: Path, delimiter: str | None, usual: str) -> Layout:
    """The separator is the one that gives most records the width of their header."""
    with path.open(encoding="utf-8-sig", newline="") as stream:
        head = stream.read(_HEAD_CHARACTERS)
    lines = [match[0] for match in islice(re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", head), _HEAD_LINES)]
    if not head.strip():
        raise DataAccessError("the file is empty")
    if "\0" in lines[0]:
        raise DataAccessError("it is not UTF-8 text. If it is text, set `encoding` under `read`, such as utf-16.")
    if hint := re.fullmatch(r'"?sep=([\t -~])"?\1*\s*', lines[0]):  # Excel's way to state the separator.
        delimiter, lines[0] = delimiter or hint[1], "\n"

    candidates = []
    for separator in [delimiter] if delimiter else dict.fromkeys((usual, *_SEPARATORS)):
        if (rows := _split(lines, separator)) and (header := _find_header(rows)):
            width = len(header.cells)
            fitting = sum(len(row.cells) == width for row in rows if row.first_line >= header.first_line)
            candidates.append(((fitting, width) if width > 1 else (0, 0), separator, header, rows))
    if not candidates:
        raise DataAccessError(f"no header row in its first {_HEAD_LINES} lines")
    _, separator, header, rows = max(candidates, key=lambda candidate: candidate[0])
    header_text = lines[header.first_line - 1]
    return Layout(
        separator,
        tuple(header.cells),
        header.first_line,
        header.last_line,
        spaced=header_text.count(separator + " ") >= len(header.cells) - 1 > 0,
        newline_only=not any(line.endswith("\r") for line in lines),
        first_records=[row.cells for row in rows[rows.index(header) + 1 :] if len(row.cells) == len(header.cells)],
    )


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


def _find_header(rows: list[_Row]) -> _Row | None:
    widths = Counter(len(row.cells) for row in rows if row.filled)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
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

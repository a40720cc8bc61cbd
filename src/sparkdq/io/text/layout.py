"""Find a delimited file's separator and header row from its first lines."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.text.headers import looks_like_data
from sparkdq.io.text.titles import Heading, Row, find_heading, require_one_row, usual_width

_SEPARATORS = (",", "\t", ";", "|")
_HEAD_LINES = 200
_HEAD_CHARACTERS = 1 << 22
_NAME_THE_LINE = "Set `header` under `read`, or --header, to the line that names the columns."


@dataclass(frozen=True)
class Layout:
    """Where the table is in a file, and how its fields are parted."""

    delimiter: str
    header: tuple[str, ...]
    header_line: int
    """0 if there is none."""
    lines_before_data: int
    spaced: bool
    """In every record of the head, a space follows each separator outside quotes."""
    quoting: bool | None
    """The option as it was given. Quotes enclose fields unless it is false."""
    newline_only: bool
    """No line of the head ends in a bare carriage return."""
    first_records: list[Sequence[str]] = field(repr=False)

    @property
    def separator_pattern(self) -> str:
        return rf"\x{ord(self.delimiter):02x}"


class _Candidate(NamedTuple):
    """The head of a file, as one separator parts it."""

    separator: str
    heading: Heading
    rows: list[Row]
    """From the header on."""

    @property
    def fit(self) -> tuple[int, bool]:
        """How many rows have the header's width, and whether its names are free of quotes that were cut apart."""
        names = self.heading.row.cells
        fitting = sum(len(row.cells) == len(names) for row in self.rows) if len(names) > 1 else 0
        return fitting, fitting > 0 and not any(name.count('"') % 2 for name in names)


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
        rows = _split(lines, separator, options.quoting)
        if heading := _heading(rows, options):
            candidates.append(_Candidate(separator, heading, rows[rows.index(heading.row) :]))
    if not candidates:
        if line is None:
            raise DataAccessError(f"its first {_HEAD_LINES} lines hold no row. {_NAME_THE_LINE}")
        raise DataAccessError(f"line {given} is empty or missing, so it is no header. {_NAME_THE_LINE}")
    separator, heading, rows = _best_fitting(candidates, usual)
    if heading.choices:
        raise DataAccessError(
            f"its header could be line {heading.listed_choices}. Set `header` under `read`, or --header: "
            "to the line that names the columns, or to false if there is none. The lines above it are skipped."
        )
    header, width = heading.row, len(heading.row.cells)
    records = [row.cells for row in rows[1:] if len(row.cells) == width]
    if given is None and looks_like_data(header.cells, records):
        raise DataAccessError(
            f"line {header.first_line} looks like data, and not like a header. Set `header` under `read`, or --header: "
            f"to false if there is none, or to {header.first_line} if that line does name the columns."
        )
    if given is None and records:
        require_one_row(header.cells, records[0], options.expected_columns, f"line {header.first_line}")
    layout = Layout(
        separator,
        tuple(header.cells),
        header.first_line,
        header.last_line,
        spaced=width > 1 and _is_spaced(lines, rows, separator, options.quoting),
        quoting=options.quoting,
        newline_only=newline_only,
        first_records=records,
    )
    if given is False:
        names = tuple(f"_c{n}" for n in range(width))
        return replace(layout, header=names, header_line=0, lines_before_data=skipped, spaced=False)
    return layout


def _best_fitting(candidates: list[_Candidate], usual: str) -> _Candidate:
    fit = max(candidate.fit for candidate in candidates)
    best, *others = (candidate for candidate in candidates if candidate.fit == fit)
    # A name such as `.tsv` states the separator, but `.csv` is used for all of them.
    if others and fit[0] and not best.separator == usual == "\t":
        listed = " and ".join(f'"{each.separator}"'.replace("\t", r"\t") for each in (best, *others))
        raise DataAccessError(f"the separators {listed} fit it equally. Set `delimiter` under `read`, or --delimiter.")
    return best


def _is_spaced(lines: list[str], rows: list[Row], separator: str, quoting: bool | None) -> bool:
    texts = ("".join(lines[row.first_line - 1 : row.last_line]) for row in rows if row.filled)
    outside_quotes = (text if quoting is False else re.sub('"[^"]*"', '"', text) for text in texts)
    unspaced = re.compile(rf"{re.escape(separator)}[^ \r\n]")
    return separator != " " and not any(map(unspaced.search, outside_quotes))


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


def _heading(rows: list[Row], options: ReadOptions) -> Heading | None:
    """The header row or, if there is none, the first row of the usual width."""
    given = options.header
    if given is None:
        return find_heading(rows, options.expected_columns)
    filled = (row for row in rows if row.filled)
    if given is False:
        width = usual_width(rows)
        return next((Heading(row) for row in filled if len(row.cells) == width), None)
    return next((Heading(row) for row in filled if given is True or row.first_line == given), None)


def _split(lines: list[str], separator: str, quoting: bool | None) -> list[Row]:
    quote = None if quoting is False else '"'
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=separator != " ")
    rows: list[Row] = []
    try:
        for cells in reader:
            first_line = rows[-1].last_line + 1 if rows else 1
            rows.append(Row([cell.strip() for cell in cells], first_line, reader.line_num))
    except csv.Error:
        return rows  # A field past the module's size limit ends the sample.
    return rows

"""Which sheet of a workbook holds the table, and which of its rows is the header."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from python_calamine import CalamineSheet

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.excel.cells import read_column
from sparkdq.io.excel.workbook import Workbook, first_rows
from sparkdq.io.text.headers import looks_like_data
from sparkdq.io.text.titles import Heading, Row, find_heading, require_one_row

_HEAD_ROWS = 200


class Header(NamedTuple):
    names: dict[str, str]
    """Each field's name, which is empty if it has none."""
    line: int
    """The row's number, as the sheet shows it. 0 if there is no header."""
    rows_before_data: int
    """Counted from the first row that is used."""
    choices: str = ""
    """If the header is in doubt, the rows that it could be."""


def choose_sheet(book: Workbook, options: ReadOptions) -> CalamineSheet:
    """The named sheet, the only one with data, or the only one with the expected columns."""
    if options.sheet is not None:
        if options.sheet not in book.names:
            raise _ask_for_sheet(f'it has no sheet "{options.sheet}"', book.names)
        if _is_blank(sheet := book.sheet(options.sheet)):
            raise DataAccessError(f'the sheet "{sheet.name}" is empty')
        return sheet
    sheets = _with_data(book, visible=True) or _with_data(book, visible=False)
    if not sheets:
        raise DataAccessError("every sheet is empty")
    if len(sheets) == 1:
        return sheets[0]
    expected = {name.lower() for name in options.expected_columns}
    found = [expected & _lower_case_names(sheet, options) for sheet in sheets]
    # A column that no sheet has tells nothing. Its check will say that it is missing.
    wanted = set().union(*found)
    fitting = [sheet for sheet, names in zip(sheets, found, strict=True) if names and names == wanted]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise _ask_for_sheet("several sheets have the suite's columns", [sheet.name for sheet in fitting])
    problem = "several sheets hold data" + (", and none has the suite's columns" if expected else "")
    raise _ask_for_sheet(problem, [sheet.name for sheet in sheets])


def find_header(sheet: CalamineSheet, options: ReadOptions) -> Header | None:
    fields = [f"c{n}" for n in range(sheet.width)]
    if options.header is False:
        return Header(dict.fromkeys(fields, ""), 0, 0)
    rows_above = sheet.start[0] if sheet.start else 0
    heading: Heading | None = None
    if options.header is None or options.header is True:
        head = enumerate(_as_texts(first_rows(sheet, _HEAD_ROWS)), rows_above + 1)
        rows = [Row(cells, line, line) for line, cells in head if any(cells)]
        heading = Heading(rows[0]) if options.header and rows else find_heading(rows, options.expected_columns)
        position = heading.row.first_line - rows_above - 1 if heading else None
    else:
        position = options.header - rows_above - 1
    if position is None or not 0 <= position < sheet.height:
        return None
    (names,) = _as_texts(first_rows(sheet, position + 1)[-1:])
    choices = heading.listed_choices if heading and heading.choices else ""
    header = Header(dict(zip(fields, names, strict=True)), rows_above + position + 1, position + 1, choices)
    return header if any(names) else None


def require_header(sheet: CalamineSheet, options: ReadOptions) -> Header:
    """The sheet's header. Raises if it is missing or in doubt, as data taken for a header would go unchecked."""
    if (header := find_header(sheet, options)) is None:
        raise _ask_for_header(f'the sheet "{sheet.name}" has no header row', "to the row that names the columns")
    if header.choices:
        problem = f'the header of the sheet "{sheet.name}" could be row {header.choices}'
        raise _ask_for_header(problem, "to the row that names the columns. The rows above it are skipped")
    if options.header is None:
        names, *records = _as_texts(first_rows(sheet, header.rows_before_data + _HEAD_ROWS))[
            header.rows_before_data - 1 :
        ]
        if looks_like_data(names, records):
            problem = f'row {header.line} of the sheet "{sheet.name}" looks like data, and not like a header'
            raise _ask_for_header(problem, f"to {header.line} if that row does name the columns")
        if records:
            place = f'row {header.line} of the sheet "{sheet.name}"'
            require_one_row(names, records[0], options.expected_columns, place)
    return header


def _with_data(book: Workbook, visible: bool) -> list[CalamineSheet]:
    sheets = (book.sheet(name) for name in book.names if (name in book.visible) == visible)
    return [sheet for sheet in sheets if not _is_blank(sheet)]


def _is_blank(sheet: CalamineSheet) -> bool:
    cells = (cell for row in first_rows(sheet, _HEAD_ROWS) for cell in row)
    return sheet.height <= _HEAD_ROWS and all(cell in (None, "") for cell in cells)


def _lower_case_names(sheet: CalamineSheet, options: ReadOptions) -> set[str]:
    header = find_header(sheet, options)
    return {name.lower() for name in header.names.values()} if header else set()


def _as_texts(rows: Sequence[Sequence[Any]]) -> list[list[str]]:
    """The cells as text. All are converted as one column, which is quick at any width."""
    texts = read_column([cell for row in rows for cell in row]).texts
    cells = texts.str.strip_chars().str.strip_suffix(" 00:00:00").to_list()
    width = len(rows[0])
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def _ask_for_header(problem: str, otherwise: str) -> DataAccessError:
    return DataAccessError(
        f"{problem}. Set `header` under `read`, or --header: to false if there is none, or {otherwise}."
    )


def _ask_for_sheet(problem: str, names: Sequence[str]) -> DataAccessError:
    listed = ", ".join(f'"{name}"' for name in names)
    return DataAccessError(f"{problem}. Set `sheet` under `read`, or --sheet, to one of {listed}.")

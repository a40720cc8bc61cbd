"""One sheet of a workbook. A column may mix kinds of cell, so cells are read as text, as in a CSV file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from sparkdq.core.reading import NULL_VALUES, ReadOptions
from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.io.source import Source
from sparkdq.io.text.layout import header_position
from sparkdq.io.text.table import TextTable, column_names, still_broken, with_nulls
from sparkdq.io.text.working_types import typed_source

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_ERRORS = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?", "Null": "#NULL!", "Num": "#NUM!", "Ref": "#REF!"}
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"


def read_excel(path: Path, options: ReadOptions) -> Source:
    try:
        import fastexcel
        import pyarrow  # noqa: F401
    except ImportError:
        raise DataAccessError(needs_extra("reading Excel", "excel")) from None
    try:
        # Given a path, the library would go by its extension.
        book = fastexcel.read_excel(path.read_bytes())
        sheet = _choose_sheet(book, options.sheet)
        cells, rows_above = _read_cells(book, sheet)
    except fastexcel.FastExcelError:
        raise DataAccessError("it is not a workbook, or is damaged or has a password") from None
    position = header_position(cells.iter_rows())
    if position is None:
        raise DataAccessError(f'the sheet "{sheet}" has no header row')
    header = {field: cell.strip().removesuffix(" 00:00:00") for field, cell in cells.row(position, named=True).items()}
    body = cells.slice(position + 1)
    # With one column, an empty row is a missing value.
    rows = body.filter(pl.any_horizontal(pl.all().str.strip_chars() != "")) if body.width > 1 else body
    rows = pl.DataFrame([_as_shown(column) for column in rows])
    table = TextTable(
        lambda nulls: with_nulls(rows.lazy(), rows.columns, nulls),
        column_names(header, rows.lazy()),
        {"sheet": sheet, "header_line": rows_above + position + 1},
        empty_rows=body.height - rows.height,
        stored_numbers=[column.name for column in rows if _has_stored_fractions(column)],
    )
    nulls = NULL_VALUES if options.null_values is None else options.null_values
    return typed_source(still_broken(table, header), options, nulls, "excel")


def _choose_sheet(book: ExcelReader, wanted: str | None) -> str:
    names = book.sheet_names
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    if wanted is None:
        sheets = (book.load_sheet(name, header_row=None, dtypes="string") for name in names)
        filled = {sheet.name: sheet.visible == "visible" for sheet in sheets if sheet.height}
        names = [name for name, visible in filled.items() if visible] or list(filled) or names[:1]
        if len(names) == 1:
            return names[0]
    problem = "several sheets hold data" if wanted is None else f'it has no sheet "{wanted}"'
    listed = ", ".join(f'"{name}"' for name in names)
    raise DataAccessError(f"{problem}. Set `sheet` under `read` to one of {listed}.")


def _read_cells(book: ExcelReader, sheet: str) -> tuple[pl.DataFrame, int]:
    """Each cell's text, and the number of empty rows above the first."""
    batch, errors = book.load_sheet(sheet, header_row=None, dtypes="string").to_arrow_with_errors()
    texts = pl.DataFrame(batch)
    if texts.is_empty():
        raise DataAccessError(f'the sheet "{sheet}" is empty')
    # As text, the library rounds a number to nine decimals.
    numbers = book.load_sheet(sheet, header_row=None, dtypes="float", skip_rows=0).to_polars()
    codes: dict[int, dict[int, str]] = {}
    for error in errors.errors if errors else ():
        row, column = error.offset_position
        codes.setdefault(column, {})[row] = _ERRORS.get(error.detail.rpartition("(")[2].rstrip(")'"), "#VALUE!")
    columns = {}
    for n, (text, number) in enumerate(zip(texts, numbers.tail(texts.height), strict=True)):
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        cells = number.cast(pl.String).zip_with(rounded, text).fill_null("")
        columns[f"c{n}"] = cells.scatter(list(codes[n]), list(codes[n].values())) if n in codes else cells
    return pl.DataFrame(columns), numbers.height - texts.height


def _has_stored_fractions(cells: pl.Series) -> bool:
    """A stored number's decimals never end in 0, so `1.400` was typed as text."""
    fractions = cells.filter(cells.str.contains(r"^-?[0-9]+\.[0-9]+$"))
    return len(fractions) > 0 and not fractions.str.ends_with("0").any()


def _as_shown(cells: pl.Series) -> pl.Series:
    """Excel stores a date as its midnight, and a time of day as one on its day zero."""
    cells = cells.str.replace("^1899-12-31 ", "")
    has_times = (cells.str.contains(f"^{_DATE} [0-9]") & ~cells.str.ends_with(" 00:00:00")).any()
    return cells if has_times else cells.str.replace(f"^({_DATE}) 00:00:00$", "$1")

"""One sheet of a workbook. A column may mix kinds of cell, so cells are read as text, as in a CSV file."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from sparkdq.core.read_options import NULL_VALUES, ReadOptions
from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.io.source import Source
from sparkdq.io.text.table import TextTable, column_names, still_broken, with_nulls
from sparkdq.io.text.working_types import typed_source


def read_excel(path: Path, options: ReadOptions) -> Source:
    try:
        import python_calamine  # noqa: F401
    except ImportError:
        raise DataAccessError(needs_extra("reading Excel", "excel")) from None
    from sparkdq.io.excel.cells import read_column
    from sparkdq.io.excel.layout import choose_sheet, require_header
    from sparkdq.io.excel.workbook import Workbook

    book = Workbook(path)
    sheet = choose_sheet(book, options)
    header = require_header(sheet, options)
    cells = book.columns(sheet, skip=header.rows_before_data)
    columns = {
        field: read_column(values, options.decimal_mark) for field, values in zip(header.names, cells, strict=True)
    }
    body = pl.DataFrame({field: column.texts for field, column in columns.items()})
    # With one column, an empty row is a missing value.
    rows = body.filter(pl.any_horizontal(pl.all().str.strip_chars() != "")) if body.width > 1 else body
    table = TextTable(
        lambda nulls: with_nulls(rows.lazy(), rows.columns, nulls),
        column_names(header.names, rows.lazy()),
        {"sheet": sheet.name, "header_line": header.line},
        empty_rows=body.height - rows.height,
        stored_numbers=[field for field, column in columns.items() if column.has_fractions],
    )
    codes = [name for field, name in table.names.items() if columns[field].has_codes]
    options = options.with_text_columns([*options.text_columns, *codes])
    nulls = NULL_VALUES if options.null_values is None else options.null_values
    return typed_source(still_broken(table, header.names), options, nulls, "excel")

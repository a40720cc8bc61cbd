"""One worksheet, in which text stays text and no value is rounded."""

from __future__ import annotations

import datetime as dt
from pathlib import Path
from typing import Any

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.far_dates import refusing_far_dates
from sparkdq.io.outputs.text import flat

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767
_DIGITS = 15
# Excel counts a 29 February 1900, so readers disagree about the days before it.
_FIRST_DAY, _LAST_DAY = dt.date(1900, 3, 1), dt.date(9999, 12, 30)
_NUMBER_FORMATS = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss"}


def write_excel(rows: pl.LazyFrame, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    schema = rows.collect_schema()
    if rows.select(pl.len()).collect().item() > MAX_ROWS or len(schema) > MAX_COLUMNS:
        raise DataAccessError(f"a worksheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns. Use CSV or Parquet")
    rows = refusing_far_dates(rows)
    cells = rows.select(flat(pl.nth(index), dtype).alias(str(index)) for index, dtype in enumerate(schema.dtypes()))
    columns = [_storable(column, name) for column, name in zip(cells.collect(), schema, strict=True)]

    book = Workbook(path, {"tmpdir": str(path.parent), "use_zip64": True})
    sheet = book.add_worksheet()
    sheet.add_write_handler(str, _write_text)
    sheet.write_row(0, 0, schema.names(), book.add_format({"bold": True}))
    for index, (name, column) in enumerate(zip(schema, columns, strict=True)):
        pattern = _NUMBER_FORMATS.get(column.dtype.base_type())
        sheet.write_column(1, index, column.to_list(), pattern and book.add_format({"num_format": pattern}))
        sheet.set_column(index, index, min(max(len(pattern or ""), len(name), 10) + 2, 50))
    sheet.freeze_panes(1, 0)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """Write a cell as plain text. XlsxWriter would take `=1` for a formula, and `<r>...</r>` for its own XML."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, *style)


def _storable(column: pl.Series, name: str) -> pl.Series:
    """The column itself if Excel can hold all its values, and otherwise their text."""
    if column.dtype == pl.Float32:  # Widened as it is, 0.1 would gain digits.
        column = column.cast(pl.String).cast(pl.Float64)
    if _fits(column):
        return column
    text = column.dt.to_string("iso:strict") if column.dtype.is_temporal() else column.cast(pl.String)
    if (text.str.len_chars() > MAX_CHARACTERS).any():
        raise DataAccessError(f'"{name}" has a value over the {MAX_CHARACTERS:,} characters of a cell. Use CSV')
    return text


def _fits(column: pl.Series) -> bool:
    dtype = column.dtype
    if dtype.is_float():
        digits = column.cast(pl.String).str.replace_all(r"e.*|[-.]", "").str.strip_chars("0").str.len_bytes()
        return bool((column.is_finite() & (digits <= _DIGITS)).all())
    if dtype.is_numeric():
        return bool((column.to_physical().cast(pl.Float64).abs() < 10**_DIGITS).all())
    if isinstance(dtype, pl.Datetime) and (dtype.time_zone or (column.dt.nanosecond() % 1_000_000 != 0).any()):
        return False
    if dtype in (pl.Date, pl.Datetime):
        return bool(column.cast(pl.Date).is_between(_FIRST_DAY, _LAST_DAY).all())
    return dtype == pl.Boolean

"""A workbook's sheets and their cells, as the library gives them."""

from __future__ import annotations

import datetime as dt
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sparkdq.exceptions import DataAccessError

_STYLES = ("xl/styles.xml", "xl/styles.bin")


class Workbook:
    def __init__(self, path: Path) -> None:
        self._content = path.read_bytes()
        self._book = _open(self._content)
        sheets = [each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self.names = [each.name for each in sheets]
        self.visible = {each.name for each in sheets if each.visible == SheetVisibleEnum.Visible}

    def sheet(self, name: str) -> CalamineSheet:
        return _sheet(self._book, name)

    def columns(self, sheet: CalamineSheet, skip: int) -> list[Sequence[Any]]:
        """The cells of each column, less the first `skip` rows."""
        columns = _columns(sheet, skip)
        timed = [n for n, cells in enumerate(columns) if dt.time in set(map(type, cells))]
        # The library gives any date or time below zero as a time of day. Without its format, it gives the number.
        if timed and (unstyled := self._without_styles()):
            serials, epoch = _columns(_sheet(_open(unstyled), sheet.name), skip), self._epoch()
            for n in timed:
                columns[n] = [
                    _before_epoch(serial, epoch) if type(cell) is dt.time and _is_negative(serial) else cell
                    for cell, serial in zip(columns[n], serials[n], strict=True)
                ]
        return columns

    def _without_styles(self) -> bytes | None:
        """None for an .ods, which stores dates as they are, and for an .xls, which is no archive."""
        if not self._content.startswith(b"PK"):
            return None
        copy = io.BytesIO()
        with _as_refusal(), zipfile.ZipFile(io.BytesIO(self._content)) as parts:
            kept = [name for name in parts.namelist() if name.lower() not in _STYLES]
            if len(kept) == len(parts.namelist()):
                return None
            with zipfile.ZipFile(copy, "w") as unstyled:
                for name in dict.fromkeys(kept):
                    unstyled.writestr(name, parts.read(name))
        return copy.getvalue()

    def _epoch(self) -> dt.datetime:
        with zipfile.ZipFile(io.BytesIO(self._content)) as parts:
            settings = parts.read("xl/workbook.xml") if "xl/workbook.xml" in parts.namelist() else b""
        return dt.datetime(1904, 1, 1) if re.search(rb"date1904=.(1|true)", settings) else dt.datetime(1899, 12, 30)


def first_rows(sheet: CalamineSheet, count: int | None) -> Sequence[Sequence[Any]]:
    """From the first row and column that are used. An empty cell is None."""
    with _as_refusal():
        return sheet.to_python(nrows=count, preserve_errors=True, empty_as_none=True)


def _columns(sheet: CalamineSheet, skip: int) -> list[Sequence[Any]]:
    return list(zip(*first_rows(sheet, None)[skip:], strict=True)) or [()] * sheet.width


def _open(content: bytes) -> CalamineWorkbook:
    with _as_refusal():  # Given a path, the library would go by its extension.
        return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with _as_refusal():
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _is_negative(serial: object) -> bool:
    return isinstance(serial, int | float) and serial < 0


def _before_epoch(days: float, epoch: dt.datetime) -> dt.date | dt.timedelta | float:
    """Less than a day is a negative time. What is off the calendar stays a number."""
    if days < (dt.datetime.min - epoch).days:
        return days
    offset = dt.timedelta(milliseconds=round(days * 86_400_000))
    if days > -1:
        return offset
    return epoch + offset if days % 1 else (epoch + offset).date()


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise DataAccessError("a cell is formatted as a duration, but its number is too large for one") from None
    except BaseException as error:
        # A panic in the library is of a class that cannot be imported.
        if isinstance(error, CalamineError | OSError | zipfile.BadZipFile) or type(error).__name__ == "PanicException":
            raise DataAccessError("it is not a workbook, or is damaged or has a password") from None
        raise

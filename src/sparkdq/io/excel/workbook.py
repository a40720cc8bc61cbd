"""A workbook's sheets and their cells, as the library gives them."""

from __future__ import annotations

import datetime as dt
import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sparkdq.exceptions import DataAccessError
from sparkdq.io.excel.serials import before_epoch, without_styles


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
        with _as_refusal():
            unstyled = without_styles(self._content) if timed else None
        if unstyled:
            serials = _columns(_sheet(_open(unstyled.content), sheet.name), skip)
            for n in timed:
                columns[n] = [
                    before_epoch(serial, unstyled.epoch) if type(cell) is dt.time and _is_negative(serial) else cell
                    for cell, serial in zip(columns[n], serials[n], strict=True)
                ]
        return columns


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

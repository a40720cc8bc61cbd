"""Dates before a workbook's epoch. The library gives them as times of day, and without styles as numbers."""

from __future__ import annotations

import datetime as dt
import io
import re
import zipfile
from typing import NamedTuple

_STYLES = ("xl/styles.xml", "xl/styles.bin")
_EPOCHS = {False: dt.datetime(1899, 12, 30), True: dt.datetime(1904, 1, 1)}

# A record of an .xls is its type, its length and its body. These are the styles (XF), and the choice of 1904.
_XLS_STYLES = re.compile(rb"(?:\xe0\x00\x14\x00.{20}){2,}|(?:\xe0\x00\x10\x00.{16}){2,}", re.DOTALL)
_XLS_1904 = b"\x22\x00\x02\x00\x01\x00"


class Unstyled(NamedTuple):
    """A copy of a workbook in which no cell has a number format."""

    content: bytes
    epoch: dt.datetime


def without_styles(content: bytes) -> Unstyled | None:
    """A copy of the workbook without number formats. None if it has none, like an .ods."""
    return _unstyled_archive(content) if content.startswith(b"PK") else _unstyled_xls(content)


def before_epoch(days: float, epoch: dt.datetime) -> dt.date | dt.timedelta | float:
    """A negative serial as a date, as a duration if it is under a day, or as it is if no date is that early."""
    if days < (dt.datetime.min - epoch).days:
        return days
    offset = dt.timedelta(milliseconds=round(days * 86_400_000))
    if days > -1:
        return offset
    return epoch + offset if days % 1 else (epoch + offset).date()


def _unstyled_archive(content: bytes) -> Unstyled | None:
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        kept = [name for name in parts.namelist() if name.lower() not in _STYLES]
        if len(kept) == len(parts.namelist()):
            return None
        with zipfile.ZipFile(copy, "w") as unstyled:
            for name in dict.fromkeys(kept):
                unstyled.writestr(name, parts.read(name))
        settings = parts.read("xl/workbook.xml") if "xl/workbook.xml" in kept else b""
    return Unstyled(copy.getvalue(), _EPOCHS[bool(re.search(rb"date1904=.(1|true)", settings))])


def _unstyled_xls(content: bytes) -> Unstyled | None:
    """An .xls without number formats. Styles are told from cells with the same bytes by coming in a run."""
    if not (first := _XLS_STYLES.search(content)):
        return None
    copy = _XLS_STYLES.sub(_as_general, content)
    return Unstyled(copy, _EPOCHS[_XLS_1904 in content[: first.start()]])


def _as_general(styles: re.Match[bytes]) -> bytes:
    """The same styles with the number format 0, which is the second pair of bytes in each body."""
    records = bytearray(styles[0])
    size = 4 + records[2]
    records[6::size] = records[7::size] = bytes(len(records) // size)
    return bytes(records)

"""What a Parquet footer says that Polars does not pass on: how each value is stored, and the columns' ids."""

from __future__ import annotations

import base64
import io
import os
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import polars as pl

from sparkdq.exceptions import DataAccessError
from sparkdq.io.pyarrow_scan import has_offset_zone
from sparkdq.io.remote.paths import DataPath, RemotePath

Storage = Literal["int96", "uuid", "interval"] | None

_REQUESTS_AT_ONCE = 16
# A schema element of the type INT96 or FIXED_LEN_BYTE_ARRAY. Without one, the schema need not be parsed.
_FIXED_WIDTH_ELEMENT = re.compile(rb"\x15[\x06\x0e](?:\x15[\x80-\xff]*[\x00-\x7f]\x15|\x25)[\x00\x02\x04]\x18")
# A column chunk of the type FIXED_LEN_BYTE_ARRAY that has BYTE_STREAM_SPLIT among its encodings.
_SPLIT_BYTES = re.compile(rb"\x15\x0e\x19[\x15\x25\x35\x45][\x00-\x10]{0,3}\x12")
# What follows the schema: the number of rows, and the list of row groups. No field of the schema has either's type.
_AFTER_SCHEMA = re.compile(rb"\x00\x16([\x80-\xff]*[\x00-\x7f])\x19")
# The numbers of fields and of constants in parquet.thrift.
_SCHEMA, _TYPE, _NAME, _CHILDREN, _CONVERTED_TYPE, _FIELD_ID, _LOGICAL_TYPE = 2, 1, 4, 5, 6, 9, 10
_ROWS, _ROW_GROUPS = 3, 4
_CHUNKS, _CHUNK_METADATA, _PATH, _VALUES, _STATISTICS, _OLD_MAX, _MAX = 1, 3, 3, 5, 12, 1, 5
_TIME, _UNIT, _TIME_MILLIS, _TIME_MICROS = 7, 2, 7, 8
_INT96, _UUID, _INTERVAL = 3, 14, 21


@dataclass(frozen=True)
class Footer:
    content: bytes
    metadata: dict[str, str] | None
    """The writer's keys and values. None if Polars cannot parse the footer."""

    @classmethod
    def read(cls, path: DataPath, name: str) -> Footer:
        """Read a file's footer. `name` is what errors call the file."""
        with path.open("rb", buffering=0) as stream:
            if not (size := stream.seek(0, os.SEEK_END)):
                raise DataAccessError(f"{name} is empty")
            stream.seek(max(size - 8, 0))
            end = stream.read(8)
            length = int.from_bytes(end[:4], "little")
            if end.endswith(b"PARE"):
                raise DataAccessError(f"{name} is encrypted. Decrypt it, and give the frame")
            if not end.endswith(b"PAR1") or length + 12 > size:
                raise damaged(name)
            stream.seek(size - 8 - length)
            content = stream.read(length)
        try:
            return cls(content, pl.read_parquet_metadata(cls(content, None).as_file()))
        except pl.exceptions.PolarsError:
            return cls(content, None)

    @classmethod
    def read_all(cls, paths: Mapping[str, DataPath]) -> Iterator[Footer]:
        """Those of files that are given by their names. A store is asked for several at once."""
        if not any(isinstance(path, RemotePath) for path in paths.values()):
            yield from map(cls.read, paths.values(), paths)
            return
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            yield from pool.map(cls.read, paths.values(), paths)

    def as_file(self) -> io.BytesIO:
        """A file of the footer alone, which has the schema."""
        return io.BytesIO(b"PAR1" + self.content + len(self.content).to_bytes(4, "little") + b"PAR1")

    @cached_property
    def arrow_schema(self) -> bytes:
        """The serialized schema that Arrow's writers add."""
        return base64.b64decode((self.metadata or {}).get("ARROW:schema", ""))

    @property
    def has_offset_zone(self) -> bool:
        return has_offset_zone(self.arrow_schema)

    @property
    def schema_key(self) -> object:
        """Equal for footers with the same schema, and the same keys and values."""
        return self.content[: self._after_schema.start() if self._after_schema else None], str(self.metadata)

    @cached_property
    def storages(self) -> dict[str, list[Storage]]:
        """How each leaf is stored, for the columns that have a leaf of such a kind."""
        if not self._has_fixed_widths:
            return {}
        elements = iter(self._elements[1:])
        columns = {each[_NAME].decode(): list(_storages(each, elements)) for each in elements}
        return {name: leaves for name, leaves in columns.items() if any(leaves)}

    @cached_property
    def rows(self) -> int:
        """The total number of rows that the footer states."""
        return _Thrift(self._after_schema[1]).signed() if self._after_schema else 0

    @property
    def hides_rows(self) -> bool:
        """Whether it gives a total of 0 rows though its row groups have some. Polars would read none."""
        if self.rows:
            return False
        fields = dict(_Thrift(self.content).fields())
        return not fields[_ROWS] and any(group[_ROWS] for group in fields[_ROW_GROUPS])

    @cached_property
    def names_by_id(self) -> dict[int, str]:
        """The names of the columns and nested fields that have an id."""
        return {each[_FIELD_ID]: each[_NAME].decode() for each in self._elements if _FIELD_ID in each}

    def count_values(self, column: str) -> int:
        """How many values all the leaves of a column have, NULLs included."""
        groups = dict(_Thrift(self.content).fields())[_ROW_GROUPS]
        chunks = (chunk.get(_CHUNK_METADATA) for group in groups for chunk in group[_CHUNKS])
        return sum(each[_VALUES] for each in chunks if each and each[_PATH][0] == column.encode())

    def columns_with_end_of_day(self) -> set[str]:
        """Those whose statistics show the time 24:00:00, which Polars reads as NULL."""
        days = [_units_in_a_day(each) for each in self._elements[1:] if not each.get(_CHILDREN)]
        found = set()
        for group in dict(_Thrift(self.content).fields())[_ROW_GROUPS]:
            for day, chunk in zip(days, group[_CHUNKS], strict=False):
                statistics = chunk.get(_CHUNK_METADATA, {}).get(_STATISTICS, {})
                if day and int.from_bytes(statistics.get(_MAX, statistics.get(_OLD_MAX, b"")), "little") >= day:
                    found.add(chunk[_CHUNK_METADATA][_PATH][0].decode())
        return found

    @property
    def has_split_bytes(self) -> bool:
        """Whether values of a fixed width are in an encoding that Polars lacks."""
        return self._has_fixed_widths and bool(_SPLIT_BYTES.search(self.content))

    @cached_property
    def _has_fixed_widths(self) -> bool:
        end = self._after_schema.end() if self._after_schema else len(self.content)
        return bool(_FIXED_WIDTH_ELEMENT.search(self.content, 0, end))

    @cached_property
    def _after_schema(self) -> re.Match[bytes] | None:
        return _AFTER_SCHEMA.search(self.content)

    @cached_property
    def _elements(self) -> list[dict[int, Any]]:
        return next((value for field, value in _Thrift(self.content).fields() if field == _SCHEMA), [])


def damaged(name: str) -> DataAccessError:
    return DataAccessError(f"{name} is not Parquet, or is damaged or cut short")


def _storages(element: dict[int, Any], following: Iterator[dict[int, Any]]) -> Iterator[Storage]:
    if children := element.get(_CHILDREN):
        for _, child in zip(range(children), following, strict=False):
            yield from _storages(child, following)
    elif element.get(_TYPE) == _INT96:
        yield "int96"
    elif _UUID in element.get(_LOGICAL_TYPE, ()):
        yield "uuid"
    else:
        yield "interval" if element.get(_CONVERTED_TYPE) == _INTERVAL else None


def _units_in_a_day(element: dict[int, Any]) -> int | None:
    """How many of a time of day's units make a day. None if the leaf is of another type."""
    old_unit = {_TIME_MILLIS: 1, _TIME_MICROS: 2}.get(element.get(_CONVERTED_TYPE, -1))
    unit = next(iter(element.get(_LOGICAL_TYPE, {}).get(_TIME, {}).get(_UNIT, ())), old_unit)
    return unit and 86_400 * 1000**unit


class _Thrift:
    """Reads as much of Thrift's compact protocol as a Parquet footer uses. Only pyarrow, an extra, would show it."""

    def __init__(self, content: bytes) -> None:
        self._read = io.BytesIO(content).read

    def fields(self) -> Iterator[tuple[int, Any]]:
        field = 0
        while header := self._read(1)[0]:
            field = field + (header >> 4) if header >> 4 else self.signed()
            yield field, self._value(header & 15)

    def _value(self, type: int) -> Any:
        match type:
            case 4 | 5 | 6:
                return self.signed()
            case 8:
                return self._read(self._unsigned())
            case 12:
                return dict(self.fields())
            case 1 | 2:
                return type == 1
            case 3 | 7:
                return self._read(1 if type == 3 else 8)
            case 9 | 10:
                length, items = divmod(self._read(1)[0], 16)
                return [self._value(items) for _ in range(self._unsigned() if length == 15 else length)]
        raise ValueError(f"unknown Thrift type {type}")

    def _unsigned(self) -> int:
        number = shift = 0
        while (byte := self._read(1)[0]) & 128:
            number, shift = number | (byte & 127) << shift, shift + 7
        return number | byte << shift

    def signed(self) -> int:
        number = self._unsigned()
        return (number >> 1) ^ -(number & 1)

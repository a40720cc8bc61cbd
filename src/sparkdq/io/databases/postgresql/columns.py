"""PostgreSQL's columns in Spark's types. The server casts what Arrow would give as raw bytes or get wrong."""

from __future__ import annotations

from decimal import Decimal
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from sparkdq.backends.database.connection import RemoteColumn
from sparkdq.sql import DataType, types

_PLAIN = {
    "bool": types.BOOLEAN,
    "int2": types.SMALLINT,
    "int4": types.INT,
    "int8": types.BIGINT,
    "float4": types.FLOAT,
    "float8": types.DOUBLE,
    "bytea": types.BINARY,
}
_TIMES = {"date": types.DATE, "timestamp": types.TIMESTAMP_NTZ, "timestamptz": types.TIMESTAMP}
_FIRST, _LAST = "'0001-01-01 00:00+00'", "'9999-12-31 00:00+00'"
_UNSIZED = types.decimal(38, 18)
"""Stands in for the type of a plain `numeric` until its values have been examined."""


class NativeColumn(NamedTuple):
    name: str
    sql: str
    kind: str
    """PostgreSQL's name for its type or, for an array, for its elements' type."""
    is_array: bool
    is_composite: bool
    declared: DataType | None
    """The decimal type that it was declared with, if Spark has that."""

    @staticmethod
    def of(field: pa.Field, sql: str) -> NativeColumn:
        kind, is_array = field.metadata[b"POSTGRESQL:type"].decode(), pa.types.is_list(field.type)
        precision, scale = divmod(int(field.metadata.get(b"POSTGRESQL:typmod", -1)) - 4, 1 << 16)
        declared = types.decimal(precision, scale) if 0 <= scale <= precision <= 38 else None
        is_composite = pa.types.is_struct(field.type.value_type if is_array else field.type)
        return NativeColumn(
            field.name, sql, kind.removeprefix("_") if is_array else kind, is_array, is_composite, declared
        )

    @property
    def is_decimal(self) -> bool:
        return self.kind in ("numeric", "money")

    def assumed(self) -> RemoteColumn:
        """The quickest way to read it, which is right unless it has an odd value."""
        tests = self._odd_shapes + self._odd_values
        if self.is_decimal and not self.declared:
            return self.as_decimal(_UNSIZED, self.sql)._replace(odd=f"{self.sql} IS NOT NULL", is_sized=False)
        column = self.as_decimal(self.declared, self.sql) if self.is_decimal and self.declared else self._read(self.sql)
        return column._replace(odd=" OR ".join(tests) if tests and not self.is_composite else None)

    @property
    def _odd_shapes(self) -> list[str]:
        return [f"array_ndims({self.sql}) > 1 OR array_lower({self.sql}, 1) <> 1"] if self.is_array else []

    @property
    def _odd_values(self) -> list[str]:
        odd = ["'NaN'"] if self.is_decimal else ["'infinity'", "'-infinity'"] if self.kind in _TIMES else []
        return [f"{each} = ANY({self.sql})" if self.is_array else f"{self.sql} = {each}" for each in odd]

    @property
    def _altered(self) -> str | None:
        if self.kind == "interval" and not self.is_array:
            return f"date_trunc('month', {self.sql}) <> interval '0'"
        return " OR ".join(self._odd_shapes + ([] if self.is_decimal else self._odd_values)) or None

    def for_any_value(self) -> RemoteColumn:
        """An array has one dimension, a time is finite, and a decimal is its text."""
        value = self.flat
        if self.kind in _TIMES and self.is_array:
            value = f"array_replace(array_replace({value}, 'infinity', {_LAST}), '-infinity', {_FIRST})"
        elif self.kind in _TIMES:
            value = f"CASE {value} WHEN 'infinity' THEN {_LAST} WHEN '-infinity' THEN {_FIRST} ELSE {value} END"
        column = self._read(f"{value}::numeric{self._brackets}" if self.is_decimal else value)
        return column._replace(is_faithful=False, indexed_as=None)

    @property
    def flat(self) -> str:
        if not self.is_array or self.is_composite:
            return self.sql
        return f"(CASE WHEN {self.sql} IS NOT NULL THEN ARRAY(SELECT unnest({self.sql})) END)"

    def as_decimal(self, type: DataType, value: str) -> RemoteColumn:
        return self._column(type, value if self.kind == "numeric" else f"{value}::numeric{self._brackets}")

    def size(self) -> list[str]:
        """Aggregates of a decimal column: its largest magnitude, its most places, and whether any is not finite."""
        value = "_dq_item::numeric" if self.is_array else f"{self.sql}::numeric"
        parts = (f"abs({value})", f"scale({value})", f"(scale({value}) IS NULL AND {value} IS NOT NULL)::int")
        each_row = f"(SELECT max({{}}) FROM unnest({self.sql}) AS _dq_item)" if self.is_array else "{}"
        return [f"max({each_row.format(part)})::text" for part in parts]

    def fitting(self, whole: int, scale: int, is_special: bool) -> DataType | None:
        """The declared decimal type, or else one that fits the values. None for NaN, infinity or over 38 digits."""
        return None if is_special or whole + scale > 38 else self.declared or types.decimal(38, scale)

    def fitting_size(self, largest: str | None, scale: str | None, special: str | None) -> DataType | None:
        """As `fitting`, given the values of `size`."""
        is_special = special == "1"
        whole = 0 if is_special or Decimal(largest or 0) < 1 else Decimal(largest or 0).adjusted() + 1
        return self.fitting(whole, int(scale or 0), is_special)

    def fitting_texts(self, texts: pl.LazyFrame) -> DataType | None:
        """As `fitting`, given the values' texts."""
        text = pl.first().explode() if self.is_array else pl.first()
        found = texts.select(text).select(
            whole=pl.first().str.extract(r"^-?0*([0-9]*)").str.len_bytes().max().fill_null(0),
            scale=pl.first().str.extract(r"\.([0-9]*)").str.len_bytes().max().fill_null(0),
            special=pl.first().str.contains("N|I").any(),
        )
        return self.fitting(*found.collect(engine="streaming").row(0))

    @property
    def _brackets(self) -> str:
        return "[]" if self.is_array else ""

    def _column(self, type: DataType, sql: str) -> RemoteColumn:
        return RemoteColumn(self.name, types.array(type) if self.is_array else type, sql, altered=self._altered)

    def _read(self, value: str) -> RemoteColumn:
        if type := _PLAIN.get(self.kind) or _TIMES.get(self.kind):
            return self._column(type, value)
        if self.kind == "oid":
            return self._column(types.BIGINT, f"{value}::bigint{self._brackets}")
        if self.kind == "interval" and not self.is_array:
            months = f"extract(year FROM {value}) * 12 + extract(month FROM {value})"
            rest = f"extract(epoch FROM {value} - date_trunc('month', {value}))"
            micros = f"((({months}) * 30 * 86400 + {rest}) * 1000000)::bigint"
            return self._column(types.interval("day", "second"), micros)
        if self.is_composite:
            return RemoteColumn(self.name, types.STRING, f"to_jsonb({value})::text", is_faithful=False)
        # A cast of an address would add /32.
        text = f"abbrev({value})" if self.kind == "inet" and not self.is_array else f"{value}::text{self._brackets}"
        # The column's own collation may take different texts for equal. The database's never does.
        column = self._column(types.STRING, f'({text} COLLATE "default")')
        indexed_as = {"varchar": "text", "text": "text", "bpchar": "bpchar", "uuid": "uuid"}.get(self.kind)
        return column._replace(is_faithful=bool(indexed_as), indexed_as=None if self.is_array else indexed_as)

"""A table of a database, as a dataset of a run."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, Self

import polars as pl

from sparkdq.backends.database.connection import RemoteColumn, RemoteTable, native_name
from sparkdq.backends.polars.deferred import deferred
from sparkdq.backends.polars.stored import PolarsStored
from sparkdq.backends.polars.types import to_polars
from sparkdq.backends.sql.common.dialect import quoted
from sparkdq.backends.stored import Dataset
from sparkdq.optimize.rewrite import Constraints
from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.expression import column, find

IN_NANOSECONDS = types.other("timestamp_ns")


def dtype_of(type: DataType) -> pl.DataType:
    return pl.Datetime("ns") if type == IN_NANOSECONDS else to_polars(type)


def without_rows(table: RemoteTable) -> pl.LazyFrame:
    return pl.LazyFrame(schema={each.name: dtype_of(shown_type(each)) for each in table.columns})


def shown_type(described: RemoteColumn) -> DataType:
    return IN_NANOSECONDS if described.nanoseconds else described.type


def in_own_types(rows: pl.LazyFrame, columns: Mapping[str, DataType]) -> pl.LazyFrame:
    """Fetched rows, in the embedded engine's types."""
    return rows.with_columns(
        pl.lit(None).alias(name) if type.kind == "void" else pl.col(name).cast(dtype_of(type))
        for name, type in columns.items()
    )


def _download(table: RemoteTable, fields: Mapping[str, tuple[str, DataType]]) -> pl.LazyFrame:
    exported = (f"{table.database.dialect.exported(*field)} AS {quoted(name)}" for name, field in fields.items())
    rows = table.database.download(f"SELECT {', '.join(exported)} FROM {table.source}")
    return in_own_types(rows, {name: type for name, (_, type) in fields.items()})


class RemoteStored(PolarsStored):
    """Plans fetch what they need of it. Its `frame` has every row and column, and fetches them when it first runs."""

    def __init__(self, dataset: Dataset, table: RemoteTable) -> None:
        super().__init__(dataset, dataset.frame)
        self.table: RemoteTable | None = table
        self.fields: dict[str, tuple[str, DataType]] = {}
        """The SQL and the type of each column that a plan may read."""
        self.described = dict(zip(self.aliases, table.columns, strict=True))
        self.index_keys: dict[str, Expr] = {}
        """For a column of text: the same column in its own type."""
        for index, (alias, each) in enumerate(self.described.items()):
            self.fields[alias] = each.sql, each.type
            if each.nanoseconds:
                micros, rest = find([self.column(index)], "column")
                self.fields[alias] = each.nanoseconds[0], IN_NANOSECONDS
                self.fields |= {micros.value: (each.sql, each.type), rest.value: (each.nanoseconds[1], rest.type)}
            if each.indexed_as:
                own = self.index_keys[alias] = column(native_name(index), types.other(each.indexed_as))
                self.fields[own.value] = own.value, own.type
        self.unverified = {alias for alias, each in self.described.items() if each.odd}
        """The columns that may hold odd values, for all that is known."""
        schema = self.frame.collect_schema()
        self.frame = deferred(schema, partial(_download, table, {name: self.fields[name] for name in schema}))

    @property
    def constraints(self) -> Constraints:
        """The table's, but for the keys in which our equality is not the database's."""
        declared = self.table.constraints if self.table else Constraints()
        faithful = {each.name for each in self.described.values() if each.is_faithful}
        return Constraints(
            declared.required,
            [key for key in declared.keys if faithful.issuperset(key)],
            [key for key in declared.foreign_keys if faithful.issuperset(key.columns)],
        )

    def has_odd_value(self, names: Collection[str]) -> str:
        """The SQL of a test of these columns."""
        return f"({' OR '.join(each.odd for name, each in self.described.items() if name in names and each.odd)})"

    def on_copy(self, frame: Any) -> Self:
        stored = super().on_copy(frame)
        stored.table = None
        return stored

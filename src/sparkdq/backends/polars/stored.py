"""How the embedded engine holds its input, and gives rows back in the kind of frame that came in."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from polars.datatypes import DataTypeClass

from sparkdq.backends.polars.snapshots import snapshot_of
from sparkdq.backends.polars.types import from_polars, normalize
from sparkdq.backends.stored import Dataset, Stored
from sparkdq.plan.queries import Layout, View
from sparkdq.snapshot import Snapshot
from sparkdq.sql import Expr
from sparkdq.sql.expression import column
from sparkdq.sql.schema import RESERVED_PREFIX
from sparkdq.sql.types import DOUBLE

# Polars takes these names for selectors.
_SELECTOR = re.compile(r"\*|\^.*\$", re.DOTALL)


class PolarsStored(Stored):
    """Checks read a column in the dtype of its Spark type. The column itself passes through untouched."""

    frame: pl.LazyFrame

    def __init__(self, dataset: Dataset, rows: pl.LazyFrame | pl.DataFrame, names: Sequence[str] | None = None) -> None:
        self.rows = rows
        schema = rows.collect_schema()
        super().__init__(dataset, schema.names() if names is None else names)
        renamed = {
            name: f"_dq_column_{index}"
            for index, name in enumerate(schema)
            if name.lower().startswith(RESERVED_PREFIX) or _SELECTOR.fullmatch(name)
        }
        self.aliases = [renamed.get(name, name) for name in schema]
        self._columns, converted = [], {}
        for index, (alias, dtype) in enumerate(zip(self.aliases, schema.dtypes(), strict=True)):
            value, rest = normalize(pl.col(alias), dtype)
            if value is not None:
                converted[alias := f"_dq_read_{index}"] = value
            read = column(alias, from_polars(dtype))
            if rest is not None:
                converted[f"_dq_rest_{index}"] = rest
                read = Expr("precise", [read, column(f"_dq_rest_{index}", DOUBLE)], read.type)
            self._columns.append(read)
        self.frame = rows.lazy().rename(renamed).with_columns(**converted) if renamed or converted else rows.lazy()
        # Polars has just read the files' footers for the schema, and keeps them.
        _ = self.snapshot

    def column(self, index: int) -> Expr:
        return self._columns[index]

    def _take_snapshot(self) -> Snapshot:
        frame = self.dataset.frame
        return snapshot_of(frame) if isinstance(frame, pl.LazyFrame) else Snapshot()

    def restore(self, rows: pl.LazyFrame, view: View, added: Mapping[str, pl.Expr]) -> Any:
        """A view, in the kind of frame that came in."""
        shown = self.export(rows, self.outputs(view, replaced=added), added)
        return shown.collect() if isinstance(self.rows, pl.DataFrame) else shown

    def export(self, rows: pl.LazyFrame, layout: Layout, added: Mapping[str, pl.Expr]) -> pl.LazyFrame:
        """The input's columns, and then the added ones."""
        extra = {f"_dq_added_{index}": value for index, value in enumerate(added.values())}
        names = {self.aliases[index]: name for index, name in layout}
        names.update(zip(extra, added, strict=True))
        return rows.with_columns(**extra).select(*names).rename(names)

    def with_copied_text(self, rows: pl.LazyFrame, layout: Layout) -> pl.LazyFrame:
        """The rows with copies of their text. Otherwise each row that a writer buffers keeps its whole batch alive."""
        if isinstance(self.rows, pl.DataFrame):
            return rows
        schema, names = self.frame.collect_schema(), (self.aliases[index] for index, _ in layout)
        return rows.with_columns(_copied(pl.col(name), schema[name]).alias(name) for name in names)


def _copied(value: pl.Expr, dtype: pl.DataType | DataTypeClass) -> pl.Expr:
    match dtype:
        case pl.String() | pl.Binary():
            return value + pl.lit("" if dtype == pl.String else b"")
        case pl.List():
            return value.list.eval(_copied(pl.element(), dtype.inner))
        case pl.Struct() if not any(_SELECTOR.fullmatch(each.name) for each in dtype.fields):
            return value.struct.with_fields(_copied(pl.field(each.name), each.dtype) for each in dtype.fields)
    return value

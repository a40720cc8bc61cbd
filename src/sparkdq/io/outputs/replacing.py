"""The rows of an output that a load takes the place of."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from sparkdq.backends.polars.types import type_name
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.tables import Types
from sparkdq.io.partitions import cast_partition_values
from sparkdq.plan.queries import HELD


@dataclass(frozen=True, eq=False)
class Partitions:
    """Some values of some columns. NULL is never among them, so a row with a NULL there is in no partition."""

    values: pl.DataFrame
    """A row for each partition: as text, until `typed` fits them to an output."""
    are_named: bool = True
    """Whether the input's folders name them. If not, a single row with a wrong value adds one."""

    @staticmethod
    def held(mark: str) -> Partitions:
        """The failed rows of a delivery whose passed rows were held back."""
        return Partitions(pl.DataFrame({HELD: [mark]}))

    def typed(self, types: Types) -> Partitions:
        """Under an output's names and in its types. A value that does not fit is one that it has no row of."""
        names, columns = {name.lower(): name for name in types}, []
        for texts in self.values:
            if (name := names.get(texts.name.lower())) is None:
                raise DataAccessError(f'it has no column "{texts.name}", by which to tell the partitions to replace')
            if not (types[name].is_integer() or types[name] in (pl.String, pl.Date, pl.Boolean)):
                raise DataAccessError(
                    f'it holds "{name}" as {type_name(types[name])}, and a partition to replace must be text, an '
                    "integer, a date or a boolean"
                )
            columns.append(cast_partition_values(texts, types[name]).alias(name))
        return Partitions(pl.DataFrame(columns).drop_nulls().unique(maintain_order=True), self.are_named)

    @property
    def holds_row(self) -> pl.Expr:
        """True of the rows in these partitions, and false of all others."""
        tests = [pl.selectors.by_name(each.name).as_expr().is_in(each.implode()) for each in self.values]
        if self.values.width > 1:
            tests.append(pl.struct(pl.selectors.by_name(self.values.columns)).is_in(self.values.to_struct().implode()))
        return pl.all_horizontal(tests).fill_null(False)

    def any_in(self, rows: pl.LazyFrame) -> bool:
        return _has_rows(rows.filter(self.holds_row))

    def any_outside(self, rows: pl.LazyFrame) -> bool:
        return _has_rows(rows.filter(~self.holds_row))

    def missing_from(self, rows: pl.LazyFrame) -> Partitions:
        """Those in which none of these rows is."""
        found = rows.select(pl.selectors.by_name(self.values.columns)).unique().collect(engine="streaming")
        return Partitions(self.values.join(found, on=self.values.columns, how="anti"))

    @property
    def keys(self) -> str:
        """For a message, which shows no value as it may be sensitive."""
        return " and ".join(f'"{name}"' for name in self.values.columns)


def _has_rows(rows: pl.LazyFrame) -> bool:
    return bool(rows.select(pl.len()).collect(engine="streaming").item())

"""What a check sees of the data: names and types, and never a row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sparkdq.exceptions import (
    InvalidSQLExpressionError,
    MissingColumnError,
    MissingReferenceDatasetError,
    UnsupportedExpressionError,
    did_you_mean,
)
from sparkdq.plan.passes import subquery
from sparkdq.plan.relations import Relation, Scan
from sparkdq.plan.staging import group, narrow, unmatched
from sparkdq.sql import DataType, Expr, logic, sql
from sparkdq.sql.binder import only_where
from sparkdq.sql.coercion import cast, coerce
from sparkdq.sql.expression import FALSE, TRUE, find, null, replace, walk
from sparkdq.sql.functions import windows
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.functions.keys import as_key, matching_keys
from sparkdq.sql.schema import Schema
from sparkdq.sql.scope import Scope, is_foreign_window
from sparkdq.sql.types import BOOLEAN, STRING


@dataclass(frozen=True)
class Catalog:
    """What all the checks of a run are bound against."""

    schemas: Mapping[str | None, Schema]
    now: Expr
    judge: Callable[[str | None, Expr], DataType] | None
    """Gives the type of SQL that only Spark understands."""


class Table:
    """One check's view of one dataset."""

    def __init__(self, catalog: Catalog, dataset: str | None = None, where: str | None = None) -> None:
        self._catalog, self._dataset = catalog, dataset
        self.schema = catalog.schemas[dataset]
        self.now = catalog.now
        self._names = Scope(self.schema, self.now, catalog.judge and partial(catalog.judge, dataset))
        self._references: dict[str, Table] = {}
        self.scope = TRUE
        """True on the rows that the check sees, and false on the others."""
        if where is not None:
            condition = self.sql(where)
            condition = FALSE if self._names.missing else coerce(condition, BOOLEAN)
            self.require_row_level(condition)
            # A row that the filter cannot read is seen, so that it can be failed.
            self.scope = logic.any_of([logic.is_true(condition), self.unreadable([condition])])
        self._filtered_by = dict(self._names.used)
        self._names.forget_use()

    def column(self, name: str) -> Expr:
        return self._names.column(name)

    def key(self, name: str) -> Expr:
        """A column in a form that can be grouped by, in which stray text is a value like any other."""
        value = self.column(name)
        if value in self.schema.unreadable:
            return sql("coalesce(:read, :text)", read=cast(value.args[0], STRING), text=logic.original(value))
        return as_key(value)

    def broken_record(self) -> Expr:
        """The line and text of a record that could not be split into the columns. NULL on the other rows."""
        record = self.schema.broken_record
        return null(STRING) if record is None else self._names.used.setdefault("record", record)

    def sql(self, text: str) -> Expr:
        """One Spark SQL expression over this table's columns."""
        return self.windowed(self._names.expression(text))

    def windowed(self, value: Expr) -> Expr:
        """The value, with the rows that the check does not see kept out of its windows. `sql` does this itself."""
        if self.scope is not TRUE and any(map(is_foreign_window, walk([value]))):
            raise UnsupportedExpressionError(
                '"where" cannot keep rows out of a window in SQL that Spark runs as written. '
                'Use supported functions only, or drop "where" and put its condition in PARTITION BY.'
            )
        return windows.among(value, self.scope)

    def any_value(self, name: str, condition: Callable[[Expr], Expr]) -> Expr:
        """Whether the condition, which is never NULL, is true of a column's value."""
        return condition(self.column(name))

    def reference(self, name: str) -> Table:
        if name not in self._catalog.schemas:
            hint = did_you_mean(name, filter(None, self._catalog.schemas))
            raise MissingReferenceDatasetError(f'the reference dataset "{name}" was not given.{hint}')
        return self._references.setdefault(name, Table(self._catalog, name))

    @property
    def rows(self) -> Relation:
        """The rows that the check sees."""
        return narrow(Scan(self._dataset), self.scope)

    def measure(self, value: Expr) -> Expr:
        """A measure of the rows that the check sees, in the shared pass wherever it can be."""
        if self._dataset is not None or (value.ops & {"foreign", "native"} and self.scope is not TRUE):
            # There is no telling how an aggregate that is not ours treats NULL, so it gets filtered rows.
            return subquery(self.rows, replace([value], {self.scope: TRUE})[0])
        return only_where(value, self.scope)

    def count_distinct(self, key: Expr) -> Expr:
        """The number of distinct values, NULL aside."""
        rows, (distinct,) = group(self.rows, [key])
        return subquery(rows, sql("count(:key)", key=distinct))

    def count_repeated(self, keys: Sequence[Expr], *, with_nulls: bool) -> Expr:
        """The number of distinct keys that more than one row has."""
        rows, (*distinct, size) = group(self.rows, keys, [ROW_COUNT], mostly_unique=True)
        counted = TRUE if with_nulls else logic.all_of(map(logic.is_not_null, distinct))
        return subquery(rows, sql("count_if(:size > 1 AND :counted)", size=size, counted=counted))

    def count_absent(self, values: Sequence[Expr], reference: Table, keys: Sequence[Expr], among: Expr) -> Expr:
        """The number of rows, of those where `among` is true, whose values are not keys of the reference."""
        ours, theirs = zip(*map(matching_keys, values, keys), strict=True)
        return subquery(unmatched(narrow(self.rows, among), ours, reference.rows, theirs), ROW_COUNT)

    def unreadable(self, expressions: Iterable[Expr]) -> Expr:
        """True where the expressions read a text file's value as a type that it is not."""
        typed = find(expressions, "parsed")
        return logic.any_of(self.schema.unreadable[value] for value in typed if value in self.schema.unreadable)

    @property
    def used(self) -> Mapping[str, Expr]:
        """The columns that the check reads, its filter's last."""
        return {**self.judged, **self._filtered_by}

    @property
    def judged(self) -> Mapping[str, Expr]:
        """The columns that the check's own rule reads."""
        return self._names.used

    def require_row_level(self, value: Expr) -> None:
        if "aggregate" in value.ops:
            raise InvalidSQLExpressionError("an aggregate has no value for one row. Give it a window: OVER ().")

    def raise_if_missing(self) -> None:
        if self._names.missing:
            raise MissingColumnError(list(self._names.missing), self.schema.paths())
        for name, reference in self._references.items():
            try:
                reference.raise_if_missing()
            except MissingColumnError as error:
                error.within(f'in the reference "{name}"')
                raise

"""What a check sees of the data: names and types, and never a row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sparkdq.exceptions import (
    InvalidSQLExpressionError,
    MissingColumnError,
    MissingReferenceDatasetError,
    did_you_mean,
)
from sparkdq.plan.relations import Scan
from sparkdq.plan.staging import Lookup, group, narrow
from sparkdq.sql import DataType, Expr, logic, sql
from sparkdq.sql.coercion import cast, coerce
from sparkdq.sql.expression import FALSE, TRUE, find, null
from sparkdq.sql.functions.keys import as_key, matching_keys
from sparkdq.sql.schema import Schema
from sparkdq.sql.scope import Scope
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

    def forms(self, value: Expr) -> tuple[Expr, ...]:
        """The keys to group by so that a column can still be read in any way: as its type, or as text."""
        return tuple(dict.fromkeys([value, logic.original(value)]))

    def broken_record(self) -> Expr:
        """The line and text of a record that could not be split into the columns. NULL on the other rows."""
        record = self.schema.broken_record
        return null(STRING) if record is None else self._names.used.setdefault("record", record)

    def sql(self, text: str) -> Expr:
        """One Spark SQL expression over this table's columns."""
        return self._names.expression(text)

    def any_value(self, name: str, condition: Callable[[Expr], Expr]) -> Expr:
        """Whether the condition, which is never NULL, is true of a column's value."""
        return condition(self.column(name))

    def reference(self, name: str) -> Table:
        if name not in self._catalog.schemas:
            hint = did_you_mean(name, filter(None, self._catalog.schemas))
            raise MissingReferenceDatasetError(f'the reference dataset "{name}" was not given.{hint}')
        return self._references.setdefault(name, Table(self._catalog, name))

    def contains(self, keys: Sequence[Expr], values: Sequence[Expr]) -> Expr:
        """Whether a row of this table has another table's `values` in its `keys`. Never NULL."""
        ours, theirs = zip(*map(matching_keys, keys, values), strict=True)
        rows, distinct = group(narrow(Scan(self._dataset), self.scope), ours)
        return logic.is_not_null(Lookup(rows, distinct).of(distinct[0], theirs))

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

"""What a check sees of the data: names and types, and never a row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from sparkdq.exceptions import (
    MissingColumnError,
    MissingReferenceDatasetError,
    RuntimeCheckConfigurationError,
    UnsupportedExpressionError,
    did_you_mean,
    errors_within,
)
from sparkdq.plan.ambiguity import as_written, refuse_ambiguous
from sparkdq.plan.derivation import Derivation
from sparkdq.plan.past import Past
from sparkdq.plan.queries import SOURCE
from sparkdq.plan.relations import Relation, Scan
from sparkdq.plan.staging import narrow
from sparkdq.sql import DataType, Expr, logic
from sparkdq.sql.coercion import cast, coerce
from sparkdq.sql.expression import FALSE, TRUE, find, null, walk
from sparkdq.sql.functions import windows
from sparkdq.sql.functions.keys import as_identifier, as_key, or_stray
from sparkdq.sql.functions.lambdas import any_element
from sparkdq.sql.schema import Schema, member
from sparkdq.sql.scope import Scope, is_foreign_window, require_row_level
from sparkdq.sql.types import BOOLEAN, STRING

PASSED_REFERENCE = "passed"
"""The name under which checks read a load's target."""
EVERY = "[*]"


class RowFiles(NamedTuple):
    """Each row's file, for data that was read from files."""

    path: Callable[[], Expr]
    within_folder: Expr | None
    """Its path below the folder that all the files share. None if there is one file."""


@dataclass(frozen=True)
class Catalog:
    """What all the checks of a run are bound against."""

    schemas: Mapping[str | None, Schema]
    now: Expr
    infer_native_type: Callable[[str | None, Expr], DataType] | None
    """Gives the type of SQL that only Spark understands."""
    derive: Callable[[Derivation], Schema]
    """Adds a query's result to the run's datasets, under the derivation's name. It reads no row."""
    files: RowFiles | None = None


class Table:
    """One check's view of one dataset."""

    def __init__(
        self,
        catalog: Catalog,
        dataset: str | None = None,
        where: str | None = None,
        group_by: Sequence[str] = (),
        past: Callable[[], Past] | None = None,
        sees_unreadable: bool = True,
    ) -> None:
        self._catalog, self._dataset, self._where = catalog, dataset, where
        self._past = past
        self.schema = catalog.schemas[dataset]
        infer = catalog.infer_native_type
        self._names = Scope(self.schema, catalog.now, infer and partial(infer, dataset))
        self.references: dict[str, Table] = {}
        """The other datasets that the check reads."""
        self.is_bound_to_run = False
        """Whether the check has derived a dataset or read a file's path, which only this run has."""
        self.misread = FALSE
        """True on the rows where an implicit cast of text to a number or a time fails, in the SQL bound so far."""
        self.misread_in_match = FALSE
        """As `misread`, for SQL over a row and its match."""
        self.scope = TRUE
        """True on the rows that the check sees, and false on the others."""
        if where is not None:
            self._names.hidden = {SOURCE: self._row_file} if catalog.files and dataset is None else {}
            condition = self.sql(where)
            self._names.hidden = {}
            condition = FALSE if self._names.missing else coerce(condition, BOOLEAN)
            require_row_level(condition)
            is_met, is_unreadable = logic.is_true(condition), logic.any_of([self.unreadable([condition]), self.misread])
            # A row that the filter cannot read is seen, so that it can be failed, unless it could vouch for another.
            self.scope = (
                logic.any_of([is_met, is_unreadable])
                if sees_unreadable
                else logic.all_of([is_met, logic.negate(is_unreadable)])
            )
        self._filtered_by = dict(self._names.used)
        self._names.forget_use()
        keys = {logic.typed(self.key(name)): name for name in reversed(group_by)}
        self.groups, self.group_by = list(keys)[::-1], list(keys.values())[::-1]
        """The keys and the names of the groups that are checked one by one."""
        self.other_groups: tuple[Relation, tuple[Expr, ...]] | None = None
        """The groups of a reference or of earlier runs, which are checked even where the data has no row of theirs."""

    def _row_file(self) -> Expr:
        assert self._catalog.files is not None
        self.is_bound_to_run = True
        return self._catalog.files.path()

    def ungrouped(self) -> Table:
        """The same rows, to be checked as a whole."""
        return Table(self._catalog, self._dataset, self._where, past=self._past)

    @property
    def dataset(self) -> str | None:
        """The name of the reference that this is. None for the data under test."""
        return self._dataset

    @property
    def reference_names(self) -> tuple[str, ...]:
        return tuple(filter(None, self._catalog.schemas))

    @property
    def is_on_spark(self) -> bool:
        return self._catalog.infer_native_type is not None

    @property
    def now(self) -> Expr:
        return self._names.now()

    @property
    def reads_clock(self) -> bool:
        return self._names.reads_clock or any(each.reads_clock for each in self.references.values())

    @property
    def past(self) -> Past | None:
        """What this check has recorded in earlier runs. None if the run has no history."""
        return self._past() if self._past else None

    @property
    def rows(self) -> Relation:
        """The rows that the check sees."""
        return narrow(Scan(self._dataset), self.scope)

    def column(self, name: str) -> Expr:
        if self._is_array_path(name):
            raise RuntimeCheckConfigurationError(
                f'"{name}" is an array path, which only a check on single values takes.'
            )
        return self._names.column(name)

    def key(self, name: str) -> Expr:
        """A column in a form that can be grouped by, in which stray text is a value like any other."""
        value = as_written(self.column(name))
        if not logic.has_strays(value):
            return as_key(value)
        typed = logic.typed(value)
        return or_stray(typed if typed.op == "precise" else cast(typed, STRING), value)

    def identifier(self, name: str) -> Expr:
        """A column as an identifier, for matching and counting only: no report shows this form."""
        return as_identifier(as_written(self.column(name)))

    def any_value(self, name: str, condition: Callable[[Expr], Expr]) -> Expr:
        """Whether the condition, which is never NULL, is true of a column's value, or of any in `items[*].price`."""
        if not self._is_array_path(name):
            return condition(self.column(name))
        read = self.schema.ambiguous_paths.get(name.lower(), lambda value: value)

        def below(value: Expr, steps: Sequence[str]) -> Expr:
            fields, *deeper = steps
            for field in filter(None, fields.split(".")):
                if (found := member(value, field)) is None:
                    self._names.missing[name] = None
                value = null() if found is None else found
            if deeper and value.type.kind not in ("array", "void"):
                raise RuntimeCheckConfigurationError(
                    f'in "{name}", {EVERY} follows {value.type}, which is not an array.'
                )
            return any_element(value, lambda element: below(element, deeper)) if deeper else condition(read(value))

        first, *rest = name.split(EVERY)
        return below(self.column(first), ["", *rest])

    def _is_array_path(self, name: str) -> bool:
        return EVERY in name and self.schema.find(name) is None

    def broken_record(self) -> Expr:
        """The line and text of a record that could not be split into the columns. NULL on the other rows."""
        record = self.schema.broken_record
        return null(STRING) if record is None else self._names.used.setdefault("record", record)

    def sql(self, text: str, match: str | None = None) -> Expr:
        """One Spark SQL expression over this table's columns, and over those of a row of the reference `match`."""
        if match is not None:
            self._names.match = (match, self.reference(match).schema)
        value = self.windowed(self._names.expression(text))
        misread = self.windowed(self._names.misread)
        if match is None:
            self.misread = logic.any_of([self.misread, misread])
        else:
            self.misread_in_match = misread
        return value

    def windowed(self, value: Expr) -> Expr:
        """The value, with the rows that the check does not see kept out of its windows. `sql` does this itself."""
        if self.scope is not TRUE and any(map(is_foreign_window, walk([value]))):
            raise UnsupportedExpressionError(
                '"where" cannot keep rows out of a window in SQL that Spark runs as written. '
                'Use supported functions only, or drop "where" and put its condition in PARTITION BY.'
            )
        return windows.among(value, self.scope)

    def reference_or_itself(self, name: str) -> Table:
        """The reference of that name or, if the run has none, all the rows of this table."""
        if name in self._catalog.schemas:
            return self.reference(name)
        return self.references.setdefault(name, Table(self._catalog, self._dataset))

    def reference(self, name: str, where: str | None = None, *, filtered: bool = False, vouches: bool = False) -> Table:
        """Another dataset.

        Args:
            name: Its name in the run.
            where: SQL over its columns, which picks the rows that count.
            filtered: Whether, without `where`, the check's own filter applies, provided that it has the columns.
            vouches: Whether a match there lets a row pass. A row that `where` cannot read then does not count.
        """
        if name not in self._catalog.schemas:
            hint = did_you_mean(name, self.reference_names)
            hint = " It is a load's target: give --passed, or call sparkdq.load." if name == PASSED_REFERENCE else hint
            raise MissingReferenceDatasetError(f'the reference dataset "{name}" was not given.{hint}')
        if name not in self.references:
            schema = self._catalog.schemas[name]
            filtered &= all(schema.resolve(each.split(".")) is not None for each in self._filtered_by)
            where = where or (self._where if filtered else None)
            with errors_within(f'in the reference "{name}"'):
                self.references[name] = Table(self._catalog, name, where, sees_unreadable=not vouches)
        return self.references[name]

    def derived(self, derivation: Derivation) -> Table:
        """The result of a query in the engine's own SQL."""
        self.is_bound_to_run = True
        schemas = {**self._catalog.schemas, derivation.name: self._catalog.derive(derivation)}
        return Table(replace(self._catalog, schemas=schemas), derivation.name)

    def unreadable(self, expressions: Iterable[Expr]) -> Expr:
        """True where the expressions read a text file's value as a type that it is not. Refuses an ambiguous one."""
        expressions = list(expressions)
        if any(schema.ambiguous or schema.ambiguous_paths for schema in self._catalog.schemas.values()):
            refuse_ambiguous(expressions)
        typed = find(expressions, "parsed")
        return logic.any_of(self.schema.unreadable[value] for value in typed if value in self.schema.unreadable)

    def failing(self, fails: Expr) -> Expr:
        """True on the rows in scope that fail a row check, or hold a value that it cannot read."""
        failing = logic.all_of([self.scope, logic.any_of([fails, self.unreadable([fails, self.scope]), self.misread])])
        require_row_level(failing)
        return failing

    @property
    def used(self) -> Mapping[str, Expr]:
        """The columns that the check reads, its filter's last."""
        return {**self.checked, **self._filtered_by}

    @property
    def checked(self) -> Mapping[str, Expr]:
        """The columns that the check's own rule reads."""
        return self._names.used

    @property
    def checked_anywhere(self) -> list[Expr]:
        """The columns that the check's own rule reads, in the data and in its references."""
        return [value for table in (self, *self.references.values()) for value in table.checked.values()]

    def raise_if_sql_is_mistaken(self) -> None:
        """Raise for SQL that is valid, but almost surely not what its author meant."""
        for table in (self, *self.references.values()):
            if table._names.slips:
                raise table._names.slips[0]

    def raise_if_missing(self) -> None:
        if self._names.missing:
            matched = self._names.match
            paths = [f"{matched[0]}.{path}" for path in matched[1].paths()] if matched else []
            raise MissingColumnError(list(self._names.missing), [*self.schema.paths(), *paths])
        for name, reference in self.references.items():
            with errors_within(f'in the reference "{name}"'):
                reference.raise_if_missing()

"""What the translator of a generic test takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from sparkdq.management.scalars import read_number
from sparkdq.management.translation import sql
from sparkdq.management.translation.dbt.jinja import Relation, Scope
from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.model import UntranslatableError

REQUIRED: Any = object()


class Translation(NamedTuple):
    """A test's entries, and how they relate to the number that dbt calls its `failures`.

    `Translation(entries)` alone is for a number that no entry counts, such as one of groups. A threshold is then
    refused. The test's config, such as `severity` and `where`, is applied later.
    """

    entries: Sequence[Entry]
    """They all pass exactly when there is no failure."""
    allowing: Callable[[int], Sequence[Entry]] | None = None
    """Gives entries that pass up to so many failures, from 1."""


def failing_rows(entry: Entry) -> Translation:
    """For a test that counts the rows that this row check fails, or that this query returns."""
    return Translation([entry], lambda count: [entry.with_options(tolerance=count)])


def one_row(*entries: Entry) -> Translation:
    """For a test that gives a single failure at most, as one of an aggregate does."""
    return Translation(entries, lambda count: [])


@dataclass
class GenericTest:
    """One use of a test. Each method refuses what is missing or of the wrong kind."""

    table: str
    arguments: Mapping[str, Any]
    """As written, with `column_name` if it stands under a column. One that is never read makes it untranslatable."""
    scope: Scope
    dialect: str | None
    is_filtered: bool = False
    """Whether its config has a `where`, which filters its own table and no other."""
    read: set[str] = field(default_factory=set)

    def get(self, name: str, default: Any = REQUIRED) -> Any:
        """An argument with its Jinja worked out. A date is its ISO text, and a null is as good as none."""
        self.read.add(name)
        value = self.scope.value(self.arguments.get(name))
        if value is None and default is REQUIRED:
            raise UntranslatableError(f'it needs "{name}"')
        return default if value is None else value

    def parts(self, name: str) -> list[Any]:
        """An argument that is part of a query, as its pieces of text and the tables between them."""
        self.get(name)
        parts = self.scope.parts(str(self.arguments[name]))
        for table in (part.name for part in parts if isinstance(part, Relation)):
            self.other(table)
        return parts

    def flag(self, name: str, default: bool) -> bool:
        if (value := self.get(name, default)) not in (True, False):
            raise UntranslatableError(f'"{name}" must be true or false')
        return bool(value)

    def number(self, name: str, default: Any = REQUIRED) -> Any:
        value = self.get(name, default)
        if value is not default and (value := as_number(value)) is None:
            raise UntranslatableError(f'"{name}" must be a number')
        return value

    def items(self, name: str, default: Any = REQUIRED) -> list[Any]:
        if not isinstance(value := self.get(name, default), list | tuple):
            raise UntranslatableError(f'"{name}" must be a list')
        return list(value)

    def relation(self, name: str) -> str:
        """The table that an argument names with `ref` or `source`."""
        if not isinstance(value := self.get(name), Relation):
            raise UntranslatableError(f'"{name}" must be a ref() or a source()')
        return value.name

    @property
    def column(self) -> str:
        """The name of its column. dbt also takes an expression there, for which see `column_sql`."""
        return self.name_of(self.get("column_name"))

    @property
    def has_plain_column(self) -> bool:
        return self.is_column(self.get("column_name"))

    @property
    def column_sql(self) -> str:
        """Its column or expression as Spark SQL, fit to stand beside an operator."""
        text = self.sql(self.get("column_name"))
        return text if self.has_plain_column else f"({text})"

    def columns(self, name: str, default: Any = REQUIRED) -> list[str]:
        return [self.name_of(each) for each in self.items(name, default)]

    def is_column(self, written: object) -> bool:
        return sql.column_name(str(written), self.dialect) is not None

    def name_of(self, written: object) -> str:
        if (name := sql.column_name(str(written), self.dialect)) is None:
            raise UntranslatableError(f'"{written}" is an expression, where only a column can be translated')
        return name

    def sql(self, written: object) -> str:
        """A value that dbt would put into its SQL as it stands, as a Spark SQL expression."""
        return sql.expression(str(written), self.dialect, table=self.table)

    def other(self, table: str) -> str:
        """What a query calls a table that an argument names."""
        if table == self.table and self.is_filtered:
            raise UntranslatableError('it reads its own table both with and without its "where"')
        return "data" if table == self.table else str(Relation(table))

    def query(self, written: str) -> str:
        """A SELECT in the warehouse's SQL, for `query-check`. It calls the test's table `data`."""
        return sql.query(written, self.dialect)


Translator = Callable[[GenericTest], Translation]


def quoted(name: str, dialect: str | None) -> str:
    """A name in the warehouse's own quotes."""
    mark = "`" if dialect in ("bigquery", "databricks", "spark") else '"'
    return mark + name.replace(mark, 2 * mark) + mark


def as_number(value: object) -> int | float | Decimal | None:
    """The number that a value is once it is put into SQL without quotes."""
    return read_number(str(value).strip())

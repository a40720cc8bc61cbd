"""The base of the dialects of databases. Unlike Spark's, each refuses whatever it has no writer for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product

from sparkdq.backends.sql.dialect import Compiler, Composer, Dialect, refuse
from sparkdq.backends.sql.standard import STANDARD
from sparkdq.sql import DataType, Expr, types

INTEGERS, FLOATS = tuple(types.INTEGER_BITS), ("float", "double")
NUMBERS = (*INTEGERS, *FLOATS, "decimal")
TIMES = ("date", "timestamp", "timestamp_ntz")

_LONGEST = 2_000_000


class DatabaseDialect(Dialect):
    """A writer's SQL has exactly the type that `type_sql` gives for its node, and binds as tightly as a call."""

    fence = ""
    """What ends a subquery, so that its columns are computed once."""

    def __init__(self, name: str, base: Dialect, type_names: Mapping[str, str]) -> None:
        super().__init__(name, base)
        self._type_names = type_names

    def writer_for(self, node: Expr) -> Composer:
        if node.op != "column":
            self.type_sql(node.type)
        if node.op == "cast":
            source, target = node.args[0].type, node.type
            return self._writers.get(f"{source.kind} as {target.kind}") or refuse(f"a cast from {source} to {target}")
        op = node.value if node.op == "aggregate" else node.op
        return self._writers.get(op) or refuse(f"the function {op}")

    def type_sql(self, type: DataType) -> str:
        """An interval is held as a number: of microseconds, or of months."""
        if type.kind == "decimal":
            return f"decimal({type.precision},{type.scale})"
        if type.kind == "array":
            return f"{self.type_sql(type.parts[0])}[]"
        return self._type_names.get(type.kind) or refuse(f"the type {type}")

    def require_fitting(self, text: str) -> None:
        if len(text) > _LONGEST:
            refuse("so long an expression")

    def casts(self, sources: Iterable[str], targets: Iterable[str]) -> Callable[[Composer], Composer]:
        """Register the casts from each of some kinds of type to each of some others."""
        return self.composes(*(f"{source} as {target}" for source, target in product(sources, targets)))

    def text(self, value: str) -> str:
        """A string constant."""
        return "'" + value.replace("'", "''") + "'"

    def texts(self, values: Sequence[str | None]) -> str:
        """One constant for many strings, which can be cast to an array of any type that they spell."""
        raise NotImplementedError

    def digest(self, columns: Mapping[str, DataType], source: str) -> str:
        """A query for one text: a hash of some native columns, which the order of the rows does not affect."""
        raise NotImplementedError

    def records_where(self, fields: Sequence[str], records: Sequence[tuple[str, Mapping[str, str]]]) -> str:
        """A list of those records of text whose condition is true, as a table can store it."""
        raise NotImplementedError

    def same(self, one: str, two: str, type: DataType) -> str:
        """A join's test of two keys, under which NULL matches NULL."""
        return f"{one} IS NOT DISTINCT FROM {two}"

    def exported(self, sql: str, type: DataType) -> str:
        """A value as it is fetched: in a form that Polars can cast to its type with no loss."""
        return sql

    def binary(self, value: bytes) -> str:
        return f"decode('{value.hex()}', 'hex')"

    def in_steps(self, value: Expr) -> Expr:
        """A window that the database lacks, as windows over windows. Each of those takes a step of its own."""
        return value

    def by_code_point(self, sql: str, type: DataType) -> str:
        """A value to sort by or to compare, in which text has Spark's order whatever the database's collation."""
        return sql

    def in_own_collation(self, sql: str, type: DataType) -> str:
        """A result of values that went through `by_code_point`, as text that can meet any other."""
        return sql


Compile = Compiler[DatabaseDialect]

STANDARD_TYPES = {
    "void": "boolean",
    "boolean": "boolean",
    "smallint": "smallint",
    "int": "integer",
    "bigint": "bigint",
    "float": "real",
    "double": "double precision",
    "string": "text",
    "date": "date",
    "timestamp": "timestamptz",
    "timestamp_ntz": "timestamp",
    "day_time": "bigint",
    "year_month": "integer",
}
COMMON = DatabaseDialect("a database", STANDARD, STANDARD_TYPES)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'

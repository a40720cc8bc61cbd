"""The warehouses whose SQL is read, and the ways in which reading it can fail."""

from __future__ import annotations

from typing import NamedTuple

from sparkdq.management.translation.model import UntranslatableError

DIALECTS = ("athena", "bigquery", "databricks", "duckdb", "postgres", "redshift", "snowflake", "spark", "trino")
SAME_AS = {"athena": "trino", "databricks": "spark"}


class HasSubqueryError(UntranslatableError):
    """An expression has a subquery, so only a `query-check` can run it."""


class NotInDialectError(UntranslatableError):
    """The text is not this dialect's SQL, so this dialect has no say in what it means."""


class Dialect(NamedTuple):
    name: str
    is_given: bool
    """Whether the user named it. If not, it is one of several that are tried."""

    def among(self, names: str) -> bool:
        return self.name in names.split()

    def require(self, names: str, what: str) -> None:
        if not self.among(names):
            raise NotInDialectError(f"{what} is not {self.name}'s SQL")

    @property
    def if_given(self) -> str | None:
        return self.name if self.is_given else None


def candidates(dialect: str | None) -> list[Dialect]:
    if dialect:
        return [Dialect(SAME_AS.get(dialect, dialect), True)]
    return [Dialect(name, False) for name in DIALECTS if name not in SAME_AS]

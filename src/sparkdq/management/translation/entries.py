"""What a rule is translated into: entries of a suite, as plain values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple


class Entry(NamedTuple):
    """One or more short rules, or one check. Its values are those that YAML has: a date is its ISO text."""

    section: Literal["columns", "rows", "unique", "checks"]
    keys: dict[str, Any]
    column: str = ""

    def with_options(self, **options: Any) -> Entry:
        """With `severity`, `tolerance` and the like, but for those that are empty. A `where` adds to its own."""
        given = {key.replace("_", "-"): value for key, value in options.items() if value or value is False}
        if "where" in given and "where" in self.keys:
            given["where"] = f"({given['where']}) AND ({self.keys['where']})"
        return self._replace(keys=self.keys | given)


def column(name: str, rules: dict[str, Any]) -> Entry:
    """Short rules of a column, such as `{"required": True}` or `{"min": 0, "max": 9}`."""
    return Entry("columns", rules, name)


def rows(rules: dict[str, Any]) -> Entry:
    """Short rules on the number of rows, such as `{"min": 1}`."""
    return Entry("rows", rules)


def unique(columns: Sequence[str]) -> Entry:
    return column(columns[0], {"unique": True}) if len(columns) == 1 else Entry("unique", {"columns": list(columns)})


def condition(sql: str, *, nulls: Literal["pass", "fail"] = "pass") -> Entry:
    """Spark SQL that must be true of each row. `nulls` is the verdict where it is NULL."""
    return check("sql-check", condition=sql, nulls=nulls)


def check(kind: str, **keys: Any) -> Entry:
    """A check in the long form, without its id. A key whose value is None is left out."""
    return Entry("checks", {"check": kind, **{k.replace("_", "-"): v for k, v in keys.items() if v is not None}})

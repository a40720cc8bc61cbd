from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sparkdq.sql import Expr, sql
from sparkdq.sql.expression import FALSE, find
from sparkdq.sql.functions.aggregates import ROW_COUNT

GROUP_SIZE = Expr("within_group", (), ROW_COUNT.type, ROW_COUNT)
"""In an assessment with `per`, the number of rows that have the key."""


def rows_where(condition: Expr) -> Expr:
    """In an assessment with `per`, the number of rows whose key meets a condition."""
    return sql("coalesce(sum(IF(:condition, :size, 0)), 0)", condition=condition, size=GROUP_SIZE)


@dataclass(frozen=True)
class Assessment:
    """An aggregate check's verdict and metrics, as expressions over aggregates."""

    passed: Expr
    metrics: Mapping[str, Any]
    """Its expressions, in nested mappings too, are replaced by their values. The rest is reported as it is."""
    per: tuple[Expr, ...] = ()
    """Keys. With them, the aggregates see a row for each distinct key rather than the data's rows."""
    mostly_unique: bool = False
    """A hint that few rows share a key."""
    unreadable: Expr = FALSE
    """True on the rows whose value cannot be read as the type that is measured. One fails the check."""

    @property
    def measures(self) -> list[Expr]:
        return [self.passed, *_expressions(self.metrics)]

    @property
    def revealing(self) -> frozenset[str]:
        """The metrics that are made of more than counts."""
        return frozenset(
            name
            for name, metric in self.metrics.items()
            for node in find(_expressions({name: metric}), "aggregate")
            if node.value != "count_if" and not self.per
        )

    def filled(self, values: Mapping[Expr, Any]) -> dict[str, Any]:
        return _filled(self.metrics, values)


def _expressions(metrics: Mapping[str, Any]) -> list[Expr]:
    nested = (_expressions(value) for value in metrics.values() if isinstance(value, Mapping))
    return [value for value in metrics.values() if isinstance(value, Expr)] + [one for many in nested for one in many]


def _filled(metrics: Mapping[str, Any], values: Mapping[Expr, Any]) -> dict[str, Any]:
    def fill(value: Any) -> Any:
        if isinstance(value, Mapping):
            return _filled(value, values)
        return values[value] if isinstance(value, Expr) else value

    return {name: fill(value) for name, value in metrics.items()}

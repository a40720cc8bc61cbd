"""What an aggregate check returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sparkdq.plan.relations import Relation
from sparkdq.sql import Expr
from sparkdq.sql.expression import FALSE, find

MAX_RECORDED_GROUPS, MAX_LISTED_VALUES = 1_000, 20_000


class Listing(NamedTuple):
    """Values to record whose names the data gives, such as a count for each category. All are columns of `rows`."""

    rows: Relation
    groups: tuple[Expr, ...]
    name: Expr
    """Text, never NULL, and unique within its group."""
    value: Expr


class Culprits(NamedTuple):
    """The rows that a failure is due to, for a check without groups. Only they get its error."""

    condition: Expr
    counts: Sequence[Expr]
    """Measures among the metrics, which add up to their number."""


@dataclass(frozen=True)
class Assessment:
    """An aggregate check's verdict and metrics, as expressions over aggregates."""

    passed: Expr
    metrics: Mapping[str, Any]
    """Its expressions, in nested mappings too, are replaced by their values. The rest is reported as it is."""
    unreadable: Expr = FALSE
    """True on the rows whose value cannot be read as the type that is measured. One fails the check."""
    recorded: Mapping[str, Expr] = field(default_factory=dict)
    """Measures that a history keeps, for the table or for each group. Later runs find them in `Table.past`."""
    listed: Listing | None = None
    """Further values for the history, which take a pass of their own."""
    note: str | None = None
    """What a reader should know even if the check passes. It is reported as the metric `note`."""
    harmless: frozenset[str] = frozenset()
    """The metrics that are not plain counts, but still reveal no row's value."""
    records_fields: bool = False
    """Whether `recorded` names the fields of columns that the check reads."""
    details: Sequence[Expr] = ()
    """Measures that explain a failure and need no pass of their own, for a check without groups."""
    culprits: Culprits | None = None

    @property
    def measures(self) -> list[Expr]:
        return [self.passed, *_expressions(self.metrics)]

    @property
    def revealing(self) -> frozenset[str]:
        """The metrics that may reveal a row's value, as a maximum does and a count does not."""
        names = (name for name, metric in self.metrics.items() if _reveals(_expressions({name: metric})))
        return frozenset(names) - self.harmless

    @property
    def records_values(self) -> bool:
        """Whether the history would get more than counts, and so maybe a row's value."""
        return self.records_fields or self.listed is not None or _reveals(list(self.recorded.values()))

    def filled(self, values: Mapping[Expr, Any]) -> dict[str, Any]:
        """The metrics, with each expression replaced by its value."""
        return dict(_filled(self.metrics, values))


def _reveals(values: list[Expr]) -> bool:
    if any(node.value != "count_if" for node in find(values, "aggregate")):
        return True
    inner = [node.value.measure for node in find(values, "subquery")]
    inner += [node.value.column for node in find(values, "lookup")]
    return bool(inner) and _reveals(inner)


def _expressions(metrics: Mapping[str, Any]) -> list[Expr]:
    nested = (_expressions(value) for value in metrics.values() if isinstance(value, Mapping))
    return [value for value in metrics.values() if isinstance(value, Expr)] + [one for many in nested for one in many]


def _filled(metric: Any, values: Mapping[Expr, Any]) -> Any:
    if isinstance(metric, Mapping):
        return {name: _filled(each, values) for name, each in metric.items()}
    return values[metric] if isinstance(metric, Expr) else metric

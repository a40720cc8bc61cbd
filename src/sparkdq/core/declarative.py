"""Checks that describe a rule in SQL and compute nothing. They run on both engines, in the fused plan."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, Self

from pydantic import ConfigDict

from sparkdq.backends.runner import Runner
from sparkdq.core.aggregate_rule import bind_aggregate
from sparkdq.core.base import BaseAggregateCheck, BaseCheck, BaseRowCheck, IntegrityCheckMixin
from sparkdq.core.binding import binding_alone
from sparkdq.core.config import BaseAggregateCheckConfig, BaseCheckConfig, BaseRowCheckConfig
from sparkdq.core.fields import Nulls, kebab
from sparkdq.core.options import Options
from sparkdq.core.registry import register
from sparkdq.core.results import AggregateCheckResult
from sparkdq.plan import Assessment, Table
from sparkdq.plan.queries import WithColumn
from sparkdq.plan.relations import Scan
from sparkdq.plan.staging import stage
from sparkdq.sql import Expr, logic
from sparkdq.sql.coercion import coerce
from sparkdq.sql.types import BOOLEAN


class DeclarativeCheck(BaseCheckConfig, BaseCheck, IntegrityCheckMixin):
    """Both a check and its config. `class MyCheck(..., name="my-check")` registers it for suite files."""

    model_config = ConfigDict(frozen=True)
    check_name: ClassVar[str]
    example: ClassVar[dict[str, Any]] = {}
    """Parameters to show in the catalogue."""

    def __init_subclass__(cls, name: str | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.check_class = cls
        if name is not None:
            cls.check_name = name
            register(name, cls)

    def to_check(self) -> Self:
        return self

    @property
    def expectation(self) -> str:
        """What good data looks like, in a few words: `end > start`."""
        return ", ".join(f"{kebab(key)}: {value}" for key, value in self._dq_parameters().items())

    def _dq_options(self) -> Options:
        return Options(**self._options())

    def _dq_parameters(self) -> dict[str, Any]:
        common = {"check_id", "severity", *self._options()}
        return {name: getattr(self, name) for name in type(self).model_fields if name not in common}


class RowCheck(DeclarativeCheck, BaseRowCheckConfig, BaseRowCheck):
    @abstractmethod
    def fails(self, table: Table) -> Expr:
        """True on the rows that fail, and false, never NULL, on the others."""

    def validate(self, df: Any) -> Any:  # type: ignore[override]
        with binding_alone(self, df) as (table, backend):
            rows, (failing,) = stage(Scan(), [table.failing(self.fails(table))])
        return backend.frame(WithColumn(rows, self.check_id, failing))


class ConditionCheck(RowCheck):
    """A row passes if a condition is true of it."""

    nulls: Nulls = "fail"

    @abstractmethod
    def holds(self, table: Table) -> Expr | str:
        """The condition, as SQL text or as an expression. `nulls` decides where it is NULL."""

    def fails(self, table: Table) -> Expr:
        condition = self.holds(table)
        return null_decides(table.sql(condition) if isinstance(condition, str) else condition, self.nulls)


def null_decides(condition: Expr, nulls: Nulls) -> Expr:
    """A failure where the condition is false, and by `nulls` where it is NULL."""
    condition = coerce(condition, BOOLEAN)
    return logic.is_true(logic.negate(condition)) if nulls == "pass" else logic.negate(logic.is_true(condition))


class ValueCheck(RowCheck):
    """Judges each value of its `column` or `columns` by itself. A row fails if any of its values does."""

    nulls: Nulls = "pass"

    @abstractmethod
    def accepts(self, value: Expr, table: Table) -> Expr:
        """Whether a value that is not NULL is good. NULL means that it could not be read, and fails."""

    @property
    def column_names(self) -> Sequence[str]:
        names: Sequence[str] = vars(self).get("columns") or [vars(self)["column"]]
        return names

    @property
    def subject(self) -> str:
        return ", ".join(self.column_names)

    @property
    def null_verdict(self) -> Nulls:
        return self.nulls

    def fails(self, table: Table) -> Expr:
        return logic.any_of(table.any_value(name, partial(self._dq_fails, table)) for name in self.column_names)

    def _dq_fails(self, table: Table, value: Expr) -> Expr:
        return violation(self.accepts(value, table), [value], self.null_verdict)


def violation(good: Expr, values: Iterable[Expr], nulls: Nulls) -> Expr:
    """A failure that `nulls` decides where a value is NULL, and `good` everywhere else."""
    missing, bad = logic.any_of(map(logic.is_null, values)), logic.negate(logic.is_true(good))
    return logic.any_of([missing, bad]) if nulls == "fail" else logic.all_of([logic.negate(missing), bad])


class AggregateCheck(DeclarativeCheck, BaseAggregateCheckConfig, BaseAggregateCheck):
    @abstractmethod
    def assess(self, table: Table) -> Assessment:
        """What to measure, and the verdict in terms of the measures."""

    def reported(self, metrics: dict[str, Any]) -> dict[str, Any]:
        """The metrics to report, given the measured ones."""
        return metrics

    def evaluate(self, df: Any) -> AggregateCheckResult:
        with binding_alone(self, df) as (table, backend):
            rule = bind_aggregate(self, table)
        return self._dq_result(rule.evaluate(Runner(backend)).result)

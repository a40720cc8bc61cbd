"""Bind each check to the data's schema. Every config and schema error is raised here, before a row is read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from sparkdq.core import (
    AggregateCheck,
    BaseAggregateCheck,
    BaseCheck,
    BaseRowCheck,
    RowCheck,
)
from sparkdq.engine import custom
from sparkdq.engine.aggregates import AggregateRule, bind_aggregate
from sparkdq.engine.idle_sql import refuse_idle_sql
from sparkdq.engine.inputs import Inputs
from sparkdq.engine.stream_limits import needs_all_rows, reads_other_rows
from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError
from sparkdq.plan import Table
from sparkdq.plan.past import Past
from sparkdq.plan.relations import Relation, Scan
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE
from sparkdq.sql.scope import require_row_level


@dataclass(frozen=True)
class RowRule:
    check: BaseRowCheck
    table: Table
    failing: Expr
    """True on the rows that carry the check's error."""
    count: Expr | None
    """Their number, if there is a cheaper way to it than marking them."""

    def failing_if_few(self) -> Expr | None:
        """As `failing`, by lookups that hold no more rows than `count`."""
        if not (isinstance(self.check, RowCheck) and _knows_the_rule(self.check, "fails_if_few")):
            return None
        fails = self.check.fails_if_few(self.table)
        return None if fails is None else logic.all_of([self.table.scope, fails])


def _knows_the_rule(check: RowCheck, method: str) -> bool:
    """A subclass that has its own `fails` must not inherit the quicker forms of its parent's."""
    return next(method in vars(each) for each in type(check).__mro__ if vars(each).keys() & {method, "fails"})


class Rules:
    """A suite, bound. `alone` is for `check.validate(df)`, which a subclass's own `validate` may be calling."""

    def __init__(self, inputs: Inputs, alone: bool = False, past: Callable[[BaseCheck], Past] | None = None) -> None:
        self.inputs, self._alone, self._past = inputs, alone, past
        self.rows: Relation = Scan()
        """The data, with the columns that custom row checks add."""
        self.reshaping: list[BaseCheck] = []
        """The custom row checks that build frames of their own, and so could drop or repeat rows."""
        self.row_rules: list[RowRule] = []
        self.aggregate_rules: list[AggregateRule] = []
        self.checks: list[BaseCheck] = []

    @classmethod
    def for_inspection(cls, inputs: Inputs) -> Rules:
        """For a suite that is not going to run, and so needs no history: its checks get an empty one."""
        return cls(inputs, past=lambda _: Past(inputs.now))

    @property
    def is_steady(self) -> bool:
        """Whether two passes in a row are known to see the same rows."""
        return self.rows == Scan() and all(each.is_repeatable for each in self.inputs.snapshots)

    def add(self, check: BaseCheck, origin: str | None = None) -> None:
        with blaming(check, origin):
            if self.inputs.is_stream and isinstance(check, BaseAggregateCheck):
                raise needs_all_rows("it")
            options = check._dq_options()
            recall = self._past
            past = cache(lambda: recall(check)) if recall else None
            table = Table(self.inputs.catalog, where=options.where, group_by=options.group_by, past=past)
            try:
                expressions = self._bind(check, table)
            finally:
                # A missing column or a slip explains any other error, so it wins.
                table.raise_if_missing()
                table.raise_if_slipped()
            refuse_idle_sql(check, table.schema.has, table.schema)
            if self.inputs.is_stream and self.reshaping:
                raise needs_all_rows("its validate(df) builds a frame of its own, and proving that it drops no row")
            if self.inputs.is_stream and any(map(reads_other_rows, expressions)):
                raise needs_all_rows("it")
            self.inputs.backend.admit([table.scope, *expressions])
        self.checks.append(check)

    def add_bound(self, rule: RowRule) -> None:
        self.row_rules.append(rule)
        self.checks.append(rule.check)

    def _is_overridden(self, check: RowCheck) -> bool:
        return type(check).validate is not RowCheck.validate and not self._alone

    def _bind(self, check: BaseCheck, table: Table) -> list[Expr]:
        if isinstance(check, BaseRowCheck):
            if isinstance(check, RowCheck) and not self._is_overridden(check):
                fails = check.fails(table)
                count = check.count_failures(table) if _knows_the_rule(check, "count_failures") else None
            else:
                self.rows, fails, reshaped = custom.mark(check, self.rows, self.inputs)
                self.reshaping += [check] * reshaped
                count = None
            unreadable = logic.any_of([table.unreadable([fails, table.scope]), table.misread])
            failing = logic.all_of([table.scope, logic.any_of([fails, unreadable])])
            require_row_level(failing)
            self.row_rules.append(RowRule(check, table, failing, count if unreadable is FALSE else None))
            return [failing]
        if isinstance(check, AggregateCheck):
            rule = bind_aggregate(check, table, self.inputs.backend)
        elif isinstance(check, BaseAggregateCheck):
            rule = custom.bind_aggregate(check, table, self.inputs)
        else:
            raise InvalidCheckConfigurationError("it is neither a row check nor an aggregate check.")
        self.aggregate_rules.append(rule)
        return list(rule.measures)


@contextmanager
def blaming(check: BaseCheck, origin: str | None) -> Iterator[None]:
    """Put the check's id, and its place in a suite file, in front of any error of ours."""
    try:
        yield
    except SparkDQError as error:
        error.within(f'check "{check.check_id}"')
        if origin:
            error.within(origin)
        raise

"""A suite, bound to a schema. It holds no data, so it serves any rows of that schema."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from sparkdq.checks.queries import Querying
from sparkdq.core import AggregateCheck, BaseCheck, BaseRowCheck, RowCheck, Severity
from sparkdq.core.aggregate_rule import AggregateRule, bind_aggregate
from sparkdq.core.binding import binding, blaming
from sparkdq.engine import spark_api
from sparkdq.engine.misfits import Misfits
from sparkdq.engine.stream_limits import needs_all_rows, reads_other_rows
from sparkdq.io.inputs import Inputs
from sparkdq.plan import Table
from sparkdq.plan.passes import Plan
from sparkdq.plan.past import Past
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Relation, Scan, flagged
from sparkdq.sql import Expr, literal, logic
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if


class RowRule(NamedTuple):
    check: BaseRowCheck
    table: Table
    failing: Expr
    """True on the rows that break the check."""


Rule = RowRule | AggregateRule
Recall = Callable[[BaseCheck], Past]


def marks_rows(check: BaseCheck) -> bool:
    """Whether the rows that break a check get its error. If not, it shows only in the report and the verdict."""
    return check._dq_options().quarantine


class Rules:
    def __init__(self, fail_levels: Sequence[Severity] = (Severity.CRITICAL,), misfits: Misfits | None = None) -> None:
        self.fail_levels = fail_levels
        self.misfits = misfits
        """What was left out, in a run that goes on without the checks that do not fit."""
        self.order: dict[str, int] = {}
        """Each check's position by its id, whether or not it could be bound."""
        self.all: list[Rule] = []
        self.row_rules: list[RowRule] = []
        self.aggregate_rules: list[AggregateRule] = []
        self.rows: Relation = Scan()
        """The data, with the columns that row checks in Spark's API add."""

    def place(self, check: BaseCheck) -> None:
        self.order.setdefault(check.check_id, len(self.order))

    def add(self, rule: Rule) -> None:
        self.place(rule.check)
        self.all.append(rule)
        if isinstance(rule, RowRule):
            self.row_rules.append(rule)
        else:
            self.aggregate_rules.append(rule)

    def bind(self, check: BaseCheck, inputs: Inputs, origin: str | None = None, recall: Recall | None = None) -> None:
        """Add a check. `recall` gives what it recorded in earlier runs, if the run has a history."""
        past = cache(partial(recall, check)) if recall else partial(Past, inputs.now)
        with blaming(check, origin):
            if inputs.is_stream and (not isinstance(check, BaseRowCheck) or isinstance(check, Querying)):
                raise needs_all_rows("it")
            if inputs.is_stream and not marks_rows(check):
                raise needs_all_rows('with "quarantine: false" it gives only a verdict, and that')
            with binding(check, inputs.catalog, past) as table:
                rule, rows = self._rule(check, table, inputs)
            expressions = [rule.failing] if isinstance(rule, RowRule) else rule.measures
            if inputs.is_stream and spark_api.reshaping(rows):
                raise needs_all_rows("its validate(df) builds a frame of its own, and proving that it drops no row")
            if inputs.is_stream and any(map(reads_other_rows, expressions)):
                raise needs_all_rows("it")
            inputs.backend.require_supported([table.scope, *expressions])
            if isinstance(rule, AggregateRule) and rule.groups:
                inputs.backend.frame(rule.groups.query.input)  # Refuses what the engine cannot run.
        self.rows = rows
        self.add(rule)

    def _rule(self, check: BaseCheck, table: Table, inputs: Inputs) -> tuple[Rule, Relation]:
        """The check's rule, and the data with any column that it adds."""
        if isinstance(check, AggregateCheck):
            return bind_aggregate(check, table), self.rows
        if not isinstance(check, BaseRowCheck):
            return spark_api.aggregate_rule(check, table, inputs.backend), self.rows
        if isinstance(check, RowCheck) and type(check).validate is RowCheck.validate:
            return RowRule(check, table, table.failing(check.fails(table))), self.rows
        rows, fails = spark_api.marked(check, self.rows, inputs.backend)
        return RowRule(check, table, table.failing(fails)), rows

    def failed_and_warned(self, checks: Sequence[BaseCheck]) -> tuple[Expr, Expr]:
        """Given the check behind each flag: whether a row has an error that fails it, and whether it has a warning."""
        severities = {index: check.severity for index, check in enumerate(checks) if marks_rows(check)}
        failed = flagged(index for index, severity in severities.items() if severity in self.fail_levels)
        return failed, flagged(index for index, severity in severities.items() if severity == Severity.WARNING)

    def outcomes(self, checks: Sequence[BaseCheck]) -> list[Expr]:
        """The same as counts: of the failed rows, and of the passed rows that have a warning."""
        failed, warned = self.failed_and_warned(checks)
        conditions = failed, logic.all_of([logic.negate(failed), warned])
        return [literal(0) if each is FALSE else count_if(each) for each in conditions]

    @property
    def counts_before_writing(self) -> bool:
        """Whether the pass that writes cannot count too: it needs a verdict first, or leaves a check out."""
        return bool(self.aggregate_rules) or not all(marks_rows(rule.check) for rule in self.row_rules)

    @property
    def group_queries(self) -> list[Query]:
        return [rule.groups.query for rule in self.aggregate_rules if rule.groups]

    @cached_property
    def counting(self) -> Plan:
        """Every count and every measure of the whole table. It begins with the row rules' `outcomes`."""
        measures = [
            *self.outcomes([rule.check for rule in self.row_rules]),
            ROW_COUNT,
            *(count_if(flagged([index])) for index in range(len(self.row_rules))),
            *map(count_if, dict.fromkeys(rule.table.scope for rule in self.all)),
            *(each for rule in self.aggregate_rules for each in rule.measures),
        ]
        conditions = [rule.failing for rule in self.row_rules]
        return Plan(measures, conditions, self.rows, reason="count the failures, and take the measures")

"""The one evaluation of a run: its counts, and its aggregate verdicts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from sparkdq.backends.base import Marks
from sparkdq.core import AggregateCheckResult, BaseCheck, Severity, ValidationSummary
from sparkdq.engine.binding import Rules
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.plan.passes import compute, subquery
from sparkdq.plan.relations import Scan, flagged
from sparkdq.plan.staging import flag
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if

Errors = Sequence[tuple[BaseCheck, Expr]]
"""Checks, each with the condition that is true on the rows that carry its error."""


class Evaluation:
    """Reads no data until it is asked for a figure, and then computes each once."""

    def __init__(self, rules: Rules, fail_levels: Sequence[Severity]) -> None:
        self.rules, self.fail_levels = rules, fail_levels
        self._backend = rules.inputs.backend
        self.row_marks = self._marks([(rule.check, rule.failing) for rule in rules.row_rules])

    def _marks(self, errors: Errors) -> Marks:
        def any_at(levels: Sequence[Severity]) -> Expr:
            return flagged(index for index, (check, _) in enumerate(errors) if check.severity in levels)

        return Marks(
            rows=flag(self.rules.rows, [condition for _, condition in errors]),
            errors=[(type(check).__name__, check.check_id, Severity(check.severity).value) for check, _ in errors],
            failed=any_at(self.fail_levels),
            warned=any_at([Severity.WARNING]),
            now=self.rules.inputs.catalog.now,
        )

    @staticmethod
    def _outcomes(marks: Marks) -> list[Expr]:
        """The failed rows, and the passed rows that have a warning."""
        return [count_if(marks.failed), count_if(logic.all_of([logic.negate(marks.failed), marks.warned]))]

    @cached_property
    def measures(self) -> list[Expr]:
        rules = self.rules
        return [
            ROW_COUNT,
            *self._outcomes(self.row_marks),
            *(count_if(flagged([index])) for index in range(len(rules.row_rules))),
            *(count_if(rule.table.scope) for rule in rules.row_rules),
            *(count_if(rule.table.scope) for rule in rules.aggregate_rules),
            *(each for rule in rules.aggregate_rules for each in rule.measures),
        ]

    @cached_property
    def _values(self) -> Mapping[Expr, Any]:
        self._require_every_row()
        failing = self._backend.shorten([rule.failing for rule in self.rules.row_rules])
        return compute(self.measures, flag(self.rules.rows, failing), self._backend.collect)

    def _require_every_row(self) -> None:
        if suspects := self.rules.reshaping:
            counts = [subquery(Scan(), ROW_COUNT), ROW_COUNT]
            before, after = compute(counts, self.rules.rows, self._backend.collect).values()
            if before != after:
                ids = " or ".join(f'check "{check.check_id}"' for check in suspects)
                raise RuntimeCheckConfigurationError(f"{ids}: validate(df) turned {before:,} rows into {after:,}.")
            suspects.clear()

    def rows_where(self, scope: Expr) -> int:
        """The number of rows that a check saw."""
        return int(self._values[count_if(scope)])

    def rows_failing(self, index: int) -> int:
        return self.rows_where(flagged([index]))

    @cached_property
    def aggregate_results(self) -> list[AggregateCheckResult]:
        return [rule.check._dq_result(rule.judge(self._values)) for rule in self.rules.aggregate_rules]

    @cached_property
    def _aggregate_errors(self) -> Errors:
        verdicts = zip(self.rules.aggregate_rules, self.aggregate_results, strict=True)
        return [(rule.check, rule.table.scope) for rule, result in verdicts if not result.passed]

    @cached_property
    def marks(self) -> Marks:
        """Every error of every row. Only a suite with aggregate checks has to read data for it."""
        self._require_every_row()
        if not self._aggregate_errors:
            return self.row_marks
        return self._marks([*((rule.check, rule.failing) for rule in self.rules.row_rules), *self._aggregate_errors])

    @cached_property
    def summary(self) -> ValidationSummary:
        total = self.rows_where(TRUE)
        failed, warned = self._failed_and_warned(total)
        rate = (total - failed) / total if total else 0.0
        return ValidationSummary(total, total - failed, failed, warned, rate, self.rules.inputs.now)

    def _failed_and_warned(self, total: int) -> Iterable[int]:
        everywhere = {check.severity for check, condition in self._aggregate_errors if condition is TRUE}
        if everywhere & set(self.fail_levels):
            return total, 0
        if any(condition is not TRUE for _, condition in self._aggregate_errors):
            # Which rows a filtered aggregate check has failed is known only now.
            outcomes = self._outcomes(self.marks)
            values = compute(outcomes, self.marks.rows, self._backend.collect)
            return [values[each] for each in outcomes]
        failed, warned = (self._values[each] for each in self._outcomes(self.row_marks))
        return failed, total - failed if Severity.WARNING in everywhere else warned

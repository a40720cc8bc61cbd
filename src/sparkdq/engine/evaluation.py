"""The one evaluation of a run: its counts, and its aggregate verdicts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from sparkdq.backends.base import Marks
from sparkdq.core import AggregateCheckResult, BaseCheck, Severity, ValidationSummary
from sparkdq.engine.binding import Rules
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.plan.passes import Measure, Pass, fuse, measure
from sparkdq.plan.relations import Relation, Scan, flagged
from sparkdq.plan.staging import flag
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.aggregates import count_if

Errors = Sequence[tuple[BaseCheck, Expr]]
"""Checks, each with the condition that is true on the rows that carry its error."""


def _count(condition: Expr) -> Measure:
    return measure(count_if(condition))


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
    def _outcomes(marks: Marks) -> list[Measure]:
        """The failed rows, and the passed rows that have a warning."""
        return [_count(marks.failed), _count(logic.all_of([logic.negate(marks.failed), marks.warned]))]

    @cached_property
    def passes(self) -> list[Pass]:
        rules = self.rules
        return fuse(
            [
                _count(TRUE),
                *self._outcomes(self.row_marks),
                *(_count(flagged([index])) for index in range(len(rules.row_rules))),
                *(_count(rule.table.scope) for rule in rules.row_rules),
                *(_count(rule.table.scope) for rule in rules.aggregate_rules),
                *(each for rule in rules.aggregate_rules for each in rule.measures),
            ]
        )

    def _run(self, passes: Sequence[Pass], rows: Relation) -> dict[Measure, Any]:
        results = self._backend.collect([each.query(rows) for each in passes])
        return {
            key: value
            for each, row in zip(passes, results, strict=True)
            for key, value in zip(each.measures, row, strict=True)
        }

    @cached_property
    def _values(self) -> Mapping[Measure, Any]:
        self._require_every_row()
        failing = [rule.failing for rule in self.rules.row_rules]
        return self._run(self.passes, flag(self.rules.rows, self._backend.shorten(failing)))

    def _require_every_row(self) -> None:
        if suspects := self.rules.reshaping:
            (counting,) = fuse([_count(TRUE)])
            (before,), (after,) = self._backend.collect([counting.query(Scan()), counting.query(self.rules.rows)])
            if before != after:
                ids = " or ".join(f'check "{check.check_id}"' for check in suspects)
                raise RuntimeCheckConfigurationError(f"{ids}: validate(df) turned {before:,} rows into {after:,}.")
            suspects.clear()

    def rows_where(self, scope: Expr) -> int:
        """The number of rows that a check saw."""
        return int(self._values[_count(scope)])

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
            values = self._run(fuse(outcomes), self.marks.rows)
            return [values[each] for each in outcomes]
        failed, warned = (self._values[each] for each in self._outcomes(self.row_marks))
        return failed, total - failed if Severity.WARNING in everywhere else warned

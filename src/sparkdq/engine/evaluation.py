"""The one evaluation of a run: its counts, and its aggregate verdicts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, cast

from sparkdq.backends.base import Marks, View
from sparkdq.core import AggregateCheckResult, BaseCheck, Severity, ValidationSummary
from sparkdq.engine.aggregates import AggregateRule
from sparkdq.engine.binding import Rules
from sparkdq.engine.guilty_keys import GuiltyKeys
from sparkdq.engine.recording import Recorded
from sparkdq.exceptions import DataAccessError, RuntimeCheckConfigurationError
from sparkdq.plan.passes import compute, subquery
from sparkdq.plan.relations import Scan, flagged
from sparkdq.plan.shortcuts import count_flags
from sparkdq.plan.staging import flag
from sparkdq.sql import Expr, literal, logic
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if

Errors = Sequence[tuple[BaseCheck, Expr]]
"""Checks, each with the condition that is true on the rows that carry its error."""


class Evaluation:
    """Reads no data until it is asked for a figure, and then computes each once."""

    def __init__(self, rules: Rules, fail_levels: Sequence[Severity]) -> None:
        self.rules, self.fail_levels = rules, fail_levels
        self._backend, self.keys = rules.inputs.backend, GuiltyKeys(rules)
        self._first_figures: dict[object, object] | None = None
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
        conditions = marks.failed, logic.all_of([logic.negate(marks.failed), marks.warned])
        return [literal(0) if each is FALSE else count_if(each) for each in conditions]

    @cached_property
    def measures(self) -> list[Expr]:
        rules = self.rules
        scopes = [rule.table.scope for rule in rules.row_rules] + [rule.table.scope for rule in rules.aggregate_rules]
        return [
            ROW_COUNT,
            *self._outcomes(self.row_marks),
            *(count_if(flagged([index])) for index in range(len(rules.row_rules))),
            *map(count_if, dict.fromkeys(scopes)),
            *(each for rule in rules.aggregate_rules for each in rule.measures),
        ]

    @cached_property
    def _values(self) -> Mapping[Expr, Any]:
        with self.rules.inputs.unchanged():
            return self._measure()

    def _measure(self) -> Mapping[Expr, Any]:
        self._require_every_row()
        rules, counts = self.rules.row_rules, self.keys.count()
        if len(counts) == 1 and counts[0]:
            # With no other row errors to overlap with, that count is all there is to know of these rows.
            severity, values = rules[0].check.severity, dict(self._count(self.measures, [FALSE]))
            failed, warned = self._outcomes(self.row_marks)
            carried = [failed] if severity in self.fail_levels else [warned] * (severity == Severity.WARNING)
            return values | dict.fromkeys([count_if(flagged([0])), *carried], counts[0])
        conditions = [FALSE if count == 0 else self.keys.failing(index) for index, count in enumerate(counts)]
        return self._count(self.measures, conditions)

    @property
    def is_counted(self) -> bool:
        return "_values" in vars(self)

    def count_again(self) -> None:
        """Forget the figures, as the backend now reads a copy. Raises if one that was given differs there."""
        if self.is_counted and self._first_figures is None:
            self._first_figures = self._figures_so_far()
        for name in ("_values", "aggregate_results", "_failed_aggregates", "marks", "summary"):
            vars(self).pop(name, None)
        for rule in self.rules.aggregate_rules:
            if rule.tally:
                cast("Any", rule.tally).cache_clear()
        if self._first_figures is not None:
            _ = self.summary
            if not self._first_figures.items() <= self._figures_so_far().items():
                raise DataAccessError(
                    "the rows are no longer those that were counted, so nothing was saved. The input changed, or is "
                    "not the same each time that it is computed. Run again, and call write() before you ask for counts."
                )

    def _figures_so_far(self) -> dict[object, object]:
        """The counts and the verdicts that have been computed. It reads no data."""
        known, rules = vars(self), self.rules
        figures: dict[object, object] = {index: self.rows_failing(index) for index in range(len(rules.row_rules))}
        figures |= {each.check_id: each.passed for each in known.get("aggregate_results", ())}
        return figures | {TRUE: self.rows_where(TRUE)} | ({None: self.summary} if "summary" in known else {})

    def _count(self, measures: Sequence[Expr], conditions: Sequence[Expr]) -> Mapping[Expr, Any]:
        return count_flags(measures, self.rules.rows, conditions, self._backend.collect, self._backend.shorten)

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
        if not self.rules.aggregate_rules:
            return []
        with self.rules.inputs.unchanged():
            return [rule.check._dq_result(rule.judge(self._values)) for rule in self.rules.aggregate_rules]

    def recorded(self, rule: AggregateRule) -> Recorded:
        with self.rules.inputs.unchanged():
            return rule.recording.collect(self._values) if rule.recording else {}

    def rows_carrying(self, rule: AggregateRule) -> int:
        if rule not in self._failed_aggregates:
            return 0
        return rule.tally().failed_rows if rule.tally else self.rows_where(rule.table.scope)

    @cached_property
    def _failed_aggregates(self) -> list[AggregateRule]:
        verdicts = zip(self.rules.aggregate_rules, self.aggregate_results, strict=True)
        return [rule for rule, result in verdicts if not result.passed]

    @property
    def _errors(self) -> Errors:
        # The aggregates come first, as judging them counts the keys.
        of_aggregates = [(rule.check, self.keys.carrying(rule)) for rule in self._failed_aggregates]
        of_rows = [(rule.check, self.keys.failing(index)) for index, rule in enumerate(self.rules.row_rules)]
        return of_rows + of_aggregates

    @cached_property
    def marks(self) -> Marks:
        """Every error of every row. Only a suite with aggregate checks has to read data for it."""
        self._require_every_row()
        return self._marks(self._errors)

    def marks_for_now(self, count_first: bool) -> Marks:
        """As `marks`, but maybe cheaper, for a pass that follows at once.

        If the rows are counted just now, and will be the same in that pass, it leaves out the checks that hold.
        """
        self._require_every_row()
        may_trust_counts = not self.is_counted and self.rules.is_steady
        if may_trust_counts and (count_first or self.rules.aggregate_rules):
            counts = [self.rows_failing(index) for index in range(len(self.rules.row_rules))]
            return self._marks(self._errors_but_for_held(counts))
        if count_first:
            self.rows_where(TRUE)  # No check can be left out, but the counts may make a lookup small.
        errors = self._errors_but_for_held(self.keys.count() if may_trust_counts else [])
        conditions = self._backend.shorten([condition for _, condition in errors])
        return self._marks([(check, each) for (check, _), each in zip(errors, conditions, strict=True)])

    def _errors_but_for_held(self, counts: Sequence[int | None]) -> Errors:
        held = {index for index, count in enumerate(counts) if count == 0}
        return [(check, FALSE if index in held else each) for index, (check, each) in enumerate(self._errors)]

    def count_during(self, jobs: Sequence[Any], marks: Marks) -> dict[View, int]:
        """Run lazy writes, and count their rows in the same pass. If nothing is measured yet, so is all the rest."""
        failed, _ = self._outcomes(marks)
        is_first = not self.is_counted
        collect = partial(self._backend.collect_during, jobs)
        with self.rules.inputs.unchanged():
            values = compute(self.measures if is_first else [ROW_COUNT, failed], marks.rows, collect)
        if is_first:
            self._values = values
        return {"passed": values[ROW_COUNT] - values[failed], "failed": values[failed]}

    def never_passed(self, conditions: Mapping[str, Expr]) -> list[str]:
        """The names of the conditions that are true of no passed row."""
        passed = logic.negate(self.marks.failed)
        counts = {name: count_if(logic.all_of([passed, each])) for name, each in conditions.items()}
        values = compute(list(counts.values()), self.marks.rows, self._backend.collect)
        return [name for name, count in counts.items() if not values[count]]

    @cached_property
    def summary(self) -> ValidationSummary:
        total = self.rows_where(TRUE)
        failed, warned = self._failed_and_warned(total)
        rate = (total - failed) / total if total else 0.0
        return ValidationSummary(total, total - failed, failed, warned, rate, self.rules.inputs.now)

    def _failed_and_warned(self, total: int) -> Iterable[int]:
        failed, warned = (self._values[each] for each in self._outcomes(self.row_marks))
        hits = [(rule.check.severity, rows) for rule in self._failed_aggregates if (rows := self.rows_carrying(rule))]
        if any(severity in self.fail_levels and rows == total for severity, rows in hits):
            return total, 0
        if all(rows == total for _, rows in hits):
            return failed, total - failed if any(severity == Severity.WARNING for severity, _ in hits) else warned
        if len(hits) == 1 and not failed and not warned:
            ((severity, rows),) = hits
            return (rows, 0) if severity in self.fail_levels else (0, rows * (severity == Severity.WARNING))
        # How the rows of a filtered or a grouped check overlap with other errors takes a pass of its own.
        outcomes = self._outcomes(self.marks)
        with self.rules.inputs.unchanged():
            values = self._count(outcomes, [condition for _, condition in self._errors])
        return [values[each] for each in outcomes]

"""One run of a suite. Data is read only where `runner` is called, and no figure is computed twice."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sparkdq.backends.base import Backend
from sparkdq.backends.runner import Runner
from sparkdq.core import AggregateCheckResult, BaseCheck, Severity, ValidationSummary
from sparkdq.core.aggregate_rule import AggregateRule, Values, Verdict
from sparkdq.engine.rules import Rules, marks_rows
from sparkdq.engine.spark_api import require_every_row
from sparkdq.exceptions import DataAccessError
from sparkdq.io.inputs import Inputs
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Annotated, Layout, RowAnnotation, View, Write
from sparkdq.plan.relations import flagged
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if

if TYPE_CHECKING:
    from sparkdq.incremental.runner import IncrementalRunner


@dataclass
class Figures:
    values: Values
    """Those of the measures of `Rules.counting`."""
    verdicts: Mapping[AggregateRule, Verdict]
    outcomes: Sequence[int] | None = None
    """The numbers of failed rows and of passed rows with a warning. None while that takes another pass."""


class Evaluation:
    def __init__(self, rules: Rules, inputs: Inputs, optimize: bool = True) -> None:
        self.rules, self.inputs, self.runner = rules, inputs, Runner(inputs.backend, optimize)
        self.figures: Figures | None = None
        self.increment: IncrementalRunner | None = None
        """In an incremental run, the runner that it began with."""
        self.source: Expr | None = None
        """What the failed rows get as `_dq_source`, once they are to be saved."""

    def count(self) -> Figures:
        """Reads: the pass that counts and measures, and beside it one for each grouped check."""
        if self.figures is not None:
            return self.figures
        require_every_row(self.rules.rows, self.runner)
        return self._conclude(self.runner.measure(self.rules.counting, beside=self.rules.group_queries))

    def rows_where(self, scope: Expr) -> int:
        """The number of rows in a rule's scope."""
        return int(self.count().values[count_if(scope)])

    def rows_failing(self, index: int) -> int:
        """The number of rows that break a row rule."""
        return self.rows_where(flagged([index]))

    def rows_carrying(self, rule: AggregateRule) -> int:
        """The number of rows that an aggregate rule has failed on, whether or not it marks them."""
        if (verdict := self.count().verdicts[rule]).result.passed:
            return 0
        return self.rows_where(rule.table.scope) if verdict.failed_rows is None else verdict.failed_rows

    @property
    def aggregate_results(self) -> list[AggregateCheckResult]:
        return [rule.check._dq_result(verdict.result) for rule, verdict in self._verdicts().items()]

    def _verdicts(self) -> Mapping[AggregateRule, Verdict]:
        return self.count().verdicts if self.rules.aggregate_rules else {}

    def _marking_failures(self) -> dict[AggregateRule, Verdict]:
        """The aggregate rules that failed, and give rows their error."""
        verdicts = {rule: self.count().verdicts[rule] for rule in self.rules.aggregate_rules if marks_rows(rule.check)}
        return {rule: verdict for rule, verdict in verdicts.items() if not verdict.result.passed}

    def _errors(self, reason: str) -> tuple[Plan, list[BaseCheck]]:
        """A plan that flags every error of every row, and the check behind each flag. Aggregates are counted first."""
        require_every_row(self.rules.rows, self.runner)
        errors: list[tuple[BaseCheck, Expr]] = [
            (rule.check, rule.failing if marks_rows(rule.check) else FALSE) for rule in self.rules.row_rules
        ]
        errors += [(rule.check, rule.failing(verdict)) for rule, verdict in self._marking_failures().items()]
        plan = Plan((), [condition for _, condition in errors], self.rules.rows, reason=reason)
        return plan, [check for check, _ in errors]

    def _held(self) -> frozenset[int]:
        return frozenset(index for index in range(len(self.rules.row_rules)) if not self.rows_failing(index))

    def _annotation(self, checks: Sequence[BaseCheck]) -> RowAnnotation:
        errors = tuple((type(check).__name__, check.check_id, Severity(check.severity).value) for check in checks)
        return RowAnnotation(errors, *self.rules.failed_and_warned(checks), self.inputs.catalog.now)

    def _saved_annotation(self, checks: Sequence[BaseCheck]) -> RowAnnotation:
        return self._annotation(checks)._replace(source=self.source)

    def view(self, view: View) -> Any:
        """A frame of rows with their errors. A lazy one evaluates every row check again when it runs."""
        plan, checks = self._errors("")
        rows = self.runner.lazy_rows(plan)
        return self.inputs.backend.frame(Annotated(rows, self._annotation(checks), view))

    def counted_view(self, view: View) -> Annotated:
        """A view of the very rows that were counted, so that the checks which held need not run again."""
        plan, checks = self._errors("")
        held = self._held()
        conditions = [FALSE if index in held else each for index, each in enumerate(plan.conditions)]
        return Annotated(
            self.runner.lazy_rows(replace(plan, conditions=conditions)), self._saved_annotation(checks), view
        )

    def summary(self) -> ValidationSummary:
        """Reads: one more pass, if the rows of a filtered or a grouped check may overlap with other errors."""
        if (figures := self.count()).outcomes is None:
            plan, checks = self._errors("count the failed rows, with those of the aggregate checks that failed")
            measures = self.rules.outcomes(checks)
            values = self.runner.measure(replace(plan, measures=measures, held=self._held()))
            figures.outcomes = [values[each] for each in measures]
        total, (failed, warned) = self.rows_where(TRUE), figures.outcomes
        return ValidationSummary(
            total, total - failed, failed, warned, (total - failed) / (total or 1), self.inputs.now
        )

    def _conclude(self, values: Values) -> Figures:
        verdicts = {rule: rule.conclude(values, self.runner) for rule in self.rules.aggregate_rules}
        self.figures = Figures(values, verdicts)
        self.figures.outcomes = self._outcomes_by_arithmetic(values)
        return self.figures

    def _outcomes_by_arithmetic(self, values: Values) -> Sequence[int] | None:
        total, (failed, warned) = values[ROW_COUNT], (values[each] for each in self.rules.counting.measures[:2])
        hits = [(rule.check.severity, rows) for rule in self._marking_failures() if (rows := self.rows_carrying(rule))]
        if any(severity in self.rules.fail_levels and rows == total for severity, rows in hits):
            return total, 0
        if all(rows == total for _, rows in hits):
            return failed, total - failed if any(severity == Severity.WARNING for severity, _ in hits) else warned
        if len(hits) == 1 and not failed and not warned:
            ((severity, rows),) = hits
            return (rows, 0) if severity in self.rules.fail_levels else (0, rows if severity == Severity.WARNING else 0)
        return None

    def never_passed(self, conditions: Mapping[str, Expr]) -> list[str]:
        """The names of the conditions that are true of no passed row. Reads: one pass, if there are conditions."""
        if not conditions:
            return []
        plan, checks = self._errors("find the columns whose unreadable values have all failed")
        passed = logic.negate(self.rules.failed_and_warned(checks)[0])
        counts = {name: count_if(logic.all_of([passed, each])) for name, each in conditions.items()}
        values = self.runner.measure(replace(plan, measures=list(counts.values())))
        return [name for name, count in counts.items() if not values[count]]

    def write(self, layouts: Mapping[View, Layout], sink: Callable[..., Any], is_fresh: bool) -> dict[View, int]:
        """Reads: one pass, which also counts if that is still to do. `is_fresh` if any counts are this write's own."""
        if self.rules.counts_before_writing:
            self.count()
        plan, checks = self._errors("write the rows")
        if (figures := self.figures) is None:
            plan = replace(plan, measures=self.rules.counting.measures, keeps_rows=True)
        else:
            measures = () if figures.outcomes else self.rules.outcomes(checks)
            plan = replace(plan, measures=measures, keeps_rows=True, held=self._held() if is_fresh else None)
        written, values = self.runner.stream(
            plan, lambda rows: Write(rows, self._saved_annotation(checks), layouts, sink)
        )
        figures = figures or self._conclude(values)
        figures.outcomes = figures.outcomes or [values[each] for each in plan.measures]
        return dict(written)

    @contextmanager
    def afresh(self, copies: Backend | None) -> Iterator[None]:
        """In this block, no earlier look at the data is trusted. With `copies`, those are read and counted instead."""
        given, earlier = self.figures, self.runner
        if self.increment:
            self.increment.files.read |= self.increment.files.all
        self.runner = Runner(copies or self.inputs.backend, earlier.optimizes)
        try:
            if copies and given:
                counted = self._comparable(given)
                self.figures = None
                self.summary()
                if counted != self._comparable(given):
                    raise DataAccessError(
                        "the rows are no longer those that were counted, so nothing was saved. The input changed, or "
                        "is not the same each time that it is computed. Run again, and call write() before you ask "
                        "for counts."
                    )
            yield
        except BaseException:
            self.figures = given or self.figures  # A retry must still be held to the figures that were given.
            raise
        finally:
            self.runner = earlier if copies else self.runner

    def _comparable(self, given: Figures) -> object:
        """The counts and the verdicts, as far as they were among those given."""
        counts = [self.rows_where(TRUE), *map(self.rows_failing, range(len(self.rules.row_rules)))]
        return (
            counts,
            [each.result.passed for each in self.count().verdicts.values()],
            given.outcomes and self.summary(),
        )

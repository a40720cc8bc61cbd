"""Decide which quarantined rows pass now.

A quarantine is not the data that its rows came with, so how a check is run depends on what it reads:

- One that reads a row and references alone is simply run.
- A key must be unique in the quarantine, and then among the target's rows too.
- Any other that reads other rows keeps the rows that it failed before. The rest must pass it among the target's rows.
- An aggregate check is not run, and keeps the rows that it failed before.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sparkdq.backends.choice import backend_for
from sparkdq.backends.stored import Dataset
from sparkdq.checks.keys import UniqueCheck
from sparkdq.checks.queries import Querying
from sparkdq.core import BaseCheck, BaseRowCheck, Severity
from sparkdq.engine.broken_records import reading_checks
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.rules import RowRule, Rules, marks_rows
from sparkdq.engine.stream_limits import reads_other_rows
from sparkdq.io.inputs import Inputs
from sparkdq.io.quarantines.rows import HOLDS, ROW, QuarantinedRows, Verdicts
from sparkdq.io.source import Source
from sparkdq.management import CheckSet
from sparkdq.plan import Table
from sparkdq.plan.queries import Layout
from sparkdq.sql import logic
from sparkdq.sql.binder import sql
from sparkdq.sql.expression import FALSE

_ROUNDS = 10
"""Holding one row back can make its neighbour fail. After so many rounds of that, all the rows stay."""


class Judge:
    def __init__(self, rows: QuarantinedRows, checks: CheckSet, inputs: Inputs, levels: Sequence[Severity]) -> None:
        self._rows, self._inputs, self._rules = rows, inputs, Rules(levels)
        self._in_target: list[tuple[BaseCheck, str | None]] = []
        """The checks that rows must also pass among the target's, and where the suite has them."""
        self.not_run: list[str] = []
        fitted = checks.fitted_to(inputs.catalog.schemas[None])
        self._ids, self._earlier = {check.check_id for check, _ in fitted}, rows.earlier_errors
        for check in reading_checks(inputs, levels, rows.options):
            self._rules.bind(check, inputs)
        for check, origin in fitted:
            self._add(check, origin)

    @property
    def reads_target(self) -> bool:
        return bool(self._in_target)

    def _add(self, check: BaseCheck, origin: str | None) -> None:
        fails_rows = check.severity in self._rules.fail_levels and marks_rows(check)
        rule = RowRule(check, Table(self._inputs.catalog), FALSE)  # type: ignore[arg-type]
        if isinstance(check, BaseRowCheck):
            (bound := Rules()).bind(check, self._inputs, origin)
            (rule,) = bound.row_rules
            if not (isinstance(check, UniqueCheck | Querying) or reads_other_rows(rule.failing)):
                return self._rules.add(rule)
        if isinstance(check, UniqueCheck):
            # Whatever `keep` says, a row of the target has come first.
            strict = check.model_copy(update={"keep": "none", "order_by": [], "across": None, "reference_where": None})
            self._in_target += [(strict, origin)] if fails_rows else []
        elif fails_rows and (self._hold_earlier_failures(check) or isinstance(check, BaseRowCheck)):
            rule = rule._replace(failing=FALSE)
            self._in_target += [(check, origin)] if isinstance(check, BaseRowCheck) else []
        else:
            return self.not_run.append(check.check_id)
        holds = self._inputs.backend.datasets[None].column_named(HOLDS)
        is_held = sql("coalesce(array_contains(:holds, :id), false)", holds=holds, id=check.check_id)
        return self._rules.add(rule._replace(failing=logic.any_of([rule.failing, is_held])))

    def _hold_earlier_failures(self, check: BaseCheck) -> bool:
        """An error whose id the suite no longer has counts as this check's if it is of its class: it may be renamed."""
        kind = type(check).__name__
        ids = [id for of, id in self._earlier if id == check.check_id or (of == kind and id not in self._ids)]
        if ids:
            self._rows.hold_those_with(ids, check.check_id)
        return bool(ids)

    def verdicts(self, target: Source | None) -> tuple[Evaluation, Verdicts]:
        evaluation, verdicts = self._in_quarantine()
        rounds = 0
        while self._in_target and verdicts.passed.height and (ids := self._hold_misfits(target, verdicts)):
            if (rounds := rounds + 1) == _ROUNDS:
                self._rows.hold_all(verdicts, ids[0])
            evaluation, verdicts = self._in_quarantine()
            # Fewer rows cannot repeat a key.
            if all(isinstance(check, UniqueCheck) for check, _ in self._in_target):
                break
        return evaluation, verdicts

    def _in_quarantine(self) -> tuple[Evaluation, Verdicts]:
        data = replace(self._inputs.backend.datasets[None].dataset, frame=self._rows.source.frame)
        evaluation, verdicts = Evaluation(self._rules, self._on(data)), Verdicts()
        number = [(evaluation.inputs.backend.datasets[None].positions[ROW], ROW)]
        evaluation.write({"passed": [*self._passed_layout(evaluation), *number], "failed": number}, verdicts, True)
        return evaluation, verdicts

    def _passed_layout(self, evaluation: Evaluation) -> Layout:
        stored, texts = evaluation.inputs.backend.datasets[None], self._rows.text_in_target
        strays = {name: logic.is_stray(each) for name, each in stored.schema.columns.items() if logic.has_strays(each)}
        typed = stored.outputs("passed", without_strays=evaluation.never_passed(strays))
        return [(stored.positions[name] if name in texts else index, name) for index, name in typed]

    def _hold_misfits(self, target: Source | None, verdicts: Verdicts) -> list[str]:
        """Hold the rows that would fail a check in the target. Gives the ids of those checks."""
        data = Dataset(self._rows.after(target, verdicts), snapshot=self._inputs.backend.datasets[None].snapshot)
        inputs, rules, found = self._on(data), Rules(self._rules.fail_levels), Verdicts()
        for check, origin in self._in_target:
            rules.bind(check, inputs, origin)
        Evaluation(rules, inputs).write({"failed": [(inputs.backend.datasets[None].positions[ROW], ROW)]}, found, True)
        return self._rows.hold_failed(found)

    def _on(self, data: Dataset) -> Inputs:
        """The run's inputs with other data, and the same snapshots of the references."""
        inputs, backend = self._inputs, self._inputs.backend
        given = {name: each.dataset for name, each in backend.datasets.items() if name not in backend.derivations}
        backend = backend_for({**given, None: data}, backend.time_zone)
        return replace(inputs, backend=backend, catalog=backend.catalog(inputs.catalog.now))

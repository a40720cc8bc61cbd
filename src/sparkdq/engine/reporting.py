"""Turn an evaluation into a report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

from sparkdq.backends.zones import as_tzinfo
from sparkdq.checks.reconciliation import ReconcileCheck
from sparkdq.core import AggregateCheckResult, BaseCheck, BaseRowCheck
from sparkdq.core.aggregate_rule import AggregateRule
from sparkdq.core.declarative import DeclarativeCheck
from sparkdq.engine.column_names import hidden_names, without_names
from sparkdq.engine.disclosure import sample_metrics, secret_metrics
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.privacy import Secrets, mask_partitions, private_errors, without_partitions
from sparkdq.engine.samples import Evidence, Examples, collect_evidence
from sparkdq.exceptions import MissingColumnError, errors_within
from sparkdq.io.file_names import row_source
from sparkdq.management import Settings
from sparkdq.plan import Table
from sparkdq.reports import CheckReport, Report
from sparkdq.reports.model import is_unjudged
from sparkdq.reports.trends import local_time
from sparkdq.sql import Expr, literal

_NO_HISTORY = "not judged: there is no history"


class Reporter:
    def __init__(
        self,
        evaluation: Evaluation,
        settings: Settings,
        allow_empty: bool,
        skipped: Sequence[str] = (),
        has_history: bool = False,
    ) -> None:
        self._skipped, self._has_history = list(skipped), has_history
        self._evaluation, self._settings, self._allow_empty = evaluation, settings, allow_empty
        catalog, self._misfits = evaluation.inputs.catalog, evaluation.rules.misfits
        self._key: Mapping[str, Expr] = {}
        noting = self._misfits.noting if self._misfits else nullcontext
        with noting(), errors_within('the suite\'s "key"'):
            table = Table(catalog)
            for name in settings.key:
                table.column(name)
            table.raise_if_missing()
            self._key = table.used
        self._secrets = Secrets(catalog, settings.sensitive, has_misfits=bool(self._misfits and self._misfits.found))
        with noting(), errors_within('the suite\'s "sensitive"'):
            if self._secrets.missing:
                raise MissingColumnError(self._secrets.missing, catalog.schemas[None].paths())
        self._evidence = {0: Evidence()}
        self._compared: dict[tuple[AggregateRule, int], Mapping[str, Any]] = {}
        self.error = self._misfits.summary if self._misfits else None
        """Why a part of the run cannot be made."""
        unrun = [each.check for each in self._misfits.found if each.check] if self._misfits else []
        checks = [*(rule.check for rule in evaluation.rules.all), *unrun]
        self._hidden = hidden_names(catalog.schemas[None], self._secrets, settings, checks)

    def private_errors(self) -> AbstractContextManager[None]:
        """Keeps this suite's sensitive values out of the errors of a step."""
        return private_errors(self._secrets.suspects)

    def masked(self, text: str) -> str:
        """A message without the values of sensitive partitions, or the secrets of an address."""
        return mask_partitions(self._misfits.mask(text) if self._misfits else text, self._secrets.suspects)

    def row_source(self) -> Expr:
        """Each row's file or table, masked as a report's path is."""
        source = row_source(self._evaluation.inputs)
        if source.op == "literal":
            return source if source.value is None else literal(self.masked(source.value))
        return without_partitions(source, self._secrets.suspects)

    def report(self, samples: int, write_error: str | None = None) -> Report:
        """With no samples, it holds no row's value. `write_error` says why the rows of a whole run were not saved."""
        samples = 0 if self._secrets.may_be_renamed else samples
        with self.private_errors():
            report = without_names(self._report(max(samples, 0)), self._hidden)
        report = replace(report, error=write_error, write_failed=True) if write_error else report
        return report if samples > 0 else report.without_samples()

    def aggregate_results(self) -> list[AggregateCheckResult]:
        """The evaluation's results, without the metrics that may reveal a sensitive value."""
        with self.private_errors():
            results = self._evaluation.aggregate_results
        if not self._has_history:
            results = list(map(_without_history, results))
        if not self._secrets.names:
            return results
        return list(map(self._without_secrets, self._evaluation.rules.aggregate_rules, results))

    def _without_secrets(self, rule: AggregateRule, found: AggregateCheckResult) -> AggregateCheckResult:
        secret = secret_metrics(rule, found.metrics, self._secrets)
        metrics = self._secrets.masked({name: value for name, value in found.metrics.items() if name not in secret})
        return replace(found, result=replace(found.result, metrics=metrics))

    def _report(self, limit: int) -> Report:
        evaluation, inputs = self._evaluation, self._evaluation.inputs
        if limit not in self._evidence:
            self._evidence[limit] = collect_evidence(evaluation, self._key, self._secrets, limit, self._settings.causes)
        examples, overlaps = self._evidence[limit]
        checks, order = (
            [*self._row_checks(examples), *self._aggregate_checks(limit), *self._unrun_checks()],
            evaluation.rules.order,
        )
        source = inputs.source.description if inputs.source else None
        summary = replace(evaluation.summary(), timestamp=local_time(inputs.now, as_tzinfo(inputs.backend.time_zone)))
        if source and evaluation.increment:
            files = evaluation.increment.files
            source = {**source, "files": len(files.all), "files_read": len(files.read)}
        if self.error:  # A row has not passed until every check has seen it.
            summary = replace(summary, passed_records=0, warning_records=0, pass_rate=0.0)
        return Report(
            sample_limit=limit,
            overlaps=overlaps,
            skipped=self._skipped,
            name=self._settings.name,
            engine=inputs.backend.name,
            summary=summary,
            error=self.error,
            checks=sorted(checks, key=lambda check: order.get(check.check_id, len(order))),
            fail_levels=evaluation.rules.fail_levels,
            allow_empty=self._allow_empty,
            source=source and {**source, "path": self.masked(str(source["path"]))},
        )

    def _row_checks(self, examples: Mapping[int, Examples]) -> Iterator[CheckReport]:
        for index, rule in enumerate(self._evaluation.rules.row_rules):
            checked, failed = self._evaluation.rows_where(rule.table.scope), self._evaluation.rows_failing(index)
            tolerated = failed and rule.check._dq_options().tolerates(failed, checked)
            yield CheckReport(
                kind="row",
                status="passed" if not failed else "tolerated" if tolerated else "failed",
                checked_rows=checked,
                failed_rows=failed,
                columns=_columns_of(rule.table),
                **(examples[index]._asdict() if index in examples else {}),
                **_described(rule.check),
            )

    def _aggregate_checks(self, limit: int) -> Iterator[CheckReport]:
        for rule, result in zip(self._evaluation.rules.aggregate_rules, self.aggregate_results(), strict=True):
            yield CheckReport(
                kind="aggregate",
                status="passed" if result.passed else "failed",
                checked_rows=self._evaluation.rows_where(rule.table.scope),
                failed_rows=self._evaluation.rows_carrying(rule),
                columns=_columns_of(rule.table),
                metrics=dict(result.metrics),
                sample_metrics=sample_metrics(rule, result.metrics),
                **({} if result.passed else self._differences(rule, limit)),
                **_described(rule.check),
            )

    def _differences(self, rule: AggregateRule, limit: int) -> Mapping[str, Any]:
        if isinstance(rule.check, ReconcileCheck) and (rule, limit) not in self._compared:
            from sparkdq.engine.differences import differences_of

            causes = self._settings.causes
            self._compared[rule, limit] = differences_of(rule, self._evaluation, self._secrets, limit, causes)
        return self._compared.get((rule, limit), {})

    def _unrun_checks(self) -> Iterator[CheckReport]:
        for check, message in self._misfits.found if self._misfits else ():
            if check is not None:
                kind: Any = "row" if isinstance(check, BaseRowCheck) else "aggregate"
                yield CheckReport(
                    kind=kind, status="error", checked_rows=0, failed_rows=0, error=message, **_described(check)
                )


def _without_history(found: AggregateCheckResult) -> AggregateCheckResult:
    """A check that waits for earlier runs would wait for ever, so its note says why."""
    if not is_unjudged(found.metrics):
        return found
    return replace(found, result=replace(found.result, metrics=found.metrics | {"note": _NO_HISTORY}))


def _columns_of(table: Table) -> list[str]:
    return [name for name, value in table.checked.items() if value is not table.schema.broken_record]


def _described(check: BaseCheck) -> dict[str, Any]:
    options = check._dq_options()
    return {
        "check_id": check.check_id,
        "check": type(check).__name__,
        "severity": check.severity,
        "expectation": check.expectation if isinstance(check, DeclarativeCheck) else type(check).__name__,
        "where": options.where,
        "group_by": list(options.group_by),
        "tolerance": options.tolerance,
        "quarantine": options.quarantine,
        "description": options.description,
        "tags": list(options.tags),
    }

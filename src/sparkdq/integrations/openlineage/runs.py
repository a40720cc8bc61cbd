"""A report as the OpenLineage client's events."""

from __future__ import annotations

import datetime as dt
import os
from typing import Any

from openlineage.client.event_v2 import InputDataset, Job, Run, RunEvent, RunState
from openlineage.client.facet_v2 import data_quality_assertions_dataset as assertions
from openlineage.client.facet_v2 import data_quality_metrics_input_dataset as metrics
from openlineage.client.facet_v2 import error_message_run, job_type_job, nominal_time_run, ownership_dataset, parent_run
from openlineage.client.facet_v2 import ownership_job as job_ownership
from openlineage.client.uuid import generate_new_uuid

import sparkdq
from sparkdq.integrations.openlineage.datasets import DatasetName, dataset_name
from sparkdq.reports import CheckReport, Report, wording
from sparkdq.reports.project import ProjectReport

PRODUCER = f"urn:sparkdq:{sparkdq.__version__}"
_STATUSES = {"passed": "pass", "tolerated": "pass", "failed": "fail", "error": "error"}


def run_events(report: Report | ProjectReport) -> list[RunEvent]:
    if isinstance(report, Report):
        return _table_events(report, report.name or "sparkdq")
    project = _Run(report.name, "PROJECT", report.timestamp)
    events = [project.start()]
    for table in report.tables:
        events += _table_events(table.report, f"{report.name}.{table.name}", table.owner, project)
    failed = sum(table.status != "open" for table in report.tables)
    failure = f"{failed:,} of {wording.counted(len(report.tables), 'table')} did not pass." if failed else None
    return [*events, project.end(failure)]


def _table_events(report: Report, job: str, owner: str | None = None, parent: _Run | None = None) -> list[RunEvent]:
    report = report.without_samples()
    run = _Run(job, "TEST", report.summary.timestamp, owner, parent)
    failure = None if report.passed else report.error or report.verdict
    if report.error and not report.source and not report.checks:
        return [run.start(), run.end(failure)]  # Nothing tells which dataset it was.
    dataset = (dataset_name(report.source) if report.source else None) or DatasetName("sparkdq", job)
    facets: dict[str, Any] = {}
    if owner:
        owners = [ownership_dataset.Owner(owner)]
        facets["ownership"] = ownership_dataset.OwnershipDatasetFacet(owners, producer=PRODUCER)
    checked = InputDataset(*dataset, facets=facets, inputFacets=_quality_facets(report))
    return [run.start(InputDataset(*dataset)), run.end(failure, checked)]


def _quality_facets(report: Report) -> dict[str, Any]:
    outcomes = [_assertion(check, report) for check in report.checks]
    facets: dict[str, Any] = {
        "dataQualityAssertions": assertions.DataQualityAssertionsDatasetFacet(outcomes, producer=PRODUCER)
    }
    rows = report.summary.total_records
    if rows or not report.error:  # After an error, no rows may mean that none were counted.
        # Counts only: a column's minimum or maximum is a value of the data.
        files = (report.source or {}).get("files")
        facets["dataQualityMetrics"] = metrics.DataQualityMetricsInputDatasetFacet(
            columnMetrics={}, rowCount=rows, fileCount=files, producer=PRODUCER
        )
    return facets


def _assertion(check: CheckReport, report: Report) -> assertions.Assertion:
    status = "skip" if check.status == "passed" and not check.judged else _STATUSES[check.status]
    counts = {"checkedRows": check.checked_rows, "failedRows": check.failed_rows, "tolerance": check.tolerance}
    return assertions.Assertion(
        assertion=check.check,
        name=check.check_id,
        column=check.columns[0] if len(check.columns) == 1 else None,
        success=status == "pass",
        status=status,
        severity="error" if check.severity in report.fail_levels else "warn",
        description=check.description,
        expected=wording.expectation_of(check),
        actual=check.error or wording.outcome_of(check),
        params={} if check.error else counts,
    )


class _Run:
    """One run of a job: a suite on a table, or a whole project."""

    def __init__(
        self, job: str, kind: str, time: dt.datetime, owner: str | None = None, parent: _Run | None = None
    ) -> None:
        self._id, self._namespace = str(generate_new_uuid()), os.environ.get("OPENLINEAGE_NAMESPACE") or "sparkdq"
        self._job = job
        self._job_facets: dict[str, Any] = {
            "jobType": job_type_job.JobTypeJobFacet("BATCH", "SPARKDQ", kind, producer=PRODUCER)
        }
        self._facets: dict[str, Any] = {
            "nominalTime": nominal_time_run.NominalTimeRunFacet(time.isoformat(), producer=PRODUCER)
        }
        if owner:
            owners = [job_ownership.Owner(owner)]
            self._job_facets["ownership"] = job_ownership.OwnershipJobFacet(owners, producer=PRODUCER)
        if parent:
            parent_job = parent_run.Job(parent._namespace, parent._job)
            self._facets["parent"] = parent_run.ParentRunFacet(
                parent_run.Run(parent._id), parent_job, producer=PRODUCER
            )

    def start(self, *inputs: InputDataset) -> RunEvent:
        return self._event(RunState.START, inputs, {})

    def end(self, failure: str | None, *inputs: InputDataset) -> RunEvent:
        if failure is None:
            return self._event(RunState.COMPLETE, inputs, {})
        message = error_message_run.ErrorMessageRunFacet(failure, "python", producer=PRODUCER)
        return self._event(RunState.FAIL, inputs, {"errorMessage": message})

    def _event(self, state: RunState, inputs: tuple[InputDataset, ...], facets: dict[str, Any]) -> RunEvent:
        return RunEvent(
            eventType=state,
            eventTime=dt.datetime.now(dt.UTC).isoformat(),
            run=Run(self._id, self._facets | facets),
            job=Job(self._namespace, self._job, dict(self._job_facets)),
            inputs=list(inputs),
            producer=PRODUCER,
        )

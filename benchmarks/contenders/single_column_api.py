"""Us, on the checks that eliza-dq and kontra have too, and from the same input."""

from functools import cache
from typing import Any

import sparkdq
from benchmarks.case import SAMPLES, Case, Counts
from benchmarks.contenders.polars_tables import source
from benchmarks.jobs import SINGLE_COLUMN_CHECKS
from sparkdq.engine import BatchValidationResult


def suite(checks: Any) -> dict[str, Any]:
    """No peer looks for causes."""
    return {"checks": checks, "causes": False}


@cache
def prepared() -> Any:
    return sparkdq.prepare(suite(SINGLE_COLUMN_CHECKS))


def counts(result: BatchValidationResult, samples: int) -> Counts:
    report = result.report(samples=samples)
    found = {"rows": report.summary.total_records} | {check.check_id: check.failed_rows for check in report.checks}
    if samples:
        found |= {f"samples/{check.check_id}": len(check.samples) for check in report.checks}
    return found


def count(case: Case) -> Counts:
    return counts(sparkdq.validate(source(case), case.checks), 0)


def sample(case: Case) -> Counts:
    return counts(sparkdq.validate(source(case), suite(case.checks)), SAMPLES)


def count_prepared(case: Case) -> Counts:
    return counts(prepared().validate(source(case)), 0)


def sample_prepared(case: Case) -> Counts:
    return counts(prepared().validate(source(case)), SAMPLES)

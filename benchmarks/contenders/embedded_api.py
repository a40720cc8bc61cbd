"""Us, on Polars."""

import sparkdq
from benchmarks.case import Case, Counts
from benchmarks.contenders.polars_tables import table
from benchmarks.contenders.reports import report_counts
from benchmarks.jobs import ids
from sparkdq.engine import BatchValidationResult


def validate(case: Case, causes: bool = True) -> BatchValidationResult:
    references = {"orders": table(case, "orders")} if case.has("known-order") else None
    return sparkdq.validate(table(case, "lineitem"), {"checks": case.checks, "causes": causes}, references=references)


def report(case: Case) -> Counts:
    return counts(validate(case))


def report_on_csv(case: Case) -> Counts:
    return counts(sparkdq.validate(case.data, case.checks))


def report_with_samples(case: Case, causes: bool = True) -> Counts:
    result = validate(case, causes)
    result.report(samples=5)
    return counts(result)


def report_without_causes(case: Case) -> Counts:
    return report_with_samples(case, causes=False)


def count_and_collect(case: Case) -> Counts:
    """dataframely has no warnings, so here every check fails its rows."""
    checks = [check | {"severity": "critical"} for check in case.checks]
    result = sparkdq.validate(table(case, "lineitem"), checks)
    found = counts(result)
    return {name: found[name] for name in ids(checks)} | {"collected": result.fail_df().collect().height}


def write(case: Case) -> Counts:
    result = validate(case)
    result.write(case.output / "passed", case.output / "failed")
    return counts(result)


def profile(case: Case) -> Counts:
    found = sparkdq.profile(table(case, "lineitem"))
    return {
        "rows": found.rows,
        "greatest-order": found["l_orderkey"].max,
        "ship-modes": found["l_shipmode"].distinct or 0,
    }


def counts(result: BatchValidationResult) -> Counts:
    return report_counts(result.report(samples=0).to_dict())

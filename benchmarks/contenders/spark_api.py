"""One program for both us and SparkDQ: the environment decides which `sparkdq` it imports."""

import sparkdq
from benchmarks.case import Case, Counts
from benchmarks.contenders.reports import report_counts
from benchmarks.contenders.spark_tables import table
from sparkdq.engine import BatchDQEngine, BatchValidationResult
from sparkdq.management import CheckSet


def run_batch(case: Case) -> BatchValidationResult:
    checks = CheckSet()
    checks.add_checks_from_dicts([dict(check) for check in case.checks])
    references = {"orders": table(case, "orders")} if case.has("known-order") else None
    return BatchDQEngine(checks).run_batch(table(case, "lineitem"), references)


def counts(result: BatchValidationResult) -> Counts:
    summary = result.summary()
    return {
        "rows": summary.total_records,
        "failed": summary.failed_records,
        "warned": summary.warning_records,
        **{aggregate.check_id: aggregate.passed for aggregate in result.aggregate_results},
    }


def count_and_write(case: Case, result: BatchValidationResult) -> Counts:
    found = counts(result)
    result.pass_df().write.parquet(str(case.output / "passed"))
    result.fail_df().write.parquet(str(case.output / "failed"))
    return found


def summarise(case: Case) -> Counts:
    return counts(run_batch(case))


def count_each_check(case: Case) -> Counts:
    return report_counts(run_batch(case).report(samples=0).to_dict())


def report_with_samples(case: Case, causes: bool = True) -> Counts:
    result = sparkdq.validate(table(case, "lineitem"), {"checks": case.checks, "causes": causes})
    result.report(samples=5)
    return counts(result)


def report_without_causes(case: Case) -> Counts:
    return report_with_samples(case, causes=False)


def write(case: Case) -> Counts:
    return count_and_write(case, run_batch(case))


def write_in_one_call(case: Case) -> Counts:
    result = run_batch(case)
    result.write(case.output / "passed", case.output / "failed")
    return counts(result)


def cache_and_write(case: Case) -> Counts:
    """As SparkDQ's manual advises for a result that is used more than once."""
    result = run_batch(case)
    result.df.cache()
    found = count_and_write(case, result)
    result.df.unpersist(blocking=True)
    return found

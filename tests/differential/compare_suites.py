"""Compare drawn suites on drawn frames: each row's errors, each metric, and the split of the rows."""

from sparkdq import CheckSet
from tests.differential import evaluation
from tests.differential.frames import ZONES, draw_frame
from tests.differential.suites import ROUNDED_METRICS, draw_suite
from tests.support.engines import Engine


def compare_suites(random, sparks, names, rows, grouped=0.5):
    """Draw one frame, one zone and one check of each name. Gives a line for each disagreement."""
    frames = draw_frame(random, rows), draw_frame(random, 25)
    zone, suite = random.choice(ZONES), draw_suite(random, names, grouped)
    expected, problems = _outcome(Engine(), frames, suite, zone)
    for spark in sparks:
        found, lost = _outcome(spark, frames, suite, zone)
        problems += lost
        problems += [
            f"{entry}  [{zone}]  Polars gives {one}, and {spark.label} {two}"
            for entry, one, two in zip([*suite, "the summary"], expected, found, strict=True)
            if not same(one, two, rough=isinstance(entry, dict) and entry.get("metric") in ROUNDED_METRICS)
        ]
    return problems


def same(one, two, rough):
    if isinstance(one, dict) and isinstance(two, dict):
        return one.keys() == two.keys() and all(same(one[key], two[key], rough) for key in one)
    if isinstance(one, list | tuple) and isinstance(two, list | tuple):
        return len(one) == len(two) and all(same(*pair, rough) for pair in zip(one, two, strict=True))
    return evaluation.same(one, two, rough) or (one != one and two != two)


def _outcome(engine, frames, suite, zone):
    """For each check, its status, metrics and rows; and then the summary. Also any row that was lost or changed."""
    with engine.active(), engine.in_zone(zone):
        data, other = map(engine.load, frames)
        result = engine.validate(data, CheckSet().add_checks_from_dicts(suite), references={"other": other})
        report = result.report(samples=0)
        annotated = engine.rows(result.df.select("id", "_dq_passed", "_dq_errors"))
        views = (result.pass_df(), result.fail_df().select(*result.input_columns))
        passed, failed = (evaluation.rows_of(view) for view in views)
    carriers = {check.check_id: [] for check in report.checks}
    for row in sorted(annotated, key=lambda row: row["id"]):
        for error in row["_dq_errors"]:
            carriers[error["check-id"]].append(row["id"])
    problems = [
        f"{engine.label}: {check.check_id} counts {check.failed_rows} rows, but marks {carriers[check.check_id]}"
        for check in report.checks
        if (check.failed_rows if check.quarantine else 0) != len(carriers[check.check_id])
    ]
    if sorted(passed + failed, key=lambda row: row[0]) != evaluation.rows_of(frames[0].lazy()):
        problems.append(f"{engine.label}: the passed and the failed rows are not the input")
    if (len(passed), len(failed)) != (report.summary.passed_records, report.summary.failed_records):
        problems.append(f"{engine.label}: the summary does not match the rows")
    metrics = {each.check_id: each.metrics for each in result.aggregate_results}
    outcomes = [
        (check.status, check.checked_rows, check.failed_rows, metrics.get(check.check_id, {}), carriers[check.check_id])
        for check in report.checks
    ]
    return [*outcomes, report.summary], problems

"""Compare drawn suites on drawn frames: each row's errors, each metric, and the split of the rows."""

from sparkdq import CheckSet
from tests.differential import evaluation
from tests.differential.frames import ZONES, draw_frame
from tests.differential.on_databases import compare_checks_apart, held, split_engines
from tests.differential.suites import ROUNDED_METRICS, draw_suite
from tests.support.engines import Engine


def compare_suites(random, engines, names, rows, grouped=0.5):
    """Draw one frame, one zone and one check of each name. Gives a line for each disagreement."""
    frames = draw_frame(random, rows), draw_frame(random, 25)
    zone, suite = random.choice(ZONES), draw_suite(random, names, grouped)
    databases, sparks = split_engines(engines)
    problems = [each for database in databases for each in _compare_on_database(random, database, frames, suite, zone)]
    if sparks or not databases:
        expected, lost = _outcome(Engine(), frames[0], frames, suite, zone)
        problems += lost
    for spark in sparks:
        with spark.active():
            found, lost = _outcome(spark, frames[0], list(map(spark.load, frames)), suite, zone)
        problems += lost + _differences(suite, zone, expected, found, spark.label)
    return problems


def _compare_on_database(random, database, frames, suite, zone):
    """With both frames in tables. The checks that have a reference run again with only one of the two in a table."""
    suite, frames = held(database, frames[0], suite), list(map(database.fit, frames))
    tables = list(map(database.load, frames))

    def compare(checks, inputs=tables, label=database.label):
        expected, _ = _outcome(Engine(), frames[0], frames, checks, zone, samples=3)
        found, lost = _outcome(database, frames[0], inputs, checks, zone, samples=3)
        return lost + _differences(checks, zone, expected, found, label)

    name, inputs = random.choice([("reference", [tables[0], frames[1]]), ("data", [frames[0], tables[1]])])
    with database.active():
        problems = compare_checks_apart(database, suite, tables[0], {"other": tables[1]}, zone, compare)
        if referring := [entry for entry in suite if "other" in entry.values()]:
            problems += compare(referring, inputs, f"{database.label}, with the {name} as a frame,")
    return problems


def _differences(suite, zone, expected, found, label):
    return [
        f"{entry}  [{zone}]  Polars gives {one}, and {label} {two}"
        for entry, one, two in zip([*suite, "the summary"], expected, found, strict=True)
        if not same(one, two, rough=isinstance(entry, dict) and entry.get("metric") in ROUNDED_METRICS)
    ]


def same(one, two, rough):
    if isinstance(one, dict) and isinstance(two, dict):
        return one.keys() == two.keys() and all(same(one[key], two[key], rough) for key in one)
    if isinstance(one, list | tuple) and isinstance(two, list | tuple):
        return len(one) == len(two) and all(same(*pair, rough) for pair in zip(one, two, strict=True))
    return evaluation.same(one, two, rough) or (one != one and two != two)


def _outcome(engine, frame, inputs, suite, zone, samples=0):
    """Each check's status, metrics, rows and samples; and then the summary. Also any row that was lost or changed."""
    data, other = inputs
    with engine.in_zone(zone):
        result = engine.validate(data, CheckSet().add_checks_from_dicts(suite), references={"other": other})
        report = result.report(samples=samples)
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
    if sorted(passed + failed, key=lambda row: row[0]) != evaluation.rows_of(frame.lazy()):
        problems.append(f"{engine.label}: the passed and the failed rows are not the input")
    if (len(passed), len(failed)) != (report.summary.passed_records, report.summary.failed_records):
        problems.append(f"{engine.label}: the summary does not match the rows")
    metrics = {each.check_id: each.metrics for each in result.aggregate_results}
    outcomes = [
        (check.status, check.checked_rows, check.failed_rows, metrics.get(check.check_id, {}), carriers[check.check_id])
        for check in report.checks
    ]
    if samples:
        shown = ((check.samples, [*map(vars, check.top_values)], check.distinct_values) for check in report.checks)
        outcomes = list(zip(outcomes, shown, strict=True))
    return [*outcomes, report.summary], problems

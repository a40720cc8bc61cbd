"""Hold engines to the oracle: each row's errors, each count and each metric."""

import datetime as dt
import math
from zoneinfo import ZoneInfo

from tests.differential.frames import ZONES
from tests.differential.on_databases import compare_checks_apart, held
from tests.oracle.data import as_frame, draw_copy, draw_rows
from tests.oracle.draws import draw_suite
from tests.oracle.judge import Finding, Run, judge
from tests.oracle.values import is_number, rank
from tests.support.databases import DatabaseEngine

# An ordinary day, and the days on which Europe's clocks change.
_NOWS = [dt.datetime(2024, *day, tzinfo=dt.UTC) for day in ((6, 1, 12), (3, 31, 11), (10, 27, 13))]


def compare_with_oracle(random, engines, names, count, *, ties):
    """Draw rows and one check of each name. Each engine gets the rows in an order and in partitions of its own."""
    rows = draw_rows(random, count, ties=ties)
    other = draw_rows(random, random.choice([0, *[25] * 9]), ties=ties)
    references = {"other": other, "copy": draw_copy(random, rows, ties=ties)}
    run = Run(rows, references, ZoneInfo(random.choice(ZONES)), random.choice(_NOWS))
    suite = draw_suite(random, names)
    findings = {check["check_id"]: judge(check, run) for check in suite}
    return [
        f"{engine.label} [{run.zone}, {run.now}, {count} rows, ties={ties}] {problem}"
        for engine in engines
        for problem in _compare(random, engine, run, suite, findings)
    ]


def _compare(random, engine, run, suite, findings):
    is_database = isinstance(engine, DatabaseEngine)

    def scattered(rows):
        frame = as_frame(random.sample(rows, len(rows)))
        loaded = engine.load(engine.fit(frame) if is_database else frame)
        return loaded.repartition(random.choice([1, 2, 3])) if engine.name == "spark" else loaded

    def compare(checks):
        result = engine.validate(data, checks, references=references, now=run.now)
        return list(_problems(engine, result, run, checks, [findings[check["check_id"]] for check in checks]))

    with engine.active(), engine.in_zone(run.zone.key):
        references = {name: scattered(rows) for name, rows in run.references.items()}
        data = scattered(run.rows)
        if not is_database:
            return compare(suite)
        return compare_checks_apart(engine, held(engine, as_frame([]), suite), data, references, run.zone.key, compare)


def _problems(engine, result, run, suite, expected):
    report = result.report(samples=0)
    marked = engine.rows(result.df.select("id", "_dq_errors"))
    if sorted(row["id"] for row in marked) != [row["id"] for row in run.rows]:
        yield "the rows are not the input"
    reported = {each.check_id: each for each in report.checks}
    metrics = {each.check_id: each.metrics for each in result.aggregate_results}
    for check, wanted in zip(suite, expected, strict=True):
        each = reported[check["check_id"]]
        ids = sorted(row["id"] for row in marked for error in row["_dq_errors"] if error["check-id"] == each.check_id)
        found = Finding(each.status == "passed", each.checked_rows, ids, metrics.get(each.check_id, {}))
        if not _holds(wanted._asdict(), found._asdict()) or each.failed_rows != len(wanted.ids):
            yield f"{check}: expected {wanted}, but counted {each.failed_rows} and found {found}"
    failed, warned = (
        {id for check, each in zip(suite, expected, strict=True) if check["severity"] == level for id in each.ids}
        for level in ("critical", "warning")
    )
    if (report.summary.failed_records, report.summary.warning_records) != (len(failed), len(warned - failed)):
        yield f"expected {len(failed)} failed and {len(warned - failed)} warned, but found {report.summary}"


def _holds(wanted, found):
    """The oracle leaves out the metrics that only repeat a parameter, and a double may round its fractions."""
    if isinstance(wanted, dict):
        return all(name in found and _holds(value, found[name]) for name, value in wanted.items())
    if isinstance(wanted, list):
        return len(wanted) == len(found) and all(map(_holds, wanted, found))
    if is_number(wanted) and isinstance(found, float) and math.isfinite(found):
        return math.isclose(wanted, found, rel_tol=1e-12, abs_tol=1e-12)
    return wanted == found or (is_number(wanted) and is_number(found) and rank(wanted) == rank(found))

"""One `count_if` for each check in one query, as anyone would write it, with no tricks."""

from benchmarks.case import Case, Counts
from benchmarks.contenders.spark_tables import table
from benchmarks.violations import VIOLATIONS


def on_spark(case: Case) -> Counts:
    measures = [f"count_if({violation}) `{name}`" for name, violation in VIOLATIONS.items()]
    [row] = table(case, "lineitem").selectExpr("count(*) rows", *measures).collect()
    return row.asDict()

"""Programs written for SparkDQ's documented API print the tables that its users know."""

import datetime
import re
import time

import pytest
import yaml

from sparkdq.checks import ColumnGreaterThanCheckConfig, TimestampMinCheckConfig
from sparkdq.engine import BatchDQEngine
from sparkdq.management import CheckSet

TOO_EARLY = {
    "rows": [
        {"id": 1, "ts": datetime.datetime(2024, 6, 1, 12, 0, 0)},
        {"id": 2, "ts": datetime.datetime(2023, 1, 1, 0, 0, 0)},
    ],
    "python": TimestampMinCheckConfig(
        check_id="min-ts", columns=["ts"], min_value="2024-01-01 00:00:00", inclusive=True
    ),
    "yaml": """
- check: timestamp-min-check
  check-id: min-ts
  columns:
    - ts
  min-value: "2024-01-01 00:00:00"
  inclusive: true
  severity: critical
""",
    "table": """\
+---+-------------------+---------------------------------------+----------+--------------------------+
|id |ts                 |_dq_errors                             |_dq_passed|_dq_validation_ts         |
+---+-------------------+---------------------------------------+----------+--------------------------+
|2  |2023-01-01 00:00:00|[{TimestampMinCheck, min-ts, critical}]|false     |2026-01-01 00:00:00.000000|
+---+-------------------+---------------------------------------+----------+--------------------------+
""",
}
OUT_OF_ORDER = {
    "rows": [{"id": 1, "start": 10, "end": 20}, {"id": 2, "start": 30, "end": 25}, {"id": 3, "start": 5, "end": None}],
    "python": ColumnGreaterThanCheckConfig(check_id="end-after-start", column="end", limit="start"),
    "yaml": """
- check: column-greater-than-check
  check-id: end-after-start
  column: end
  limit: start
  inclusive: false
  severity: critical
""",
    "table": """\
+----+---+-----+-----------------------------------------------------+----------+--------------------------+
|end |id |start|_dq_errors                                           |_dq_passed|_dq_validation_ts         |
+----+---+-----+-----------------------------------------------------+----------+--------------------------+
|25  |2  |30   |[{ColumnGreaterThanCheck, end-after-start, critical}]|false     |2026-01-01 00:00:00.000000|
|NULL|3  |5    |[{ColumnGreaterThanCheck, end-after-start, critical}]|false     |2026-01-01 00:00:00.000000|
+----+---+-----+-----------------------------------------------------+----------+--------------------------+
""",
}


def without_the_runs_time(table):
    """Spark drops a time's trailing zeros, so the last column's width goes too."""
    return [re.sub(r"[^|+]+[|+]$", "", line) for line in table.strip().splitlines()]


@pytest.mark.parametrize("style", ["python", "yaml"])
@pytest.mark.parametrize("example", [TOO_EARLY, OUT_OF_ORDER], ids=["timestamp-min", "column-greater-than"])
def test_the_failed_rows_print_as_documented(spark_engine, capsys, example, style):
    # PySpark reads a naive datetime in the machine's zone, which is also a default session's.
    with spark_engine.in_zone(time.strftime("%z", time.localtime(1672531200))):
        df = spark_engine.session.createDataFrame(example["rows"])
        check_set = CheckSet()
        if style == "python":
            check_set.add_check(example["python"])
        else:
            check_set.add_checks_from_dicts(yaml.safe_load(example["yaml"]))
        BatchDQEngine(check_set).run_batch(df).fail_df().show(truncate=False)
    printed = capsys.readouterr().out
    assert without_the_runs_time(printed) == without_the_runs_time(example["table"])
    assert "|_dq_validation_ts" in printed

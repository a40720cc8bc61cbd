"""The edges of times that drawn frames rarely reach. Each answer is Spark 4's, unless it is out of range."""

import polars as pl
import pytest

from tests.differential import evaluation
from tests.differential.evaluation import ours

PATTERNS = [
    ("1500-02-29", "yyyy-MM-dd", None),
    ("1600-02-29", "yyyy-MM-dd", "1600-02-29 00:00:00"),
    ("1582-10-10", "yyyy-MM-dd", "1582-10-10 00:00:00"),
    ("2023-02-29", "yyyy-MM-dd", None),
    ("2024-01-05\n", "yyyy-MM-dd", None),
    ("2024-01-é5", "yyyy-MM-dd", None),
    ("2024-01-05t24", "yyyy-MM-dd'T'HH", None),
    ("2024-01-05t23", "yyyy-MM-dd'T'HH", "2024-01-05 23:00:00"),
    ("005/1/2024", "d/M/yyyy", "2024-01-05 00:00:00"),
    ("5 SEPTEMBER 99", "d MMMM yy", "2099-09-05 00:00:00"),
    ("5 September 99", "d MMM yy", None),
    ("5 Sep 99", "d MMMM yy", None),
    ("12:05 am", "hh:mm a", "1970-01-01 00:05:00"),
    ("00:05 am", "hh:mm a", None),
    ("02-29", "MM-dd", None),
    ("10:00:60", "HH:mm:ss", None),
    ("10:00:00.5", "HH:mm:ss.SSS", "1970-01-01 10:00:00.5"),
    ("10:00:00.", "HH:mm:ss.SSS", None),
    ("10 -0030", "HH X", "1970-01-01 05:30:00"),
    ("10 +1801", "HH Z", None),
    ("10 Z", "HH Z", None),
    ("2024-03-10 02:30", "yyyy-MM-dd HH:mm", "2024-03-10 03:30:00"),
]
IN_NEW_YORK = {
    "unix_timestamp(TIMESTAMP '2024-11-04 01:30:00' - INTERVAL 1 DAY) % 86400": str(6 * 3600 + 1800),
    "unix_timestamp(TIMESTAMP '2024-11-02 01:30:00' + INTERVAL 1 DAY) % 86400": str(5 * 3600 + 1800),
    "unix_timestamp(TIMESTAMP '2024-12-03 01:30:00' - INTERVAL 1 MONTH) % 86400": str(6 * 3600 + 1800),
    "hour(TIMESTAMP '2100-03-14 06:59:59Z')": "1",
    "hour(TIMESTAMP '2100-03-14 07:00:00Z')": "3",
    "hour(TIMESTAMP '9999-11-07 05:59:59Z')": "1",
    "hour(TIMESTAMP '9999-11-07 06:00:00Z')": "1",
    "timestampdiff(MONTH, DATE '2024-01-31' + INTERVAL 12 HOURS, DATE '2024-03-01')": "0",
    "year(date_add(DATE '9999-12-31', 1))": "10000",
    "unix_date(date_from_unix_date(36524250))": "36524250",
    "date_from_unix_date(36524251)": None,
    "date_add(DATE '2024-01-01', 2000000000)": None,
    "hour(CAST(9223372036854775807 AS TIMESTAMP))": None,
    "TIMESTAMP_NTZ '2024-01-01' + INTERVAL 200000 YEARS": None,
    "extract(DAY FROM INTERVAL 100000000 DAYS + INTERVAL 100000000 DAYS)": None,
    "extract(DAY FROM INTERVAL 1 DAY / 0)": None,
    "unix_timestamp() = unix_timestamp(current_timestamp())": "true",
}
READ = {f"to_timestamp('{text}', \"{pattern}\")": answer for text, pattern, answer in PATTERNS}


@pytest.mark.parametrize("cases", [READ, IN_NEW_YORK], ids=["patterns", "arithmetic"])
def test_times_at_the_edges_have_the_stated_answers(engine, cases):
    with engine.in_zone("America/New_York"):
        found = evaluation.ours(engine, engine.frame("id int", [[0]]), [f"CAST({sql} AS STRING)" for sql in cases])
    assert dict(zip(cases, found, strict=True)) == {sql: ("string", [answer]) for sql, answer in cases.items()}


def test_a_computed_constant_time_may_stand_inside_an_aggregate_of_groups(engine):
    frame = engine.frame("part int, at timestamp", [[1, "2024-01-01T00:00:00Z"], [1, "2024-03-01T00:00:00Z"]])
    early = "count(IF(at < TIMESTAMP '2024-01-01' + INTERVAL 1 MONTH, 1, NULL))"
    with engine.in_zone("Europe/Berlin"):
        assert evaluation.ours(engine, frame, [early]) == [("bigint", [1])]


def test_the_least_interval_has_no_opposite(engine):
    frame = engine.load(pl.DataFrame({"id": [0], "x": pl.Series([-(2**63)]).cast(pl.Duration("us"))}))
    assert [values for _, values in ours(engine, frame, ["-x", "abs(x)"])] == [[None], [None]]

"""Where a database's own functions on times differ from Spark's, the SQL that we write does not."""

from contextlib import contextmanager

import pytest

from sparkdq.backends.sql.dialect import Compiler
from sparkdq.backends.sql.duckdb import DUCKDB
from sparkdq.backends.sql.postgresql import POSTGRESQL
from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan import Table
from tests.support.engines import NOW, polars_frame

DIALECTS = {"postgresql": POSTGRESQL, "duckdb": DUCKDB}
NEW_YORK = "America/New_York"


def written(database, frame, text, zone="UTC"):
    table = Table(open_inputs(frame, None, Settings(), zone, NOW).catalog)
    return Compiler(DIALECTS[database.name], zone)(table.sql(text))


def fetch(database, statement):
    if database.name == "duckdb":
        return database.connection.execute(statement).fetchall()
    with database.connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall()


def answers(database, text, type, values, zone="UTC"):
    """The database's own answers, as text, for each value of the column `x`."""
    frame = polars_frame(f"id int, x {type}", list(enumerate(values)))
    sql = written(database, frame, f"string({text})", zone)
    return [answer for (answer,) in fetch(database, f"SELECT {sql} FROM {database.create(frame)} ORDER BY id")]


@contextmanager
def setting(database, name, value):
    database.execute(f"SET {name} = '{value}'")
    try:
        yield
    finally:
        database.execute(f"RESET {name}")


def test_a_repeated_time_is_the_earlier_and_a_skipped_one_moves_forward(database):
    walls = ["2024-11-03T01:30:00", "2024-03-10T02:30:00"]
    in_utc = answers(database, f"to_utc_timestamp(x, '{NEW_YORK}')", "timestamp_ntz", walls)
    assert in_utc == ["2024-11-03 05:30:00", "2024-03-10 07:30:00"]


def test_a_step_that_lands_on_a_repeated_time_keeps_its_offset(database):
    instants = ["2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z"]
    hours = answers(database, "date_format(date_trunc('hour', x), 'HH:mm X')", "timestamp", instants, NEW_YORK)
    assert hours == ["01:00 -04", "01:00 -05"]


def test_a_zone_that_is_also_an_abbreviation_has_its_summer_time(database):
    assert answers(database, "x", "timestamp", ["2024-07-01T00:00:00Z"], "CET") == ["2024-07-01 02:00:00"]


def test_microseconds_far_from_1970_are_kept(database):
    micros = [253_402_300_799_999_999, -62_135_596_799_999_999]
    assert answers(database, "unix_micros(timestamp_micros(x))", "bigint", micros) == list(map(str, micros))


def test_a_time_too_far_off_for_a_calendar_is_null(database):
    days = [36_524_250, 36_524_251, 2**31 - 1, -(2**31)]
    assert answers(database, "year(date_from_unix_date(x))", "int", days) == ["101970", None, None, None]


def test_text_is_a_date_only_if_spark_reads_it(database):
    dates = {
        **dict.fromkeys(["today", "infinity", "2023-02-29", "1900-02-29", "01/02/2024", "20240105", "9999999"]),
        "2024-02-29": "2024-02-29",
        " 2024-1-5 junk": "2024-01-05",
        "2024": "2024-01-01",
        "0000-02-29": "0000-02-29",
        "-0044-03-15": "-0044-03-15",
        "45365": "+45365-01-01",
    }
    assert answers(database, "date(x)", "string", dates) == list(dates.values())


def test_text_is_a_timestamp_only_if_spark_reads_it(database):
    times = {
        **dict.fromkeys(["now", "2024-01-05 24:00:00", "2024-01-05 23:59:60", "2024-01-05 10:00:00+18:01", "294248"]),
        "2024-01-05 23:59:59.9999999": "2024-01-05 23:59:59.999999",
        "2024-01-05T10:00:00-00:30": "2024-01-05 05:30:00",
        "2024-01-05T10:00:00Z": "2024-01-05 05:00:00",
        "2024-1-5 1:2:3 GMT+0530": "2024-01-04 14:32:03",
    }
    assert answers(database, "timestamp(x)", "string", times, NEW_YORK) == list(times.values())


@pytest.mark.parametrize(
    ("pattern", "text", "time"),
    [
        ("dd/MM/yyyy", "31/04/2024", None),
        ("d MMMM yy h:m a", "5 mAY 70 12:7 am", "2070-05-05 00:07:00"),
        ("dMMMyyyy", "5Dec2024", "2024-12-05 00:00:00"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-01-05T10:00:00.12-01:30", "2024-01-05 11:30:00.12"),
        ("XXX d/M", "-01:00 5/3", "1970-03-05 01:00:00"),
    ],
)
def test_text_is_read_by_a_pattern(database, pattern, text, time):
    assert answers(database, f'to_timestamp(x, "{pattern}")', "string", [text, "junk"]) == [time, None]


def test_a_patterns_own_text_and_neighbouring_fields_are_written_as_they_are(database):
    pattern = """'ddEEE\\'%d "YYYY\\'yyyy'"""
    assert answers(database, f"date_format(x, {pattern})", "date", ["2024-01-05"]) == ['05Fri%d "YYYY2024']


def test_an_interval_is_scaled_half_away_from_zero(database):
    for divisor, expected in {"2": ["3", "-3", "1"], "2D": ["3", "-3", "1"], "0D": [None] * 3}.items():
        text = f"unix_micros(timestamp_micros(0) + INTERVAL 1 MICROSECOND * x / {divisor})"
        assert answers(database, text, "int", [5, -5, 1]) == expected


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
@pytest.mark.parametrize("style", ["German, DMY", "SQL, MDY", "Postgres, YMD"])
def test_the_date_style_changes_nothing(database, style):
    with setting(database, "DateStyle", style):
        text = "concat(DATE '0001-02-03', ' ', TIMESTAMP '2001-02-03 04:05:06Z', ' ', date(x))"
        assert answers(database, text, "string", ["2001-02-03"]) == ["0001-02-03 2001-02-03 04:05:06 2001-02-03"]


@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
def test_another_calendar_is_a_data_error_and_never_another_year(database):
    import duckdb

    with setting(database, "Calendar", "buddhist"):
        assert answers(database, "year(x)", "timestamp", ["2024-07-01T00:00:00Z"]) == ["2024"]
        with pytest.raises(duckdb.DataError):
            answers(database, "year(x)", "timestamp", ["2024-07-01T00:00:00Z"], NEW_YORK)


@pytest.mark.parametrize("text", ["date_add(date(x), 90)", "timestamp(x)", "to_date(x, 'M/d/yyyy')"])
@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_reading_text_in_utc_takes_no_subquery_which_would_stop_a_parallel_scan(database, text):
    assert "SELECT" not in written(database, polars_frame("x string", []), text)

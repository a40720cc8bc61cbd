"""Checks see, and outputs keep, the values that the input holds."""

import datetime as dt
import json
import re
import struct
import uuid
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import sparkdq
from sparkdq.exceptions import SparkDQError
from tests.faults.support import check, column, failed_ids, or_refused, positive, put, saved, workbook

TOKYO = ZoneInfo("Asia/Tokyo")
BY_NOON = check("timestamp-max", columns=["v"], max_value="2024-01-01 12:00:00")
UNIQUE = check("unique", columns=["v"])


def delta_of_one_file(fields, protocol=(1, 2), settings=None):
    """Make `table/part.parquet` a Delta table."""
    schema = json.dumps({"type": "struct", "fields": [{"nullable": True, "metadata": {}} | each for each in fields]})
    table = {"id": "t", "format": {"provider": "parquet", "options": {}}, "partitionColumns": []}
    file = {"path": "part.parquet", "partitionValues": {}, "modificationTime": 0, "dataChange": True}
    actions = [
        {"protocol": {"minReaderVersion": protocol[0], "minWriterVersion": protocol[1]}},
        {"metaData": table | {"schemaString": schema, "configuration": settings or {}}},
        {"add": file | {"size": Path("table/part.parquet").stat().st_size}},
    ]
    put(f"table/_delta_log/{0:020}.json", "\n".join(map(json.dumps, actions)))
    return "table"


def numbers(values):
    return [Decimal(str(value)) for value in values]


@pytest.mark.parametrize("path", ["table/part.parquet", "table"], ids=["parquet", "delta"])
def test_far_int96_times_keep_their_year(path):
    times = pa.array([dt.datetime(9999, 12, 31), dt.datetime(1, 1, 1), dt.datetime(2024, 5, 1)], pa.timestamp("us"))
    put("table/part.parquet", {"id": [1, 2, 3], "v": times}, use_deprecated_int96_timestamps=True, store_schema=False)
    if path == "table":
        delta_of_one_file([{"name": "id", "type": "long"}, {"name": "v", "type": "timestamp"}])
    assert saved(path)["v"].dt.year().to_list() == [9999, 1, 2024]
    assert failed_ids(path, [check("timestamp-min", columns=["v"], min_value="2000-01-01")]) == [2]


def test_dates_in_sparks_legacy_calendar_keep_their_day():
    """1 January 1 and 1 March 1500 are stored as their Julian days since 1970."""
    table = pa.table({"v": pa.array([-719164, -171595], pa.date32())})
    with pq.ParquetWriter("in.parquet", table.schema, store_schema=False) as writer:
        writer.write_table(table)
        marks = {"version": "3.5.0", "legacyDateTime": "", "timeZone": "UTC"}
        writer.add_key_value_metadata({f"org.apache.spark.{key}": value for key, value in marks.items()})
    with or_refused():
        assert saved("in.parquet")["v"].cast(pl.String).to_list() == ["0001-01-01", "1500-03-01"]


@pytest.mark.parametrize("form", ["parquet", "feather", "categorical"])
def test_times_with_a_half_hour_offset_are_instants(form):
    frame = pd.DataFrame({"id": [1, 2], "v": pd.to_datetime(["2024-01-01T17:15+05:30", "2024-01-01T17:45+05:30"])})
    frame.to_parquet("in.parquet")
    frame.to_feather("in.feather")
    assert failed_ids(frame.astype({"v": "category"}) if form == "categorical" else f"in.{form}", [BY_NOON]) == [2]


@pytest.mark.parametrize(
    ("values", "rule", "expected"),
    [
        ([dt.date(2024, 1, 1), dt.datetime(2024, 1, 2, 9), dt.datetime(2024, 1, 2, 10)], UNIQUE, []),
        ([dt.date(2024, 1, 1), dt.datetime(2024, 1, 1, 23)], BY_NOON, [1]),
        ([dt.datetime(2024, 1, 1), 45300], check("type", columns=["v"], type="timestamp"), [1]),
        ([dt.datetime(2024, 1, 1, 10), dt.datetime(2024, 1, 1, 13, tzinfo=TOKYO)], BY_NOON, [1]),
        ([dt.datetime(2024, 1, 1, 13, tzinfo=TOKYO), dt.datetime(2024, 1, 1, 10)], BY_NOON, [0]),
    ],
    ids=["date-then-two-times", "date-then-late-time", "time-then-number", "naive-then-zoned", "zoned-then-naive"],
)
def test_a_mixed_pandas_column_is_not_forced_into_its_first_values_type(values, rule, expected):
    frame = pd.DataFrame({"id": range(len(values)), "v": pd.Series(values, dtype=object)})
    assert failed_ids(frame, [rule], time_zone="Asia/Tokyo") == expected


@pytest.mark.parametrize("form", ["pandas", "parquet"])
def test_real_uuids_have_the_uuid_format(form):
    value = uuid.UUID("3f2b8c1e-5a47-4d09-9b6e-0c7d1a2e4f58")
    duckdb.sql(f"COPY (FROM (VALUES (1, UUID '{value}'), (2, NULL)) t(id, v)) TO 'in.parquet'")
    data = pd.DataFrame({"id": [1, 2], "v": [value, None]}) if form == "pandas" else "in.parquet"
    assert failed_ids(data, [check("format", columns=["v"], format="uuid", nulls="fail")]) == [2]


def test_parquet_with_a_geometry_is_read_or_refused_with_the_true_cause():
    point = struct.pack("<BIdd", 1, 1, 13.4, 52.5)

    class Geometry(pa.ExtensionType):
        def __arrow_ext_serialize__(self):
            return b"{}"

        @classmethod
        def __arrow_ext_deserialize__(cls, storage, data):
            return cls(storage, "geoarrow.wkb")

    shapes = Geometry(pa.binary(), "geoarrow.wkb").wrap_array(pa.array([point, point]))
    put("in.parquet", {"id": [1, -2], "outline": shapes}, store_schema=False)
    try:
        assert failed_ids("in.parquet", [positive("id")]) == [-2]
    except SparkDQError as refusal:
        assert re.search("(?i)geometry|logical ?type|outline", str(refusal))
        assert "damaged" not in str(refusal)


def test_a_delta_table_with_column_mapping_is_read():
    put("table/part.parquet", {"col-1": [1, -2]})
    mapping = {"delta.columnMapping.id": 1, "delta.columnMapping.physicalName": "col-1"}
    settings = {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "1"}
    delta_of_one_file([{"name": "id", "type": "long", "metadata": mapping}], (2, 5), settings)
    assert failed_ids("table", [positive("id")]) == [-2]


@pytest.mark.parametrize(("fine", "coarse"), [("us", "ms"), ("ns", "us")])
def test_a_file_with_coarser_times_does_not_cut_those_of_another(fine, coarse):
    put("in/a.parquet", {"id": [1, 2], "v": pa.array([1, 2], pa.timestamp(fine))})
    put("in/b.parquet", {"id": [3], "v": pa.array([0], pa.timestamp(coarse))})
    with or_refused():
        assert failed_ids("in", [UNIQUE]) == []
        assert failed_ids("in", [BY_NOON | {"max-value": "1970-01-01", "inclusive": True}]) == [1, 2]


@pytest.mark.parametrize(
    "exact",
    [[2**53, 2**53 + 1], numbers(["123456789012345678.01", "123456789012345678.02"])],
    ids=["bigint", "decimal"],
)
def test_a_file_of_doubles_does_not_round_the_numbers_of_another(session, exact):
    put("in/a.parquet", {"v": exact})
    put("in/b.parquet", {"v": [1.0]})
    with or_refused():
        assert sorted(numbers(column(sparkdq.validate("in", [UNIQUE], spark=session).pass_df(), "v"))) == [1, *exact]


def test_lists_of_numbers_in_one_file_and_of_text_in_another_are_refused():
    put("in/a.parquet", {"v": [[1, 2]]})
    put("in/b.parquet", {"v": [["x"]]})
    with pytest.raises(SparkDQError, match=r"[ab]\.parquet"):
        saved("in")


def test_nanoseconds_in_a_csv_are_kept():
    times = ["2024-01-01 12:00:00.000000789", "2024-01-01 12:00:00.000000001"]
    assert saved(put("in.csv", "v\n" + "\n".join(times)))["v"].cast(pl.String).to_list() == times


@pytest.mark.parametrize(
    ("rule", "expected"), [(UNIQUE, [2, 3]), (BY_NOON | {"inclusive": True}, [1])], ids=["key", "bound"]
)
def test_nanoseconds_in_a_csv_count(rule, expected):
    put("in.csv", "id,v\n1,2024-01-01 12:00:00.000000789\n2,2024-01-01 12:00:00\n3,2024-01-01 12:00:00\n")
    assert failed_ids("in.csv", [rule]) == expected


def test_a_number_too_large_for_a_double_is_not_saved_as_infinity():
    assert numbers(saved(put("in.csv", "v\n1.5\n2.5\n1e400\n"))["v"]) == numbers(["1.5", "2.5", "1e400"])


def test_a_negative_number_too_small_for_a_double_is_not_zero():
    assert failed_ids(put("in.csv", "id,v\n1,1.5\n2,0\n3,-1e-400\n"), [positive("v") | {"inclusive": True}]) == [3]


def test_a_comma_in_one_column_does_not_multiply_the_prices_in_another():
    put("in.csv", 'station,price,pumps\nA,1.459,"1,2"\nB,1.529,"3,4"\nC,1.619,"2,5"\n')
    with or_refused():
        assert numbers(saved("in.csv")["price"]) == numbers(["1.459", "1.529", "1.619"])


@pytest.mark.parametrize(
    "codes", [["192.168.178.100", "192.168.178.101"], ["401.9", "038.9", "008.45"]], ids=["addresses", "leading-zeros"]
)
def test_codes_with_dots_in_a_csv_stay_text(codes):
    assert saved(put("in.csv", "id,v\n" + "".join(f"1,{code}\n" for code in codes)))["v"].to_list() == codes


def test_text_cells_that_look_like_exponents_stay_text():
    codes = ["1E5", "2E3", "12E1"]
    assert saved(workbook([["id", "v"], *enumerate(codes)], "@"))["v"].to_list() == codes


@pytest.mark.parametrize("read", [{}, {"types": {"v": "decimal(12,2)"}}], ids=["inferred", "declared"])
def test_large_excel_amounts_gain_no_digits(read):
    amounts = [23500000.01, 12.5, 123456789.12]
    book = workbook([["id", "v"], *enumerate(amounts)])
    assert numbers(saved(book, read=read)["v"]) == numbers(amounts)
    assert failed_ids(book, [check("type", columns=["v"], type="decimal(12,2)")]) == []


def test_an_excel_duration_of_over_a_day_is_no_date():
    hours = [dt.timedelta(hours=12), dt.timedelta(hours=37, minutes=30)]
    assert saved(workbook([["id", "v"], *enumerate(hours)], "[h]:mm"))["v"].to_list() in (
        hours,
        ["12:00:00", "37:30:00"],
    )


def test_a_time_of_day_in_a_1904_workbook_is_no_date():
    book = workbook([["id", "v"], [1, dt.time(13, 5)], [2, dt.time(9)]], epoch=CALENDAR_MAC_1904)
    assert [str(value) for value in saved(book)["v"]] == ["13:05:00", "09:00:00"]

"""Parquet, Arrow and Delta give the values that their writers meant."""

import datetime as dt
import json
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from pyarrow import feather

import sparkdq
from sparkdq.exceptions import DataAccessError, UnsupportedExpressionError
from sparkdq.io import open_source, pyarrow_scan
from tests.faults.support import check, failed_ids, positive, put
from tests.faults.test_values import delta_of_one_file

KEY = uuid.UUID("3f2b8c1e-5a47-4d09-9b6e-0c7d1a2e4f58")
FAR = dt.datetime(9999, 12, 31, 1, 2, 3, 4)
INT96 = {"use_deprecated_int96_timestamps": True, "store_schema": False}
WIDE = pa.array([Decimal(10**50 + 1), None], pa.decimal256(60, 0))


@pytest.fixture(autouse=True)
def _in_a_folder_without_panics(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    yield
    assert "panicked" not in capfd.readouterr().err


@pytest.fixture(params=["polars", pytest.param("spark", marks=pytest.mark.spark)])
def values(request):
    """The column `v` of a path, as each engine reads it."""
    if request.param == "polars":
        return read
    spark = request.getfixturevalue("spark")
    return lambda path: [row.asDict(True)["v"] for row in open_source(path).to_spark(spark).sort("id").collect()]


def read(path, name="v"):
    return open_source(path).frame.collect()[name].to_list()


def two_files(first, second):
    put("in/a.parquet", {"id": [1], "v": first})
    put("in/b.parquet", {"id": [2], "v": second})
    return "in"


def put_legacy(column, zone):
    table = pa.table({"id": range(len(column)), "v": column})
    with pq.ParquetWriter("in.parquet", table.schema, store_schema=False) as writer:
        writer.write_table(table)
        marks = {"version": "3.5.0", "legacyDateTime": "", "timeZone": zone}
        writer.add_key_value_metadata({f"org.apache.spark.{key}": value for key, value in marks.items()})
    return "in.parquet"


@pytest.mark.parametrize(
    "column",
    [
        pa.array([[FAR, None], [], None]),
        pa.array([{"n": 1, "at": FAR}, None]),
        pa.array([[("a", FAR)], None], pa.map_(pa.string(), pa.timestamp("us"))),
    ],
    ids=["list", "struct", "map"],
)
def test_nested_int96_times_keep_their_year(column):
    assert read(put("in.parquet", {"v": column}, **INT96)) == pl.Series(column).to_list()


@pytest.mark.parametrize("others", [{}, {"wide": WIDE}], ids=["by-polars", "by-pyarrow"])
def test_int96_keeps_nanoseconds_in_one_column_and_far_years_in_another(others):
    put("in.parquet", {"fine": pa.array([1001, -1], pa.timestamp("ns")), "far": [FAR, None], **others}, **INT96)
    rows = open_source("in.parquet").frame.collect()
    assert (rows["fine"].dt.epoch("ns").to_list(), rows["far"].to_list()) == ([1001, -1], [FAR, None])


@pytest.mark.spark
def test_sparks_legacy_calendar_is_read_as_spark_reads_it(spark, tmp_path):
    days = ["0001-01-01", "0100-02-28", "0100-03-01", "0400-02-29", "1500-02-28", "1582-10-04", "1582-10-15"]
    legacy = {f"spark.sql.parquet.{kind}RebaseModeInWrite": "LEGACY" for kind in ("datetime", "int96")}
    settings = {**legacy, "spark.sql.session.timeZone": "UTC"}
    before = {key: spark.conf.get(key) for key in settings}
    rows = spark.createDataFrame([(day,) for day in days], "text string").coalesce(1)
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        columns = ("date(text) AS day", "array(timestamp(concat(text, ' 23:59:59'))) AS times")
        rows.selectExpr(*columns).write.parquet(str(tmp_path / "t"))
    finally:
        for key, value in before.items():
            spark.conf.set(key, value)
    assert [day.isoformat() for day in read("t", "day")] == days
    assert [at.isoformat() for (at,) in read("t", "times")] == [f"{day}T23:59:59+00:00" for day in days]


def test_legacy_dates_are_rebased_inside_a_list():
    path = put_legacy(pa.array([[-719164, None, -141428, -141427]], pa.list_(pa.date32())), "Asia/Tokyo")
    assert read(path) == [[dt.date(1, 1, 1), None, dt.date(1582, 10, 4), dt.date(1582, 10, 15)]]


def test_an_early_legacy_time_of_another_zone_stops_only_the_checks_that_read_it():
    path = put_legacy(pa.array([dt.datetime(1800, 1, 1)], pa.timestamp("us", "UTC")), "Asia/Tokyo")
    assert sparkdq.validate(path, [positive("id") | {"inclusive": True}]).passed
    with pytest.raises(DataAccessError, match=r'in.parquet: column "v" has times before 1900'):
        sparkdq.validate(path, [check("unique", columns=["v"])]).report()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array([2**24 + 1], pa.int32()), pa.array([0.5], pa.float32())),
        ([3], [0.5]),
        ([Decimal("0.001")], [2**62]),
        (pa.array([2**64 - 1], pa.uint64()), [-1]),
        (pa.array([[1]], pa.list_(pa.int8())), [[2**40, None]]),
        (pa.array(["a"]).dictionary_encode(), ["b"]),
        ([None], [[1]]),
    ],
    ids=["int-float", "bigint-double", "decimal-bigint", "unsigned", "lists", "categories", "nulls"],
)
def test_types_widen_between_files_where_that_is_exact(values, first, second):
    assert values(two_files(first, second)) == [*pa.array(first).to_pylist(), *pa.array(second).to_pylist()]


def test_the_fields_of_structs_are_matched_by_name_in_any_case(values):
    path = two_files([{"a": 1, "b": "x"}], [{"c": True, "A": 0.5}])
    assert values(path) == [{"a": 1, "b": "x", "c": None}, {"a": 0.5, "b": None, "c": True}]


def test_the_values_of_maps_widen():
    maps = (pa.array([[("a", n)]], pa.map_(pa.string(), type)) for n, type in ((1, pa.int8()), (0.5, pa.float64())))
    assert read(two_files(*maps)) == [{"a": 1}, {"a": 0.5}]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([[2**53 + 1]], [[0.5]]),
        ([{"a": 2**63 - 1}], [{"a": 0.5}]),
        ([{"a": 1}], [{"a": "x"}]),
        ([FAR], pa.array([1], pa.timestamp("ns"))),
        ([FAR], pa.array([1], pa.timestamp("us", "UTC"))),
        ([Decimal(10**37)], [Decimal("0.01")]),
    ],
    ids=["list", "struct", "struct-of-text", "far-and-fine", "zoned-and-not", "decimals"],
)
def test_files_that_no_one_type_holds_are_refused(first, second):
    with pytest.raises(DataAccessError, match=r'"v" is .*a.parquet but .*b.parquet'):
        open_source(two_files(first, second))


def test_a_column_and_a_key_may_differ_in_case_between_files(values):
    put("in/day=1/a.parquet", {"ID": [1], "V": [5]})
    put("in/daY=2/a.parquet", {"id": [2], "v": [-5]})
    assert sorted(values("in")) == [-5, 5]
    names = open_source("in").frame.drop("_dq_input_file").collect_schema()
    assert sorted(map(str.lower, names)) == ["day", "id", "v"]


def test_names_that_one_file_has_in_both_cases_stay_apart():
    put("in/a.parquet", {"v": [1], "V": [2]})
    put("in/b.parquet", {"V": [3]})
    assert open_source("in").frame.collect().rows() == [(1, 2, "a.parquet"), (None, 3, "b.parquet")]


@pytest.mark.parametrize(
    ("folders", "expected"),
    [
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["1", "1.0"], ["1", "1.0"]),
        (["1.5", "-2.25"], [1.5, -2.25]),
        (["caf%E9", "caf%E8", "caf%C3%A9"], ["caf%E9", "caf%E8", "café"]),
    ],
    ids=["versions", "one-number", "numbers", "escapes"],
)
def test_partition_values_keep_their_spelling(values, folders, expected):
    for n, folder in enumerate(folders):
        put(f"in/v={folder}/a.parquet", {"id": [n]})
    assert sorted(values("in")) == sorted(expected)


def test_a_key_fills_the_column_that_only_some_files_store(values):
    put("in/v=1/a.parquet", {"id": [1], "v": [1]})
    put("in/v=2/a.parquet", {"id": [2]})
    assert values("in") == [1, 2]


def test_uuids_and_intervals_are_their_values(values):
    duckdb.sql(f"COPY (SELECT 1 AS id, [UUID '{KEY}', NULL] AS v) TO 'a.parquet'")
    pair = f"{{'key': UUID '{KEY}', 'wait': INTERVAL '1 month 2 days 3 seconds'}}"
    duckdb.sql(f"COPY (SELECT 1 AS id, {pair} AS v) TO 'b.parquet'")
    assert values("a.parquet") == [[str(KEY), None]]
    assert values("b.parquet") == [{"key": str(KEY), "wait": {"months": 1, "days": 2, "milliseconds": 3000}}]


@pytest.mark.parametrize("name", ["in.parquet", "in.feather"])
@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array([KEY.bytes, None], pa.uuid()), [str(KEY), None]),
        (pa.array([[0], None], pa.list_(pa.timestamp("ms", "-03:30"))), [[dt.datetime.fromtimestamp(0, dt.UTC)], None]),
        (pa.array([[("a", Decimal(1))], None], pa.map_(pa.string(), pa.decimal256(9, 0))), [{"a": 1}, None]),
        (pa.array(pd.Series(["2024-01", None], dtype="period[M]")), ["2024-01", None]),
        (pa.array(pd.Series([pd.Interval(0, 1, "left")])), ["[0, 1)"]),
    ],
    ids=["uuid", "offset", "decimal256", "period", "interval"],
)
def test_arrow_types_are_their_values(name, column, expected):
    (pq.write_table if name == "in.parquet" else feather.write_feather)(pa.table({"v": column}), name)
    assert read(name) == expected


@pytest.mark.parametrize("name", ["in.parquet", "in.feather"])
def test_a_type_that_we_lack_passes_through_and_stops_only_its_checks(name):
    (pq.write_table if name == "in.parquet" else feather.write_feather)(pa.table({"id": [1, 2], "v": WIDE}), name)
    result = sparkdq.validate(name, [check("null", columns=["v"])])
    for output in ("out.csv", "out.jsonl", "out.parquet"):
        result.write(passed=output)
    assert pq.read_table("out.parquet")["v"].to_pylist() == [str(10**50 + 1)]
    assert pl.read_csv("out.csv", infer_schema=False)["v"].to_list() == [str(10**50 + 1)]
    with pytest.raises(UnsupportedExpressionError, match="decimal256"):
        sparkdq.validate(name, [check("unique", columns=["v"])])


@pytest.mark.spark
def test_a_type_that_we_lack_reaches_spark(spark):
    put("in.parquet", {"id": [1, 2], "v": WIDE})
    assert failed_ids("in.parquet", [check("null", columns=["v"])], spark=spark) == [2]


@pytest.mark.parametrize("name", ["in.parquet", "in.feather"])
def test_without_pyarrow_such_a_file_names_the_extra(name, monkeypatch):
    table = pa.table({"v": pa.array([0], pa.timestamp("ms", "+05:45"))})
    (pq.write_table if name == "in.parquet" else feather.write_feather)(table, name)
    monkeypatch.setattr(pyarrow_scan, "has_pyarrow", lambda: False)
    with pytest.raises(DataAccessError, match='needs the "pandas" extra'):
        open_source(name)


def test_rows_are_read_though_the_footer_gives_a_total_of_none(tmp_path):
    content = (tmp_path / put("in.parquet", {"v": [1, 2, 3]})).read_bytes()
    assert content.count(b"\x00\x16\x06\x19\x1c") == 1
    assert read(put("in.parquet", content.replace(b"\x00\x16\x06\x19\x1c", b"\x00\x16\x00\x19\x1c"))) == [1, 2, 3]


@pytest.mark.spark
def test_a_column_of_empty_structs_that_spark_cannot_take_is_named(spark):
    feather.write_feather(pa.table({"id": [1], "v": [[{}]]}), "in.feather")
    with pytest.raises(DataAccessError, match='"v" has a struct with no fields'):
        open_source("in.feather").to_spark(spark)


def test_bytes_in_split_streams_are_read():
    column = pa.array([b"abcde", None], pa.binary(5))
    assert read(put("in.parquet", {"v": column}, use_dictionary=False, use_byte_stream_split=True)) == [b"abcde", None]


def test_a_damaged_file_is_named_with_its_folder():
    put("in/day=1/a.parquet", {"v": [1]})
    put("in/day=2/a.parquet", b"PAR1" + b"\xff" * 20 + (20).to_bytes(4, "little") + b"PAR1")
    with pytest.raises(DataAccessError, match=r"day=2/a.parquet is not Parquet"):
        open_source("in")


def test_a_missing_file_of_a_delta_table_is_named(tmp_path):
    write_deltalake("table", pa.table({"v": [1]}))
    (file,) = tmp_path.glob("table/*.parquet")
    file.unlink()
    with pytest.raises(DataAccessError, match=f"{file.name}, which is missing"):
        open_source("table")


@pytest.mark.parametrize("mode", ["name", "id"])
def test_column_mapping_follows_renamed_dropped_and_added_fields(mode):
    def stored(id, type):
        return pa.field(f"{'col' if mode == 'name' else 'old'}-{id}", type, metadata={"PARQUET:field_id": str(id)})

    def logical(id, name, type):
        mapping = {"delta.columnMapping.id": id, "delta.columnMapping.physicalName": f"col-{id}"}
        return {"name": name, "type": type, "nullable": True, "metadata": mapping}

    field = stored(1, pa.struct([stored(2, pa.int64()), stored(3, pa.int64())]))
    pq.write_table(pa.table([[(10, 20), None]], pa.schema([field])), put("table/part.parquet", b""))
    inner = {"type": "struct", "fields": [logical(4, "added", "long"), logical(3, "kept", "long")]}
    settings = {"delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "5"}
    delta_of_one_file([logical(1, "v", inner), logical(5, "new", "string")], (2, 5), settings)
    assert open_source("table").frame.collect().rows() == [({"added": None, "kept": 20}, None), (None, None)]


def test_a_partitioned_delta_table_with_v2_checkpoints_is_read():
    write_deltalake("table", pa.table({"v": [1, 2, 3], "shop": ["a/b", "007", None]}), partition_by="shop")
    features = {"readerFeatures": ["v2Checkpoint"], "writerFeatures": ["v2Checkpoint"]}
    protocol = {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}}
    put(f"table/_delta_log/{1:020}.json", json.dumps(protocol))
    assert open_source("table").frame.collect().sort("v").rows() == [(1, "a/b"), (2, "007"), (3, None)]
    assert read("table/shop=007") == [2]


def test_the_file_and_column_that_cannot_be_decoded_are_named(tmp_path):
    file = tmp_path / two_files([1], [2]) / "b.parquet"
    start = pq.read_metadata(file).row_group(0).column(1).dictionary_page_offset
    content = file.read_bytes()
    file.write_bytes(content[:start] + b"\xff" * 8 + content[start + 8 :])
    with pytest.raises(DataAccessError, match=r'b.parquet: column "v" cannot be read'):
        sparkdq.validate("in", [check("unique", columns=["v"])]).report()


def test_a_column_of_empty_structs_that_cannot_be_written_is_named():
    with pytest.raises(DataAccessError, match='"v" has a struct with no fields'):
        sparkdq.validate(pl.DataFrame({"id": [1], "v": [[{}]]}), []).write(passed="out.parquet")


@pytest.mark.spark
def test_a_column_of_empty_structs_that_spark_cannot_write_is_named(spark):
    with pytest.raises(DataAccessError, match='"v" has a struct with no fields'):
        sparkdq.validate(spark.sql("SELECT 1 AS id, array(struct()) AS v"), []).write(passed="out.parquet")


def test_a_named_range_index_is_a_column(values):
    Path("in").mkdir()
    for name, ids, labels in (("a", [1, 2], range(1001, 1003)), ("b", [3, 4], range(9, 5, -2))):
        pd.DataFrame({"id": ids}, index=pd.RangeIndex(labels, name="v")).to_parquet(f"in/{name}.parquet")
    assert values("in") == [1001, 1002, 9, 7]


@pytest.mark.parametrize(
    ("index", "added"),
    [
        (pd.RangeIndex(7, 9, name="key"), {"key": [7, 8]}),
        (pd.RangeIndex(7, 9, name="v"), {"__index_level_0__": [7, 8]}),
        (pd.RangeIndex(5, 7, name="v"), {}),
        (pd.RangeIndex(7, 9), {}),
    ],
)
@pytest.mark.parametrize(("name", "write"), [("in.parquet", pq.write_table), ("in.arrow", feather.write_feather)])
def test_a_range_index_is_saved_if_it_has_a_name_and_fits_the_rows(index, added, name, write):
    table = pa.Table.from_pandas(pd.DataFrame({"v": [5, 6]}, index=index))
    write(table, name)
    sparkdq.validate(name, []).write(passed="out.parquet")
    assert pq.read_table("out.parquet").to_pydict() == {"v": [5, 6], **added}
    write(table.slice(1), name)
    assert open_source(name).frame.collect_schema().names() == ["v"]


def test_signed_and_unsigned_integers_are_saved_in_a_type_that_others_read():
    sparkdq.validate(two_files(pa.array([2**64 - 1], pa.uint64()), [-1]), []).write(passed="out.parquet")
    assert pq.read_table("out.parquet")["v"] == pa.chunked_array([[2**64 - 1, -1]], pa.decimal128(20, 0))


@pytest.mark.parametrize(("name", "write"), [("in.parquet", pq.write_table), ("in.arrow", feather.write_feather)])
def test_the_zone_z_is_utc(name, write):
    write(pa.table({"v": pa.array([0], pa.timestamp("us", "Z"))}), name)
    assert read(name) == [dt.datetime(1970, 1, 1, tzinfo=dt.UTC)]


def test_a_column_named_z_is_no_zone():
    assert not pyarrow_scan.has_offset_zone(pa.schema({"Z": pa.float64()}).serialize().to_pybytes())


def test_errors_about_types_name_no_field():
    with pytest.raises(
        DataAccessError, match=r'"v" is Struct in \S+ but Struct in \S+ with members of different types'
    ):
        read(two_files([{"secret": 1}], [{"secret": "a"}]))
    sparkdq.validate("in/a.parquet", []).write(passed="out", append=True)
    with pytest.raises(DataAccessError, match='"v" as Struct, and these rows have values of Struct that'):
        sparkdq.validate("in/b.parquet", []).write(passed="out", append=True)


@pytest.mark.parametrize("value", ["'infinity'::date", "['-infinity'::date]", "'infinity'::timestamptz"])
@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.xlsx", "out.delta", "out.parquet"])
def test_an_infinite_date_is_saved_as_it_is_or_refused(value, name):
    duckdb.sql(f"COPY (SELECT {value} AS v) TO 'in.parquet'")
    result = sparkdq.validate("in.parquet", [])
    if name == "out.parquet" or (name == "out.delta" and "timestamp" in value):
        result.write(passed=name)
        files = name if name == "out.parquet" else f"{name}/*.parquet"
        assert duckdb.sql(f"SELECT v = {value} FROM '{files}'").fetchall() == [(True,)]
    else:
        with pytest.raises(DataAccessError, match='the column "v" has an infinite date'):
            result.write(passed=name)
        assert not Path(name).exists()


def test_an_empty_partition_is_not_null(values):
    pq.write_to_dataset(pa.table({"id": [1, 2], "v": ["", None]}), "in", partition_cols=["v"])
    assert values("in") == ["", None]


@pytest.mark.parametrize("shape", ["{}::time", "[{}::time]"])
def test_the_end_of_a_day_stops_only_what_reads_it(shape):
    Path("in").mkdir()
    for name, time in (("a", "'23:59:59.999999'"), ("b", "'24:00:00'")):
        duckdb.sql(f"COPY (SELECT 1 AS id, {shape.format(time)} AS v) TO 'in/{name}.parquet'")
    assert sparkdq.validate("in/a.parquet", [check("null", columns=["v"])]).passed
    assert sparkdq.validate("in", [check("null", columns=["id"])]).passed
    with pytest.raises(DataAccessError, match=r'b\.parquet: column "v" has a time at the very end of the day'):
        sparkdq.validate("in", [check("null", columns=["v"])]).report()

"""Every column type of Polars, pandas and Arrow passes through untouched, and can be checked."""

import datetime as dt
import uuid
from decimal import Decimal
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

import sparkdq
from sparkdq.backends.polars.borrowed import PandasStored
from sparkdq.exceptions import UnsupportedExpressionError
from tests.support.engines import check

# In each column the first two values differ, the third is NULL, and the fourth repeats the first.
POLARS = {
    "categorical": (["a", "b"], pl.Categorical),
    "enum": (["a", "b"], pl.Enum(["b", "a"])),
    "uint8": ([255, 0], pl.UInt8),
    "uint64": ([2**64 - 1, 2**64 - 2], pl.UInt64),
    "int128": ([2**127 - 1, -(2**127)], pl.Int128),
    "uint128": ([2**128 - 1, 5], pl.UInt128),
    "float16": ([1.5, float("nan")], pl.Float16),
    "nanoseconds": ([1, 2], pl.Datetime("ns")),
    "zoned": ([1, 2], pl.Datetime("ms", "Asia/Kolkata")),
    "duration": ([1, 2], pl.Duration("ns")),
    "time": ([dt.time(1), dt.time(2)], pl.Time),
    "binary": ([b"\xff", b""], pl.Binary),
    "array": ([[1, None], [1, 2]], pl.Array(pl.UInt8, 2)),
    "nested": ([[{"a": "x"}], [None]], pl.List(pl.Struct({"a": pl.Categorical}))),
    "map": ([{"a": 1}, {}], pl.Map(pl.String, pl.Int32)),
}
ARROW = {
    "dictionary": (["a", "b"], pa.dictionary(pa.int8(), pa.string())),
    "view": (["a", "b"], pa.string_view()),
    "seconds": ([1, 2], pa.timestamp("s", "+05:30")),
    "date64": ([dt.date(2024, 1, 1), dt.date(2024, 1, 2)], pa.date64()),
    "decimal256": ([Decimal(1), Decimal(2)], pa.decimal256(20, 2)),
    "fixed": ([b"ab", b"cd"], pa.binary(2)),
    "uuid": ([uuid.UUID(int=1).bytes, uuid.UUID(int=2).bytes], pa.uuid()),
    "runs": ([1, 2], pa.run_end_encoded(pa.int32(), pa.int64())),
    "map": ([[("a", 1)], []], pa.map_(pa.string(), pa.int32())),
}
PANDAS = {
    "float": ([1.5, 2.5], "float64"),
    "nullable": ([2**63, 1], "UInt64"),
    "category": ([10, 20], "category"),
    "mixed": ([1, "n/a"], object),
    "huge": ([10**40, 1], object),
    "lists": ([[1], []], object),
    "complex": ([1j, 2j], "complex128"),
    "sparse": ([1.0, 2.0], pd.SparseDtype("float64")),
    "period": (["2024-01", "2024-02"], "period[M]"),
    "zoned": ([1, 2], "datetime64[ns, Europe/Berlin]"),
    "duration": ([1, 2], "timedelta64[ns]"),
}
SUITE = [
    check("null", check_id="present", columns=["x"]),
    check("distinct-ratio", check_id="distinct", column="x", min_ratio=0),
    check("foreign-key", check_id="known", column="x", reference_dataset="self", reference_column="x", nulls="pass"),
]


def four(values):
    return [*values, None, values[0]]


def checked(data, validate=sparkdq.validate):
    result = validate(data, SUITE, references={"self": data})
    present, distinct, known = result.report().checks
    assert (present.failed_rows, distinct.metrics["distinct_count"], known.status) == (1, 2, "passed")
    return result


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("name", POLARS)
def test_a_polars_type(name, lazy):
    frame = pl.DataFrame({"x": pl.Series(four(POLARS[name][0]), dtype=POLARS[name][1])})
    passed = checked(frame.lazy() if lazy else frame).pass_df()
    assert_frame_equal(passed.collect() if lazy else passed, frame.drop_nulls())


@pytest.mark.parametrize("name", ["enum", "uint64", "int128", "nanoseconds", "duration", "time", "nested"])
def test_a_parquet_type_gives_the_same_verdicts_on_each_engine(engine, tmp_path, name):
    pl.DataFrame({"x": pl.Series(four(POLARS[name][0]), dtype=POLARS[name][1])}).write_parquet(tmp_path / "x.parquet")
    checked(tmp_path / "x.parquet", engine.open)


@pytest.mark.parametrize("name", ARROW)
def test_an_arrow_type(name):
    values, type = ARROW[name]
    table = pa.table({"x": pa.array(four(values), type)}).replace_schema_metadata({"owner": "finance"})
    passed = checked(table).pass_df()
    assert passed.schema.equals(table.schema, check_metadata=True)
    assert passed.to_pylist() == [row for row in table.to_pylist() if row["x"] is not None]


@pytest.mark.parametrize("name", PANDAS)
def test_a_pandas_type(name):
    frame = pd.DataFrame({"x": pd.Series(four(PANDAS[name][0]), dtype=PANDAS[name][1], index=list("abab"))})
    pd.testing.assert_frame_equal(checked(frame).pass_df(), frame.iloc[[0, 1, 3]])


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"x": pl.Series([object(), None], dtype=pl.Object)}),
        pa.table({"x": pa.array([Decimal(10) ** 50, None], pa.decimal256(60, 0))}),
    ],
    ids=["object", "wide decimal"],
)
def test_a_type_that_cannot_be_computed_with_still_shows_its_nulls(frame):
    result = sparkdq.validate(frame, SUITE[:1])
    assert (len(result.pass_df()), len(result.fail_df()), result.report().checks[0].failed_rows) == (1, 1, 1)
    with pytest.raises(UnsupportedExpressionError, match='check "distinct"'):
        sparkdq.validate(frame, SUITE[:2])


def test_a_column_of_nothing_but_nulls_takes_any_check():
    frame = pl.DataFrame({"x": [None, None]})
    suite = [
        *SUITE[1:],
        check("numeric-min", check_id="number", columns=["x"], min_value=0),
        check("timestamp-min", check_id="time", columns=["x"], min_value="2024-01-01"),
        check("regex-match", check_id="text", column="x", pattern="a"),
        check("is-contained-in", check_id="list", allowed_values={"x": ["a", 1]}),
        check("column-less-than", check_id="sql", column="x", limit="x + 1", nulls="pass"),
    ]
    assert_frame_equal(sparkdq.validate(frame, suite, references={"self": frame}).pass_df(), frame)


def test_digits_beyond_sparks_types_still_count():
    frame = pl.DataFrame(
        {
            "id": [0, 1],
            "at": pl.Series([0, 1], dtype=pl.Datetime("ns")),
            "wait": pl.Series([1000, 1001], dtype=pl.Duration("ns")),
            "big": pl.Series([10**38 - 1, 10**38], dtype=pl.Int128),
            "unsigned": pl.Series([2**64 - 2, 2**64 - 1], dtype=pl.UInt64),
        }
    )
    suite = [
        check("timestamp-max", check_id="at", columns=["at"], max_value="1970-01-01", inclusive=True),
        check("column-less-than", check_id="wait", column="wait", limit="INTERVAL 1 MICROSECOND", inclusive=True),
        check("numeric-max", check_id="big", columns=["big"], max_value=10**38 - 1, inclusive=True),
        check("numeric-max", check_id="unsigned", columns=["unsigned"], max_value=2**64 - 1),
    ]
    failed = sparkdq.validate(frame, suite).fail_df()
    assert (failed["id"].to_list(), failed["_dq_errors"].list.len().to_list()) == ([1], [4])


def test_pandas_keeps_its_index_and_labels_and_its_nan_is_null():
    index = pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2)], names=["k", "n"])
    frame = pd.DataFrame({0: [1.0, np.nan, -1.0], "mixed": [5, "n/a", None]}, index=index)
    before = frame.copy()
    suite = [check("numeric-min", check_id=name, columns=[name], min_value=0) for name in ("0", "mixed")]
    result = sparkdq.validate(frame, suite)
    pd.testing.assert_frame_equal(result.fail_df().iloc[:, :2], before.iloc[1:], check_column_type=False)
    assert [[error["check-id"] for error in errors] for errors in result.df["_dq_errors"]] == [[], ["mixed"], ["0"]]
    assert list(sparkdq.validate(result.fail_df(), []).df.columns) == [0, "mixed", "_dq_passed", "_dq_errors"]
    pd.testing.assert_frame_equal(frame, before)


def test_arrow_results_are_arrow_tables():
    result = sparkdq.validate(pa.table({"x": [1, None]}), SUITE[:1])
    assert result.fail_df().column_names == ["x", "_dq_errors", "_dq_passed", "_dq_validation_ts"]
    assert result.df["_dq_passed"].to_pylist() == [True, False]


def test_changing_a_pandas_frame_afterwards_changes_no_result():
    frame = pd.DataFrame({"x": [None, 1.0, 2.0]})
    result = sparkdq.validate(frame, SUITE[:1])
    frame.loc[:, "x"] = [1.0, 2.0, float("nan")]
    assert result.pass_df()["x"].tolist() == [1.0, 2.0]


def test_a_pandas_frame_may_have_no_columns_or_text_that_is_not_unicode():
    assert sparkdq.validate(pd.DataFrame(index=range(3)), []).summary().total_records == 3
    broken = pd.DataFrame({"x": pd.Series(["\ud800", None], dtype=object)})
    assert sparkdq.validate(broken, SUITE[:1]).pass_df()["x"].tolist() == ["\ud800"]


def test_a_long_pandas_frame_has_only_its_checked_columns_converted(monkeypatch):
    rows, converted, convert = 250_000, [], PandasStored.converted
    monkeypatch.setattr(PandasStored, "converted", lambda array: converted.append(len(array)) or convert(array))
    level = pd.Categorical(["low", "high"] * (rows // 2), ["low", "high"], ordered=True)
    frame = pd.DataFrame({"x": np.arange(rows) % 100_000, "level": level, "unread": "text"})
    suite = [
        check("numeric-max", check_id="x", columns=["x"], max_value=99_998),
        check("sql", check_id="level", condition="level = 'low' or x < 99999"),
    ]
    result = sparkdq.validate(frame, suite)
    assert (result.summary().total_records, result.summary().failed_records) == (rows, 4)
    errors = result.fail_df()["_dq_errors"]
    assert {row: [error["check-id"] for error in each] for row, each in errors.items()} == {
        99_998: ["x"],
        99_999: ["x", "level"],
        199_998: ["x"],
        199_999: ["x", "level"],
    }
    assert errors[99_998][0] is not errors[99_999][0]
    assert converted.count(rows) == 2
    assert sparkdq.validate(frame, []).summary().total_records == rows
    assert sparkdq.validate(frame.head(9), suite).df["_dq_errors"].tolist() == [[]] * 9
    assert sparkdq.validate(frame.head(0), suite).fail_df().empty


def as_stream(frame):
    """A frame of a library that we do not know."""
    return SimpleNamespace(__arrow_c_stream__=frame.__arrow_c_stream__)


def test_any_frame_with_arrows_stream_gives_arrow_tables():
    rows, known = (as_stream(duckdb.sql(each)) for each in ("SELECT * FROM range(3) t(id)", "SELECT 1 AS id"))
    suite = [{"check": "reference-check", "check-id": "known", "columns": ["id"], "reference-dataset": "known"}]
    result = sparkdq.validate(rows, suite, references={"known": known})
    assert (result.pass_df().to_pydict(), result.fail_df()["id"].to_pylist()) == ({"id": [1]}, [0, 2])
    with pytest.raises(sparkdq.exceptions.DataAccessError, match="is not a table's"):
        sparkdq.validate(pl.Series("id", [1]), suite, references={"known": known})


@pytest.mark.parametrize(
    "given", [as_stream, lambda rows: rows, lambda rows: rows.limit(9)], ids=["stream", "relation", "copied"]
)
def test_a_stream_or_a_relation_never_overwrites_the_file_that_it_may_have_read(tmp_path, given):
    pl.DataFrame({"id": [1, None]}).write_parquet(path := tmp_path / "rows.parquet")
    result = sparkdq.validate(
        given(duckdb.read_parquet(str(path))), [{"check": "null-check", "check-id": "id", "columns": ["id"]}]
    )
    with pytest.raises(sparkdq.exceptions.DataAccessError, match="cannot"):
        result.write(path, overwrite=True)
    assert pl.read_parquet(path).height == 2


@pytest.mark.parametrize("step", [lambda rows: rows, lambda rows: rows.with_columns(w=1)], ids=["bare", "computed"])
def test_a_lazy_frame_that_is_used_again_is_checked_on_its_files_as_they_are_now(tmp_path, monkeypatch, step):
    monkeypatch.setattr("sparkdq.backends.polars.estimates.LARGE", 0)
    suite = [{"check": "numeric-min-check", "check-id": "positive", "columns": ["v"], "min-value": 0}]
    pl.DataFrame({"v": [5, 6]}).write_parquet(tmp_path / "a.parquet")
    rows = step(pl.scan_parquet(tmp_path / "*.parquet"))
    assert sparkdq.validate(rows, suite).passed
    pl.DataFrame({"v": [5, -6]}).write_parquet(tmp_path / "a.parquet")
    assert sparkdq.validate(rows, suite).summary().failed_records == 1
    pl.DataFrame({"v": [-1]}).write_parquet(tmp_path / "b.parquet")
    assert sparkdq.validate(rows, suite).summary().failed_records == 2

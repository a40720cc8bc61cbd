"""Inputs and outputs that only Spark's own connectors reach. Hadoop's viewfs stands for HDFS and the clouds."""

import datetime as dt
import os
from pathlib import Path
from unittest import mock

import polars as pl
import pyarrow as pa
import pytest
from deltalake import write_deltalake

import sparkdq
from sparkdq.backends.spark.clients import is_connect
from sparkdq.exceptions import DataAccessError
from tests.support import sessions
from tests.support.engines import check

SUITE = [check("numeric-min", check_id="positive", columns=["id"], min_value=0)]


@pytest.fixture(params=["ansi", "connect"] if sessions.IS_SPARK_4 else ["ansi"])
def session(request, spark_engines):
    with spark_engines(request.param).active() as engine:
        yield engine.session


@pytest.fixture
def lake(session, tmp_path, monkeypatch):
    """The URL of the working folder, in a store that this process knows nothing of."""
    monkeypatch.chdir(tmp_path)
    name = f"lake{os.urandom(4).hex()}"
    session.conf.set(f"fs.viewfs.mounttable.{name}.link./data", tmp_path.as_uri())
    return f"viewfs://{name}/data"


def save(path, *ids):
    pl.LazyFrame({"id": ids}).sink_parquet(path, mkdir=True)


def held(folder, *columns):
    return pl.read_parquet(f"{folder}/*.parquet").sort("id").select("id", *columns).rows()


def test_a_folder_is_written_and_then_replaced_only_in_one_step(session, lake):
    save("in/a.parquet", 1, -2)
    result = sparkdq.validate(f"{lake}/in", SUITE, spark=session)
    result.write(f"{lake}/new/passed", f"{lake}/new/failed")
    assert (held("new/passed"), held("new/failed")) == ([(1,)], [(-2,)])
    with pytest.raises(DataAccessError, match="it exists"):
        result.write(f"{lake}/new/passed")
    again = sparkdq.validate(session.range(5, 6), SUITE)
    if not is_connect(session):
        again.write(f"{lake}/new/passed", overwrite=True)
        assert held("new/passed") == [(5,)]
        assert not list(Path("new").glob(".sparkdq-*"))
    else:
        with pytest.raises(DataAccessError, match="in one step"):
            again.write(f"{lake}/new/passed", overwrite=True)
        assert not sum(len(pl.read_parquet(each)) for each in Path("new").glob(".sparkdq-*/**/*.parquet"))


def test_nothing_that_is_there_is_destroyed(session, lake):
    save("in/a.parquet", 1)
    save("mixed/a.parquet", 1)
    Path("mixed/notes.txt").write_text("keep me")
    write_deltalake("table", pa.table({"id": [1], "k": ["a"]}), partition_by=["k"])
    before = sorted(Path().rglob("*"))
    by_url, as_frame = sparkdq.validate(f"{lake}/in", SUITE, spark=session), session.read.parquet(f"{lake}/in")
    for result, target, cause in [
        (by_url, "in", "an input of the run"),
        (sparkdq.validate(as_frame.filter("id > 0"), SUITE), "in/", "an input of the run"),
        (by_url, "mixed", "it holds notes.txt"),
        (by_url, "table", "it is a Delta table"),
        (by_url, "table/k=a", "inside table"),
    ]:
        with pytest.raises(DataAccessError, match=cause):
            result.write(f"{lake}/{target}", overwrite=True)
    assert sorted(Path().rglob("*")) == before


def test_a_table_with_a_log_is_not_read_as_its_files(session, lake):
    write_deltalake("lake/table", pa.table({"id": [1], "k": ["a"]}), partition_by=["k"])
    save("iceberg/data/a.parquet", 1)
    Path("iceberg/metadata").mkdir()
    Path("iceberg/metadata/v1.metadata.json").write_text("{}")
    for path, format in [
        ("lake/table", "Delta"),
        ("lake/table/k=a", "Delta"),
        ("lake/*/k=a", "Delta"),
        ("iceberg/data", "Iceberg"),
    ]:
        with pytest.raises(DataAccessError, match=f"{format} table"):
            sparkdq.validate(f"{lake}/{path}", SUITE, spark=session)


def test_an_append_adds_its_input_once_with_its_partition(session, lake):
    save("in/day=2024-06-01/a.parquet", 1)
    save("in/day=2024-06-02/a.parquet", 1)
    runs = (sparkdq.validate(f"{lake}/in/day=2024-06-0{day}", SUITE, spark=session) for day in "112")
    assert [each.write(f"{lake}/out", append=True)["passed"].is_repeat for each in runs] == [False, True, False]
    assert sorted(held("out", "day")) == [(1, dt.date(2024, 6, 1)), (1, dt.date(2024, 6, 2))]


def test_an_append_that_may_have_landed_is_not_guessed_at(session, lake):
    from sparkdq.io.outputs.cluster import ClusterDraft

    def die_before_the_last_mark(draft, name, mark=ClusterDraft._mark):
        if name.startswith("done"):
            raise SystemExit
        mark(draft, name)

    result = sparkdq.validate(session.range(1, 2), SUITE)
    with mock.patch.object(ClusterDraft, "_mark", die_before_the_last_mark), pytest.raises(SystemExit):
        result.write(f"{lake}/out", append=True)
    with pytest.raises(DataAccessError, match="cut short"):
        result.write(f"{lake}/out", append=True)
    assert held("out") == [(1,)]


def test_a_file_that_is_replaced_after_the_count_is_not_published(session, lake):
    save("in/a.parquet", 1)
    result = sparkdq.validate(
        f"{lake}/in", [check("metric", check_id="m", metric="sum(id)", max_value=5)], spark=session
    )
    assert result.passed
    save("in/a.parquet", 9)
    with pytest.raises(DataAccessError, match="changed"):
        result.write(f"{lake}/passed")
    assert not Path("passed").exists()


def test_dbfs_has_one_slash(classic_spark, tmp_path):
    session = classic_spark.session.newSession()
    session.conf.set("fs.dbfs.impl", "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme")
    session.conf.set("fs.dbfs.impl.disable.cache", "true")
    session.conf.set("fs.viewfs.mounttable.default.link./mnt", tmp_path.as_uri())
    save(tmp_path / "in/a.parquet", 1, -2)
    sparkdq.validate("dbfs:/mnt/in", SUITE, spark=session).write("dbfs:/mnt/out")
    assert held(tmp_path / "out") == [(1,)]
    assert not Path("dbfs:").exists()


def test_a_folder_that_the_cluster_shares_is_written_without_collecting_rows(serverless, tmp_path):
    rows = serverless.frame("id int", [(1,), (-2,)])
    result = sparkdq.validate(rows, [*SUITE, check("unique", check_id="key", columns=["id"])])
    with mock.patch.object(type(rows), "toArrow", side_effect=AssertionError("collected")):
        result.write(tmp_path / "passed", tmp_path / "failed.csv")
    assert (held(tmp_path / "passed"), pl.read_csv(tmp_path / "failed.csv")["id"].to_list()) == ([(1,)], [-2])


def test_a_folder_that_the_cluster_cannot_see_gets_its_rows_through_this_machine(session, tmp_path, monkeypatch):
    if not sessions.IS_SPARK_4:
        pytest.skip("pyspark 3.5 has no toArrow")
    for module in ("spark", "copies"):
        monkeypatch.setattr(f"sparkdq.io.outputs.{module}.address_on_cluster", lambda *_: None)
    if is_connect(session):  # As its builder would leave it.
        monkeypatch.setattr(type(session), "_default_session", session)
    known = session.range(3).selectExpr("id AS code", "rand() AS unused")
    suite = [
        check("reference", check_id="known", columns=["id"], reference_dataset="known", reference_columns=["code"])
    ]
    result = sparkdq.validate(session.range(4).filter("id > 1"), suite, references={"known": known})
    result.write(tmp_path / "passed", tmp_path / "failed")
    assert (held(tmp_path / "passed"), held(tmp_path / "failed")) == ([(2,)], [(3,)])


def test_an_input_whose_files_cannot_be_listed_is_never_replaced(classic_spark, tmp_path):
    session, folder = classic_spark.session, tmp_path / "in"
    save(folder / "a.parquet", 1)
    cached = session.read.parquet(str(folder)).cache()
    hidden = session.createDataFrame(session.read.parquet(str(folder)).rdd, "id bigint")
    for frame, cause in ((cached, "an input of the run"), (hidden, "cannot be listed")):
        with pytest.raises(DataAccessError, match=cause):
            sparkdq.validate(frame, SUITE).write(folder, overwrite=True)
    save(tmp_path / "other/a.parquet", 7)
    for frame in (cached, session.createDataFrame([(1,)], "id bigint")):
        sparkdq.validate(frame, SUITE).write(tmp_path / "other", overwrite=True)
    cached.unpersist()
    assert held(folder) == held(tmp_path / "other") == [(1,)]


def test_only_a_frame_that_cannot_vary_is_read_twice(classic_spark):
    from pyspark.sql.functions import udf

    from sparkdq.backends.spark.snapshots import snapshot_of

    rows = classic_spark.frame("id int", [(1,)])
    steady = [rows, rows.filter("id > 0").selectExpr("id + 1")]
    varying = [rows.selectExpr(each) for each in ("rand()", "current_date()", "(SELECT max(id) FROM range(3))")]
    varying += [rows.select(udf(str)("id")), rows.limit(1), rows.distinct(), rows.sample(0.5)]
    assert [snapshot_of(each).is_repeatable for each in steady + varying] == [True] * 2 + [False] * 7

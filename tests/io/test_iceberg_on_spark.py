"""Iceberg's own connector, as the writer of what we read, and the reader of what we write."""

import json
from pathlib import Path

import polars as pl
import pytest

import sparkdq
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from sparkdq.io.remote.cluster import read_on_cluster
from tests.io.test_iceberg import BAD, ORDERS, SUITE, add_deletes, append, check, create, paths
from tests.support import sessions


@pytest.fixture
def session(spark, catalog):
    """With the catalog `hadoop`, whose tables are the folders in `warehouse/db`."""
    if not sessions.ICEBERG_JAR:
        pytest.skip("Iceberg's jar is for Spark 3.5")
    own = spark.newSession()
    own.conf.set("spark.sql.catalog.hadoop", "org.apache.iceberg.spark.SparkCatalog")
    own.conf.set("spark.sql.catalog.hadoop.type", "hadoop")
    own.conf.set("spark.sql.catalog.hadoop.warehouse", str(Path("warehouse").absolute()))
    return own


def main_in(session, catalog):
    frame = session.read.format("iceberg").load(catalog.load_table("shop.orders").metadata_location)
    return sorted(map(tuple, frame.collect()), key=repr)


@pytest.mark.parametrize("properties", ["'write.delete.granularity' = 'partition'", "'format-version' = '3'"])
def test_rows_that_spark_has_deleted_and_columns_that_it_has_changed(session, properties):
    for statement in [
        "CREATE TABLE {} (id int, k string, n float) USING iceberg PARTITIONED BY (k) "
        f"TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', {properties})",
        "INSERT INTO {} VALUES (1, 'a', 0.1), (2, 'a', 2), (3, NULL, 3), (4, NULL, 4)",
        "INSERT INTO {} VALUES (5, 'a', 5), (6, 'a', 6)",
        "DELETE FROM {} WHERE id IN (2, 4, 5)",
        "ALTER TABLE {} ALTER COLUMN n TYPE double",
        "ALTER TABLE {} RENAME COLUMN k TO key",
    ]:
        session.sql(statement.format("hadoop.db.t"))
    theirs = session.table("hadoop.db.t")
    ours = open_source("warehouse/db/t").frame.collect().sort("id")
    assert (ours.columns, ours.rows()) == (theirs.columns, sorted(map(tuple, theirs.collect())))
    assert ours["id"].to_list() == [1, 3, 6]
    assert any(Path("warehouse/db/t/data").rglob("*-deletes.*"))


def test_a_good_branch_reaches_main_and_a_bad_one_never_does(session, catalog):
    table = create(catalog, {"id": [1]})
    for name in ("good", "bad"):
        table.manage_snapshots().create_branch(table.current_snapshot().snapshot_id, name).commit()
        table.append(pl.DataFrame({"id": [2]}).to_arrow(), branch=name)
    table.append(BAD, branch="bad")
    assert check(ORDERS, "--branch", "bad", "--publish").exit_code == 1
    assert main_in(session, catalog) == [(1,)]
    assert check(ORDERS, "--branch", "good", "--publish").exit_code == 0
    assert main_in(session, catalog) == [(1,), (2,)]


def test_spark_reads_what_was_appended_and_overwritten(session, catalog):
    append({"id": [1, 2, None]})
    table = catalog.load_table("shop.orders")
    add_deletes(table, {"file_path": paths(table), "pos": [1]})
    data = session.sql("SELECT 2 AS id, array('x') AS `a b`")
    assert [append(data).is_repeat for _ in range(2)] == [False, True]
    assert main_in(session, catalog) == open_source(ORDERS).frame.collect().rows() == [(1, None), (2, ["x"])]
    sparkdq.validate(pl.DataFrame({"id": [3]}), SUITE).write(ORDERS, overwrite=True)
    assert main_in(session, catalog) == [(3, None)]


def test_on_spark_a_table_goes_to_the_connector(session):
    session.sql("CREATE TABLE hadoop.db.t USING iceberg OPTIONS ('write.format.default' 'orc') AS SELECT 1 AS id")
    first = json.loads(Path("warehouse/db/t/metadata/v1.metadata.json").read_text())["current-snapshot-id"]
    session._jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(
        session._jsparkSession, "hadoop.db.t"
    ).manageSnapshots().createBranch("audit", first).commit()
    session.sql("INSERT INTO hadoop.db.t VALUES (2)")
    for read, count in [({}, 2), ({"as-of": first}, 1), ({"branch": "audit"}, 1)]:
        assert sparkdq.validate("iceberg://hadoop/db.t", SUITE, spark=session, read=read).df.count() == count
        assert (
            read_on_cluster(session, f"file:{Path('warehouse/db/t').absolute()}", ReadOptions(**read)).count() == count
        )
    with pytest.raises(DataAccessError, match="it has files in ORC"):
        open_source("warehouse/db/t", ReadOptions())


def test_on_spark_a_run_stays_on_the_snapshot_that_it_opened(session):
    def opened():
        addresses = ("iceberg://hadoop/db.t", f"file:{Path('warehouse/db/t').absolute()}")
        return [read_on_cluster(session, each, ReadOptions()) for each in addresses]

    session.sql("CREATE TABLE hadoop.db.t (id int) USING iceberg")
    empty = opened()
    session.sql("INSERT INTO hadoop.db.t VALUES (1)")
    first = opened()
    session.sql("ALTER TABLE hadoop.db.t RENAME COLUMN id TO key")
    renamed = opened()
    session.sql("INSERT INTO hadoop.db.t VALUES (2)")
    assert [len(each.collect()) for each in (*empty, *first)] == [0, 0, 1, 1]
    assert [each.columns for each in renamed] == [["key"], ["key"]]


def test_a_spark_without_the_catalog_refuses_the_table(spark):
    with pytest.raises(DataAccessError, match=r"an Iceberg table, and this Spark has no spark\.sql\.catalog\.prod"):
        sparkdq.validate(ORDERS, SUITE, spark=spark)

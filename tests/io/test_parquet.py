from datetime import UTC, date, datetime

import polars as pl
import pytest

from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source


def save(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame(columns).write_parquet(path)
    return path


@pytest.fixture
def table(tmp_path):
    root = tmp_path / "run=1" / "t [x]"
    save(root / "day=2024-01-31/shop=007/a.parquet", id=pl.Series([1], dtype=pl.Int32))
    save(root / "day=2024-02-01/shop=a%2Fb/a.parquet", note=["new"], id=[2])
    save(root / "day=__HIVE_DEFAULT_PARTITION__/shop=1/a.parquet", note=["x"], id=[3])
    save(root / "_temporary/a.parquet", id=[4])
    (root / "_SUCCESS").touch()
    (root / ".a.parquet.crc").touch()
    return root


TABLE = [(1, None, date(2024, 1, 31), "007"), (2, "new", date(2024, 2, 1), "a/b"), (3, "x", None, "1")]


def test_a_folder_unites_its_files_and_partitions(table):
    rows = open_source(table).frame.collect()
    assert rows.columns == ["id", "note", "day", "shop", "_dq_input_file"]
    assert rows.drop("_dq_input_file").rows() == TABLE


def test_a_path_that_exists_is_no_pattern(tmp_path):
    save(tmp_path / "a1.parquet", id=[1])
    save(tmp_path / "a2.parquet", id=[2])
    assert open_source(tmp_path / "a[12].parquet").frame.collect()["id"].to_list() == [1, 2]
    assert open_source(save(tmp_path / "a[12].parquet", id=[3])).frame.collect()["id"].to_list() == [3]


def test_files_that_disagree_on_a_type_are_named(tmp_path):
    save(tmp_path / "a.parquet", id=[1])
    save(tmp_path / "b.parquet", id=["x"])
    with pytest.raises(DataAccessError, match=r'"id" is Int64 in .*a.parquet but String in .*b.parquet'):
        open_source(tmp_path)


def test_a_delta_table_is_not_mistaken_for_its_files(tmp_path):
    save(tmp_path / "a.parquet", id=[1])
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(DataAccessError, match="Delta"):
        open_source(tmp_path)


def test_spark_reads_the_same_table(spark, table):
    source = open_source(table)
    rows, embedded = source.to_spark(spark), source.frame.collect()
    assert rows.columns == ["id", "note", "day", "shop", "_dq_input_file"]
    assert sorted(map(tuple, rows.drop("_dq_input_file").collect())) == TABLE
    assert sorted(map(tuple, rows.collect())) == embedded.rows()


def test_instants_that_spark_wrote_are_instants(spark, tmp_path):
    spark.sql("SELECT timestamp'9999-12-31 10:00:00Z' AS at").write.parquet(str(tmp_path / "t"))
    assert open_source(tmp_path / "t").frame.collect().item() == datetime(9999, 12, 31, 10, tzinfo=UTC)


def test_spark_reads_nanosecond_times(spark, tmp_path):
    source = open_source(save(tmp_path / "a.parquet", at=pl.Series([datetime(2024, 1, 1)], dtype=pl.Datetime("ns"))))
    assert source.to_spark(spark).first()[0] == source.frame.collect().item() == datetime(2024, 1, 1)


def test_spark_sees_the_values_of_a_text_file(spark, read):
    source = read("a.b,n,N,at\n007,1,1.5,2024-01-31 10:00\n008,2,2,\n009,abc,3,\n010,3,4,\nshort\n")
    rows, expected = source.to_spark(spark), source.frame.collect()
    assert (rows.columns, list(map(tuple, rows.collect()))) == (expected.columns, expected.rows())

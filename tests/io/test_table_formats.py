"""A table that keeps a log gives its live rows or is refused by name, from wherever the path points."""

import json
from pathlib import Path

import polars as pl
import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io.remote.store import locate
from sparkdq.locations import Location

LOGS = {
    "Iceberg": ("metadata/v1.metadata.json", "data/day=1/a.parquet"),
    "Hudi": (".hoodie/hoodie.properties", "day=1/a.parquet"),
    "Paimon": ("schema/schema-0", "bucket-0/a.parquet"),
    "Hive": (None, "delta_0000001_0000001_0000/000000_0.parquet"),
    "DuckLake": (None, "main/ducklake-01970b2a-7c1e-7d3a-9f00-0123456789ab.parquet"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["local", "s3"])
def place(request):
    """Gives the address of a path in the working folder, whose files are first uploaded if it is in S3."""
    if request.param == "local":
        return str
    url = request.getfixturevalue("s3")

    def uploaded(path):
        bucket = locate(url)[0]
        for file in filter(Path.is_file, Path().rglob("*")):
            bucket.write(file.as_posix(), file.read_bytes())
        return f"{url}/{path}"

    return uploaded


def save(path, *ids):
    pl.LazyFrame({"id": ids}).sink_parquet(path, mkdir=True)


def read(path):
    return sorted(sparkdq.validate(path, []).df.collect()["id"])


@pytest.fixture
def delta():
    rows = {"id": [1, 2, 3, 4, 5], "day": ["a", "a", "b", "b", None], "shop": [1, 1, 1, 2, 1]}
    write_deltalake("lake/table", pa.table(rows), partition_by=["day", "shop"])
    DeltaTable("lake/table").delete("id = 2")


@pytest.mark.parametrize(
    ("path", "ids"),
    [
        ("day=a", [1]),
        ("day=b/shop=2/", [4]),
        ("day=*/shop=1", [1, 3, 5]),
        ("day=[ab]/*/*.parquet", [1, 3, 4]),
        ("day=__HIVE_DEFAULT_PARTITION__", [5]),
        ("**/*.parquet", [1, 3, 4, 5]),
    ],
)
def test_a_partition_of_a_delta_table_gives_its_live_rows(delta, place, path, ids):
    assert read(place(f"lake/table/{path}")) == ids


def test_a_single_file_of_a_delta_table_and_a_path_above_it_are_refused(delta, place):
    for path in (*map(str, Path("lake/table/day=a").rglob("*.parquet")), "lake", "lake/*/*/*/*.parquet"):
        with pytest.raises(DataAccessError, match="table is a Delta table"):
            read(place(path))


def test_a_link_into_a_delta_table_and_a_text_file_in_one(delta):
    Path("latest").symlink_to("lake/table/day=a")
    Path("lake/table/notes.csv").write_text("id\n9\n")
    assert (read("latest"), read("lake/table/notes.csv")) == ([1], ["9"])
    with pytest.raises(DataAccessError, match="no such partition"):
        read("lake/table/day=z")


@pytest.mark.parametrize("format", LOGS)
def test_other_tables_are_refused_by_name_to_read_and_to_write(place, format):
    log, data = LOGS[format]
    save(f"lake/table/{data}", 1)
    if log:
        Path("lake/table", log).parent.mkdir()
        Path("lake/table", log).write_text("{}")
    inner = f"lake/table/{data.rpartition('/')[0]}"
    for path in ("lake", "lake/table", inner, f"lake/table/{data}", "lake/**/*.parquet"):
        with pytest.raises(DataAccessError, match=format):
            read(place(path))
    if log:
        with pytest.raises(DataAccessError, match=format):
            sparkdq.validate(pl.DataFrame({"id": [2]}), []).write(place(inner), append=True)


def test_a_streams_output_gives_the_batches_that_were_committed(place):
    save("sink/k=1/part-a.parquet", 1)
    save("sink/k=1/part-of-a-crashed-batch.parquet", 2)
    Path("sink/_spark_metadata").mkdir()
    entry = {"path": "file:///elsewhere/sink/k=1/part-a.parquet", "action": "add"}
    Path("sink/_spark_metadata/0").write_text(f"v1\n{json.dumps(entry)}")
    assert read(place("sink")) == read(place("sink/k=1")) == [1]
    Path("sink/_spark_metadata/2").write_text(f"v1\n{json.dumps({'path': 'file:///elsewhere/sink/k=2/gone.parquet'})}")
    with pytest.raises(DataAccessError, match="batch 1 is missing"):
        read(place("sink"))
    Path("sink/_spark_metadata/1").write_text("v1")
    with pytest.raises(DataAccessError, match=r"gone\.parquet is in the stream's log"):
        read(place("sink"))
    assert read(place("sink/k=1")) == [1]


def test_a_history_is_data_only_by_its_own_path():
    save("in/a.parquet", 1)
    for history in ("in/runs", "in"):
        sparkdq.validate("in", {"name": "n", "checks": []}, history=history).summary()
    assert read("in") == [1]
    assert sparkdq.validate("in/runs", []).df.collect()["level"].to_list() == ["run"]


@pytest.mark.parametrize(
    ("one", "other", "overlap"),
    [
        ("file:/data/x", "/data/x/a.parquet", True),
        ("file:///data/x/", "file://localhost/data", True),
        ("s3a://bucket/x", "s3://bucket/x/*.csv", True),
        ("hdfs:///x", "hdfs://namenode:8020/x/a", True),
        ("dbfs:/Volumes/a/b", "/Volumes/a/b", True),
        ("dbfs:/mnt/a", "/dbfs/mnt/a", True),
        ("s3://bucket/x", "s3://other/x", False),
        ("s3://bucket/x2", "s3://bucket/x", False),
        ("hdfs:///x", "/x", False),
    ],
)
def test_spellings_of_one_place_overlap(one, other, overlap):
    assert Location.of(one).overlaps(Location.of(other)) == overlap

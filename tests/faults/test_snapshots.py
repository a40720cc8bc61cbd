"""A run judges one version of the data, and only its live rows."""

import json
import threading
import uuid
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

import sparkdq
from sparkdq.exceptions import SparkDQError
from tests.faults.support import check, cli, ids, or_refused, parquet, positive, put, suite


def outputs():
    return tuple(sorted(parquet(name)["v"]) for name in ("passed", "failed"))


def delta_without_id_2(**options):
    write_deltalake("table", pa.table({"id": [1, 2, 3], "day": ["a"] * 3}), **options)
    DeltaTable("table").delete("id = 2")


def test_an_input_replaced_after_the_summary_puts_no_bad_row_in_passed(session):
    rule = check("metric", metric="sum(v)", max_value=100)
    result = sparkdq.validate(put("in.parquet", {"v": [5, 6]}), [rule], spark=session)
    assert result.summary().passed_records == 2
    Path(put("new.parquet", {"v": [5, 6000]})).replace("in.parquet")
    with or_refused():
        result.write(passed="passed", failed="failed")
        assert outputs() in [([5, 6], []), ([], [5, 6000])]


def test_a_large_input_replaced_while_it_is_written_puts_no_bad_row_in_passed(folder):
    rows, over = 500_000, threading.Event()
    put("in.parquet", {"id": range(rows), "v": [1] * rows})
    put("new.parquet", {"id": range(rows), "v": [-1] * rows})

    def replace_once_writing_starts():
        while not any(folder.glob(".sparkdq-*")) and not over.wait(0.0005):
            pass
        (folder / "new.parquet").replace(folder / "in.parquet")

    writer = threading.Thread(target=replace_once_writing_starts)
    writer.start()
    try:
        done = cli("check", suite(positive("v")), "in.parquet", "--passed", "passed", "--failed", "failed")
    except SparkDQError:
        assert not [*folder.glob("passed"), *folder.glob("failed")]
    else:
        assert (done.returncode, *map(sum, outputs())) in [(0, rows, 0), (1, 0, -rows)]
    finally:
        over.set()
        writer.join()


def test_a_delta_table_by_url_gives_its_live_rows(spark, folder):
    delta_without_id_2()
    with or_refused():
        assert ids(sparkdq.validate(f"file://{folder}/table", [positive("id")], spark=spark).df) == [1, 3]


@pytest.mark.parametrize("path", ["table/day=a", "table/day=*", "table/**/*.parquet"])
def test_a_path_inside_a_delta_table_gives_its_live_rows(path):
    delta_without_id_2(partition_by=["day"])
    with or_refused():
        assert ids(sparkdq.validate(path, [positive("id")]).df) == [1, 3]


@pytest.mark.parametrize("path", ["table/data", "table/**/*.parquet"])
def test_an_iceberg_data_folder_gives_its_live_rows(path, folder):
    """The table has no snapshot, so the file that a failed write left holds no live row."""
    fields = [{"id": 1, "name": "id", "type": "long", "required": False}]
    metadata = {
        "format-version": 2,
        "table-uuid": str(uuid.uuid4()),
        "location": f"file://{folder}/table",
        "last-sequence-number": 0,
        "last-updated-ms": 1717200000000,
        "last-column-id": 1,
        "snapshots": [],
        "current-schema-id": 0,
        "schemas": [{"type": "struct", "schema-id": 0, "fields": fields}],
        "default-spec-id": 0,
        "partition-specs": [{"spec-id": 0, "fields": []}],
        "last-partition-id": 999,
        "default-sort-order-id": 0,
        "sort-orders": [{"order-id": 0, "fields": []}],
    }
    put(f"table/metadata/00000-{uuid.uuid4()}.metadata.json", json.dumps(metadata))
    put(f"table/data/00000-0-{uuid.uuid4()}.parquet", {"id": [1, 2, 3]})
    with or_refused():
        assert ids(sparkdq.validate(path, [positive("id")]).df) == []


def test_a_history_inside_the_input_is_not_read_as_data():
    put("in/a.parquet", {"id": [1]})
    for day in ("2024-06-01", "2024-06-02"):
        with or_refused():
            assert (
                sparkdq.validate("in", suite(positive("id")), history="in/runs", now=day).summary().total_records == 1
            )

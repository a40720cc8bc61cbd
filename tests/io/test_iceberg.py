"""Reading Iceberg tables, writing to them, and publishing their branches."""

import datetime as dt
import json
import shutil
import uuid
from decimal import Decimal
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from pyiceberg import types
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.schema import Schema
from pyiceberg.transforms import BucketTransform
from typer.testing import CliRunner

import sparkdq
from sparkdq.cli.commands import app
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError, DataQualityError
from sparkdq.io import open_source
from sparkdq.io.outputs.iceberg import IcebergOutput
from sparkdq.io.outputs.loads import Load, MovedError
from sparkdq.io.remote.providers import S3
from sparkdq.io.remote.store import locate
from tests.support.iceberg import add_deletes, add_file, create

pytestmark = pytest.mark.usefixtures("catalog")
ORDERS = "iceberg://prod/shop.orders"
PANDAS_MAX = "2262-04-11 23:47:16.854775"
SUITE = [{"check": "null-check", "check-id": "id", "columns": ["id"]}]


def rows(address=ORDERS, **read):
    return sorted(open_source(address, ReadOptions(**read)).frame.collect().rows(), key=repr)


def ids(address=ORDERS, **read):
    return [row[0] for row in rows(address, **read)]


def held(catalog, column="id"):
    """As PyIceberg reads main."""
    return sorted(catalog.load_table("shop.orders").scan().to_arrow()[column].to_pylist())


def paths(table):
    """The data files, the oldest first."""
    return list(open_source(table.metadata_location).data_files.versions())


def check(*arguments):
    Path("suite.yml").write_text(json.dumps(SUITE))
    return CliRunner().invoke(app, ["check", "suite.yml", *arguments])


def append(data, **options):
    data = pl.DataFrame(data) if isinstance(data, dict) else data
    return sparkdq.validate(data, SUITE).write(ORDERS, append=True, **options)["passed"]


def before_next_commit(monkeypatch, action):
    """Let another writer get in after a commit is prepared, and before the catalog sees it."""
    commit = SqlCatalog.commit_table

    def late(*arguments):
        monkeypatch.setattr(SqlCatalog, "commit_table", commit)
        action()
        return commit(*arguments)

    monkeypatch.setattr(SqlCatalog, "commit_table", late)


def test_a_run_stays_on_the_snapshot_that_it_opened(catalog):
    table = create(catalog, {"id": [1, None]})
    result, version = sparkdq.validate(ORDERS, SUITE), table.current_snapshot().snapshot_id
    table.overwrite(pa.table({"id": [7]}))
    assert result.pass_df().collect().rows() == [(1,)]
    assert result.report().to_dict()["source"] == {"path": ORDERS, "format": "iceberg", "version": version}


def test_a_table_with_no_commit_has_columns_and_no_rows(catalog):
    catalog.create_table("shop.orders", pa.schema({"id": pa.int64()}))
    assert sparkdq.validate(ORDERS, SUITE).summary().total_records == 0
    assert rows("lake/shop/orders") == []


def test_columns_are_matched_by_id_through_every_change(catalog):
    point = pa.array([{"x": 1, "y": 2}, None])
    table = create(catalog, {"id": pa.array([1, 2], pa.int32()), "a": ["a", "a"], "b": ["b", "b"], "at": point})
    first = table.current_snapshot().snapshot_id
    table.update_schema().delete_column("a").delete_column("at.x").update_column("id", types.LongType()).commit()
    table.update_schema().rename_column("b", "a").rename_column("at.y", "x").commit()
    table.update_schema().add_column("b", types.StringType()).add_column(("at", "y"), types.LongType()).commit()
    assert rows() == [(1, "b", {"x": 2, "y": None}, None), (2, "b", None, None)]
    assert rows(as_of=first) == [(1, "a", "b", {"x": 1, "y": 2}), (2, "a", "b", None)]


def test_an_added_column_has_its_initial_default_in_older_files(catalog):
    table = create(catalog, {"id": [1]})
    table.update_schema().add_column("state", types.StringType(), default_value="new").commit()
    table.append(pa.table({"id": [2], "state": pa.array([None], pa.string())}))
    assert rows() == [(1, "new"), (2, None)]


def test_times_and_uuids_are_read_as_spark_shows_them_and_written_back(catalog):
    kinds = [types.LongType(), types.TimestamptzType(), types.TimestampType(), types.UUIDType()]
    kinds += [types.ListType(9, types.UUIDType(), False), types.DecimalType(9, 2), types.FixedType(2), types.TimeType()]
    schema = Schema(*(types.NestedField(n + 1, f"c{n}" if n else "id", each) for n, each in enumerate(kinds)))
    catalog.create_table("shop.orders", schema)
    key, time = uuid.uuid4(), dt.datetime(1500, 3, 31, 1, 30)
    row = (1, time.replace(tzinfo=dt.UTC), time, str(key), [str(key)], Decimal("1.50"), b"ab", dt.time(1, 2))
    append(pl.DataFrame([row], schema=[each.name for each in schema.fields], orient="row"))
    assert rows() == [row]
    assert held(catalog, "c3") == [key]
    with pytest.raises(DataAccessError, match='holds "c3" as uuid, which a value does not fit'):
        append({"id": [2], "c3": ["ab"]})


@pytest.mark.parametrize(
    ("time", "is_int96", "is_read"),
    [("2024-06-01", True, True), ("9999-12-31", True, False), ("1600-01-01", True, False), (PANDAS_MAX, False, True)],
)
def test_an_imported_file_is_read_by_its_names_and_its_partition(catalog, time, is_int96, is_read):
    columns, time = {"id": pa.int64(), "at": pa.timestamp("us"), "day": pa.string()}, dt.datetime.fromisoformat(time)
    table = catalog.create_table("shop.orders", pa.schema(columns))
    table.update_spec().add_identity("day").commit()
    mapping = {"schema.name-mapping.default": table.schema().name_mapping.model_dump_json()}
    table.transaction().set_properties(mapping).commit_transaction()
    pq.write_table(
        pa.table({"at": [time], "id": [1]}), "a.parquet", use_deprecated_int96_timestamps=is_int96, store_schema=False
    )
    add_file(table, str(Path("a.parquet").absolute()), 1, partition=["monday"])
    table.update_schema().rename_column("at", "seen").commit()
    if is_read:
        assert rows() == [(1, time, "monday")]
    else:
        with pytest.raises(DataAccessError, match='"seen" has an INT96 timestamp outside'):
            sparkdq.validate(ORDERS, [{"check": "unique-check", "columns": ["seen"]}]).write("out.parquet")


def test_position_deletes_may_span_files(catalog):
    table = create(catalog, {"id": [1, 2, 3]}, {"id": [4, 5, 6]})
    one, two = paths(table)
    add_deletes(table, {"file_path": [one, two, two, "gone.parquet"], "pos": [2, 0, 0, 1]})
    table.append(pa.table({"id": [7]}))
    assert ids() == [1, 2, 5, 6, 7]
    assert sparkdq.validate(ORDERS, SUITE).summary().total_records == 5
    assert open_source(ORDERS).data_files.scan([two]).collect().rows() == [(5,), (6,)]


def test_an_equality_delete_removes_only_older_rows_of_its_partition(catalog):
    table = catalog.create_table("shop.orders", pa.schema({"id": pa.int64(), "day": pa.string()}))
    table.update_spec().add_identity("day").commit()
    table.append(pa.table({"id": [1, 2, None, 1], "day": ["a", "a", "a", "b"]}))
    add_deletes(table, {"id": [1, None]}, partition=["a"], on=["id"])
    assert rows() == [(1, "b"), (2, "a")]
    table.append(pa.table({"id": [1], "day": ["a"]}))
    table.update_spec().remove_field("day").commit()
    add_deletes(table, {"id": [2]}, on=["id"])
    assert rows() == [(1, "a"), (1, "b")]
    table.update_schema().delete_column("id").commit()
    with pytest.raises(DataAccessError, match="equality deletes on a nested or a dropped column"):
        rows()


def test_a_file_or_a_column_has_a_new_version_only_when_its_rows_may_differ(catalog):
    table = create(catalog, {"id": [1], "a": [1]})

    def version():
        files = open_source(ORDERS).data_files
        return files.versions()[paths(table)[0]], files.fields()["a"]

    seen = [version()]
    for change in (
        lambda: table.append(pa.table({"id": [2], "a": [2]})),
        lambda: add_deletes(table, {"id": [5]}, on=["id"]),
        lambda: add_deletes(table, {"file_path": paths(table)[:1], "pos": [0]}),
        lambda: table.update_schema().delete_column("a").add_column("a", types.LongType()).commit(),
    ):
        change()
        seen.append(version())
    assert (seen[0], len(set(seen))) == (seen[1], 4)


def test_a_folder_is_read_only_if_its_current_version_is_certain(catalog):
    table = create(catalog, {"id": [1]}, {"id": [2]})
    with pytest.raises(DataAccessError, match=r"only its catalog knows which version.*metadata/00002-"):
        rows("lake/shop/orders")
    assert ids(table.metadata_location) == [1, 2]
    for number, file in enumerate(sorted(Path("lake/shop/orders/metadata").glob("*.json")), 9):
        file.rename(file.with_name(f"v{number}.metadata.json"))
    Path("lake/shop/orders/metadata/version-hint.text").write_text("10")
    assert ids("lake/shop/orders") == [1, 2]
    with pytest.raises(DataAccessError, match="it is a copy or was moved"):
        rows(shutil.copytree("lake/shop/orders", "copy"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["iceberg://prod/orders"], "address is iceberg://CATALOG/db.table"),
        (["iceberg://prd/shop.orders"], 'knows no catalog "prd". Did you mean "prod"?'),
        (["iceberg://prod/shop.order"], "the catalog has no such table"),
        ([ORDERS, "--branch", "audit"], 'it has no branch "audit"'),
        ([ORDERS, "--as-of", "3"], 'it has no snapshot or tag "3"'),
        ([ORDERS, "--as-of", "3", "--branch", "b"], "the options: give as-of or a branch, not both"),
        ([ORDERS, "--publish"], "--publish needs iceberg://CATALOG/db.table and a --branch"),
        ([ORDERS, "--branch", "main", "--publish"], "a --branch other than main"),
        (["a.parquet", "--as-of", "0"], "only a Delta or an Iceberg table"),
        (["a.parquet", "--branch", "b"], "only an Iceberg table"),
        (["a.parquet", "--passed", ORDERS], "it exists. Give overwrite or append"),
        (["a.parquet", "--passed", "iceberg://prod/no.orders"], "the catalog has no such namespace"),
        (["a.parquet", "--passed", "lake/shop/orders", "--append"], "is written through its catalog"),
        ([ORDERS, "--failed", "lake/shop/orders/data/x.parquet"], "it lies inside orders"),
    ],
)
def test_a_mistake_is_refused_by_name(catalog, arguments, message):
    create(catalog, {"id": [1]})
    pq.write_table(pa.table({"id": [2]}), "a.parquet")
    result = check(*arguments)
    assert (result.exit_code, message in " ".join(result.stderr.split())) == (2, True), result.output
    assert held(catalog) == [1]


def test_a_missing_data_file_is_an_error(catalog):
    Path(paths(create(catalog, {"id": [1]}))[0].removeprefix("file://")).unlink()
    result = check(ORDERS)
    assert (result.exit_code, "is missing" in result.stderr) == (2, True), result.output


def test_an_earlier_version_is_read_by_its_number_or_tag(catalog):
    table = create(catalog, {"id": [1]}, {"id": [2]})
    table.manage_snapshots().create_tag(table.snapshots()[0].snapshot_id, "june").commit()
    assert ids(as_of="june") == [1]
    write_deltalake("a.delta", pa.table({"id": [1]}))
    write_deltalake(
        "a.delta",
        pa.table({"id": [None], "b": [1]}, pa.schema({"id": "int64", "b": "int64"})),
        mode="append",
        schema_mode="merge",
    )
    assert rows("a.delta", as_of=0) == [(1,)]
    assert [check("a.delta", "--as-of", each).exit_code for each in "012"] == [0, 1, 2]
    with pytest.raises(DataAccessError, match="has earlier versions"):
        sparkdq.validate(pl.DataFrame({"id": [1]}), SUITE, read={"as-of": 1})


def test_an_earlier_version_of_a_delta_table_in_a_bucket(s3):
    for value in (1, 2):
        write_deltalake(f"{s3}/t", pa.table({"id": [value]}), mode="overwrite", storage_options=locate(s3)[0].options)
    assert (ids(f"{s3}/t", as_of=0), ids(f"{s3}/t")) == ([1], [2])


def test_a_reference_is_read_at_its_own_latest_version():
    for name, mode, value in [("data", "error", 1), ("known", "error", 1), ("known", "overwrite", 2)]:
        write_deltalake(name, pa.table({"id": [value]}), mode=mode)
    suite = [{"check": "unique-check", "columns": ["id"], "across": "known"}]
    assert sparkdq.validate("data", suite, references={"known": "known"}, read={"as-of": 0}).passed


def test_an_append_adds_its_input_once(catalog):
    days = [{"id": [1, None]}, {"id": [2], "note": ["new"]}, {"id": [1, None]}]
    assert [append(each).is_repeat for each in days] == [False, False, True]
    assert rows() == [(1, None), (2, "new")]
    assert "commit.retry.num-retries" not in catalog.load_table("shop.orders").properties


def test_a_table_that_has_grown_is_not_appended_on_top_of_its_earlier_rows(catalog):
    table = create(catalog, {"id": [1]}, name="shop.raw")
    assert [append("iceberg://prod/shop.raw").is_repeat for _ in range(2)] == [False, True]
    table.append(pa.table({"id": [2]}))
    with pytest.raises(DataAccessError, match="would be there twice"):
        append("iceberg://prod/shop.raw")


def test_a_table_in_a_bucket_is_read_by_its_catalog_its_file_or_its_folder(catalog, s3, monkeypatch):
    bucket = locate(s3)[0]
    settings = {f"s3.{key.replace('_', '-')}": value for key, value in bucket.options.items()}
    for key, value in settings.items():
        monkeypatch.setenv(f"PYICEBERG_CATALOG__PROD__{key.replace('.', '__').replace('-', '_').upper()}", value)
    catalog.properties |= settings
    table = create(catalog, {"id": [1, 2]}, location=f"{s3}/orders")
    append({"id": [3]})
    add_deletes(table.refresh(), {"file_path": paths(table)[:1], "pos": [0]})
    assert ids() == ids(table.metadata_location) == [2, 3]
    with pytest.raises(DataAccessError, match="only its catalog knows"):
        ids(f"{s3}/orders")


def test_a_scan_of_a_bucket_asks_for_its_keys_when_it_runs(catalog, s3, monkeypatch):
    catalog.properties |= {f"s3.{key.replace('_', '-')}": value for key, value in locate(s3)[0].options.items()}
    table, asked, keys = create(catalog, {"id": [1]}, location=f"{s3}/orders"), [], S3._keys_for_polars
    monkeypatch.setattr(S3, "_keys_for_polars", lambda self: asked.append(True) or keys(self))
    frame = open_source(table.metadata_location).frame
    asked.clear()
    assert frame.collect().rows() == [(1,)]
    assert asked


def test_a_map_that_repeats_a_key_is_refused_under_any_name(catalog):
    def with_map(*entries):
        return pa.table({"id": [1, 2], "m": pa.array([entries, None], pa.map_(pa.string(), pa.int64()))})

    with pytest.raises(DataAccessError, match="repeats a key"):
        append(with_map(("a", 1), ("a", 2)))
    append(with_map(("a", 1), ("b", 2)))
    assert rows() == [(1, {"a": 1, "b": 2}), (2, None)]
    table = catalog.load_table("shop.orders")
    table.append(with_map(("a", 1), ("a", 2)))
    table.update_schema().rename_column("m", "tags").commit()
    assert sparkdq.validate(ORDERS, SUITE).passed
    with pytest.raises(DataAccessError, match='"tags" has a map that repeats a key'):
        sparkdq.validate(ORDERS, SUITE).write("iceberg://prod/shop.copy")


@pytest.mark.parametrize(("values", "cause"), [([0.0, -0.0], "one partition"), ([1.0, float("nan")], "of NaN")])
def test_a_partition_of_floats_neither_loses_nor_repeats_a_row(catalog, values, cause):
    create(catalog, {"id": [1], "rate": [1.0]}).update_spec().add_identity("rate").commit()
    append({"id": [2], "rate": [0.0]})
    with pytest.raises(DataAccessError, match=cause):
        append({"id": [3, 4], "rate": values})
    assert held(catalog) == [1, 2]


def test_a_load_is_checked_against_the_columns_that_the_table_has_now(catalog):
    table = create(catalog, {"id": [3], "key": [2]})
    table.update_schema().delete_column("id").commit()
    table.update_schema().rename_column("key", "id").commit()
    suite = [{"check": "unique-check", "columns": ["id"], "across": "passed"}]
    sparkdq.load(pl.DataFrame({"id": [1, 2]}), suite, passed=ORDERS)
    assert held(catalog) == [1, 2]
    assert table.refresh().current_snapshot().summary["added-records"] == "1"


def test_earlier_deletes_do_not_touch_the_rows_that_overwrite_a_table(catalog):
    add_deletes(create(catalog, {"id": [1, 2]}), {"id": [1]}, on=["id"])
    sparkdq.validate(pl.DataFrame({"id": [1, 3]}), SUITE).write(ORDERS, overwrite=True)
    assert ids() == [1, 3]


def test_rows_go_into_the_partitions_of_the_table(catalog):
    schema = pa.schema([pa.field("id", pa.int32(), nullable=False), pa.field("day", pa.date32(), nullable=False)])
    table = catalog.create_table("shop.orders", schema)
    table.update_spec().add_identity("day").add_field("id", BucketTransform(2)).commit()
    Path("day=2024-06-01").mkdir()
    Path("day=2024-06-01/a.csv").write_text("id\n1\n3\n")
    append("day=2024-06-01")
    assert table.refresh().scan("day = '2024-06-01' AND id = 3").to_arrow().num_rows == 1
    assert len(paths(table)) == 2
    with pytest.raises(DataAccessError, match='requires the column "day"'):
        append({"id": [4]})
    with pytest.raises(DataAccessError, match='requires a value in "day"'):
        append({"id": [4], "day": [None]})


def test_a_load_is_new_again_once_its_rows_are_gone(catalog):
    table = create(catalog, {"id": [0]})
    first = table.current_snapshot().snapshot_id
    append({"id": [1]})
    table.refresh().manage_snapshots().rollback_to_snapshot(first).commit()
    assert not append({"id": [1]}).is_repeat
    sparkdq.validate(pl.DataFrame({"id": [2]}), SUITE).write(ORDERS, overwrite=True)
    assert not append({"id": [1]}).is_repeat
    assert held(catalog) == [1, 2]


def test_a_load_whose_snapshot_has_expired_is_not_added_again(catalog):
    append({"id": [1]})
    append({"id": [2]})
    table = catalog.load_table("shop.orders")
    table.maintenance.expire_snapshots().by_id(table.snapshots()[0].snapshot_id).commit()
    with pytest.raises(DataAccessError, match="a snapshot that has expired"):
        append({"id": [1]})
    append({"id": [3]})
    assert held(catalog) == [1, 2, 3]


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(("other", "lands"), [("same", False), ("other", True)])
def test_of_two_runs_that_race_each_load_lands_once(catalog, monkeypatch, exists, other, lands):
    if exists:
        catalog.create_table("shop.orders", pa.schema({"id": pa.int64()}))
    output, one = IcebergOutput(ORDERS), pl.LazyFrame({"id": [1]})
    before_next_commit(monkeypatch, lambda: output.commit(one, "append", Load(other, "suite")))
    assert output.commit(one, "append", Load("same", "suite")) == lands
    assert held(catalog) == [1] * (1 + lands)


@pytest.mark.parametrize("mode", ["append", "overwrite"])
def test_a_commit_fails_if_the_table_has_moved_since_it_was_seen(catalog, monkeypatch, mode):
    table, output = create(catalog, {"id": [1]}), IcebergOutput(ORDERS)
    before_next_commit(monkeypatch, lambda: table.append(pa.table({"id": [2]})))
    with pytest.raises(MovedError):
        output.commit(pl.LazyFrame({"id": [3]}), mode, seen=output.seen())
    assert held(catalog) == [1, 2]


@pytest.fixture
def audit(catalog):
    """A table with 1 on main, and 2 more on the branch `audit`."""
    table = create(catalog, {"id": [1]})
    table.manage_snapshots().create_branch(table.current_snapshot().snapshot_id, "audit").commit()
    table.append(pa.table({"id": [2]}), branch="audit")
    return table


BAD = pa.table({"id": pa.array([None], pa.int64())})


def test_only_the_snapshot_that_was_checked_is_published(catalog, audit):
    result = sparkdq.validate(ORDERS, SUITE, read={"branch": "audit"})
    audit.append(BAD, branch="audit")
    assert [result.publish(), result.publish()] == [True, False]
    assert check(ORDERS, "--branch", "audit", "--publish").exit_code == 1
    with pytest.raises(DataQualityError):
        sparkdq.validate(ORDERS, SUITE, read={"branch": "audit"}).publish()
    assert held(catalog) == [1, 2]


def test_a_branch_is_not_published_once_main_has_moved(catalog, audit):
    audit.append(pa.table({"id": [3]}))
    result = check(ORDERS, "--branch", "audit", "--publish", "--report", "report.json")
    assert (result.exit_code, held(catalog)) == (2, [1, 3])
    assert "main has moved since the branch began" in json.loads(Path("report.json").read_text())["error"]
    assert "The branch was not published, and no check closes the gate." in result.output
    assert "saved" not in result.output


def test_the_command_says_whether_main_moved(audit):
    first, retry = (check(ORDERS, "--branch", "audit", "--publish").output for _ in range(2))
    assert "Published the branch to main." in first
    assert "main has the branch's rows already." in retry


def test_publishing_undoes_neither_a_rollback_nor_a_commit_that_races_it(catalog, audit, monkeypatch):
    first = audit.current_snapshot().snapshot_id
    result = sparkdq.validate(ORDERS, SUITE, read={"branch": "audit"})
    before_next_commit(monkeypatch, lambda: audit.append(pa.table({"id": [3]})))
    with pytest.raises(DataAccessError, match="another commit got ahead"):
        result.publish()
    assert held(catalog) == [1, 3]
    audit.manage_snapshots().rollback_to_snapshot(first).commit()
    assert result.publish()
    audit.refresh().manage_snapshots().rollback_to_snapshot(first).commit()
    with pytest.raises(DataAccessError, match="main has moved"):
        result.publish()


def test_a_branch_is_not_published_under_other_columns_than_were_checked(audit):
    result = sparkdq.validate(ORDERS, SUITE, read={"branch": "audit"})
    audit.update_schema().delete_column("id").add_column("id", types.LongType()).commit()
    with pytest.raises(DataAccessError, match="its columns have changed"):
        result.publish()

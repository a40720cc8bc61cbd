"""An Iceberg catalog in SQLite, and commits that PyIceberg has no call for."""

import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog import load_catalog
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat, ManifestContent, ManifestWriterV2
from pyiceberg.typedef import Record


@pytest.fixture
def catalog(tmp_path, monkeypatch):
    """The catalog `prod`, with the namespace `shop`. The test runs in a folder beside it."""
    settings = {"uri": f"sqlite:///{tmp_path}/catalog.db", "warehouse": f"file://{tmp_path}/lake"}
    for key, value in settings.items():
        monkeypatch.setenv(f"PYICEBERG_CATALOG__PROD__{key.upper()}", value)
    monkeypatch.chdir(tmp_path)
    with load_catalog("prod", **settings) as opened:
        opened.create_namespace("shop")
        yield opened


def create(catalog, *commits, name="shop.orders", **options):
    """A table with one commit for each mapping of columns."""
    table = catalog.create_table(name, pa.table(commits[0]).schema, **options)
    for columns in commits:
        table.append(pa.table(columns))
    return table


def add_deletes(table, rows, partition=(), on=None):
    """Commit a delete file: of equality deletes `on` these columns, or else of `file_path` and `pos`."""
    ids = {name: table.schema().find_field(name).field_id for name in on or ()}
    rows = pa.table(rows)
    numbered = ids or {"file_path": 2147483546, "pos": 2147483545}
    schema = pa.schema(each.with_metadata({"PARQUET:field_id": str(numbered[each.name])}) for each in rows.schema)
    output = table.io.new_output(f"{table.location()}/data/{uuid.uuid4()}-deletes.parquet")
    with output.create() as stream:
        pq.write_table(rows.cast(schema), stream)
    content = DataFileContent.EQUALITY_DELETES if on else DataFileContent.POSITION_DELETES
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ManifestWriterV2, "content", lambda _: ManifestContent.DELETES)
        add_file(table, output.location, rows.num_rows, partition, content, equality_ids=[*ids.values()] or None)


def add_file(table, location, count, partition=(), content=DataFileContent.DATA, **fields):
    """Commit a file as it is."""
    file = DataFile.from_args(
        **{"file_format": FileFormat.PARQUET, **fields},
        content=content,
        file_path=location,
        partition=Record(*partition),
        record_count=count,
        file_size_in_bytes=len(table.io.new_input(location)),
    )
    with table.transaction() as transaction, transaction.update_snapshot().fast_append() as append:
        append.append_data_file(file)

"""The live rows of some data files. Polars matches their columns by field id, and the deletes are applied here.

Polars' own scan of a table hands deletes that span several files to PyIceberg, which reads everything into memory.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from itertools import accumulate

import polars as pl
from polars.io.iceberg.functions import _scan_iceberg_files
from pyiceberg.expressions import AlwaysTrue
from pyiceberg.io.pyarrow import ArrowScan, _read_deletes
from pyiceberg.schema import Schema
from pyiceberg.table import FileScanTask, Table
from pyiceberg.utils.concurrent import ExecutorFactory

from sparkdq.backends.polars.types import named
from sparkdq.exceptions import DataAccessError
from sparkdq.io.iceberg.buckets import BucketIO
from sparkdq.io.iceberg.columns import polars_types, with_uuids_as_text
from sparkdq.io.iceberg.int96 import refusing_far_times
from sparkdq.io.iceberg.manifests import Contents, LiveFile
from sparkdq.io.iceberg.tables import in_plain_words
from sparkdq.io.parquet_maps import guarding_maps, has_repeats

_ROW, _SEQUENCE, _PARTITION, _DELETED_AT = "_dq_row", "_dq_sequence", "_dq_partition", "_dq_deleted_at"


def scan(table: Table, contents: Contents, paths: Iterable[str]) -> pl.LazyFrame:
    """The rows of these data files, under the table's current schema."""
    files = [contents.data[path] for path in paths]
    newest = {key: max(each.sequence for each in deletes) for key, deletes in contents.equality_deletes.items()}
    whole: list[LiveFile] = []
    thinned: list[LiveFile] = []
    for each in files:
        is_older = each.sequence < max(newest.get(None, 0), newest.get(each.partition, 0))
        (thinned if each.position_deletes or is_older else whole).append(each)
    rows = _all_rows(table, whole)
    if thinned:
        rows = pl.concat([_live_rows(table, contents, thinned), rows])
    rows = with_uuids_as_text(rows, table.schema())
    by_path = {each.path: each for each in files}
    rows = guarding_maps(
        rows, polars_types(table.schema()), by_path, lambda name, column: _repeats_a_key(table, by_path[name], column)
    )
    return refusing_far_times(rows, table, [each.path for each in files])


def _all_rows(table: Table, files: Sequence[LiveFile]) -> pl.LazyFrame:
    tasks = [FileScanTask(each.file) for each in files]
    return table.io.scan(table, tasks) if isinstance(table.io, BucketIO) else _scan_iceberg_files(table, tasks, None)


def _repeats_a_key(table: Table, file: LiveFile, column: str) -> bool:
    """PyIceberg's reader keeps the repeats that Polars drops, and finds the column by its id."""
    schema = Schema(*(each for each in table.schema().fields if each.name == column))
    with in_plain_words():
        batches = ArrowScan(table.metadata, table.io, schema, AlwaysTrue()).to_record_batches([FileScanTask(file.file)])
        return any(has_repeats(pl.DataFrame(each).lazy(), column) for each in batches)


def _live_rows(table: Table, contents: Contents, files: Sequence[LiveFile]) -> pl.LazyFrame:
    rows = _all_rows(table, files).with_row_index(_ROW)
    if any(each.position_deletes for each in files):
        deleted = pl.defer(cache(partial(_deleted_rows, table, files)), schema={_ROW: pl.get_index_type()})
        rows = rows.join(deleted, on=_ROW, how="anti", maintain_order="left")
    numbers = {key: number for number, key in enumerate({None, *(each.partition for each in files)})}
    groups = defaultdict(list)
    for key in numbers:
        for each in contents.equality_deletes.get(key, ()):
            groups[tuple(each.file.equality_ids or ()), key is not None].append(each)
    if groups:
        rows = _with_origin(rows, files, numbers)
    for (ids, by_partition), deletes in groups.items():
        keys = [*map(named, _key_columns(table, ids)), *([pl.col(_PARTITION)] if by_partition else [])]
        deleted = _with_origin(_all_rows(table, deletes).with_row_index(_ROW), deletes, numbers)
        latest = deleted.group_by(keys).agg(pl.max(_SEQUENCE).alias(_DELETED_AT))
        rows = rows.join(latest, on=keys, how="left", nulls_equal=True, maintain_order="left")
        rows = rows.filter(pl.col(_DELETED_AT).fill_null(0) <= pl.col(_SEQUENCE)).drop(_DELETED_AT)
    return rows.drop(_ROW, _SEQUENCE, _PARTITION, strict=False)


def _first_rows(files: Sequence[LiveFile]) -> list[int]:
    return [*accumulate((each.file.record_count for each in files[:-1]), initial=0)]


def _deleted_rows(table: Table, files: Sequence[LiveFile]) -> pl.DataFrame:
    """The rows that position deletes and deletion vectors remove, numbered through all the files."""
    data = {each.path: (each, first) for each, first in zip(files, _first_rows(files), strict=True)}
    deletes = list({delete for each in files for delete in each.position_deletes})
    found = [pl.Series(dtype=pl.Int64)]
    with in_plain_words():
        read = ExecutorFactory.get_or_create().map(partial(_read_deletes, table.io), deletes)
        for delete, by_path in zip(deletes, read, strict=True):
            for path, positions in by_path.items():
                if path in data and delete in data[path][0].position_deletes:
                    found.append(pl.Series(positions).cast(pl.Int64) + data[path][1])
    return pl.concat(found).cast(pl.get_index_type()).to_frame(_ROW)


def _with_origin(rows: pl.LazyFrame, files: Sequence[LiveFile], numbers: dict[Hashable, int]) -> pl.LazyFrame:
    """With the sequence number and the partition of each row's file."""
    firsts = pl.Series(_first_rows(files), dtype=pl.get_index_type())

    def of_file(value: Callable[[LiveFile], int]) -> pl.Expr:
        values = pl.Series(list(map(value, files)), dtype=pl.Int64)
        return pl.col(_ROW).map_batches(
            lambda batch: values.gather(firsts.search_sorted(batch, side="right") - 1), pl.Int64, is_elementwise=True
        )

    return rows.with_columns(
        of_file(lambda each: each.sequence).alias(_SEQUENCE),
        of_file(lambda each: numbers[each.partition]).alias(_PARTITION),
    )


def _key_columns(table: Table, ids: Sequence[int]) -> list[str]:
    names = {each.field_id: each.name for each in table.schema().fields}
    if not ids or not names.keys() >= set(ids):
        raise DataAccessError(
            "it has equality deletes on a nested or a dropped column. Compact the table, or check it on Spark"
        )
    return [names[each] for each in ids]

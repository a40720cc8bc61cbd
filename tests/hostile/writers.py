"""Other people's writers. Each takes an Arrow table and a path, and has the kinds of column that it keeps exactly."""

import csv
import gzip
import json
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import duckdb
import openpyxl
import pandas as pd
import pyarrow.csv
import pyarrow.feather
import pyarrow.ipc
import pyarrow.parquet
from deltalake import write_deltalake

from tests.hostile.tables import KINDS


class Writer(NamedTuple):
    ending: str
    write: Callable
    lacks: set = frozenset()
    has_parts: bool = True

    @property
    def kinds(self):
        return [name for name in KINDS if name not in self.lacks]


def duckdb_as(options):
    def write(table, path):
        with duckdb.connect() as database:
            database.register("drawn", table)
            database.execute("SET TimeZone = 'Asia/Kolkata'")
            database.execute(f"COPY drawn TO '{path}' ({options})")

    return write


def csv_module(opener=open, **dialect):
    def write(table, path):
        with opener(path, "wt", encoding="utf-8", newline="") as stream:
            csv.writer(stream, **dialect).writerows([table.column_names, *(row.values() for row in table.to_pylist())])

    return write


def json_lines(table, path):
    lines = (
        json.dumps({key: each for key, each in row.items() if each is not None}, default=str)
        for row in table.to_pylist()
    )
    path.write_text("\n".join(lines), encoding="utf-8")


def json_array(table, path):
    path.write_text(json.dumps(table.to_pylist(), default=str, indent=1, ensure_ascii=False), encoding="utf-8")


def arrow_stream(table, path):
    with pyarrow.ipc.new_stream(path, table.schema) as stream:
        stream.write_table(table)


def workbook(table, path):
    book = openpyxl.Workbook()
    for row in [table.column_names, *(list(row.values()) for row in table.to_pylist())]:
        # A cell holds a double, which openpyxl writes to 16 digits.
        book.active.append([str(each) if _is_too_long(each) else each for each in row])
    book.save(path)


def _is_too_long(value):
    return isinstance(value, int | float | Decimal) and float(f"{value:.15g}") != value and not isinstance(value, bool)


def _frame(table):
    return table.to_pandas(types_mapper=pd.ArrowDtype)


_NESTED = {"list", "struct"}
_NOT_IN_A_CELL = _NESTED | {"nanos", "instant"}
WRITERS = {
    "pyarrow-parquet": Writer("parquet", pyarrow.parquet.write_table),
    "pyarrow-int96": Writer(
        "parquet",
        lambda table, path: pyarrow.parquet.write_table(
            table, path, use_deprecated_int96_timestamps=True, store_schema=False
        ),
    ),
    "pyarrow-feather": Writer("feather", pyarrow.feather.write_feather, has_parts=False),
    "pyarrow-stream": Writer("arrows", arrow_stream, has_parts=False),
    "pyarrow-csv": Writer("csv", pyarrow.csv.write_csv, _NESTED),
    "duckdb-parquet": Writer("parquet", duckdb_as("FORMAT parquet")),
    "duckdb-csv": Writer("csv", duckdb_as("FORMAT csv"), _NESTED),
    "duckdb-jsonl": Writer("jsonl", duckdb_as("FORMAT json"), {"decimal"}),
    "duckdb-json": Writer("json", duckdb_as("FORMAT json, ARRAY true"), {"decimal"}),
    "pandas-parquet": Writer("parquet", lambda table, path: _frame(table).to_parquet(path)),
    "pandas-csv": Writer("csv", lambda table, path: _frame(table).to_csv(path, index=False, sep=";"), _NESTED),
    "pandas-excel": Writer(
        "xlsx",
        lambda table, path: _frame(table).to_excel(path, index=False),
        _NOT_IN_A_CELL | {"integer", "double", "decimal"},
        has_parts=False,
    ),
    "openpyxl": Writer("xlsx", workbook, _NOT_IN_A_CELL, has_parts=False),
    "csv": Writer("csv", csv_module(), _NESTED),
    "csv-quoted-gzip": Writer("csv.gz", csv_module(gzip.open, quoting=csv.QUOTE_ALL), _NESTED),
    "tsv": Writer("tsv", csv_module(delimiter="\t", lineterminator="\n"), _NESTED),
    "json-lines": Writer("jsonl", json_lines),
    "json-array": Writer("json", json_array),
    "delta": Writer("delta", lambda table, path: write_deltalake(path, table), {"nanos"}, has_parts=False),
}

"""CSV and TSV files as columns of text."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import polars as pl

from sparkdq.backends.base import ERRORS
from sparkdq.core.reading import NULL_VALUES, ReadOptions
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.source import Source
from sparkdq.io.text import formulas
from sparkdq.io.text.decoding import is_gzipped, naming, open_text
from sparkdq.io.text.layout import find_layout
from sparkdq.io.text.records import Records, read_records
from sparkdq.io.text.table import TextTable, column_names, still_broken, unite, with_nulls
from sparkdq.io.text.working_types import typed_source


def read_delimited(root: Path, paths: list[Path], options: ReadOptions, format: str) -> Source:
    nulls = NULL_VALUES if options.null_values is None else options.null_values
    tables = {}
    for path in paths:
        with naming(path, root, len(paths)):
            tables[path] = _read_file(path, options, format, nulls)
    return typed_source(unite(tables, root), options, nulls, format, len(paths))


def _read_file(path: Path, options: ReadOptions, format: str, nulls: Sequence[str]) -> TextTable:
    path = _as_plain_utf8(path, options.encoding)
    layout = find_layout(path, options.delimiter, usual="\t" if format == "tsv" else ",")
    records = read_records(path, layout, nulls)
    header, scan, top = dict(zip(records.fields, layout.header, strict=True)), records.scan, records.top(nulls)
    if ERRORS in layout.header:  # A file of failed rows.
        header = pl.DataFrame([header]).select(formulas.unescape(pl.all())).row(0, named=True)
        scan, top = partial(_scan_unescaped, records), None
    table = TextTable(
        scan,
        column_names(header, records.scan(())),
        {"encoding": options.encoding or "utf-8", "delimiter": layout.delimiter, "header_line": layout.header_line},
        empty_rows=records.empty_rows,
        broken=records.ragged,
        plain_types=records.plain_types,
        top=top,
    )
    return still_broken(table, header)


def _scan_unescaped(records: Records, nulls: Sequence[str]) -> pl.LazyFrame:
    return with_nulls(records.scan(()).with_columns(formulas.unescape(pl.col(records.fields))), records.fields, nulls)


def _as_plain_utf8(path: Path, encoding: str | None) -> Path:
    if encoding is None and not is_gzipped(path):
        return path
    copy = scratch_folder() / "text"
    with open_text(path, encoding, newline="") as text, copy.open("w", encoding="utf-8", newline="") as target:
        shutil.copyfileobj(text, target)
    return copy

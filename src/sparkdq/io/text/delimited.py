"""CSV and TSV files as columns of text."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from sparkdq.core.read_options import NULL_VALUES, ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io.file_names import shared_folder
from sparkdq.io.scratch import scratch_folder
from sparkdq.io.source import Source
from sparkdq.io.text import formulas
from sparkdq.io.text.decoding import is_gzipped, naming, open_text
from sparkdq.io.text.joining import Joined, join_small_files
from sparkdq.io.text.layout import Layout, find_layout
from sparkdq.io.text.records import Records, read_records
from sparkdq.io.text.table import TextTable, column_names, still_broken, unite, with_nulls
from sparkdq.io.text.type_readings import Transform
from sparkdq.io.text.working_types import typed_source
from sparkdq.plan.queries import ERRORS


def read_delimited(root: Path, paths: list[Path], options: ReadOptions, format: str) -> Source:
    nulls = NULL_VALUES if options.null_values is None else options.null_values
    tables, folder = {}, shared_folder(paths)
    for path, text, layout, place, joined in _laid_out(root, paths, options, "\t" if format == "tsv" else ","):
        file_of = partial(joined.file, folder) if joined else None
        with naming(path, root, len(paths)):
            tables[path] = _as_table(read_records(text, layout, nulls, place, file_of), options, nulls)
    if options.header is None:
        _require_shared_names(tables, root)
    return typed_source(unite(tables, root, folder, placed=True), options, nulls, format, len(paths))


def _laid_out(
    root: Path, paths: list[Path], options: ReadOptions, usual: str
) -> Iterator[tuple[Path, Path, Layout, Transform, Joined | None]]:
    """For each file, or the first of some that are joined: its UTF-8 text, its layout, and how to name a line."""
    several, has_header = len(paths) > 1, options.header is not False
    for part in join_small_files(root, paths, options.encoding, has_header) if several else paths:
        if isinstance(part, Joined):
            with naming(part.files[0], root, len(paths)):
                layout = find_layout(_as_plain_utf8(part.files[0], options.encoding), options, usual)
            # Files may share a title, and yet differ in the header below it.
            if layout.lines_before_data == part.header_lines:
                yield part.files[0], part.path, layout, partial(part.place, root), part
                continue
        for path in part.files if isinstance(part, Joined) else [part]:
            with naming(path, root, len(paths)):
                text = _as_plain_utf8(path, options.encoding)
                layout = find_layout(text, options, usual)
            yield path, text, layout, partial(_place, f"{path.relative_to(root)}, " if several else ""), None


def _place(file: str, line: pl.Expr) -> pl.Expr:
    return pl.format("{}line {}", pl.lit(file), line)


def _as_table(records: Records, options: ReadOptions, nulls: Sequence[str]) -> TextTable:
    layout = records.layout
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
        delimiters=frozenset([layout.delimiter]),
        top=top,
        names_files=records.file_of is not None,
    )
    return still_broken(table, header)


def _require_shared_names(tables: Mapping[Path, TextTable], root: Path) -> None:
    """Refuse a file that shares no column name with those before it, as it probably lacks a header."""
    known: set[str] = set()
    for path, table in tables.items():
        names = set(map(str.lower, table.names.values()))
        if known and known.isdisjoint(names):
            raise DataAccessError(
                f"{path.relative_to(root)}: its first row shares no name with that of "
                f"{next(iter(tables)).relative_to(root)}, so one of the two may be data. "
                "Set `header` under `read`, or --header: to false if no file has a header, or to true if each has one."
            )
        known |= names


def _scan_unescaped(records: Records, nulls: Sequence[str]) -> pl.LazyFrame:
    return with_nulls(records.scan(()).with_columns(formulas.unescape(pl.col(records.fields))), records.fields, nulls)


def _as_plain_utf8(path: Path, encoding: str | None) -> Path:
    if encoding is None and not is_gzipped(path):
        return path
    copy = scratch_folder() / "text"
    with open_text(path, encoding, newline="") as text, copy.open("w", encoding="utf-8", newline="") as target:
        shutil.copyfileobj(text, target)
    return copy

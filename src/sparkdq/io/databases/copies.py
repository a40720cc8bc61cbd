"""The rows of a table or a query, copied once for the embedded engine or for Spark."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import cast

import polars as pl

from sparkdq.backends.stored import is_ours
from sparkdq.core.read_options import ReadOptions
from sparkdq.io.source import Source
from sparkdq.io.text.table import TextTable, with_nulls
from sparkdq.io.text.working_types import typed_source


def copied(frame: pl.LazyFrame, untyped: list[str], options: ReadOptions, about: Mapping[str, object]) -> Source:
    source, description = _typed(frame, untyped, options), dict(about)
    if source.texts:
        types = cast("dict[str, str]", source.description["types"])
        description["types"] = {name: types[name] for name in source.texts}
        description["columns_with_strays"] = source.description["columns_with_strays"]
    return replace(source, description=description)


def _typed(frame: pl.LazyFrame, untyped: list[str], options: ReadOptions) -> Source:
    """Columns that no one type holds, and those named in `types`, get a working type as a text file's do."""
    schema, nulls = frame.collect_schema(), options.null_values or ()
    names = {f"c{n}": name for n, name in enumerate(schema) if not is_ours(name)}
    declared = {name.lower() for name in options.types}
    texts = [field for field, name in names.items() if name in untyped or name.lower() in declared]
    if nulls:  # As text columns they keep each NULL's spelling, for a check that names one.
        strings = [field for field, name in names.items() if field not in texts and schema[name] == pl.String]
        options = options.with_text_columns([*options.text_columns, *(names[field] for field in strings)])
        texts += strings
    rows = frame.select(pl.nth(int(field[1:])).alias(field) for field in names)
    rows = rows.cast(dict.fromkeys(texts, pl.String))
    if not (texts or declared):
        return Source(rows.rename(names), {})
    table = TextTable(partial(with_nulls, rows, texts), names, stored_numbers=texts, nested=names.keys() - texts)
    return typed_source(table, options, nulls, "database")

"""CSV and JSON Lines, and a text for each value that they have no type for."""

from __future__ import annotations

import json
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Literal

import polars as pl
from polars.datatypes import DataTypeClass

from sparkdq.io.outputs.far_dates import refusing_far_dates
from sparkdq.io.text import formulas
from sparkdq.plan.queries import ERRORS

Compression = Literal["gzip", "uncompressed"]


def sink_csv(
    rows: pl.LazyFrame, path: Path, separator: str, null_texts: Mapping[str, str], compression: Compression
) -> pl.LazyFrame:
    """`null_texts` gives, for a text file's column, the hidden column with the spelling of each NULL."""
    schema = rows.collect_schema()
    positions = {name: pl.nth(index) for index, name in enumerate(schema)}
    hidden = set(null_texts.values())
    cells = refusing_far_dates(rows).select(
        (_as_spelled(value, pl.col(null_texts[name])) if name in null_texts else flat(value, schema[name])).alias(name)
        for name, value in positions.items()
        if name not in hidden
    )
    if ERRORS in schema:  # People open failed rows in a spreadsheet, while passed rows go on to programs.
        cells = without_formulas(cells)
    return cells.sink_csv(path, separator=separator, compression=compression, check_extension=False, lazy=True)


def _as_spelled(value: pl.Expr, null_text: pl.Expr) -> pl.Expr:
    # The writer would put an empty text in quotes.
    return pl.coalesce(value, pl.when(null_text != "").then(null_text))


def without_formulas(cells: pl.LazyFrame) -> pl.LazyFrame:
    schema = cells.collect_schema()
    names = pl.select(formulas.escape(pl.lit(pl.Series(schema.names())))).to_series()
    texts = (pl.String, pl.Categorical, pl.Enum)
    return cells.select(
        (formulas.escape(pl.nth(index).cast(pl.String)) if dtype in texts else pl.nth(index)).alias(name)
        for index, (name, dtype) in enumerate(zip(names, schema.dtypes(), strict=True))
    )


def sink_json_lines(
    rows: pl.LazyFrame, path: Path, unquoted: Mapping[str, str | None], compression: Compression
) -> pl.LazyFrame:
    """Polars' own writer would turn NaN into null, and a decimal into a string."""

    def has_numbers(column: tuple[str, pl.Expr, pl.DataType]) -> bool:
        name, _, dtype = column
        return dtype.is_float() or dtype.is_decimal() or (dtype == pl.String and bool(unquoted.get(name)))

    columns = [(name, pl.nth(index), dtype) for index, (name, dtype) in enumerate(rows.collect_schema().items())]
    rows, members = refusing_far_dates(rows), []
    for are_numbers, run in groupby(columns, has_numbers):
        if are_numbers:
            members += [
                json.dumps(name, ensure_ascii=False) + ":" + _number(value, dtype, unquoted.get(name))
                for name, value, dtype in run
            ]
        else:
            text = pl.struct(_plain(value, dtype).alias(name) for name, value, dtype in run).struct.json_encode()
            members.append(text.str.strip_prefix("{").str.strip_suffix("}"))
    return rows.select("{" + pl.concat_str(members, separator=",") + "}").sink_csv(
        path, include_header=False, quote_style="never", compression=compression, check_extension=False, lazy=True
    )


def _number(value: pl.Expr, dtype: pl.DataType, unquoted: str | None) -> pl.Expr:
    text = value.cast(pl.String)
    if unquoted and dtype == pl.String:
        text = pl.when(value.str.contains(unquoted)).then(value).otherwise(_json(value))
    if dtype.is_float():
        text = pl.when(value.is_finite()).then(text).otherwise('"' + text.str.replace("inf", "Infinity") + '"')
    return text.fill_null("null")


def flat(value: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """A value that fits one cell: a nested one as JSON text."""
    plain = _plain(value, dtype)
    if not dtype.is_nested():
        return plain
    return pl.when(value.is_not_null()).then(_json(plain))


def _json(value: pl.Expr) -> pl.Expr:
    return pl.struct(v=value).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")


def _plain(value: pl.Expr, dtype: pl.DataType | DataTypeClass) -> pl.Expr:
    """Bytes as Base64, instants in UTC, times and durations in ISO form, and maps as lists of entries, at any depth."""
    match dtype:
        case pl.Binary():
            return value.bin.encode("base64")
        case pl.Datetime() if dtype.time_zone:  # Spark keeps no zone with a column.
            return value.dt.convert_time_zone("UTC")
        case pl.Time() | pl.Duration():
            return value.dt.to_string("iso")
        case pl.BaseExtension():
            return _plain(value.ext.storage(), dtype.ext_storage())
        case pl.Map():
            entries = pl.List(pl.Struct({"key": dtype.key, "value": dtype.value}))
            return _plain(value.cast(entries), entries)
        case pl.List() | pl.Array():
            return value.cast(pl.List(dtype.inner)).list.eval(_plain(pl.element(), dtype.inner))
        case pl.Struct():
            return value.struct.with_fields(
                _plain(pl.field(each.name), each.dtype).alias(each.name) for each in dtype.fields
            )
    return value

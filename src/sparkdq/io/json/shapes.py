"""Turn a column of JSON objects or arrays into structs or arrays of the shape that most of them have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from sparkdq.core.reading import ReadOptions, strptime_format
from sparkdq.io.json.records import BLOCK_RECORDS
from sparkdq.io.json.syntax import as_text, elements, members, owners
from sparkdq.io.text.inference import infer_types, take_sample

MOST_FIELDS = 1000


class Shaped(NamedTuple):
    values: pl.Series
    misfits: pl.Series
    """The positions of the values that have lost a part to the shape."""


def shape(values: pl.Series, name: str, options: ReadOptions) -> Shaped | None:
    """None unless most values are objects, or most are arrays."""
    for bracket, build in (("{", _structs), ("[", _arrays)):
        fits = values.str.starts_with(bracket)
        if 2 * fits.sum() > values.count() and (shaped := build(values.set(~fits, None), name, options)):
            return Shaped(shaped.values, pl.concat([shaped.misfits, (~fits).arg_true()]))
    return None


def _blocks(values: pl.Series, empty: str) -> Iterator[tuple[int, list[str]]]:
    """The values a block at a time, each with its first position, and with `empty` for NULL."""
    for start in range(0, len(values), BLOCK_RECORDS):
        yield start, values.slice(start, BLOCK_RECORDS).fill_null(empty).to_list()


def _structs(objects: pl.Series, name: str, options: ReadOptions) -> Shaped | None:
    written: dict[str, pl.Series] = {}
    repeats: list[int] = []
    for start, texts in _blocks(objects, "{}"):
        found = members(texts, MOST_FIELDS)
        if found is None or len(written.keys() | found.values.keys()) > MOST_FIELDS:
            return None
        for key, values in found.values.items():
            written[key] = _padded(written.get(key, values.clear()), start).append(values)
        repeats += (start + row for row in found.faults)
    if not written:
        return None
    fields = {key: _inner(_padded(values, len(objects)), f"{name}.{key}", options) for key, values in written.items()}
    structs = pl.DataFrame({key: field.values for key, field in fields.items()}).to_struct()
    return Shaped(
        pl.select(pl.when(objects.is_not_null()).then(structs)).to_series(),
        pl.concat([pl.Series(repeats, dtype=pl.UInt32), *(field.misfits for field in fields.values())]),
    )


def _padded(values: pl.Series, length: int) -> pl.Series:
    return values.extend_constant(None, length - len(values))


def _arrays(arrays: pl.Series, name: str, options: ReadOptions) -> Shaped:
    values, sizes = map(pl.concat, zip(*(elements(texts) for _, texts in _blocks(arrays, "[]")), strict=True))
    inner, rows = _inner(values, f"{name}[*]", options), arrays.to_frame("array").with_row_index("row")
    items = pl.DataFrame({"row": owners(sizes), "filled": inner.values})
    filled = items.group_by("row").agg("filled")
    rows = rows.join(filled, on="row", how="left", maintain_order="left")
    lists = pl.when(pl.col("array").is_not_null()).then(pl.col("filled").fill_null(pl.lit([], filled["filled"].dtype)))
    return Shaped(rows.select(lists).to_series(), items["row"].gather(inner.misfits))


def _inner(values: pl.Series, name: str, options: ReadOptions) -> Shaped:
    return shape(values, name, options) or Shaped(_scalars(values, name, options), pl.Series(dtype=pl.UInt32))


def _scalars(values: pl.Series, name: str, options: ReadOptions) -> pl.Series:
    """A nested value has no text beside it, so it gets a type only where that loses nothing."""
    texts = as_text(values).to_frame("value")
    quoted = values.drop_nulls().str.starts_with('"').all()
    if quoted and _stays_text(name, options):
        return texts.to_series()
    date_format = options.date_format and strptime_format(options.date_format)
    column = infer_types(texts.lazy(), take_sample(texts.lazy()), {}, date_format, {}, ["value"]).get("value")
    if column is None or column.strays or column.reading.inexact:
        return texts.to_series()
    if not column.reading.type.startswith(("date", "timestamp")) and quoted:
        return texts.to_series()
    column.reading.require_settled(name)
    return texts.select(column.reading.parse(pl.col("value"))).to_series()


def _stays_text(name: str, options: ReadOptions) -> bool:
    """Whether `text_columns` has the path. There, `tags.*` stands for any field of `tags`."""
    paths = (re.escape(path).replace(r"\.\*", r"\..*") for path in options.text_columns)
    return any(re.fullmatch(path, name, re.IGNORECASE | re.DOTALL) for path in paths)

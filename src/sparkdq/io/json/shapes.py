"""Turn a column of JSON objects or arrays into structs or arrays of the shape that most of them have."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl

from sparkdq.io.json.syntax import as_text, members, parts, without_nulls
from sparkdq.io.text.inference import infer_types, take_sample

MOST_FIELDS = 1000


class Shaped(NamedTuple):
    values: pl.Series
    misfits: pl.Series
    """The positions of the values that have lost a part to the shape."""


def shape(values: pl.Series, name: str, date_format: str | None) -> Shaped | None:
    """None unless most values are objects, or most are arrays."""
    for bracket, build in (("{", _structs), ("[", _arrays)):
        fits = values.str.starts_with(bracket)
        if 2 * fits.sum() > values.count() and (shaped := build(values.set(~fits, None), name, date_format)):
            return Shaped(shaped.values, pl.concat([shaped.misfits, (~fits).arg_true()]))
    return None


def _structs(objects: pl.Series, name: str, date_format: str | None) -> Shaped | None:
    found = members(objects, MOST_FIELDS)
    if not found or not found.values:
        return None
    fields = {key: _inner(values, f"{name}.{key}", date_format) for key, values in found.values.items()}
    structs = pl.DataFrame({key: field.values for key, field in fields.items()}).to_struct()
    return Shaped(
        pl.select(pl.when(objects.is_not_null()).then(structs)).to_series(),
        pl.concat([found.repeats, *(field.misfits for field in fields.values())]),
    )


def _arrays(arrays: pl.Series, name: str, date_format: str | None) -> Shaped:
    rows = parts(arrays).to_frame("value").with_row_index("row")
    elements = rows.filter(pl.col("value").list.len() > 0).explode("value")
    inner = _inner(without_nulls(elements["value"]), f"{name}[*]", date_format)
    filled = elements.with_columns(filled=inner.values).group_by("row").agg("filled")
    rows = rows.join(filled, on="row", how="left", maintain_order="left")
    lists = pl.when(pl.col("value").is_not_null()).then(pl.col("filled").fill_null(pl.lit([], filled["filled"].dtype)))
    return Shaped(rows.select(lists).to_series(), elements["row"].gather(inner.misfits))


def _inner(values: pl.Series, name: str, date_format: str | None) -> Shaped:
    return shape(values, name, date_format) or Shaped(_scalars(values, name, date_format), pl.Series(dtype=pl.UInt32))


def _scalars(values: pl.Series, name: str, date_format: str | None) -> pl.Series:
    """A nested value has no text beside it, so it gets a type only where that loses nothing."""
    texts = as_text(values).to_frame("value")
    column = infer_types(texts.lazy(), take_sample(texts.lazy()), {}, date_format, {}, ["value"]).get("value")
    if column is None or column.strays or column.reading.inexact:
        return texts.to_series()
    if not column.reading.type.startswith(("date", "timestamp")) and values.drop_nulls().str.starts_with('"').all():
        return texts.to_series()
    column.reading.require_settled(name)
    return texts.select(column.reading.parse(pl.col("value"))).to_series()

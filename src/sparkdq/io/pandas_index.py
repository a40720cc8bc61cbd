"""The index that pandas stores in a file's metadata alone: one whose integers are evenly spaced."""

from __future__ import annotations

import json

import polars as pl

from sparkdq.backends.polars.types import named

_POSITION = "_dq_index_position"


def with_range_index(rows: pl.LazyFrame, metadata: str | bytes | None) -> pl.LazyFrame:
    """One file's rows, with a last column for such an index if it has a name. Otherwise, the same frame."""
    if (index := named_range(metadata)) is None:
        return rows
    name, labels = index
    # Tools that filter or split a table pass its metadata on. pandas ignores the range then, too.
    if len(labels) != rows.select(pl.len()).collect().item():
        return rows
    numbered, schema = rows.with_row_index(_POSITION), rows.collect_schema()
    values = pl.col(_POSITION).cast(pl.Int64) * labels.step + labels.start
    if name in schema:
        if schema[name].is_numeric() and numbered.select(named(name).eq_missing(values).all()).collect().item():
            return rows
        name = "__index_level_0__"  # As pandas stores any other index whose name is taken.
        while name in schema:
            name += "_"
    return numbered.with_columns(values.alias(name)).drop(_POSITION)


def named_range(metadata: str | bytes | None) -> tuple[str, range] | None:
    """The name and the labels of such an index, from the value of the key `pandas`."""
    try:
        (index,) = json.loads(metadata or "")["index_columns"]
        labels = range(index["start"], index["stop"], index["step"])
        return None if index["name"] is None else (str(index["name"]), labels)
    except (ValueError, KeyError, TypeError):
        return None

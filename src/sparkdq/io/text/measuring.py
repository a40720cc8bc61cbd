"""Aggregate many columns of text in one pass, in time and memory that are linear in their number."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import polars as pl

Measures = Mapping[str, Any]
Measurer = Callable[[pl.Expr], Mapping[str, pl.Expr]]
"""Gives named aggregates of a column's values."""

_MOST_SIDE_BY_SIDE = 24
_CELLS_AT_ONCE = 200_000


def measure(rows: pl.LazyFrame | pl.DataFrame, wanted: Mapping[str, Measurer]) -> dict[str, Measures]:
    """Each column's aggregates. Give columns that are measured alike one and the same measurer."""
    if len(wanted) <= _MOST_SIDE_BY_SIDE:
        return _side_by_side(rows.lazy(), wanted)
    alike: dict[Measurer, list[str]] = {}
    for name, measurer in wanted.items():
        alike.setdefault(measurer, []).append(name)
    found: dict[str, Measures] = {}
    for measurer, names in alike.items():
        # A scan comes in small batches of rows by itself. A frame in memory would be taken whole.
        step = len(names) if isinstance(rows, pl.LazyFrame) else max(1, _CELLS_AT_ONCE // max(1, rows.height))
        for start in range(0, len(names), step):
            found |= _stacked(rows.select(names[start : start + step]).lazy(), measurer)
    return found


def _side_by_side(rows: pl.LazyFrame, wanted: Mapping[str, Measurer]) -> dict[str, Measures]:
    exprs = {name: measurer(pl.col(name)) for name, measurer in wanted.items()}
    flat = [expr.alias(f"{name} {key}") for name in exprs for key, expr in exprs[name].items()]
    row = rows.select(flat).collect(engine="streaming").row(0, named=True) if flat else {}
    return {name: {key: row[f"{name} {key}"] for key in exprs[name]} for name in exprs}


def _stacked(rows: pl.LazyFrame, measurer: Measurer) -> dict[str, Measures]:
    """Measure the columns as one long column. With an expression for each, Polars' plan grows quadratically."""
    cells = rows.unpivot(variable_name="_column", value_name="_text")
    groups = cells.group_by("_column").agg(**measurer(pl.col("_text"))).collect(engine="streaming")
    names = rows.collect_schema().names()
    if groups.is_empty():
        nothing = _side_by_side(rows, {names[0]: measurer})[names[0]]
        return dict.fromkeys(names, nothing)
    return {row.pop("_column"): row for row in groups.iter_rows(named=True)}

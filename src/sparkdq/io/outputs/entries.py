"""Save a row for each entry of an array. No plan makes more rows than it reads, so this is done on the way out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl

from sparkdq.io.outputs import spark
from sparkdq.io.outputs.draft import Draft
from sparkdq.io.outputs.filling import AnyDraft
from sparkdq.io.outputs.text import without_formulas


def fill_with_entries(draft: AnyDraft, rows: Any, names: Sequence[str], expected: int) -> int:
    """Write a frame whose last column is an array of structs, less the NULL ones. Gives the number of rows written.

    `names` are for its other columns, and then for the fields.
    """
    if isinstance(rows, pl.LazyFrame):
        assert isinstance(draft, Draft)
        last = rows.collect_schema().names()[-1]
        entries = rows.explode(last).filter(pl.col(last).is_not_null()).unnest(last)
        entries = entries.rename(dict(zip(entries.collect_schema(), names, strict=True))).cache()
        _, count = pl.collect_all([_sink(draft, entries), entries.select(pl.len())], engine="streaming")
        return int(count.item())
    *keys, last = rows.columns
    entries = rows.selectExpr(*keys, f"inline(filter({last}, entry -> entry IS NOT NULL))").toDF(*names)
    return spark.fill(draft, entries, _sink) if isinstance(draft, Draft) else draft.fill(entries, expected)


def _sink(draft: Draft, rows: pl.LazyFrame) -> pl.LazyFrame:
    """People open these rows in a spreadsheet."""
    return draft.sink(without_formulas(rows) if draft.target.keeps_text else rows, {}, ",", {})

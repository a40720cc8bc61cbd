"""The most frequent values among some rows, for many sets of rows at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from sparkdq.backends.polars.compiler import Compiler
from sparkdq.backends.polars.repeats import Collect
from sparkdq.plan.queries import Frequencies, Selection
from sparkdq.plan.relations import name_of
from sparkdq.sql import Expr
from sparkdq.sql.expression import column
from sparkdq.sql.functions.keys import presentable

# Polars plans a shared scan again for each query on it, so the cost grows with the queries times the columns.
_MOST_SHARING, _AT_ONCE = 128, 32


def top_values(
    rows: pl.LazyFrame, selections: Sequence[Selection], limit: int, compile: Compiler, run: Collect
) -> tuple[list[pl.LazyFrame], Callable[..., list[Frequencies]]]:
    """Frames to collect together, and each selection's answer as a function of those. They scan once."""

    def top(rows: pl.LazyFrame, selection: Selection) -> pl.LazyFrame:
        values = [pl.col(name_of(value)).alias(str(index)) for index, value in enumerate(selection.values)]
        groups = rows.filter(name_of(selection.condition)).group_by(values).len().with_columns(distinct=pl.len())
        return ranked(groups, selection, limit, compile)

    def tops(rows: pl.LazyFrame, selections: Sequence[Selection]) -> list[pl.LazyFrame]:
        shared = rows.cache()
        # With only filters on it, Polars would drop the cache, and scan once for each of them.
        return [*(top(shared, each) for each in selections), shared.select(pl.len())]

    def answers(*found: pl.DataFrame) -> list[Frequencies]:
        return list(map(frequencies, found[:-1]))

    def in_batches() -> list[Frequencies]:
        with TemporaryDirectory(prefix="sparkdq-") as folder:
            path = Path(folder, "rows.parquet")
            run([rows.sink_parquet(path, compression="lz4", statistics=False, lazy=True)])
            saved = pl.scan_parquet(path, glob=False, hive_partitioning=False)
            batches = (selections[start : start + _AT_ONCE] for start in range(0, len(selections), _AT_ONCE))
            return [each for own in batches for each in answers(*run(tops(saved.select(list(_needed(own))), own)))]

    needed, conditions = _needed(selections), dict.fromkeys(name_of(each.condition) for each in selections)
    rows = rows.with_columns(**{f"{name}_shown": compile(needed[name]) for name in conditions})
    # Polars holds a shared frame's rows until each grouping has had its turn, so it gets only those that count.
    rows = rows.filter(pl.any_horizontal(f"{name}_shown" for name in conditions))
    rows = rows.with_columns(**{f"{name}_shown": compile(needed[name]) for name in needed if name not in conditions})
    rows = rows.select(pl.col(f"{name}_shown").alias(name) for name in needed)
    return (tops(rows, selections), answers) if len(selections) <= _MOST_SHARING else ([], in_batches)


def ranked(groups: pl.LazyFrame, selection: Selection, limit: int, compile: Compiler) -> pl.LazyFrame:
    """The largest groups. They have a column for each value, named by its position, and then `len` and `distinct`."""
    shown = {str(n): compile(presentable(column(str(n), each.type))) for n, each in enumerate(selection.values)}
    return groups.sort(-pl.col("len").cast(pl.Int64), *shown, nulls_last=True).head(limit).with_columns(**shown)


def frequencies(top: pl.DataFrame) -> Frequencies:
    counted = [(values, count) for *values, count, _ in top.rows()]
    return Frequencies(counted, top["distinct"][0] if counted else 0)


def _needed(selections: Sequence[Selection]) -> dict[str, Expr]:
    return {name_of(value): value for each in selections for value in (each.condition, *each.values)}

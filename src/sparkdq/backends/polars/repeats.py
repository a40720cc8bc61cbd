"""Sorting hashes is quicker than grouping keys, so only the keys whose hash repeats are grouped."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import polars as pl

_HASH = "_dq_hash"
# Past this share of repeats, setting them apart costs more than it saves.
_MAX_REPEATS = 0.1

Collect = Callable[[Sequence[pl.LazyFrame]], list[pl.DataFrame]]


def group_sizes(rows: pl.LazyFrame, keys: Sequence[str], size: str, run: Collect) -> pl.LazyFrame:
    """Each distinct key, and its number of rows in the column `size`. It reads the keys at once."""

    def grouped(members: pl.DataFrame) -> pl.LazyFrame:
        return members.lazy().group_by(keys).agg(pl.len().cast(pl.Int64).alias(size))

    digest = _combined([pl.col(key).hash(seed) for seed, key in enumerate(keys)])
    (hashed,) = run([rows.select(*keys, digest.alias(_HASH))])
    ordered = hashed[_HASH].sort()
    repeats = ordered.filter(ordered == ordered.shift())
    if len(repeats) > _MAX_REPEATS * len(ordered):
        return grouped(hashed)
    may_repeat = hashed[_HASH].is_in(repeats.implode())
    alone = hashed.with_columns(may_repeat).lazy().filter(~pl.col(_HASH)).select(keys)
    return pl.concat([grouped(hashed.filter(may_repeat)), alone.with_columns(pl.lit(1, pl.Int64).alias(size))])


def _combined(hashes: Sequence[pl.Expr]) -> pl.Expr:
    """As a balanced tree, since Polars' memory for a chain grows with the square of its length."""
    half = len(hashes) // 2
    return _combined(hashes[:half]) ^ _combined(hashes[half:]) if half else hashes[0]

"""Ways to do work once. An expression that is repeated inside a `when` is computed each time."""

from __future__ import annotations

from collections.abc import Callable

import polars as pl

_DEEP = 10


def let(body: Callable[..., pl.Expr], *values: pl.Expr) -> pl.Expr:
    """`body` of the values, each computed once. It must work row by row, and on its arguments alone."""
    names = [f"v{index}" for index in range(len(values))]
    held = pl.struct([value.alias(name) for value, name in zip(values, names, strict=True)])
    return held.struct.with_fields(result=body(*map(pl.field, names))).struct.field("result")


def let_if_deep(depth: int, body: Callable[..., pl.Expr], *values: pl.Expr) -> pl.Expr:
    """`let` in a deep tree only. Elsewhere, a cheap `body` may as well compute a value twice."""
    return let(body, *values) if depth > _DEEP else body(*values)


def quick_or(quick: Callable[[pl.Expr], pl.Expr], thorough: Callable[[pl.Expr], pl.Expr], value: pl.Expr) -> pl.Expr:
    """`quick` of the value. `thorough` sees only the values for which that is NULL, and does not run if none is."""

    def choose(answer: pl.Expr, value: pl.Expr) -> pl.Expr:
        is_open = answer.is_null() & value.is_not_null()
        # As a list of one value or none, a row that is settled costs `thorough` nothing.
        settled = value.repeat_by(is_open.cast(pl.UInt32)).list.eval(let(thorough, pl.element())).list.first()
        return pl.when(is_open).then(settled).otherwise(answer)

    return let(lambda value: let(choose, quick(value), value), value)

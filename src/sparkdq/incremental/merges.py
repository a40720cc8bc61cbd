"""Each aggregate as partial results that merge exactly, in any order."""

from __future__ import annotations

from typing import NamedTuple

from sparkdq.incremental.lineage import UnmergeableError
from sparkdq.sql import DataType, Expr, literal, sql, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import FALSE

ROUNDING = "its sum is too large to merge without rounding"
_EXACT_IN_A_DOUBLE = 2**53
# Up to this precision, Spark averages decimals as doubles.
_AVERAGED_AS_DOUBLE = 11
# A sum gets 10 more digits. A wider one could overflow in one file, and yet fit in the whole table.
_WIDEST_SUMMED = types.MAX_PRECISION - 10


class Merge(NamedTuple):
    value: Expr
    """The aggregate, in terms of counts, exact sums, minimums and maximums."""
    unless: Expr = FALSE
    """In the same terms: whether the engine's own rounding could give another value."""


def as_partials(aggregate: Expr) -> Merge:
    name, value = aggregate.value, aggregate.args[0]
    if name == "count_if":
        return Merge(aggregate)
    if name in ("min", "max"):
        require_storable(value.type)
        return Merge(aggregate)
    if name not in ("sum", "avg"):
        raise UnmergeableError(f'"{name}" has no exact mergeable form')
    if value.op == "cast" and value.type == types.DOUBLE and value.args[0].type.is_integer:
        value = value.args[0]
    if not value.type.is_exact:
        raise UnmergeableError("a sum of floating-point numbers depends on their order")
    exact = cast(value, types.as_decimal(value.type))
    if exact.type.precision > _WIDEST_SUMMED:
        raise UnmergeableError(f"a sum of {value.type} may overflow")
    total, count = sql("sum(:exact)", exact=exact), sql("count(:value)", value=value)
    if name == "sum" and aggregate.type.is_exact:
        return Merge(cast(total, aggregate.type))
    if aggregate.type.is_exact and value.type.precision > _AVERAGED_AS_DOUBLE:
        # Rounding twice is harmless until the count is as large as the quotient's spare digits.
        mean = sql(":total / :count", total=total, count=count)
        most = literal(10 ** max(mean.type.scale - aggregate.type.scale, 0))
        return Merge(cast(mean, aggregate.type), sql(":count >= :most", count=count, most=most))
    # The engine adds doubles. That is exact for as long as every subtotal is a whole number that a double holds.
    unit = literal(10**value.type.scale)
    units = cast(sql(":total * :unit", total=total, unit=unit), types.DOUBLE)
    mean = sql(":units / :count / :unit", units=units, count=count, unit=unit)
    unless = sql("sum(abs(:exact)) * :unit >= :most", exact=exact, unit=unit, most=literal(_EXACT_IN_A_DOUBLE))
    return Merge(units if name == "sum" else cast(mean, aggregate.type), unless)


def combined(partial: Expr, values: Expr) -> Expr:
    """A partial of all the rows, from a column of the same partial of some."""
    if partial.value == "count_if":
        return sql("coalesce(sum(:values), 0)", values=values)
    return cast(sql(f"{partial.value}(:values)", values=values), partial.type)


def require_storable(type: DataType) -> None:
    if not (type.is_number or type.is_temporal or type in (types.STRING, types.BOOLEAN)):
        raise UnmergeableError(f"a value of type {type.kind} is not stored")

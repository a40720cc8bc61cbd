"""Aggregates. Over no values, all but the counts are NULL."""

from __future__ import annotations

from collections.abc import Callable

import polars as pl

from sparkdq.backends.polars.compiler import Call, direct, refuse, translates
from sparkdq.backends.polars.functions.arithmetic import divide
from sparkdq.backends.polars.functions.casts import convert
from sparkdq.backends.polars.functions.decimals import ten_to, units_of
from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.coercion import EXACT
from sparkdq.sql.expression import column
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.types import MAX_PRECISION

Total = Callable[[pl.Expr], pl.Expr]
"""Adds up numbers: those of a group, or those of each row's frame."""

_HALF = ten_to(MAX_PRECISION // 2)
# Up to this precision, Spark averages decimals as doubles.
_AVERAGED_AS_DOUBLE = 11

direct("collect_list", lambda value: value.drop_nulls().implode())


def with_staged_operands(measure: Expr, columns: dict[str, Expr]) -> Expr:
    """The aggregate, reading those operands that need it from columns of their own. It adds them to `columns`.

    Polars would aggregate a constant as one value, and compute any other again each time that a translation reads it.
    """
    name, args = measure.value, list(measure.args)
    is_read_once = name in ("count_if", "min", "max") or (name == "avg" and args[0].type.is_floating)
    if measure is ROW_COUNT or (is_read_once and args[0].ops & {"column", "flagged"}):
        return measure
    for index, arg in enumerate(args if name == "covar_pop" else args[:1]):
        if arg.op != "column":
            args[index] = column(f"_dq_operand_{arg.serial}", arg.type)
            columns[args[index].value] = arg
    return measure.with_args(args)


@translates("count_if")
def _count_if(call: Call, condition: pl.Expr) -> pl.Expr:
    return (pl.len() if call.node.args[0].value is True else condition.sum()).cast(pl.Int64)


@translates("count distinct")
def _count_distinct(call: Call, first: pl.Expr, *others: pl.Expr) -> pl.Expr:
    values = pl.struct(each.alias(str(index)) for index, each in enumerate((first, *others))) if others else first
    return values.filter(first.is_not_null()).n_unique().cast(pl.Int64)


@translates("sum")
def sum_of(call: Call, value: pl.Expr, total: Total = pl.Expr.sum) -> pl.Expr:
    source = call.arg_types[0]
    result = total(value) if source.is_floating else _from_units(_total_units(value, source, total), call)
    return pl.when(total(value.is_not_null()) > 0).then(result)


@translates("avg")
def average_of(call: Call, value: pl.Expr, total: Total = pl.Expr.sum) -> pl.Expr:
    source, count = call.arg_types[0], total(value.is_not_null())
    count = pl.when(count > 0).then(count)
    if source.is_floating:
        return value.mean() if total is pl.Expr.sum else total(value) / count
    units = _total_units(value, source, total)
    if source.precision <= _AVERAGED_AS_DOUBLE:
        mean = divide(units.cast(pl.Float64) / count, pl.lit(10.0**source.scale))
        return convert(mean, types.DOUBLE, call.type, call.zone)
    # Long division, in two steps, so that the extra digits overflow nothing.
    count, shift = count.cast(pl.Int128), 10 ** (call.type.scale - source.scale)
    whole, rest = units.abs() // count, units.abs() % count
    whole = pl.when(whole < ten_to(MAX_PRECISION - call.type.scale + source.scale)).then(whole)
    return _from_units((whole * shift + (rest * shift * 2 + count) // (count * 2)) * units.sign(), call)


def _total_units(value: pl.Expr, type: DataType, total: Total) -> pl.Expr:
    """The exact sum, in units of the last digit; NULL past 38 digits. Polars' own would raise or wrap around."""
    units = units_of(value)
    if type.precision + 10 <= MAX_PRECISION:
        return total(units)
    low = total(units % _HALF)
    high = total(units // _HALF) + low // _HALF
    exact = pl.when(high.abs() <= _HALF).then(high) * _HALF + low % _HALF
    return pl.when(exact.abs() < ten_to(MAX_PRECISION)).then(exact)


def _from_units(units: pl.Expr, call: Call) -> pl.Expr:
    if call.type.scale:
        units = units.cast(pl.Decimal(MAX_PRECISION, 0), strict=False) * pl.lit(EXACT.scaleb(1, -call.type.scale))
    return units.cast(call.dtype, strict=False)


@translates("min", "max")
def _extreme(call: Call, value: pl.Expr) -> pl.Expr:
    if call.type.parts:
        refuse(f'"{call.node.value}" of {call.type}')
    if call.node.value == "min":
        return value.min()
    return value.nan_max() if call.type.is_floating else value.max()


@translates("var_samp", "var_pop", "stddev_samp", "stddev_pop")
def _spread(call: Call, value: pl.Expr) -> pl.Expr:
    ddof = int(call.node.value.endswith("samp"))
    # Rounding must not give equal values a spread.
    variance = pl.when(value.min() == value.max()).then(0.0).otherwise(value.var(ddof))
    variance = pl.when((~value.is_finite()).any()).then(float("nan")).otherwise(variance)
    return pl.when(value.count() > ddof).then(variance.sqrt() if call.node.value.startswith("stddev") else variance)


@translates("covar_pop")
def _covariance(call: Call, one: pl.Expr, two: pl.Expr) -> pl.Expr:
    two = pl.when(one.is_not_null()).then(two)
    return ((one - one.mean()) * (two - two.mean())).mean()


@translates("percentile")
def _percentile(call: Call, value: pl.Expr, _: pl.Expr) -> pl.Expr:
    return value.quantile(call.node.args[1].value, "linear")

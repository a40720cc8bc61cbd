"""Aggregates, of a group or of each row's frame. Over no values, all but the counts are NULL."""

from __future__ import annotations

from collections.abc import Callable

from sparkdq.backends.sql.common.basics import in_order
from sparkdq.backends.sql.common.dialect import COMMON, Compile, DatabaseDialect
from sparkdq.backends.sql.common.pieces import double, fit, written
from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import TRUE

AggregateWriter = Callable[[Compile, Expr, str], str]
"""A function of an aggregate and of the OVER clause that follows each call, which is empty for a group."""

# Up to this precision, Spark averages decimals as doubles.
_AVERAGED_AS_DOUBLE = 11


def aggregates(dialect: DatabaseDialect, *names: str) -> Callable[[AggregateWriter], AggregateWriter]:
    def register(writer: AggregateWriter) -> AggregateWriter:
        dialect.composes(*names)(lambda compile, node: writer(compile, node, ""))
        windowed = (f"{name} over" for name in names)
        dialect.composes(*windowed)(lambda compile, node: writer(compile, node.args[0], node.value))
        return writer

    return register


def measured(name: str, type: DataType, args: tuple[Expr, ...], over: str) -> Expr:
    aggregate = Expr("aggregate", args, type, name)
    return Expr(f"{name} over", [aggregate], type, over) if over else aggregate


@aggregates(COMMON, "count_if")
def _count_if(compile: Compile, node: Expr, over: str) -> str:
    if node.args[0] is TRUE:
        return f"count(*){over}"
    return f"count(*) FILTER (WHERE {compile(node.args[0])}){over}"


@COMMON.composes("count distinct", "estimate_distinct")
def _count_distinct(compile: Compile, node: Expr) -> str:
    # PostgreSQL sorts the values, and does so fastest by code point.
    first, *others = (compile.dialect.by_code_point(compile(arg), arg.type) for arg in node.args)
    if not others:
        return f"count(DISTINCT {first})"
    return f"count(DISTINCT ({', '.join([first, *others])})) FILTER (WHERE {compile(node.args[0])} IS NOT NULL)"


@aggregates(COMMON, "sum")
def sum_of(compile: Compile, node: Expr, over: str) -> str:
    total = f"sum({compile(node.args[0])}){over}"
    return total if node.type.is_floating else fit(compile, total, node.type)


@aggregates(COMMON, "avg")
def _average(compile: Compile, node: Expr, over: str) -> str:
    (value,) = node.args
    count = f"nullif(count({compile(value)}){over}, 0)"
    if value.type.is_floating:
        # PostgreSQL's `avg` also adds up squares, which overflow far sooner.
        return f"(sum({compile(value)}){over} / {count})"
    precision, scale = value.type.precision, value.type.scale
    if precision > _AVERAGED_AS_DOUBLE:
        total = measured("sum", types.decimal(types.MAX_PRECISION, scale), node.args, over)
        divisor = cast(written(count, types.BIGINT, node), types.decimal(19, 0))
        return compile(Expr("/", [total, divisor], node.type))
    units = written(f"(sum({compile(value)}){over} * {10**scale})", types.decimal(types.MAX_PRECISION, scale), node)
    mean = f"({compile(cast(units, types.DOUBLE))} / {count} / {double(compile, 10**scale)})"
    return compile(cast(written(mean, types.DOUBLE, node), node.type))


@aggregates(COMMON, "min", "max")
def extreme(compile: Compile, node: Expr, over: str) -> str:
    name = node.value
    if node.type in (types.BOOLEAN, types.VOID):
        name = "bool_and" if name == "min" else "bool_or"
    return compile.dialect.in_own_collation(f"{name}({in_order(compile, node.args[0])}){over}", node.type)


@aggregates(COMMON, "var_samp", "var_pop", "stddev_samp", "stddev_pop")
def _spread(compile: Compile, node: Expr, over: str) -> str:
    """Rounding must not give equal values a spread. Their difference is 0, or NaN if they are not finite."""
    statistic, kind = node.value.split("_")
    names = ("count", "min", "max", f"var_{kind}")
    count, low, high, variance = (f"{name}({compile(node.args[0])}){over}" for name in names)
    # In DuckDB, a variance that overflows may be minus infinity.
    spread = f"sqrt(abs({variance}))" if statistic == "stddev" else f"abs({variance})"
    too_few = f"{count} <= {int(kind == 'samp')}"
    return f"CASE WHEN {too_few} THEN NULL WHEN {low} = {high} THEN {high} - {low} ELSE {spread} END"


@aggregates(COMMON, "covar_pop")
def _covariance(compile: Compile, node: Expr, over: str) -> str:
    return f"covar_pop({', '.join(map(compile, node.args))}){over}"


@aggregates(COMMON, "percentile")
def _percentile(compile: Compile, node: Expr, over: str) -> str:
    """The databases interpolate next to an infinity in ways of their own, so counts settle those cases."""
    value, fraction = map(compile, node.args)
    infinity = double(compile, "inf")
    position = f"(count({value}){over} - 1) * {fraction}"
    lowest, below_infinity, numbers = (
        f"count(*) FILTER (WHERE {value} {test}{infinity}){over}" for test in ("= -", "< ", "<= ")
    )
    return (
        f"CASE WHEN count({value}){over} = 0 THEN NULL WHEN ceil({position}) < {lowest} THEN -{infinity} "
        f"WHEN floor({position}) < {lowest} OR ceil({position}) >= {numbers} THEN {double(compile, 'nan')} "
        f"WHEN ceil({position}) >= {below_infinity} THEN {infinity} "
        f"ELSE {compile(measured('interpolated', node.type, node.args, over))} END"
    )


@COMMON.composes("collect_list")
def _collect_list(compile: Compile, node: Expr) -> str:
    value = compile(node.args[0])
    return (
        f"coalesce(array_agg({value}) FILTER (WHERE {value} IS NOT NULL), CAST(ARRAY[] AS {compile.type(node.type)}))"
    )

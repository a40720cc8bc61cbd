"""Intervals, which are held as numbers of microseconds or of months."""

from __future__ import annotations

from sparkdq.backends.sql.common.calendar import as_seconds
from sparkdq.backends.sql.common.clock import Clock, with_clock
from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.backends.sql.common.pieces import fit, written
from sparkdq.backends.sql.dialect import refuse
from sparkdq.sql import Expr, types
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import common_type
from sparkdq.sql.syntax.literals import UNITS

# How many of each unit make the next one.
_CYCLES = {"month": 12, "hour": 24, "minute": 60, "second": 60}


def _widened(clock: Clock, number: str) -> str:
    return clock.compile(Expr("wide integer", value=number))


def _as_interval(clock: Clock, node: Expr, units: str) -> str:
    return fit(clock.compile, units, types.INT if node.type.kind == "year_month" else types.BIGINT)


@COMMON.composes("day_time as day_time", "year_month as year_month")
def _to_more_units(compile: Compile, node: Expr) -> str:
    source = node.args[0]
    if common_type(source.type, node.type) != node.type:
        refuse(f"a cast from {source.type} to {node.type}")
    return compile(source)


@COMMON.composes("interval_part")
@with_clock
def _interval_part(clock: Clock, node: Expr) -> str:
    field, units = node.value, clock.compile(node.args[0])
    size = UNITS[field][0]
    if field in _CYCLES:
        units = f"({units} % {size * _CYCLES[field]})"
    if field == "second":
        return as_seconds(units)
    return f"CAST({clock.quotient(units, size)} AS {clock.compile.type(node.type)})"


@COMMON.composes("add_intervals")
@with_clock
def _add_intervals(clock: Clock, node: Expr) -> str:
    left, right = map(clock.compile, node.args)
    return _as_interval(clock, node, f"({_widened(clock, left)} {node.value} {right})")


@COMMON.composes("scale_interval")
@with_clock
def _scale_interval(clock: Clock, node: Expr) -> str:
    """The result is rounded half away from zero."""
    (amount, factor), type = map(clock.compile, node.args), node.args[1].type
    if type.is_floating:
        double = written(f"CAST({amount} AS double precision)", type, node.args[0])
        scaled = sql(f":units {node.value} :factor", units=double, factor=node.args[1])
        fitting = clock.fitting_bigint(clock.compile(scaled))
        rounded = clock.let(fitting, lambda x: f"CAST(trunc({x}) + trunc(({x} - trunc({x})) * 2) AS bigint)")
        return _as_interval(clock, node, rounded)
    if type.precision > 18:
        refuse(f'"{node.value}" of an interval and a {type}')
    units, one = _widened(clock, amount), 10**type.scale
    digits = _widened(clock, f"CAST({factor} AS decimal(38,{type.scale})) * {one}" if type.scale else factor)
    if node.value == "*" and not type.scale:
        return _as_interval(clock, node, f"({units} * {digits})")
    top, bottom = (f"{units} * {digits}", str(one)) if node.value == "*" else (f"{units} * {one}", digits)
    # Twice the ratio, cut short, is odd where the ratio's fraction is a half or more.
    twice = clock.wide_quotient(f"({top} * 2)", f"nullif({bottom}, 0)")
    return _as_interval(clock, node, clock.let(twice, lambda twice: f"({twice} - {clock.wide_quotient(twice, '2')})"))

"""Times as numbers, in other zones and as other types of time."""

from __future__ import annotations

from sparkdq.backends.sql.common.clock import DAY, SECOND, Clock, with_clock
from sparkdq.backends.sql.common.dialect import COMMON, FLOATS, INTEGERS, TIMES
from sparkdq.sql import Expr, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import literal
from sparkdq.sql.functions.times import MAX_DAYS


@COMMON.composes("in_range")
@with_clock
def _in_range(clock: Clock, node: Expr) -> str:
    """A number is tested before it becomes a time, as the database may hold no such time."""
    time = node.args[0]
    limit = MAX_DAYS if node.type == types.DATE else MAX_DAYS * DAY
    at = {"date": clock.date_at, "timestamp": clock.instant_at, "timestamp_ntz": clock.wall_at}[node.type.kind]
    if time.op in ("date_from_unix_date", "timestamp_micros"):
        return at(clock.within(clock.compile(time.args[0]), -limit - 1, limit))
    below = at(-limit - 2) if clock.holds_early_years else f"CAST('-infinity' AS {clock.compile.type(node.type)})"
    return clock.between(clock.compile(time), below, at(limit + 1))


@COMMON.composes("unix_date")
@with_clock
def _unix_date(clock: Clock, node: Expr) -> str:
    return clock.days(clock.compile(node.args[0]))


@COMMON.composes("date_from_unix_date")
@with_clock
def _date_from_unix_date(clock: Clock, node: Expr) -> str:
    return clock.date_at(clock.compile(node.args[0]))


@COMMON.composes("unix_micros", "unix_millis", "unix_seconds", "unix_timestamp")
@with_clock
def _since_1970(clock: Clock, node: Expr) -> str:
    micros = clock.micros(clock.compile(node.args[0]), node.args[0].type)
    if node.op == "unix_micros":
        return micros
    if node.op == "unix_timestamp":
        return clock.quotient(micros, SECOND)
    return clock.floor_quotient(micros, 1000 if node.op == "unix_millis" else SECOND)


@COMMON.composes("timestamp_micros")
@with_clock
def _timestamp_micros(clock: Clock, node: Expr) -> str:
    return clock.instant_at(clock.compile(node.args[0]))


@COMMON.composes("from_utc_timestamp")
@with_clock
def _from_utc_timestamp(clock: Clock, node: Expr) -> str:
    return clock.utc_instant(clock.to_wall_clock(clock.compile(node.args[0]), node.args[1].value))


@COMMON.composes("to_utc_timestamp")
@with_clock
def _to_utc_timestamp(clock: Clock, node: Expr) -> str:
    return clock.to_instant(clock.utc_clock(clock.compile(node.args[0])), node.args[1].value)


@COMMON.casts(TIMES, TIMES)
@with_clock
def _between_times(clock: Clock, node: Expr) -> str:
    wall = clock.wall_of(node.args[0])
    if node.type == types.DATE:
        return f"CAST({wall} AS date)"
    return clock.to_instant(wall, clock.zone) if node.type == types.TIMESTAMP else wall


@COMMON.casts(["timestamp"], [*INTEGERS, *FLOATS, "decimal"])
@with_clock
def _to_seconds(clock: Clock, node: Expr) -> str:
    if node.type.is_integer:
        return clock.compile(cast(Expr("unix_seconds", node.args, types.BIGINT), node.type))
    micros = cast(Expr("unix_micros", node.args, types.BIGINT), types.DOUBLE)
    return clock.compile(cast(Expr("/", [micros, literal(1e6)], types.DOUBLE), node.type))


@COMMON.casts([*INTEGERS, *FLOATS, "decimal"], ["timestamp"])
@with_clock
def _from_seconds(clock: Clock, node: Expr) -> str:
    """Where Spark clamps or wraps an exact number, which is beyond the year 294,000, the database raises."""
    source = node.args[0].type
    seconds = clock.compile(node.args[0])
    if source.is_integer:
        return clock.instant_at(f"CAST({seconds} AS bigint) * {SECOND}")
    if source.kind == "decimal":
        return clock.instant_at(f"trunc(CAST({seconds} AS decimal(38,{source.scale})) * {SECOND})")
    seconds = clock.between(f"CAST({seconds} AS double precision)", -(10**13), 10**13)
    micros = f"trunc({seconds} * CAST({SECOND} AS double precision))"
    return clock.instant_at(clock.fitting_bigint(micros))

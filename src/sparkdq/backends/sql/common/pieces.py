"""Pieces that writers build with. Each database writes `let`, `fit` and `quotient` in its own way."""

from __future__ import annotations

from collections.abc import Callable

from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.expression import literal

# SQL up to this length is repeated, as naming a value costs more than computing a simple one again.
_SHORT = 200

COMMON.composes("written")(lambda compile, node: str(node.value))


def written(sql: str, type: DataType, *made_of: Expr) -> Expr:
    """SQL as an operand of an expression. `made_of` tells `let` whether it holds an aggregate."""
    return Expr("written", made_of, type, sql)


def let(compile: Compile, body: Callable[..., str], *values: Expr) -> str:
    """The SQL that `body` makes of the values' SQL, which it may repeat. It reads nothing else of the row."""
    texts = [compile(value) for value in values]
    # An aggregate cannot move into a subquery, and is computed once however often it is written.
    if all(len(text) <= _SHORT for text in texts) or any(value.ops & {"aggregate", "window"} for value in values):
        return body(*texts)
    return named(compile, "_dq_let", body, *values)


def named(compile: Compile, name: str, body: Callable[..., str], *values: Expr) -> str:
    """The SQL of `body`, which reads each value from a record of this name."""
    sql = body(*(f"{name}.v{index}" for index in range(len(values))))
    return compile(Expr("let", values, types.VOID, (name, sql)))


def fit(compile: Compile, number: str, type: DataType) -> str:
    """An exact number that has no more places than the type, as that type. It is NULL if it is out of range."""
    return compile(Expr("fit", (), type, number))


def quotient(compile: Compile, dividend: str, divisor: str) -> str:
    """The whole part of a division of two integers."""
    return compile(Expr("quotient", (), types.VOID, (dividend, divisor)))


def wrapped(compile: Compile, integer: str, type: DataType) -> str:
    """A wide integer cut to the type's bits, as an overflow in Java leaves it."""
    size = 2 ** types.INTEGER_BITS[type.kind]
    return f"CAST(({integer} % {size} + {size + size // 2}) % {size} - {size // 2} AS {compile.type(type)})"


def double(compile: Compile, value: float | str) -> str:
    return compile(literal(float(value)))


def unwidened(value: Expr) -> Expr:
    """An exact number without the casts that cannot change it."""
    while value.op == "cast" and is_widening(value.args[0].type, value.type):
        value = value.args[0]
    if value.op == "*" and 0 < value.type.precision < types.MAX_PRECISION:
        # Spark gives a product one digit more than it needs, which may take it past 64 bits.
        return Expr("*", value.args, types.decimal(sum(arg.type.precision for arg in value.args), value.type.scale))
    return value


def is_widening(source: DataType, target: DataType) -> bool:
    """Whether both types are exact, and the target holds every value of the source."""
    if not (source.is_exact and target.is_exact and source.scale <= target.scale):
        return False
    shift = 10 ** (target.scale - source.scale)
    return bool(target.limits[0] <= source.limits[0] * shift and source.limits[1] * shift <= target.limits[1])

"""Columns, constants, logic and comparisons."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from sparkdq.backends.polars.compiler import Call, constant_of, direct, refuse, translates
from sparkdq.backends.polars.functions.arithmetic import units_in
from sparkdq.backends.polars.functions.reuse import let_if_deep, quick_or
from sparkdq.backends.polars.types import to_polars
from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.plan.staging import WRAPPERS
from sparkdq.sql.functions.comparison import OPERATORS

direct("and", pl.all_horizontal)
direct("or", pl.any_horizontal)
direct("isnull", pl.Expr.is_null)
direct("is false", lambda condition: condition.eq_missing(False))
direct("is not true", lambda condition: condition.ne_missing(True))
direct("reaches_length", lambda text, least: text.str.len_chars() >= least)
direct("isnan", lambda value: value.is_nan().fill_null(False))
for _wrapper in WRAPPERS:
    direct(_wrapper, lambda value, *_: value)


def flag_name(index: int) -> str:
    return f"_dq_flag_{index}"


@translates("column")
def _column(call: Call) -> pl.Expr:
    return pl.col(call.node.value)


@translates("literal")
def _literal(call: Call) -> pl.Expr:
    if call.type.kind == "day_time":
        return pl.lit(call.node.value, pl.Int64).cast(call.dtype)
    return constant_of(call.node.value, call.dtype)


@translates("lookup", "subquery")
def _planned(call: Call, *keys: pl.Expr) -> pl.Expr:
    """The planner replaces these with columns. They are translated only to validate what is around them."""
    return pl.lit(None, call.dtype)


@translates("spark code")
def _spark_code(call: Call) -> pl.Expr:
    raise UnsupportedExpressionError(
        f"{call.node.value} is written against Spark's API, so it runs on Spark only. "
        "A custom check that returns SQL runs on both engines."
    )


@translates("field")
def _field(call: Call, parent: pl.Expr) -> pl.Expr:
    return parent.struct[call.arg_types[0].names.index(call.node.value)]


@translates("flagged")
def _flagged(call: Call) -> pl.Expr:
    names = [flag_name(index) for index in call.node.value]
    return pl.any_horizontal(names) if len(names) > 1 else pl.col(*names)


@translates("flag_mask")
def _flag_mask(call: Call) -> pl.Expr:
    dtype = pl.UInt8 if len(call.node.value) <= 8 else pl.Int64
    # Choosing between constants is three times as quick as casting a flag.
    bits = (
        pl.when(flag_name(index)).then(pl.lit(1 << bit, dtype)).otherwise(pl.lit(0, dtype))
        for bit, index in enumerate(call.node.value)
    )
    return pl.sum_horizontal(bits).cast(pl.Int64)


@translates("several_flags")
def _several_flags(call: Call) -> pl.Expr:
    def several(flags: Sequence[str]) -> pl.Expr:
        """By halves, so that it stays with bits, which are far quicker than a sum."""
        if len(flags) < 2:
            return pl.lit(False)
        one, two = flags[: len(flags) // 2], flags[len(flags) // 2 :]
        return (pl.any_horizontal(one) & pl.any_horizontal(two)) | several(one) | several(two)

    return several(list(map(flag_name, range(call.node.value))))


@translates("either")
def _either(call: Call, value: pl.Expr, *tests: pl.Expr) -> pl.Expr:
    subject, quick, thorough = call.node.args
    if subject.is_literal:
        # A constant cannot stand for a variable: tests of it are worked out at once, and may use it for other ends.
        return pl.when(value.is_not_null()).then(pl.when(tests[0]).then(True).otherwise(tests[1]))
    return quick_or(
        lambda held: pl.when(call.compile.within({subject: held})(quick)).then(True),
        lambda held: call.compile.within({subject: held})(thorough),
        value,
    )


@translates("not")
def _not(call: Call, condition: pl.Expr) -> pl.Expr:
    # Polars would rewrite `~` of many flags into a `~` for each. They are never NULL.
    return condition.eq_missing(False) if call.node.args[0].op == "flagged" else ~condition


@translates("coalesce")
def _coalesce(call: Call, first: pl.Expr, *others: pl.Expr) -> pl.Expr:
    return first.fill_null(others[0]) if len(others) == 1 else pl.coalesce(first, *others)


@translates("case")
def _case(call: Call, *parts: pl.Expr) -> pl.Expr:
    if len(parts) == 3:
        return pl.when(parts[0]).then(parts[1]).otherwise(parts[2])
    # Halving keeps a CASE of a thousand branches from becoming a tree a thousand deep.
    middle = len(parts) // 4 * 2
    early = _case(call, *parts[:middle], pl.lit(None, call.dtype))
    return pl.when(pl.any_horizontal(parts[:middle:2])).then(early).otherwise(_case(call, *parts[middle:]))


@translates(*OPERATORS)
def _compare(call: Call, left: pl.Expr, right: pl.Expr) -> pl.Expr:
    type = call.arg_types[0]
    if type.holds("other") and type.names != ("time",):
        refuse(f"comparing values of the type {type}")
    if type.parts and call.node.op not in ("=", "!="):
        refuse(f"ordering values of the type {type}")
    if type.holds("struct"):
        # Plain `==` panics on a batch in which one side is all NULL.
        same = left.eq_missing(right)
        return pl.when(left.is_not_null() & right.is_not_null()).then(same if call.node.op == "=" else ~same)
    if type.kind == "decimal" and any(arg.op in ("+", "-", "*", "cast") for arg in call.node.args):
        left, right = (units_in(arg, call.compile) for arg in call.node.args)
    result: pl.Expr = OPERATORS[call.node.op](left, right)
    return result


@translates("in", "in by bytes")
def _in(call: Call, value: pl.Expr) -> pl.Expr:
    type, constants = call.node.args[0].type, call.node.args[1:]
    # Comparing a text twice is quicker than hashing it.
    if len(constants) <= (2 if type.kind == "string" else 1) or type.is_interval:
        return pl.any_horizontal(value == call.compile(constant) for constant in constants)
    return value.is_in(pl.Series([each.value for each in constants], dtype=to_polars(type)).implode())


@translates("greatest", "least")
def _extreme(call: Call, *values: pl.Expr) -> pl.Expr:
    if call.type.parts:
        refuse(f'"{call.node.op}" of {call.type}')
    if call.node.op == "least":
        return pl.min_horizontal(values)
    if not call.type.is_floating:
        return pl.max_horizontal(values)

    def greatest(*values: pl.Expr) -> pl.Expr:
        # Spark's greatest value is NaN, which Polars would skip.
        has_nan = pl.any_horizontal(value.is_nan() for value in values)
        return pl.when(has_nan).then(pl.lit(float("nan"), call.dtype)).otherwise(pl.max_horizontal(values))

    return let_if_deep(call.node.depth, greatest, *values)

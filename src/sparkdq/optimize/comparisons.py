"""Quicker spellings of comparisons with a constant."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from sparkdq.optimize.rewrite import Facts, rewrite, with_conditions
from sparkdq.plan.passes import Plan
from sparkdq.sql import Expr, logic
from sparkdq.sql.coercion import EXACT
from sparkdq.sql.expression import literal, replace, walk
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.types import BOOLEAN, INT, STRING

_LONG_DIGITS = 18


def _respell(forms: Sequence[Callable[[Expr], Expr | None]], plan: Plan, _: Facts) -> Plan | None:
    tests = (node for node in walk(plan.conditions) if node.op in (*OPERATORS, "in") and node.args[1].is_literal)
    quicker = {test: quick for test in tests for form in forms if (quick := form(test)) is not None}
    return with_conditions(plan, replace(plan.conditions, quicker))


def _as_longs(test: Expr) -> Expr | None:
    value, bound = test.args[:2]
    if test.op == "in" or bound.is_null or bound.type.kind != "decimal" or bound.type.precision > _LONG_DIGITS:
        return None
    micros = EXACT.scaleb(bound.value, 6)
    fits = micros == int(micros) and abs(int(micros)) < 10**_LONG_DIGITS
    return test.with_args([value, Expr("compact", (), bound.type, bound.value)]) if fits else None


def _by_first_characters(test: Expr) -> Expr | None:
    """Count only the characters that a length's bound needs."""
    value, bound = test.args[:2]
    if value.op != "length" or value.args[0].op not in ("column", "field") or bound.is_null or bound.type != INT:
        return None
    least = bound.value + (test.op in (">", "<="))
    if test.op in ("=", "!=", "in") or not 0 < least <= INT.limits[1]:
        return None
    reaches = Expr("reaches_length", [value.args[0], literal(least)], BOOLEAN)
    return reaches if test.op.startswith(">") else logic.negate(reaches)


def _by_bytes(test: Expr) -> Expr | None:
    """Look a text up without its collation, which does not affect equality."""
    return Expr("in by bytes", test.args, BOOLEAN) if test.op == "in" and test.args[0].type == STRING else None


on_spark = rewrite("quick-comparisons", for_any_rows=True)(partial(_respell, [_as_longs, _by_first_characters]))
on_postgresql = rewrite("quick-comparisons", for_any_rows=True)(partial(_respell, [_by_first_characters, _by_bytes]))

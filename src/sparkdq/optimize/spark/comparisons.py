"""Quicker spellings of comparisons with a constant."""

from __future__ import annotations

from sparkdq.optimize.rewrite import Facts, rewrite, with_conditions
from sparkdq.plan.passes import Plan
from sparkdq.sql import Expr, logic
from sparkdq.sql.coercion import EXACT
from sparkdq.sql.expression import literal, replace, walk
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.types import BOOLEAN, INT

_LONG_DIGITS = 18


@rewrite("quick-comparisons", for_any_rows=True)
def quick_comparisons(plan: Plan, _: Facts) -> Plan | None:
    """Compare decimals as longs, and count only the characters that a length's bound needs."""
    tests = (node for node in walk(plan.conditions) if node.op in OPERATORS and node.args[1].is_literal)
    quicker = {test: quick for test in tests if (quick := _quicker(test)) is not None}
    return with_conditions(plan, replace(plan.conditions, quicker))


def _quicker(test: Expr) -> Expr | None:
    value, bound = test.args
    if bound.is_null:
        return None
    if bound.type.kind == "decimal" and bound.type.precision <= _LONG_DIGITS:
        micros = EXACT.scaleb(bound.value, 6)
        fits = micros == int(micros) and abs(int(micros)) < 10**_LONG_DIGITS
        return test.with_args([value, Expr("compact", (), bound.type, bound.value)]) if fits else None
    if value.op == "length" and value.args[0].op in ("column", "field") and bound.type == INT:
        least = bound.value + (test.op in (">", "<="))
        if test.op not in ("=", "!=") and 0 < least <= INT.limits[1]:
            reaches = Expr("reaches_length", [value.args[0], literal(least)], BOOLEAN)
            return reaches if test.op.startswith(">") else logic.negate(reaches)
    return None

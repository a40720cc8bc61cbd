"""Fold away a check's guards against NULL, each of which costs Polars a step over the column."""

from __future__ import annotations

from sparkdq.optimize.rewrite import Facts, rewrite, with_conditions
from sparkdq.plan.passes import Plan
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.types import BOOLEAN

# Of values that are not nested, these are NULL if an argument is, and only then.
_STRICT = frozenset({"not", "in", "rlike", "length", *OPERATORS})


@rewrite("fold-null-guards", for_any_rows=True)
def fold_null_guards(plan: Plan, facts: Facts) -> Plan | None:
    def folded(node: Expr) -> Expr:
        while (smaller := _without_guards(node)) is not node:
            node = smaller
        return node.with_args(map(folded, node.args)) if node.op in ("and", "or") else node

    return None if facts.is_tiny(plan.rows) else with_conditions(plan, list(map(folded, plan.conditions)))


def _without_guards(node: Expr) -> Expr:
    """The node, or a smaller one that has the same value on every row."""
    test = _not_true_of(node.args[-1] if node.op in ("and", "or") else node)
    if test is None:
        return node
    if node.op == "not":
        return Expr("is not true", [test], BOOLEAN)
    if node.op == "or":
        # In `x IS NULL OR x < y IS NOT TRUE`, the last part implies the first.
        operands = test.args if test.op in OPERATORS else ()
        return logic.any_of(term for term in node.args if term.op != "isnull" or term.args[0] not in operands)
    # `x IS NOT NULL AND test(x) IS NOT TRUE` is `test(x) IS FALSE`.
    guard = node.args[0]
    is_guard = len(node.args) == 2 and guard.op == "not" and guard.args[0].op == "isnull"
    return Expr("is false", [test], BOOLEAN) if is_guard and _is_null_with(test, guard.args[0].args[0]) else node


def _not_true_of(node: Expr) -> Expr | None:
    """The test in `test IS NOT TRUE`."""
    is_match = node.op == "not" and node.args[0].op == "coalesce" and node.args[0].args[1:] == (FALSE,)
    return node.args[0].args[0] if is_match else None


def _is_null_with(test: Expr, value: Expr) -> bool:
    """Whether the test is NULL exactly where the value is."""
    if test is value:
        return not value.type.parts
    if test.op in ("and", "or"):
        return all(_is_null_with(arg, value) for arg in test.args)
    varying = [arg for arg in test.args if not arg.is_literal or arg.is_null]
    return test.op in _STRICT and bool(varying) and all(_is_null_with(arg, value) for arg in varying)

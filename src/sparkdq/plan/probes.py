"""The parts of conditions that a filter on one column can rule out, in a form that engines push down to Parquet."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import TRUE, find, literal, walk
from sparkdq.sql.functions.comparison import OPERATORS, is_in

# These are NULL only where their column is, and Parquet's statistics and dictionaries can answer them.
_PLAIN = frozenset({"column", "literal", "not", "and", "or", "in", "rlike", *OPERATORS})
_FEW_VALUES = 64


def split_terms(conditions: Sequence[Expr]) -> tuple[dict[Expr, Expr], list[Expr]]:
    """The conditions' alternatives: those that have a probe, each with it, and the others."""
    terms = [term for term in walk(conditions, stop_at=lambda node: node.op != "or") if term.op != "or"]
    probes = {term: probe for term in terms if (probe := _as_probe(term)) is not None}
    return probes, [term for term in terms if term not in probes]


def _as_probe(term: Expr) -> Expr | None:
    """A filter that keeps every row on which the term is true."""
    if term.op == "isnull" and term.args[0].op == "column":
        return term
    if term.op != "and" or len(columns := find([term], "column")) != 1 or columns[0].type.is_floating:
        return None
    for test in (node.args[0] for node in find([term], "coalesce")):
        is_plain = test.ops <= _PLAIN and not any(node.is_null for node in walk([test]))
        if is_plain and term.args == (logic.is_not_null(columns[0]), logic.negate(logic.is_true(test))):
            return logic.any_of(map(logic.negate, test.args if test.op == "and" else [test]))
    return None


def pattern_tests(conditions: Sequence[Expr]) -> list[Expr]:
    return [test for test in find(conditions, "rlike") if test.args[0].op == "column"]


def looking_up_first(matches: Mapping[Expr, Collection[str]]) -> dict[Expr, Expr]:
    """Where a column has few values, looking up those that are known to match is quicker than the pattern."""
    return {
        test: logic.when(is_in(test.args[0], *map(literal, sorted(values))), TRUE, test)
        for test, values in matches.items()
        if 0 < len(values) <= _FEW_VALUES
    }

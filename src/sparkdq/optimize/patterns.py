"""Where a column has few values, looking up those that are known to match is quicker than running a pattern."""

from __future__ import annotations

from dataclasses import dataclass

from sparkdq.optimize.rewrite import Facts, Size, rewrite, with_conditions
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Limit, Scan
from sparkdq.plan.staging import select
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import TRUE, find, literal, replace
from sparkdq.sql.functions.comparison import is_in

_FIRST_ROWS, _FEW_VALUES, _LONGEST, _MAX_TESTS = 2_000, 64, 200, 100


@dataclass(frozen=True)
class _FirstMatches(Query):
    tests: tuple[Expr, ...]
    """Each has a column, which holds the values that it is true of."""


@rewrite("known-matches", for_any_rows=True)
def known_matches(plan: Plan, facts: Facts) -> Plan | None:
    """Look up the values that match among the first rows, and run the pattern only on the others."""
    table = facts.table(None) if "rlike" in plan.ops and plan.rows == Scan() else None
    if not (table and table.is_cheap and table.size is Size.LARGE):
        return None
    matches = {
        test: set(values) - {None}
        for query in facts.answers
        if isinstance(query, _FirstMatches)
        for test, *values in zip(query.tests, *facts.answers[query], strict=True)
    }
    of_columns = (test for test in find(plan.conditions, "rlike") if test.args[0].op == "column")
    tests = [test for test in of_columns if test.args[0].value not in table.collated][:_MAX_TESTS]
    if new := [test for test in tests if test not in matches]:
        short = (sql(":test AND octet_length(:text) <= :n", test=each, text=each.args[0], n=_LONGEST) for each in new)
        rows = select(Limit(Scan(), _FIRST_ROWS), list(map(logic.when, short, (each.args[0] for each in new))))
        facts.ask(_FirstMatches(rows, tuple(new), reason="find values that match a pattern"))
    quicker = {
        test: logic.when(is_in(test.args[0], *map(literal, sorted(matches[test]))), TRUE, test)
        for test in tests
        if 0 < len(matches.get(test, ())) <= _FEW_VALUES
    }
    return with_conditions(plan, replace(plan.conditions, quicker))

"""Ask whether any value offends a test, which Parquet's statistics mostly answer. If none does, it leaves the pass."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import islice

from sparkdq.optimize.rewrite import Facts, Rewrite, Size, rewrite
from sparkdq.plan.passes import Plan
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Filter, Limit, Scan
from sparkdq.plan.staging import select
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import FALSE, find, replace, walk
from sparkdq.sql.functions.comparison import OPERATORS

Probes = Mapping[Expr, Expr]
"""Tests of one column, each with a filter that can be pushed down and keeps every row where the test is true."""

# These are NULL only where their column is.
_PLAIN = frozenset({"column", "literal", "not", "and", "or", "in", "rlike", *OPERATORS})
_BY_RANGES = frozenset({"column", "literal", "not", "or", "isnull", "<", "<=", ">", ">="})
_MAX_TERMS, _MAX_ROUNDS, _OFFENDERS = 100, 4, 1000
# The time that Polars takes to plan a filter grows with the square of its columns.
_COLUMNS_AT_ONCE = 16


def _prune(
    find_clean: Callable[[Probes, Collection[Expr], Facts], Collection[Expr]], plan: Plan, facts: Facts
) -> Plan | None:
    table = facts.table(None) if plan.conditions and plan.rows == Scan() and plan.held is None else None
    if not (table and table.statistics and table.size is Size.LARGE):
        return None
    # A measure's test for NULL goes along, as a column that has none need not be read to count them.
    nulls = [test for test in find(plan.measures, "isnull") if test.args[0].op == "column"]
    terms = [each for each in walk([*plan.conditions, *nulls], stop_at=lambda node: node.op != "or") if each.op != "or"]
    probes = {term: probe for term in terms if (probe := _as_probe(term)) is not None}
    decoded = set(find((term for term in terms if term not in probes), "column"))
    stored = {term: probe for term, probe in probes.items() if _column(probe).value in table.statistics}
    if not (clean := dict.fromkeys(find_clean(stored, decoded, facts), FALSE)):
        return None
    measures = replace(plan.measures, {test: FALSE for test in nulls if test in clean})
    return dataclasses.replace(plan, measures=measures, conditions=logic.substitute(plan.conditions, clean))


def _as_probe(term: Expr) -> Expr | None:
    if term.op == "isnull" and term.args[0].op == "column":
        return term
    if term.op != "and" or len(columns := find([term], "column")) != 1 or columns[0].type.is_floating:
        return None
    for test in (node.args[0] for node in find([term], "coalesce")):
        is_plain = test.ops <= _PLAIN and not any(node.is_null for node in walk([test]))
        if is_plain and term.args == (logic.is_not_null(columns[0]), logic.negate(logic.is_true(test))):
            return logic.any_of(map(logic.negate, test.args if test.op == "and" else [test]))
    return None


def _column(probe: Expr) -> Expr:
    return find([probe], "column")[0]


def _offenders(probes: Collection[Expr], shown: Collection[Expr], limit: int) -> Query:
    rows = select(Limit(Filter(Scan(), logic.any_of(probes)), limit), list(shown))
    return Query(rows, reason="find the tests that no value offends")


def _column_by_column(probes: Probes, decoded: Collection[Expr], facts: Facts) -> list[Expr]:
    """Where a query costs little to start, each column gets one that stops at its first offender."""
    tests: dict[Expr, dict[Expr, Expr]] = defaultdict(dict)
    for term, probe in probes.items():
        tests[_column(probe)][term] = probe

    def offended(columns: list[Expr]) -> bool | None:
        found = facts.ask(
            _offenders([each for one in columns for each in tests[one].values()], [logic.is_null(columns[0])], 1)
        )
        return None if found is None else bool(found)

    only_nulls = [column for column, own in tests.items() if all(term.op == "isnull" for term in own)]
    # A column that is decoded whatever the answer gains only from a probe of its text.
    others = (column for column in tests if column not in only_nulls)
    clean = [
        each for each in others if (each not in decoded or each.type.kind == "string") and offended([each]) is False
    ]
    # Each query reads the files' footers again, so several columns are asked for NULLs at once, and singly only then.
    nulls = [column for column in only_nulls if column not in decoded]
    for group in (nulls[start : start + _COLUMNS_AT_ONCE] for start in range(0, len(nulls), _COLUMNS_AT_ONCE)):
        if (found := offended(group)) is not None:
            clean += [column for column in group if not found or offended([column]) is False]
    return [term for column in clean for term in tests[column]]


def _all_together(probes: Probes, decoded: Collection[Expr], facts: Facts) -> Collection[Expr]:
    """Fetch a few offenders, drop the tests that they offend, and ask again, until a round has seen them all.

    Only that last round reads to the end, so files without statistics cost one read of these columns at most.
    """
    probes = dict(islice((pair for pair in probes.items() if _is_answered_by_ranges(pair[1], decoded)), _MAX_TERMS))
    for _ in range(_MAX_ROUNDS):
        if not probes or (found := facts.ask(_offenders(probes.values(), probes.values(), _OFFENDERS))) is None:
            break
        probes = {term: probes[term] for index, term in enumerate(probes) if not any(row[index] for row in found)}
        if len(found) < _OFFENDERS:
            return probes
    return ()


def _is_answered_by_ranges(probe: Expr, decoded: Collection[Expr]) -> bool:
    """One test that statistics cannot answer would make Spark read every row for all the others."""
    type = _column(probe).type
    if _column(probe) in decoded or not probe.ops <= _BY_RANGES:
        return False
    if probe.op == "isnull":
        return type.is_number or type.kind in ("date", "string", "boolean")
    return type.is_exact or type.kind == "date"


prune_by_column: Rewrite = rewrite("prune-by-statistics")(partial(_prune, _column_by_column))
prune_together: Rewrite = rewrite("prune-by-statistics")(partial(_prune, _all_together))

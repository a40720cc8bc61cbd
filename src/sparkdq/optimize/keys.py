"""Keys are mostly unique, or present. A count of the offenders proves that with no join, or makes the join small."""

from __future__ import annotations

import dataclasses

from sparkdq.optimize.rewrite import Facts, Size, rewrite, with_conditions
from sparkdq.plan.alternatives import KeyTest
from sparkdq.plan.passes import Plan, subquery
from sparkdq.plan.staging import Lookup, group
from sparkdq.sql import Expr, logic, sql
from sparkdq.sql.expression import FALSE, TRUE, find, replace
from sparkdq.sql.functions.aggregates import ROW_COUNT

FEW = 100_000
"""Up to so many offending keys are found first, and then looked up by each row."""


def count_offenders(test: KeyTest, facts: Facts) -> int | None:
    """The number of rows that fail a test. None if that is not known, or not worth a query."""
    if facts.is_tiny(test.offenders):
        return None
    total = ROW_COUNT if test.size is None else sql("coalesce(sum(:size), 0)", size=test.size)
    count: int | None = facts.measure(subquery(test.offenders, total), "count the rows that break a rule on keys")
    return count


@rewrite("clear-keys")
def clear_keys(plan: Plan, facts: Facts) -> Plan | None:
    """Drop the tests of keys that no row fails, and their joins with them."""
    clean = [node for node in find(plan.conditions, "key test") if count_offenders(node.value, facts) == 0]
    return with_conditions(plan, logic.substitute(plan.conditions, dict.fromkeys(clean, FALSE)))


@rewrite("few-keys", for_any_rows=True)
def few_keys(plan: Plan, facts: Facts) -> Plan | None:
    """Where few keys or groups offend, look each row up among those, so that the table is not shuffled."""
    if "lookup" not in plan.ops:
        return None
    few = {node: _among_offenders(node, facts) for node in find(plan.conditions, "key test")}
    conditions = replace(plan.conditions, few)
    groups = [node for node in find(conditions, "lookup") if node.value.lookup.most_rows <= FEW]
    return with_conditions(plan, replace(conditions, {node: _small(node, facts) for node in groups}))


def _among_offenders(node: Expr, facts: Facts) -> Expr:
    test, lookups = node.value, find([node], "lookup")
    if not any(_is_large(each, facts) for each in lookups):
        return node
    if (count := count_offenders(test, facts)) is None or count > FEW:
        return node
    if test.size is not None:
        return replace([node], {each: _small(each, facts) for each in lookups})[0]
    # This form reads the rows once more, and must find the same ones.
    if not test.keys or not all(table.is_repeatable for table in facts.sources(test.offenders)):
        return node
    orphans = Lookup(*group(test.offenders, test.keys), nulls_match=True, is_small=True)
    return node.with_args([logic.all_of([test.among, logic.is_true(orphans.of(TRUE, test.keys))])])


def _is_large(node: Expr, facts: Facts) -> bool:
    return any(table.size > Size.SMALL for table in facts.sources(node.value.lookup.rows))


def _small(node: Expr, facts: Facts) -> Expr:
    lookup = dataclasses.replace(node.value.lookup, is_small=True)
    return lookup.of(node.value.column, node.args) if _is_large(node, facts) else node

"""Leave out what earlier counts of the same rows have settled."""

from __future__ import annotations

import dataclasses

from sparkdq.optimize.keys import count_offenders
from sparkdq.optimize.rewrite import Facts, rewrite, with_conditions
from sparkdq.plan.passes import Plan
from sparkdq.plan.relations import Aggregate, Flag, Relation
from sparkdq.sql import Expr, literal, logic
from sparkdq.sql.expression import FALSE, find, replace

_FLAG_LOGIC = frozenset({"aggregate", "flagged", "and", "or", "not"})
_MANY_CONDITIONS = 4


@rewrite("skip-held-checks")
def skip_held_checks(plan: Plan, _: Facts) -> Plan | None:
    """Drop the conditions that no row met when the rows were counted."""
    held = plan.held or ()
    return with_conditions(plan, [FALSE if index in held else each for index, each in enumerate(plan.conditions)])


@rewrite("known-counts")
def known_counts(plan: Plan, facts: Facts) -> Plan | None:
    """Put numbers for counts of flags that no row has, or that only one test of keys can raise."""
    live = {index: each for index, each in enumerate(plan.conditions) if each is not FALSE}
    if len(live) > 1 and FALSE not in plan.conditions:
        return None
    counts = [node for node in find(plan.measures, "aggregate") if "flagged" in node.ops]
    of_flags = {node: find([node], "flagged") for node in counts if node.ops <= _FLAG_LOGIC}
    known = {node: 0 for node, flags in of_flags.items() if not any(n in live for each in flags for n in each.value)}
    if len(live) == 1 and len(of_flags) == len(counts) and not plan.keeps_rows:
        ((index, condition),) = live.items()
        tests = (node for node in find([condition], "key test") if condition is logic.all_of([node.value.scope, node]))
        if count := next((count_offenders(node.value, facts) for node in tests), None):
            known = {node: count if _is_met(node.args[0], index) else 0 for node in counts}
            plan = dataclasses.replace(plan, conditions=[FALSE] * len(plan.conditions))
    numbers = {node: literal(count, node.type) for node, count in known.items()}
    return dataclasses.replace(plan, measures=replace(plan.measures, numbers)) if numbers else None


def _is_met(test: Expr, flag: int) -> bool:
    """Whether a test of flags is true on a row that has only this one."""
    flags = {node: literal(flag in node.value) for node in find([test], "flagged")}
    return logic.substitute([test], flags)[0].value is True


@rewrite("count-by-flags", on_steps=True)
def count_by_flags(step: Relation, facts: Facts) -> Relation | None:
    """In SQL each count tests its conditions anew. Grouping the rows by all of them tests each only once."""
    if not (isinstance(step, Aggregate) and isinstance(step.input, Flag)) or step.keys or facts.is_tiny(step):
        return None
    is_many = sum(each is not FALSE for each in step.input.conditions) >= _MANY_CONDITIONS
    return dataclasses.replace(step, by_flags=True) if is_many else None

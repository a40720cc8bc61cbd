"""Take a rule's quick form, which is right unless the data has a rare trait, such as ties or repeated keys."""

from __future__ import annotations

import dataclasses

from sparkdq.optimize.rewrite import Facts, rewrite
from sparkdq.plan.passes import Plan
from sparkdq.plan.relations import flagged
from sparkdq.sql.expression import find, replace
from sparkdq.sql.functions.aggregates import count_if


@rewrite("assume-unique-keys")
def assume_unique_keys(plan: Plan, facts: Facts) -> Plan | None:
    """For a trait that a query of its own can rule out first."""
    if "speculation" not in plan.ops or plan.keeps_rows or facts.unanswered:
        return None
    nodes = [node for node in find([*plan.measures, *plan.conditions], "speculation") if "subquery" in node.args[2].ops]
    quick = {node: node.args[1] for node in nodes if facts.measure(node.args[2], "look for repeated keys") is False}
    measures, conditions = replace(plan.measures, quick), replace(plan.conditions, quick)
    return dataclasses.replace(plan, measures=measures, conditions=conditions) if quick else None


@rewrite("assume-no-ties")
def assume_no_ties(plan: Plan, facts: Facts) -> Plan | None:
    """For a trait of rows, which the quick pass counts as it goes. If it finds none, its answer is the run's."""
    if "speculation" not in plan.ops or plan.keeps_rows or facts.unanswered:
        return None
    if not (nodes := [node for node in find(plan.conditions, "speculation") if "subquery" not in node.args[2].ops]):
        return None
    conditions = [*replace(plan.conditions, {node: node.args[1] for node in nodes}), *(node.args[2] for node in nodes)]
    ties = count_if(flagged(range(len(plan.conditions), len(conditions))))
    quick = dataclasses.replace(plan, measures=[*plan.measures, ties], conditions=conditions)
    values = dataclasses.replace(quick, rewrites=(*plan.rewrites, assume_no_ties.name)).values(facts.ask)
    return quick if values and not values[-1] else None

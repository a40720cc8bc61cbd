"""A rule may have a quick form that is right unless the data has some rare trait, such as ties or repeated keys.

Only counting takes the quick form. Frames are lazy and cannot look first, so they always take the general one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from sparkdq.plan.passes import Collect, compute
from sparkdq.plan.relations import OneRow, Relation, flagged
from sparkdq.plan.staging import flag
from sparkdq.sql import Expr
from sparkdq.sql.expression import FALSE, find, literal, replace
from sparkdq.sql.functions.aggregates import count_if

Shorten = Callable[[Sequence[Expr]], Sequence[Expr]]


def shortcut(quick: Expr, *, unless: Expr, otherwise: Expr) -> Expr:
    """`unless` is never NULL. Made of subqueries, it is asked first. On rows, it is watched during the pass."""
    return quick if quick is otherwise else Expr("shortcut", [otherwise, quick, unless], otherwise.type)


def count_flags(
    measures: Sequence[Expr],
    rows: Relation,
    conditions: Sequence[Expr],
    collect: Collect,
    shorten: Shorten,
) -> dict[Expr, Any]:
    """Compute measures over the rows, flagged by the conditions. A measure of flags counts rows that have some."""
    asked = [node for node in find([*measures, *conditions], "shortcut") if "subquery" in node.args[2].ops]
    doubts = compute([node.args[2] for node in asked], OneRow(), collect)
    settled = {node: node.args[0 if doubts[node.args[2]] else 1] for node in asked}
    conditions, planned = _shortened(replace(conditions, settled), replace(measures, settled), shorten)
    if FALSE in conditions:
        planned = [literal(0) if _is_cleared(each, conditions) else each for each in planned]

    hopes = find(conditions, "shortcut")
    watched = [*replace(conditions, {node: node.args[1] for node in hopes}), *(node.args[2] for node in hopes)]
    doubted = [count_if(flagged(range(len(conditions), len(watched))))] if hopes else []
    values = compute([*planned, *doubted], flag(rows, watched), collect)
    if any(values[each] for each in doubted):
        values |= compute([each for each in planned if "flagged" in each.ops], flag(rows, conditions), collect)
    return {measure: values[each] for measure, each in zip(measures, planned, strict=True)}


def _shortened(
    conditions: Sequence[Expr], measures: Sequence[Expr], shorten: Shorten
) -> tuple[Sequence[Expr], Sequence[Expr]]:
    """A measure's test for NULL goes along, as a column that has none need not be read to count them."""
    nulls = [test for test in find(measures, "isnull") if test.args[0].op == "column"]
    short = shorten([*conditions, *nulls])
    cleared = {test: FALSE for test, each in zip(nulls, short[len(conditions) :], strict=True) if each is FALSE}
    return short[: len(conditions)], replace(measures, cleared)


def _is_cleared(measure: Expr, conditions: Sequence[Expr]) -> bool:
    """Whether it counts flags that no row has. To count those, an engine may still read a column."""
    indexes = [index for node in find([measure], "flagged") for index in node.value]
    return bool(indexes) and all(conditions[index] is FALSE for index in indexes)

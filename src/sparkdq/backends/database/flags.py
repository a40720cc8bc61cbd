"""SQL has no step for flags. Each use of one is written as its condition."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sparkdq.plan.relations import (
    FLAGS_PER_MASK,
    Aggregate,
    Extend,
    Filter,
    Flag,
    Join,
    Limit,
    Relation,
    computed,
    named,
)
from sparkdq.sql import Expr, logic
from sparkdq.sql.expression import find, replace
from sparkdq.sql.functions.aggregates import ROW_COUNT
from sparkdq.sql.types import BIGINT, BOOLEAN


def conditions_of(rows: Relation) -> Sequence[Expr]:
    """The conditions behind the flags that these rows have."""
    while isinstance(rows, Extend | Filter | Join | Limit):
        rows = rows.input
    return rows.conditions if isinstance(rows, Flag) else ()


def inlined(values: Sequence[Expr], conditions: Sequence[Expr]) -> list[Expr]:
    written = {node: logic.any_of(conditions[n] for n in node.value) for node in find(values, "flagged")}
    for node in find(values, "flag_mask"):
        written[node] = Expr("bits", [conditions[n] for n in node.value], node.type)
    for node in find(values, "several_flags"):
        written[node] = Expr("several", conditions[: node.value], node.type)
    return replace(values, written)


def counted_by_flags(step: Aggregate) -> Relation:
    """The same totals. Each count's tests become bits, and the count a sum over the few groups that those make."""
    counts = {name: each.args[0] for name, each in step.measures if each.value == "count_if"}
    conditions = conditions_of(step.input)
    unflagged = (each for each in counts.values() if "flagged" not in each.ops)
    tests = [each for each in dict.fromkeys([*conditions, *unflagged]) if not each.is_literal]
    batches = [tests[start : start + FLAGS_PER_MASK] for start in range(0, len(tests), FLAGS_PER_MASK)]
    masks = {Expr("bits", batch, BIGINT): batch for batch in batches}
    bits = {
        test: Expr("has bit", [computed(mask)], BOOLEAN, n)
        for mask, batch in masks.items()
        for n, test in enumerate(batch)
    }
    of_groups = inlined(list(counts.values()), [bits.get(each, each) for each in conditions])
    sums = (Expr("aggregate", [bits.get(each, each), computed(ROW_COUNT)], BIGINT, "sum_if") for each in of_groups)
    groups = Aggregate(step.input, named(masks), named([ROW_COUNT]))
    totals = Aggregate(groups, (), tuple(zip(counts, sums, strict=True)))
    others = tuple(each for each in step.measures if each[0] not in counts)
    return Join(totals, Aggregate(step.input, (), others), on=()) if others else totals


def columns_read(values: Iterable[Expr]) -> set[str]:
    return {each.value for each in find(values, "column")}

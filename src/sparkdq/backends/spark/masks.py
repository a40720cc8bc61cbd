"""Pack conditions into bits, and read them back, in shapes whose generated code stays small with a thousand checks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sparkdq.backends.sql.spark import empty_array, to_sql
from sparkdq.backends.sql.spark.flags import ANY_FLAG, mask_name
from sparkdq.plan.relations import FLAGS_PER_MASK
from sparkdq.sql import Expr, logic, types
from sparkdq.sql.expression import find, replace

MASK, MASK_INDEX = "_dq_mask", "_dq_mask_index"
_ANY_OTHER = "_dq_any_other"
# Each bracket or comma of SQL makes 13 to 28 bytes of code. Spark looks a list of over ten constants up in a set.
_METHOD_WEIGHT, _LONG_LIST = 270, 10

Item = TypeVar("Item")


def batches(items: Sequence[Item]) -> list[Sequence[Item]]:
    return [items[start : start + FLAGS_PER_MASK] for start in range(0, len(items), FLAGS_PER_MASK)]


def with_masks(rows: DataFrame, conditions: Sequence[Expr], first: int = 0, any_name: str = ANY_FLAG) -> DataFrame:
    """Pack the conditions into the bits of BIGINT columns, which are numbered from `first`."""
    if not conditions:
        return rows
    parts = [_methods(batch) for batch in batches(conditions)]
    masks = [" | ".join(own) for own in parts]
    # A repeated expression gets a generated method of its own, and `greatest` repeats the parts but no whole mask.
    # A method past the JIT's limit of 8,000 bytes runs interpreted, some fifty times slower.
    any_flag = f"greatest(0L, {', '.join(chain(*parts))}) != 0 AS {any_name}"
    return rows.selectExpr("*", *(f"{mask} AS {mask_name(index)}" for index, mask in enumerate(masks, first)), any_flag)


def _methods(conditions: Sequence[Expr]) -> list[str]:
    """The SQL of one mask, in parts that are each small enough for one generated method."""
    methods: list[list[str]] = []
    room = 0
    for bit, condition in enumerate(conditions):
        for text, weight in _pieces(condition):
            if weight > room:
                methods.append([])
                room = _METHOD_WEIGHT
            methods[-1].append(f"IF({text}, {1 << bit}L, 0L)")
            room -= weight
    return [f"({' | '.join(each)})" for each in methods]


def _pieces(condition: Expr) -> list[tuple[str, int]]:
    """SQL conditions whose OR is the condition, each with its code size. A large one is split."""
    text = weighed = to_sql(condition)
    if sets := {each: each.args[0] for each in find([condition], "in") if len(each.args[1:]) > _LONG_LIST}:
        weighed = to_sql(replace([condition], sets)[0])
    weight = 1 + weighed.count("(") + weighed.count(",")
    *scope, last = condition.args if condition.op == "and" else [condition]
    if weight <= _METHOD_WEIGHT or last.op != "or" or 2 * last.size < condition.size:
        return [(text, weight)]
    middle = len(last.args) // 2
    halves = last.args[:middle], last.args[middle:]
    return [piece for half in halves for piece in _pieces(logic.all_of([*scope, logic.any_of(half)]))]


class Spread(NamedTuple):
    rows: DataFrame
    """Each row once for every `MASK` of its own that is not 0, with that mask's `MASK_INDEX`."""
    places: list[tuple[int, int]]
    """For each condition, its mask's index and its bit."""


def spread(flagged: DataFrame, conditions: Sequence[Expr], carried: Mapping[str, str]) -> Spread:
    """One row for each nonzero mask. A single flag has its bit already, and other conditions get new masks.

    The `carried` columns are computed once, and only for the rows that meet some condition.
    """
    columns = set(flagged.columns)
    first = next(index for index in range(len(columns) + 1) if mask_name(index) not in columns)
    bits = {each: min(each.value) for each in conditions if each.op == "flagged" and len(each.value) == 1}
    others = [each for each in dict.fromkeys(conditions) if each not in bits]
    tests = [name for name, used in ((ANY_FLAG, bits), (_ANY_OTHER, others)) if used]
    bits |= {each: bit for bit, each in enumerate(others, first * FLAGS_PER_MASK)}
    places = [divmod(bits[each], FLAGS_PER_MASK) for each in conditions]
    indexes = {index: position for position, index in enumerate(sorted({index for index, _ in places}))}
    # As a filter, the test would be pushed down with every condition spelled again. Spark would make one of a
    # generator's bare column too.
    meets_any = " OR ".join(tests)
    masks = f"IF({meets_any}, array({', '.join(map(mask_name, indexes))}), NULL)"
    kept = (f"IF({meets_any}, {value}, NULL) AS {name}" for name, value in carried.items())
    rows = with_masks(flagged, others, first, _ANY_OTHER).selectExpr(*kept, f"{masks} AS _dq_masks")
    rows = rows.selectExpr(
        *carried, f"posexplode(coalesce(_dq_masks, {empty_array(types.BIGINT)})) AS ({MASK_INDEX}, {MASK})"
    )
    rows = rows.filter(f"{MASK} != 0")
    return Spread(rows, [(indexes[index], bit) for index, bit in places])


def count_each(flagged: DataFrame, conditions: Mapping[str, Expr], others: DataFrame | None) -> DataFrame:
    """One row: how many rows meet each condition, under its name, and the columns of `others`, which is one row.

    An aggregate of over 100 columns gets no whole-stage code. This one has a column per bit and a group per mask.
    """
    rows, places = spread(flagged, list(conditions.values()), {})
    sums = ", ".join(f"sum(shiftright({MASK}, {bit}) & 1)" for bit in range(FLAGS_PER_MASK))
    totals = rows.groupBy(MASK_INDEX).agg(expr(f"array({sums}) AS _dq_sums"))
    kept = [] if others is None else others.columns
    if others is not None:
        # A join would be a broadcast, which gives up after five minutes.
        totals = totals.unionByName(others, allowMissingColumns=True)
    by_mask = (f"first(IF({MASK_INDEX} = {index}, _dq_sums, NULL), true) AS _dq_sums_{index}" for index in dict(places))
    counts = (
        f"coalesce(_dq_sums_{index}[{bit}], 0L) AS {name}"
        for name, (index, bit) in zip(conditions, places, strict=True)
    )
    return totals.selectExpr(*by_mask, *(f"first({name}, true) AS {name}" for name in kept)).selectExpr(*counts, *kept)

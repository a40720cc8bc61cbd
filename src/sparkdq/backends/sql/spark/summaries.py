"""What profiles measure with."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import template, writes
from sparkdq.sql import Expr

# `approx_count_distinct` of this precision would put 1,639 fields in the aggregate's row for each column.
template("estimate_distinct", "hll_sketch_estimate(hll_sketch_agg(IF({0} IS NULL, NULL, xxhash64({0})), 14))")
template("draw", "rand(1)")
template("sampled", "({0} < {node.value!r}D)")


def _of_sorted(value: str, result: str) -> str:
    """`result` reads all the values, in order, as `_dq_all`."""
    return f"transform(array(sort_array(collect_list({value}))), _dq_all -> {result})[0]"


@writes("at_percents")
def _at_percents(node: Expr, value: str, *percents: str) -> str:
    rank = "int(greatest((bigint(size(_dq_all)) * _dq_percent + 99) DIV 100, 1))"
    picked = f"transform(array({', '.join(percents)}), _dq_percent -> try_element_at(_dq_all, {rank}))"
    return _of_sorted(value, picked)


@writes("counts_below")
def _counts_below(node: Expr, value: str, *edges: str) -> str:
    """A binary search for each edge, as Spark interprets a lambda anew for each element."""
    further = "_dq_below + shiftleft(1, _dq_bit)"
    step = f"IF(get(_dq_all, {further} - 1) < _dq_edge, {further}, _dq_below)"
    below = f"bigint(aggregate(sequence(30, 0), 0, (_dq_below, _dq_bit) -> {step}))"
    return _of_sorted(value, f"transform(array({', '.join(edges)}), _dq_edge -> {below})")

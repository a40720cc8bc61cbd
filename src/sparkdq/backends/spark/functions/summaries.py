"""What profiles measure with."""

from __future__ import annotations

from sparkdq.backends.spark.render import template, writes
from sparkdq.sql import Expr

# `approx_count_distinct` of this precision would put 1,639 fields in the aggregate's row for each column.
template("estimate_distinct", "hll_sketch_estimate(hll_sketch_agg(IF({0} IS NULL, NULL, xxhash64({0})), 14))")


@writes("sampled")
def _sampled(node: Expr) -> str:
    return f"(rand(1) < {node.value!r}D)"


@writes("at_percents")
def _at_percents(node: Expr, value: str, *percents: str) -> str:
    rank = "int(greatest((bigint(size(_dq_all)) * _dq_percent + 99) DIV 100, 1))"
    picked = f"transform(array({', '.join(percents)}), _dq_percent -> try_element_at(_dq_all, {rank}))"
    return f"transform(array(sort_array(collect_list({value}))), _dq_all -> {picked})[0]"


@writes("counts_below")
def _counts_below(node: Expr, value: str, *edges: str) -> str:
    below = f"filter(collect_list({value}), _dq_each -> _dq_each < _dq_edge)"
    return f"transform(array({', '.join(edges)}), _dq_edge -> bigint(size({below})))"

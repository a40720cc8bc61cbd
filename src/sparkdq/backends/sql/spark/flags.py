"""Flags, as the bits of BIGINT columns."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import writes
from sparkdq.plan.relations import FLAGS_PER_MASK, flag_masks
from sparkdq.sql import Expr

ANY_FLAG = "_dq_any"


def mask_name(index: int) -> str:
    return f"_dq_mask_{index}"


@writes("flagged")
def _flagged(node: Expr) -> str:
    masks: dict[int, int] = {}
    for index in node.value:
        mask, bit = divmod(index, FLAGS_PER_MASK)
        masks[mask] = masks.get(mask, 0) | 1 << bit
    tests = " OR ".join(f"({mask_name(mask)} & {bits}L) != 0" for mask, bits in masks.items())
    return f"({ANY_FLAG} AND ({tests}))"


@writes("flag_mask")
def _flag_mask(node: Expr) -> str:
    return mask_name(node.value.start // FLAGS_PER_MASK)


@writes("several_flags")
def _several_flags(node: Expr) -> str:
    return f"({' + '.join(f'bit_count({_flag_mask(mask)})' for mask in flag_masks(node.value))} > 1)"

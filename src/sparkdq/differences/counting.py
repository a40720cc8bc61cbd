"""The part of a diff that holds no row's value."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from sparkdq.checks.paired_columns import PairedColumn
from sparkdq.checks.pairing import NEW, OLD, Pairing, Totals
from sparkdq.reports.differences import Differences, Retyped
from sparkdq.sql import Expr


def count_differences(
    pairing: Pairing, totals: Totals, values: Mapping[Expr, Any], mask_type: Callable[[str], str]
) -> Differences:
    missing, extra, new_rows = values[totals.missing], values[totals.extra], values[totals.new_rows]
    columns = {name: values[count] for name, count in totals.columns.items() if values[count]}
    return Differences(
        key=[each.name for each in (*pairing.keys, *pairing.groups)],
        old_rows=new_rows - extra + missing,
        new_rows=new_rows,
        missing=missing,
        extra=extra,
        changed=values[totals.changed],
        columns=dict(sorted(columns.items(), key=lambda column: -column[1])),
        added_columns=pairing.unpaired[NEW],
        dropped_columns=pairing.unpaired[OLD],
        retyped_columns={
            each.name: Retyped(*(mask_type(str(each.own[n].type)) for n in (OLD, NEW)))
            for each in (*pairing.keys, *pairing.columns)
            if _is_retyped(each)
        },
        repeated_keys={"old": values[totals.old_repeats], "new": values[totals.new_repeats]},
    )


def _is_retyped(column: PairedColumn) -> bool:
    one, two = (each.type for each in column.own)
    if one == two or "void" in (one.kind, two.kind):
        return False
    # A text file does not say how wide its numbers are, or whether its times had a zone.
    is_inferred = any(each.op == "parsed" and not each.value.declared for each in column.own)
    are_alike = (one.is_number and two.is_number) or {one.kind, two.kind} == {"timestamp", "timestamp_ntz"}
    return not (is_inferred and are_alike)

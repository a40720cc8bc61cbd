"""The commonest values among some rows, for many sets of rows at once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sparkdq.backends.base import Commonest, Selection
from sparkdq.backends.spark.functions.flags import ANY_FLAG
from sparkdq.backends.spark.render import render
from sparkdq.sql import DataType, Expr
from sparkdq.sql.expression import column
from sparkdq.sql.functions.keys import presentable

_WHOLE_PARTITION = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"


def commonest(rows: DataFrame, selections: Sequence[Selection], limit: int) -> list[Commonest]:
    """Each row is repeated once for every selection that picks it, so that one grouping serves them all.

    Selections share the grouping's columns by type, so that these stay few however many columns the checks read.
    """
    slots: dict[tuple[DataType, int], dict[Expr, list[int]]] = {}
    places = []
    for index, selection in enumerate(selections):
        types = [value.type for value in selection.values]
        places.append([(type, types[:position].count(type)) for position, type in enumerate(types)])
        for place, value in zip(places[-1], selection.values, strict=True):
            slots.setdefault(place, {}).setdefault(value, []).append(index)
    names = {place: f"_dq_slot_{index}" for index, place in enumerate(slots)}

    def picked(choices: Mapping[str, Sequence[int]]) -> str:
        branches = (f"WHEN _dq_pick IN ({', '.join(map(str, picks))}) THEN {text}" for text, picks in choices.items())
        return f"CASE {' '.join(branches)} END"

    ranks: dict[tuple[int, str], list[int]] = {}
    for index, own in enumerate(places):
        for position, place in enumerate(own):
            ranks.setdefault((position, names[place]), []).append(index)
    ties = (f"{picked({name: ranks[position, name]})} NULLS LAST" for position, name in sorted(ranks))
    order = ", ".join(["_dq_count DESC", *ties])
    picks = ", ".join(f"IF({render(each.condition)}, {index}, NULL)" for index, each in enumerate(selections))
    shown = (
        f"{picked({render(value): picks for value, picks in slots[place].items()})} AS {name}"
        for place, name in names.items()
    )
    top = (
        rows.selectExpr("*", f"explode(IF({ANY_FLAG}, array({picks}), NULL)) AS _dq_pick")
        .filter("_dq_pick IS NOT NULL")
        .selectExpr("_dq_pick", *shown)
        .groupBy("_dq_pick", *names.values())
        .agg(expr("count(1) AS _dq_count"))
        .selectExpr(
            "*",
            f"row_number() OVER (PARTITION BY _dq_pick ORDER BY {order}) AS _dq_rank",
            f"count(1) OVER (PARTITION BY _dq_pick ORDER BY {order} {_WHOLE_PARTITION}) AS _dq_distinct",
        )
        .filter(f"_dq_rank <= {limit}")
        .withColumns({name: expr(render(presentable(column(name, type)))) for (type, _), name in names.items()})
    )
    found = [Commonest([], 0) for _ in selections]
    for row in sorted((row.asDict(recursive=True) for row in top.collect()), key=lambda row: row["_dq_rank"]):
        index = row["_dq_pick"]
        values = [row[names[place]] for place in places[index]]
        found[index] = Commonest([*found[index].top, (values, row["_dq_count"])], row["_dq_distinct"])
    return found

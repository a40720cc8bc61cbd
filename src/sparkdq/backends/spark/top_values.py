"""The most frequent values among some rows, for many sets of rows at once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame
from pyspark.sql.functions import expr

from sparkdq.backends.spark.masks import MASK, MASK_INDEX, spread
from sparkdq.backends.sql.spark import to_sql, type_sql
from sparkdq.plan.queries import Frequencies, Selection
from sparkdq.sql import DataType, Expr
from sparkdq.sql.expression import column
from sparkdq.sql.functions.keys import presentable

_WHOLE_PARTITION = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"


def _picks(
    flagged: DataFrame,
    selections: Sequence[Selection],
    shapes: Mapping[tuple[Expr, ...], int],
    carried: Mapping[str, str],
) -> DataFrame:
    """Each row once per selection that picks it. Constant arrays map bits to selections, to keep the code small."""
    rows, places = spread(flagged, [each.condition for each in selections], carried)
    by_mask: dict[int, list[str]] = {}
    for pick, (index, _) in enumerate(places):
        by_mask.setdefault(index, []).append(str(pick))
    candidates = ", ".join(f"array({', '.join(by_mask[index])})" for index in sorted(by_mask))
    bits = ", ".join(str(bit) for _, bit in places)
    own_shapes = ", ".join(str(shapes[each.values]) for each in selections)
    return (
        rows.selectExpr("*", f"explode(array({candidates})[{MASK_INDEX}]) AS _dq_pick")
        .filter(f"shiftright({MASK}, array({bits})[_dq_pick]) & 1 = 1")
        .selectExpr("*", f"array({own_shapes})[_dq_pick] AS _dq_shape")
    )


def _shareable(value: Expr) -> str:
    """The value's SQL without its collation, as texts of different collations cannot share a column."""
    return f"CAST({to_sql(value)} AS {type_sql(value.type)})" if value.type.holds("string") else to_sql(value)


def top_values(rows: DataFrame, selections: Sequence[Selection], limit: int) -> list[Frequencies]:
    """Each row is repeated once for every selection that picks it, so that one grouping serves them all.

    Selections share the grouping's columns by type, so that these stay few however many columns the checks read.
    Those that show the same values have one shape.
    """
    shapes = {values: shape for shape, values in enumerate(dict.fromkeys(each.values for each in selections))}
    slots: dict[tuple[DataType, int], dict[Expr, list[int]]] = {}
    places = []
    for values, shape in shapes.items():
        types = [value.type for value in values]
        places.append([(type, types[:position].count(type)) for position, type in enumerate(types)])
        for place, value in zip(places[-1], values, strict=True):
            slots.setdefault(place, {}).setdefault(value, []).append(shape)
    names = {place: f"_dq_slot_{index}" for index, place in enumerate(slots)}

    ranks: dict[tuple[int, str], list[int]] = {}
    for shape, own in enumerate(places):
        for position, place in enumerate(own):
            ranks.setdefault((position, names[place]), []).append(shape)
    ties = (
        f"IF(_dq_shape IN ({', '.join(map(str, own))}), {name}, NULL) NULLS LAST"
        for (_, name), own in sorted(ranks.items())
    )
    order = ", ".join(["_dq_count DESC", *ties])
    # A slot's values stand in an array, where a shape finds its own at once, however many others there are.
    arrays, shown = {}, []
    for place, name in names.items():
        arrays[f"{name}_values"] = f"array({', '.join(map(_shareable, slots[place]))})"
        indexes = {shape: index for index, own in enumerate(slots[place].values()) for shape in own}
        by_shape = ", ".join(str(indexes.get(shape, "NULL")) for shape in shapes.values())
        # In ANSI mode, `[NULL]` raises on an array whose elements cannot be NULL.
        shown.append(f"get({name}_values, array({by_shape})[_dq_shape]) AS {name}")
    top = (
        _picks(rows, selections, shapes, arrays)
        .selectExpr("_dq_pick", "_dq_shape", *shown)
        .groupBy("_dq_pick", "_dq_shape", *names.values())
        .agg(expr("count(1) AS _dq_count"))
        .selectExpr(
            "*",
            f"row_number() OVER (PARTITION BY _dq_pick ORDER BY {order}) AS _dq_rank",
            f"count(1) OVER (PARTITION BY _dq_pick ORDER BY {order} {_WHOLE_PARTITION}) AS _dq_distinct",
        )
        .filter(f"_dq_rank <= {limit}")
        .withColumns({name: expr(to_sql(presentable(column(name, type)))) for (type, _), name in names.items()})
    )
    found = [Frequencies([], 0) for _ in selections]
    for row in sorted((row.asDict(recursive=True) for row in top.collect()), key=lambda row: row["_dq_rank"]):
        index = row["_dq_pick"]
        held = [row[names[place]] for place in places[row["_dq_shape"]]]
        found[index] = Frequencies([*found[index].top, (held, row["_dq_count"])], row["_dq_distinct"])
    return found

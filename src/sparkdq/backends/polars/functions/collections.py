"""Arrays, maps, structs and lambdas."""

from __future__ import annotations

import polars as pl

from sparkdq.backends.polars.compiler import Call, translates
from sparkdq.sql import DataType, types


@translates("without_maps")
def _without_maps(call: Call, value: pl.Expr) -> pl.Expr:
    def convert(value: pl.Expr, type: DataType) -> pl.Expr:
        if not type.holds("map"):
            return value
        if type.kind == "array":
            return value.list.eval(convert(pl.element(), type.parts[0]))
        if type.kind == "map":
            return convert(value.map.entries(), types.array(types.entry_of(type))).list.sort()
        fields = (convert(value.struct[i], part).alias(type.names[i]) for i, part in enumerate(type.parts))
        return pl.when(value.is_not_null()).then(pl.struct(fields))

    return convert(value, call.arg_types[0])

"""Arrays, maps, structs and lambdas."""

from __future__ import annotations

from sparkdq.backends.spark.render import writes
from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.syntax.tokens import quote_name, quote_text


@writes("without_maps")
def _without_maps(node: Expr, value: str) -> str:
    def convert(text: str, type: DataType, depth: int) -> str:
        item = f"_dq_item_{depth}"
        if not type.holds("map"):
            return text
        if type.kind == "array":
            return f"transform({text}, {item} -> {convert(item, type.parts[0], depth + 1)})"
        if type.kind == "map":
            return f"sort_array({convert(f'map_entries({text})', types.array(types.entry_of(type)), depth)})"
        fields = (
            f"{quote_text(name)}, {convert(f'{text}.{quote_name(name)}', part, depth)}"
            for name, part in zip(type.names, type.parts, strict=True)
        )
        return f"IF({text} IS NULL, NULL, named_struct({', '.join(fields)}))"

    return convert(value, node.args[0].type, 0)

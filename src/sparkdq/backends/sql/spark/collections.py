"""Arrays, maps, structs and lambdas."""

from __future__ import annotations

from sparkdq.backends.sql.spark.dialect import empty_array, template, writes
from sparkdq.sql import DataType, Expr, types
from sparkdq.sql.syntax.tokens import quote_name, quote_text

template("variable", "{node.value}")
template("array_filter", "filter({}, {})")
template("first_true", "array_position({}, true)")
template("fold", "aggregate({}, {}, {})")
template("map_get", "try_element_at({}, {})")
template("array_reverse", "reverse({})")


@writes("lambda")
def _lambda(node: Expr, body: str) -> str:
    names = ", ".join(variable.value for variable in node.value)
    return f"({names}) -> {body}" if len(node.value) > 1 else f"{names} -> {body}"


@writes("exists")
def _exists(node: Expr, array: str, test: str) -> str:
    """A legacy setting makes `exists` take NULL for false. None changes `forall`."""
    names, _, body = test.partition(" -> ")
    return f"(NOT forall({array}, {names} -> NOT ({body})))"


@writes("array")
def _array(node: Expr, *items: str) -> str:
    return f"array({', '.join(items)})" if items else empty_array(*node.type.parts)


@writes("array_concat")
def _concat(node: Expr, *arrays: str) -> str:
    return f"concat({', '.join(arrays)})"


@writes("array_distinct", "array_union", "array_intersect", "array_except", "arrays_overlap")
def _as_sets(node: Expr, *arrays: str) -> str:
    (element,) = node.args[0].type.parts
    if element.is_floating:
        # Some versions tell -0.0 from 0.0 here. Adding zero makes them one.
        arrays = tuple(f"transform({array}, _dq_item -> _dq_item + CAST(0 AS {element}))" for array in arrays)
    return f"{node.op}({', '.join(arrays)})"


@writes("named_struct")
def _struct(node: Expr, *values: str) -> str:
    return f"named_struct({', '.join(map('{}, {}'.format, map(quote_text, node.type.names), values))})"


@writes("fields")
def _fields(node: Expr, structs: str) -> str:
    return f"{structs}.{quote_name(node.value)}"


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

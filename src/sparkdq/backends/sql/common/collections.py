"""Arrays. Each dialect writes the lambdas, and the functions that visit every element."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import COMMON, Compile
from sparkdq.backends.sql.common.operands import unless_null
from sparkdq.sql import Expr, logic, nested
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import cast
from sparkdq.sql.functions.collections import array_of
from sparkdq.sql.types import INT, STRING

COMMON.template("variable", "{node.value}")


@COMMON.composes("array")
def _array(compile: Compile, node: Expr) -> str:
    return f"CAST(ARRAY[{', '.join(map(compile, node.args))}] AS {compile.type(node.type)})"


@COMMON.composes("array_concat")
def _concat(compile: Compile, node: Expr) -> str:
    nullable = (array for array in node.args if array.op != "array")
    return unless_null(compile, f"({' || '.join(map(compile, node.args))})", *nullable)


@COMMON.composes("slice")
def _slice(compile: Compile, node: Expr) -> str:
    array, start, length = map(compile, node.args)
    size = compile(Expr("array_size", node.args[:1], INT))
    # A start beyond either end gives nothing.
    first = (
        f"CASE WHEN {start} NOT BETWEEN -{size} AND {size} THEN {size} + 1"
        f" WHEN {start} < 0 THEN {size} + 1 + {start} WHEN {start} <= {size} THEN {start} END"
    )
    return f"(({array})[({first}):({first} - 1 + {length})])"


@COMMON.composes("first_true")
def _first_true(compile: Compile, node: Expr) -> str:
    return unless_null(
        compile, f"CAST(coalesce(array_position({compile(node.args[0])}, true), 0) AS bigint)", *node.args
    )


@COMMON.composes("array_compact")
def _compact(compile: Compile, node: Expr) -> str:
    return compile(sql("filter(:array, item -> item IS NOT NULL)", array=node.args[0]))


@COMMON.composes("array_union")
def _union(compile: Compile, node: Expr) -> str:
    return compile(Expr("array_distinct", [Expr("array_concat", node.args, node.type)], node.type))


@COMMON.composes("arrays_overlap")
def _overlap(compile: Compile, node: Expr) -> str:
    overlap = sql(
        """CASE WHEN size(array_intersect(array_compact(:left), :right)) > 0 THEN true
        WHEN size(:left) = 0 AND :right IS NOT NULL OR size(:right) = 0 AND :left IS NOT NULL
            OR forall(concat(:left, :right), item -> item IS NOT NULL) THEN false END""",
        left=node.args[0],
        right=node.args[1],
    )
    return compile(overlap)


@COMMON.composes("array_min", "array_max")
def _extreme(compile: Compile, node: Expr) -> str:
    in_order = "sort_array(:array, false)" if node.op == "array_max" else "array_sort(:array)"
    return compile(sql(f"{in_order}[0]", array=node.args[0]))


@COMMON.casts(["array", "struct", "map"], ["string"])
def _as_text(compile: Compile, node: Expr) -> str:
    def written(part: Expr) -> Expr:
        return sql("coalesce(:text, 'null')", text=cast(part, STRING))

    def fields(struct: Expr, separator: str) -> Expr:
        parts = (written(nested.field(struct, name)) for name in struct.type.names)
        return sql("array_join(:parts, :separator)", parts=array_of(*parts), separator=separator)

    (value,) = node.args
    if value.type.kind == "struct":
        return compile(logic.when(logic.is_not_null(value), sql("concat('{', :it, '}')", it=fields(value, ", "))))
    if value.type.kind == "array":
        return compile(sql("concat('[', array_join(:it, ', '), ']')", it=nested.transform(value, written)))
    entries = nested.transform(nested.entries(value), lambda entry: fields(entry, " -> "))
    return compile(sql("concat('{', array_join(:it, ', '), '}')", it=entries))

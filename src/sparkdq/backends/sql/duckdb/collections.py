"""Arrays, lambdas, structs and maps."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import Compile, quoted
from sparkdq.backends.sql.common.operands import unless_null
from sparkdq.backends.sql.dialect import refuse
from sparkdq.backends.sql.duckdb.dialect import DUCKDB
from sparkdq.sql import Expr, logic, nested

DUCKDB.template("array_size", "CAST(len({}) AS integer)")
DUCKDB.template("get", "list_extract({0}, CASE WHEN {1} >= 0 THEN CAST({1} AS bigint) + 1 END)")
DUCKDB.template("try_element_at", "list_extract({}, {})")
DUCKDB.template("array_reverse", "list_reverse({})")
DUCKDB.template("transform", "list_transform({}, {})")
DUCKDB.template("array_filter", "list_filter({}, {})")
DUCKDB.template("flatten", "CASE WHEN list_count({0}) = len({0}) THEN flatten({0}) END")
DUCKDB.template("map_get", "map_extract_value({}, {})")
DUCKDB.template("sorted entries", "list_sort({}, 'ASC', 'NULLS FIRST')")
for _op in ("map_from_entries", "map_entries", "map_keys", "map_values"):
    DUCKDB.template(_op, _op + "({})")


def _with(name: str, value: str, body: str) -> str:
    """The body, in which a name stands for a value that is worked out once."""
    return f"list_extract(list_transform([{value}], lambda {name}: {body}), 1)"


@DUCKDB.composes("lambda")
def _lambda(compile: Compile, node: Expr) -> str:
    """DuckDB's index is a bigint that counts from 1."""
    item, *index = (variable.value for variable in node.value)
    body = compile(node.args[0])
    if index:
        return f"lambda {item}, _dq_place: {_with(index[0], 'CAST(_dq_place - 1 AS integer)', body)}"
    return f"lambda {item}: {body}"


@DUCKDB.writes("exists", "forall")
def _quantified(node: Expr, array: str, test: str) -> str:
    deciding, otherwise = ("true", "false") if node.op == "exists" else ("false", "true")
    verdict = (
        f"CASE WHEN list_contains(_dq_truths, {deciding}) THEN {deciding}"
        f" WHEN list_count(_dq_truths) = len(_dq_truths) THEN {otherwise} END"
    )
    return _with("_dq_truths", f"list_transform({array}, {test})", verdict)


@DUCKDB.composes("fold")
def _fold(compile: Compile, node: Expr) -> str:
    array, start, step = node.args
    total, item = (variable.value for variable in step.value)
    return f"list_reduce({compile(array)}, lambda {total}, {item}: {compile(step.args[0])}, {compile(start)})"


@DUCKDB.writes("array_contains")
def _contains(node: Expr, array: str, item: str) -> str:
    found = f"list_contains({array}, {item})"
    return f"CASE WHEN {found} THEN true WHEN list_count({array}) = len({array}) AND {item} IS NOT NULL THEN false END"


@DUCKDB.writes("array_sort", "sort_array")
def _sort(node: Expr, array: str, *_: str) -> str:
    if node.type.parts[0].parts:
        refuse(f"ordering values of the type {node.type.parts[0]}")
    if node.op == "array_sort":
        return f"list_sort({array}, 'ASC', 'NULLS LAST')"
    return f"list_sort({array}, " + ("'ASC', 'NULLS FIRST')" if node.args[1].value else "'DESC', 'NULLS LAST')")


@DUCKDB.writes("array_distinct")
def _distinct(node: Expr, array: str) -> str:
    """DuckDB's own set functions lose the order, and NULL."""
    is_first = "lambda _dq_item, _dq_place: list_position(_dq_array, _dq_item) = _dq_place"
    return _with("_dq_array", array, f"list_filter(_dq_array, {is_first})")


@DUCKDB.writes("array_intersect", "array_except")
def _compared(node: Expr, left: str, right: str) -> str:
    test = f"list_position(_dq_both[2], _dq_item) IS {'NOT ' if node.op == 'array_intersect' else ''}NULL"
    kept = f"CASE WHEN _dq_both[2] IS NOT NULL THEN list_filter(_dq_both[1], lambda _dq_item: {test}) END"
    return _distinct(node, _with("_dq_both", f"[{left}, {right}]", kept))


@DUCKDB.composes("array_join")
def _join(compile: Compile, node: Expr) -> str:
    array, separator, *for_null = node.args
    texts = compile(array)
    if for_null:
        texts = f"list_transform({texts}, lambda _dq_item: coalesce(_dq_item, {compile(for_null[0])}))"
    return unless_null(compile, f"concat_ws({compile(separator)}, {texts})", array, *for_null)


@DUCKDB.writes("named_struct")
def _struct(node: Expr, *values: str) -> str:
    return f"struct_pack({', '.join(map('{} := {}'.format, map(quoted, node.type.names), values))})"


@DUCKDB.writes("field")
def _field(node: Expr, struct: str) -> str:
    return f"struct_extract_at({struct}, {node.args[0].type.names.index(node.value) + 1})"


@DUCKDB.composes("fields")
def _fields(compile: Compile, node: Expr) -> str:
    return compile(nested.transform(node.args[0], lambda struct: nested.field(struct, node.value)))


@DUCKDB.composes("without_maps")
def _without_maps(compile: Compile, node: Expr) -> str:
    def convert(value: Expr) -> Expr:
        type = value.type
        if not type.holds("map"):
            return value
        if type.kind == "array":
            return nested.transform(value, convert)
        if type.kind == "map":
            entries = convert(nested.entries(value))
            return Expr("sorted entries", [entries], entries.type)
        fields = [convert(nested.field(value, name)) for name in type.names]
        return logic.when(logic.is_not_null(value), nested.struct_of(type.names, fields))

    return compile(convert(node.args[0]))

"""Arrays of one dimension that start at 1. A lambda is a subquery over the elements."""

from __future__ import annotations

from sparkdq.backends.sql.common.basics import in_order
from sparkdq.backends.sql.common.dialect import Compile
from sparkdq.backends.sql.common.operands import unless_null
from sparkdq.backends.sql.dialect import refuse
from sparkdq.backends.sql.postgresql.dialect import POSTGRESQL
from sparkdq.sql import Expr, nested
from sparkdq.sql.types import INT

POSTGRESQL.template("array_size", "cardinality({})")
POSTGRESQL.template("get", f"(({{}})[nullif({{}}, {INT.limits[1]}) + 1])")
POSTGRESQL.template("try_element_at", "(({0})[CASE WHEN {1} < 0 THEN cardinality({0}) + 1 + {1} ELSE {1} END])")


def require_row_values(node: Expr) -> None:
    """Written inside a subquery, an aggregate or a window would be taken over that subquery's rows."""
    if node.ops & {"aggregate", "window"}:
        refuse(f'"{node.op}" of an aggregate or a window')


def _elements(compile: Compile, node: Expr) -> str:
    """The rows of the node's first argument: each `_dq_item`, with its `_dq_place`."""
    require_row_values(node)
    return f"unnest({compile(node.args[0])}) WITH ORDINALITY AS _dq_items(_dq_item, _dq_place)"


def _bound(compile: Compile, node: Expr) -> str:
    """As `_elements`, with the variables of the node's lambda too."""
    values = zip(("_dq_item", "CAST(_dq_place - 1 AS integer)"), node.args[1].value, strict=False)
    variables = ", ".join(f"{value} AS {variable.value}" for value, variable in values)
    return f"(SELECT *, {variables} FROM {_elements(compile, node)}) AS _dq_bound"


def _body(compile: Compile, node: Expr) -> str:
    return compile(node.args[-1].args[0])


def _collected(compile: Compile, node: Expr, query: str) -> str:
    return unless_null(compile, f"ARRAY({query})", *(arg for arg in node.args if arg.op != "lambda"))


@POSTGRESQL.composes("transform")
def _transform(compile: Compile, node: Expr) -> str:
    return _collected(compile, node, f"SELECT {_body(compile, node)} FROM {_bound(compile, node)} ORDER BY _dq_place")


@POSTGRESQL.composes("array_filter")
def _filter(compile: Compile, node: Expr) -> str:
    kept = f"SELECT _dq_item FROM {_bound(compile, node)} WHERE {_body(compile, node)} ORDER BY _dq_place"
    return _collected(compile, node, kept)


@POSTGRESQL.composes("exists", "forall")
def _quantified(compile: Compile, node: Expr) -> str:
    truths = f"SELECT {_body(compile, node)} FROM {_bound(compile, node)}"
    return unless_null(compile, f"(true = {'ANY' if node.op == 'exists' else 'ALL'} (ARRAY({truths})))", node.args[0])


@POSTGRESQL.composes("fold")
def _fold(compile: Compile, node: Expr) -> str:
    require_row_values(node)
    array, start, step = node.args
    total, item = (variable.value for variable in step.value)
    type = compile.type(node.type)
    steps = (
        f"SELECT CAST({compile(start)} AS {type}), {compile(array)}, 0"
        f" UNION ALL SELECT CAST({_body(compile, node)} AS {type}), _dq_array, _dq_done + 1"
        f" FROM (SELECT *, _dq_array[_dq_done + 1] AS {item} FROM _dq_steps) AS _dq_bound"
        " WHERE _dq_done < cardinality(_dq_array)"
    )
    return (
        f"(WITH RECURSIVE _dq_steps({total}, _dq_array, _dq_done) AS ({steps})"
        f" SELECT {total} FROM _dq_steps WHERE _dq_done = cardinality(_dq_array))"
    )


@POSTGRESQL.composes("array_contains")
def _contains(compile: Compile, node: Expr) -> str:
    array, item = node.args
    # Without the cast, a subquery would be read as rows to search.
    return unless_null(compile, f"({compile(item)} = ANY (CAST({compile(array)} AS {compile.type(array.type)})))", item)


@POSTGRESQL.composes("array_reverse")
def _reverse(compile: Compile, node: Expr) -> str:
    return _collected(compile, node, f"SELECT _dq_item FROM {_elements(compile, node)} ORDER BY _dq_place DESC")


@POSTGRESQL.composes("array_sort", "sort_array")
def _sort(compile: Compile, node: Expr) -> str:
    order = "NULLS LAST" if node.op == "array_sort" else "NULLS FIRST" if node.args[1].value else "DESC NULLS LAST"
    key = in_order(compile, Expr("variable", (), node.type.parts[0], "_dq_item"))
    return _collected(compile, node, f"SELECT _dq_item FROM {_elements(compile, node)} ORDER BY {key} {order}")


@POSTGRESQL.composes("array_distinct", "array_intersect", "array_except")
def _as_set(compile: Compile, node: Expr) -> str:
    rows = _elements(compile, node)
    if node.op != "array_distinct":
        negation = "NOT " if node.op == "array_intersect" else ""
        rows += f" WHERE array_position({compile(node.args[1])}, _dq_item) IS {negation}NULL"
    return _collected(compile, node, f"SELECT _dq_item FROM {rows} GROUP BY _dq_item ORDER BY min(_dq_place)")


@POSTGRESQL.composes("array_join")
def _join(compile: Compile, node: Expr) -> str:
    return unless_null(compile, f"array_to_string({', '.join(map(compile, node.args))})", *node.args[1:])


@POSTGRESQL.composes("field")
def _field(compile: Compile, node: Expr) -> str:
    """PostgreSQL has no structs, but one that is built in place need not be."""
    (struct,) = node.args
    return compile(nested.field(struct, node.value)) if struct.op == "named_struct" else refuse("a field of a struct")


@POSTGRESQL.composes("either")
def _either(compile: Compile, node: Expr) -> str:
    subject, quick, thorough = node.args
    verdict = f"CASE WHEN {compile(quick)} THEN true ELSE {compile(thorough)} END"
    return verdict if subject.op == "named_struct" else unless_null(compile, verdict, subject)

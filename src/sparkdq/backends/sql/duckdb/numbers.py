"""Integers and floats, and the texts of numbers."""

from __future__ import annotations

from sparkdq.backends.sql.common.dialect import FLOATS, Compile
from sparkdq.backends.sql.common.pieces import let, wrapped, written
from sparkdq.backends.sql.dialect import refuse
from sparkdq.backends.sql.duckdb.dialect import DUCKDB
from sparkdq.sql import Expr, types
from sparkdq.sql.coercion import from_units

_EXACT_DOUBLE_DIGITS, _EXACT_POWERS_OF_TEN = 15, 22
_PADDING = 80

DUCKDB.template("^", "xor({}, {})")
DUCKDB.template("quotient", "({node.value[0]} // {node.value[1]})")
DUCKDB.template("wide integer", "CAST({node.value} AS hugeint)")
DUCKDB.template("plain", "CAST({} AS text)")


@DUCKDB.writes("let")
def _let(node: Expr, *values: str) -> str:
    fields = ", ".join(f"v{index} := {value}" for index, value in enumerate(values))
    name, body = node.value
    return f"list_transform([struct_pack({fields})], lambda {name}: {body})[1]"


@DUCKDB.composes("fit")
def _fit(compile: Compile, node: Expr) -> str:
    return f"TRY_CAST({node.value} AS {compile.type(node.type)})"


@DUCKDB.composes("shifted left")
def _shifted_left(compile: Compile, node: Expr) -> str:
    value, count = node.value
    return wrapped(compile, f"({value} * (CAST(1 AS hugeint) << {count}))", node.type)


@DUCKDB.casts(["decimal"], FLOATS)
def _decimal_as_floating(compile: Compile, node: Expr) -> str:
    """DuckDB's own cast is a division, which rounds twice unless both of its sides are exact doubles."""
    (value,), type = node.args, compile.type(node.type)

    def by_text(x: str) -> str:
        return f"CAST(CAST({x} AS text) AS {type})"

    if node.type == types.FLOAT or value.type.scale > _EXACT_POWERS_OF_TEN:
        return by_text(compile(value))
    if value.type.precision <= _EXACT_DOUBLE_DIGITS:
        return f"CAST({compile(value)} AS {type})"
    limit = compile(from_units(10**_EXACT_DOUBLE_DIGITS, value.type))
    return let(compile, lambda x: f"CASE WHEN abs({x}) < {limit} THEN CAST({x} AS {type}) ELSE {by_text(x)} END", value)


@DUCKDB.casts(["decimal"], ["string"])
def _decimal_as_text(compile: Compile, node: Expr) -> str:
    text = f"CAST({compile(node.args[0])} AS text)"
    return text if node.args[0].type.whole_digits else f"replace({text}, '.', '0.')"


@DUCKDB.casts(["float"], ["string"])
def _float_as_text(compile: Compile, node: Expr) -> str:
    """DuckDB writes some floats with more digits than they need."""
    refuse("a cast from float to string")


@DUCKDB.composes("read floating", "read plain decimal")
def _read(compile: Compile, node: Expr) -> str:
    return f"TRY_CAST({compile(node.args[0])} AS {compile.type(node.type)})"


@DUCKDB.composes("read decimal")
def _read_decimal(compile: Compile, node: Expr) -> str:
    """DuckDB drops digits before it applies an exponent, so the point is moved first."""

    def read(text: str) -> str:
        digits = f"ltrim(regexp_replace({text}, '[eE].*|[-+.]', '', 'g'), '0')"
        fraction = f"regexp_extract({text}, '[.]([0-9]*)', 1)"
        exponent = f"coalesce(TRY_CAST(regexp_extract({text}, '[eE](.*)', 1) AS double), 0)"
        whole_digits = f"least(greatest(length({digits}) - length({fraction}) + {exponent}, -40), 40)"
        padded = f"repeat('0', {_PADDING}) || {digits} || repeat('0', {_PADDING})"
        point = f"CAST({whole_digits} AS integer) + {_PADDING}"
        plain = f"regexp_extract({text}, '^-') || left({padded}, {point}) || '.' || substr({padded}, {point} + 1, 40)"
        return f"TRY_CAST({plain} AS {compile.type(node.type)})"

    return let(compile, read, *node.args)


@DUCKDB.composes("shortest decimal")
def _shortest_decimal(compile: Compile, node: Expr) -> str:
    def read(x: str) -> str:
        text = written(f"CAST({x} AS text)", types.STRING)
        plain, other = (compile(Expr(op, [text], node.type)) for op in ("read plain decimal", "read decimal"))
        return f"CASE WHEN {x} = 0 OR abs({x}) BETWEEN 1e-3 AND 1e15 THEN {plain} WHEN isfinite({x}) THEN {other} END"

    return let(compile, read, *node.args)


@DUCKDB.writes("scientific")
def _scientific(node: Expr, x: str) -> str:
    """DuckDB writes the same digits as Java, but has no exponent from 0.0001 up to 1e16."""
    text = f"CAST(abs({x}) AS text)"
    digits = f"trim(regexp_replace({text}, 'e.*|[.]', '', 'g'), '0')"
    exponent = (
        f"CASE WHEN contains({text}, 'e') THEN CAST(split_part({text}, 'e', 2) AS integer) "
        f"WHEN abs({x}) < 1 THEN -4 ELSE strpos({text}, '.') - 2 END"
    )
    rest = f"coalesce(nullif(substr({digits}, 2), ''), '0')"
    return f"(CASE WHEN {x} < 0 THEN '-' ELSE '' END || left({digits}, 1) || '.' || {rest} || 'E' || {exponent})"

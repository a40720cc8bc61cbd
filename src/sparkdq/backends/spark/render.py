"""Write expressions as Spark SQL that means the same on Spark 3.5 and 4, with ANSI mode on or off.

It needs no pyspark, so `explain` shows the same SQL on both engines.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable

from sparkdq.sql import DataType, Expr, regex, types
from sparkdq.sql.functions.arithmetic import ideal_size
from sparkdq.sql.functions.comparison import OPERATORS
from sparkdq.sql.syntax.tokens import quote_name, quote_text

FLAGS_PER_MASK = 50
ANY_FLAG = "_dq_any"
_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_SUFFIXES = {"tinyint": "Y", "smallint": "S", "int": "", "bigint": "L"}

Writer = Callable[..., str]
WRITERS: dict[str, Writer] = {}
"""By operation: a function of the node and its arguments' SQL. Any other is written as a call by its name."""


def render(node: Expr) -> str:
    args = [render(arg) for arg in node.args]
    op = node.value if node.op == "aggregate" else node.op
    return WRITERS[op](node, *args) if op in WRITERS else f"{op}({', '.join(args)})"


def writes(*ops: str) -> Callable[[Writer], Writer]:
    def register(writer: Writer) -> Writer:
        WRITERS.update(dict.fromkeys(ops, writer))
        return writer

    return register


def template(op: str, text: str) -> None:
    WRITERS[op] = lambda node, *args: text.format(*args, type=type_sql(node.type))


def type_sql(type: DataType) -> str:
    if type.kind == "struct":
        fields = (f"{quote_name(name)}:{type_sql(part)}" for name, part in zip(type.names, type.parts, strict=True))
        return f"struct<{','.join(fields)}>"
    if type.parts:
        return f"{type.kind}<{','.join(map(type_sql, type.parts))}>"
    # A session may make plain TIMESTAMP mean the type that has no zone.
    return "timestamp_ltz" if type == types.TIMESTAMP else str(type)


def mask_name(index: int) -> str:
    return f"_dq_mask_{index}"


template("not", "(NOT {})")
template("isnull", "({} IS NULL)")
template("parsed", "{}")
template("shift_time", "({} + {})")
template("sum", "try_sum({})")
template("/", "try_divide({}, {})")
template("%", "({} % {})")


@writes("column")
def _column(node: Expr) -> str:
    return quote_name(node.value)


@writes("field")
def _field(node: Expr, parent: str) -> str:
    return f"{parent}.{quote_name(node.value)}"


@writes("foreign")
def _foreign(node: Expr, *args: str) -> str:
    return "".join(piece + arg for piece, arg in zip(node.value, [*args, ""], strict=True))


@writes("literal")
def _literal(node: Expr) -> str:
    value, type = node.value, node.type
    if value is None:
        return "NULL" if type == types.VOID else f"CAST(NULL AS {type_sql(type)})"
    match type.kind:
        case "string":
            return quote_text(value)
        case "boolean":
            return str(value).lower()
        case "binary":
            return f"X'{value.hex()}'"
        case "date" | "timestamp_ntz":
            return f"{type.kind.upper()} '{value}'"
        case "timestamp":
            return f"timestamp_micros({(value - _EPOCH) // dt.timedelta(microseconds=1)}L)"
        case "year_month":
            return f"CAST(INTERVAL '{value}' MONTH AS {type})"
        case "day_time":
            seconds, micros = divmod(abs(value), 1_000_000)
            return f"CAST(INTERVAL '{'-' * (value < 0)}{seconds}.{micros:06}' SECOND AS {type})"
        case "decimal":
            return f"CAST({value:f}BD AS {type})"
        case "float" | "double":
            return f"CAST('{value!r}' AS {type})"
    return f"{value}{_SUFFIXES[type.kind]}"


@writes("cast")
def _cast(node: Expr, value: str) -> str:
    source, target = node.args[0].type, node.type
    if {source, target} == {types.TIMESTAMP, types.TIMESTAMP_NTZ}:
        # Spark's optimizer would move a bare cast to the other side of a comparison, which is wrong around a
        # change of daylight saving.
        return f"(CAST({value} AS {type_sql(target)}) + INTERVAL '0' SECOND)"
    certain = target == types.STRING or (source.is_number and target == types.DOUBLE)
    return f"{'CAST' if certain else 'try_cast'}({value} AS {type_sql(target)})"


@writes("and", "or", *OPERATORS)
def _infix(node: Expr, *args: str) -> str:
    return "(" + f" {node.op.upper()} ".join(args) + ")"


@writes("in")
def _in(node: Expr, value: str, *constants: str) -> str:
    return f"({value} IN ({', '.join(constants)}))"


@writes("rlike")
def _rlike(node: Expr, text: str, _: str) -> str:
    return f"({text} RLIKE {quote_text(regex.for_java(node.args[1].value))})"


@writes("case")
def _case(node: Expr, *parts: str) -> str:
    branches = " ".join(map("WHEN {} THEN {}".format, parts[:-1:2], parts[1::2]))
    return f"CASE {branches} ELSE {parts[-1]} END"


@writes("+", "-", "*")
def _arithmetic(node: Expr, left: str, right: str) -> str:
    fits = node.type.precision and ideal_size(node.op, *(arg.type for arg in node.args))[0] <= types.MAX_PRECISION
    if fits or node.type.is_floating:
        return f"({left} {node.op} {right})"
    return f"try_{ {'+': 'add', '-': 'subtract', '*': 'multiply'}[node.op] }({left}, {right})"


@writes("div")
def _div(node: Expr, left: str, right: str) -> str:
    if node.args[0].type.is_integer:
        return f"IF({right} = -1, try_subtract(0L, {left}), {left} DIV {right})"
    return f"IF(abs(CAST({left} AS double) / CAST({right} AS double)) < 9.223372036854775E18, {left} DIV {right}, NULL)"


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


@writes("flagged")
def _flagged(node: Expr) -> str:
    masks: dict[int, int] = {}
    for index in node.value:
        mask, bit = divmod(index, FLAGS_PER_MASK)
        masks[mask] = masks.get(mask, 0) | 1 << bit
    tests = " OR ".join(f"({mask_name(mask)} & {bits}L) != 0" for mask, bits in masks.items())
    return f"({ANY_FLAG} AND ({tests}))"

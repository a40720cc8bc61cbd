"""Track ambiguous dates inside a JSON file's nested values, so that SQL that extracts one can be refused."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from sparkdq.sql import logic, types
from sparkdq.sql.expression import Expr, null
from sparkdq.sql.functions.comparison import OPERATORS, asks_for_text
from sparkdq.sql.nested import element_variable
from sparkdq.sql.schema import AMBIGUOUS, Schema

Parts = Mapping[str, Callable[[Expr], Expr]]
"""A value's ambiguous parts, by their paths below it, such as `[*].day`. Each gives what a check gets for its text."""

_ITEMS, _VALUES = "[*]", ".*"
_ACCESSORS = ("[]", "get", "element_at", "try_element_at")
_ORDERINGS = {"array_min", "array_max", "sort_array", "array_sort", "least", "greatest", "min", "max", "between"}
_ORDERINGS |= OPERATORS.keys() - {"=", "!="}
_SEARCHES = ("array_contains", "array_position")


def column_parts(schema: Schema) -> dict[Expr, Parts]:
    """The ambiguous parts of the columns that have any."""
    columns = schema.columns.items() if schema.ambiguous_paths else ()
    return {
        value: parts
        for name, value in columns
        if value.type.parts and (parts := _below(schema.ambiguous_paths, name.lower()))
    }


def element_parts(array: Expr, known: Mapping[Expr, Parts]) -> Parts:
    return _below(parts_of(array, known), _ITEMS)


def with_ambiguity(tree: Expr, args: Sequence[Expr], value: Expr, known: Mapping[Expr, Parts]) -> Expr:
    """The bound `value` of a syntax tree's node, marked if it is an ambiguous date or depends on how one is read."""
    function = tree.value if tree.op == "call" else None
    if tree.op in ("name", "member") or function in _ACCESSORS:
        read = parts_of(value, known).get("")
        return read(value) if read else value
    nested = (arg for arg in args if arg.type.parts)
    if not (reads := [read for arg in nested for read in parts_of(arg, known).values()]):
        return value
    date = reads[0](null(types.STRING))
    is_cast = tree.op in ("cast", "try_cast") and tree.type.holds("date", "timestamp", "timestamp_ntz")
    is_sought = function in _SEARCHES and args[1].is_literal and not asks_for_text(date, args[1])
    if is_cast or is_sought or function in _ORDERINGS:
        return Expr(AMBIGUOUS, [value], value.type, logic.typed(date).value)
    return value


def parts_of(value: Expr, known: Mapping[Expr, Parts]) -> Parts:
    """The ambiguous parts of a value. `known` has those of columns and of lambdas' variables."""
    if value in known:
        return known[value]
    match value.op:
        case "field":
            return _below(parts_of(value.args[0], known), f".{value.value.lower()}")
        case "fields":
            return _inside(_ITEMS, _below(element_parts(value.args[0], known), f".{value.value.lower()}"))
        case "get" | "try_element_at" | "flatten":
            return element_parts(value.args[0], known)
        case "map_get":
            return _below(parts_of(value.args[0], known), _VALUES)
        case "map_values":
            return _inside(_ITEMS, _below(parts_of(value.args[0], known), _VALUES))
        case "array":
            return _inside(_ITEMS, _merged(parts_of(each, known) for each in value.args))
        case "named_struct":
            fields = zip(value.type.names, value.args, strict=True)
            return _merged(_inside(f".{name.lower()}", parts_of(each, known)) for name, each in fields)
        case "transform":
            array, function = value.args
            in_body = {**known, element_variable(function): element_parts(array, known)}
            return _inside(_ITEMS, parts_of(function.args[0], in_body))
    # A filter, a slice, a CASE and the like give their operands' own parts.
    return _merged(parts_of(each, known) for each in value.args if each.type.parts and each.type == value.type)


def _below(parts: Parts, step: str) -> Parts:
    return {path.removeprefix(step): read for path, read in parts.items() if path.startswith(step)}


def _inside(step: str, parts: Parts) -> Parts:
    return {step + path: read for path, read in parts.items()}


def _merged(several: Iterable[Parts]) -> Parts:
    return {path: read for parts in several for path, read in parts.items()}

"""Arrays, maps and structs."""

from __future__ import annotations

from functools import partial

from sparkdq.sql import logic, nested, types
from sparkdq.sql.binder import sql
from sparkdq.sql.coercion import cast, coerce, common_type, unify
from sparkdq.sql.errors import TypeMismatchError
from sparkdq.sql.expression import TRUE, Expr, literal, null
from sparkdq.sql.functions.comparison import compare
from sparkdq.sql.functions.conditional import nullif
from sparkdq.sql.functions.lambdas import as_array
from sparkdq.sql.registry import constant, function
from sparkdq.sql.schema import member
from sparkdq.sql.types import BIGINT, BOOLEAN, INT, STRING, VOID, DataType

# Spark adds a slice's length to its start, which must not overflow.
_LONGEST_SLICE = 2**30


@function("array")
def array_of(*items: Expr) -> Expr:
    values = unify(items)
    return Expr("array", values, types.array(values[0].type if values else VOID))


@function("size", "cardinality")
def _size(value: Expr) -> Expr:
    return _array_size(_map_keys(value) if value.type.kind == "map" else value)


@function("array_size")
def _array_size(array: Expr) -> Expr:
    return Expr("array_size", [as_array(array)], INT)


def _whole(number: Expr) -> Expr:
    if not (number.type.is_integer or number.type == VOID):
        raise TypeMismatchError("an integer is needed.")
    return cast(number, INT)


def _position(number: Expr) -> Expr:
    """A position that counts from 1, or from -1 at the end. Spark raises on 0, even in `try_element_at`."""
    number = _whole(number)
    if number.is_literal:
        return number if number.value else null(INT)
    return nullif(number, literal(0))


@function("[]")
def _subscript(value: Expr, key: Expr) -> Expr:
    if value.type.kind == "map":
        return _element_at(value, key)
    if key.type == STRING and key.is_literal and not key.is_null and (field := member(value, key.value)) is not None:
        return field
    return _get(value, key)


@function("get")
def _get(array: Expr, index: Expr) -> Expr:
    array = as_array(array)
    return Expr("get", [array, _whole(index)], *array.type.parts)


@function("element_at", "try_element_at")
def _element_at(value: Expr, key: Expr) -> Expr:
    if value.type.kind == "map":
        return Expr("map_get", [value, _key_of(value, key)], value.type.parts[1])
    array = as_array(value)
    # Given the least integer, Spark 3.5 reads outside the array, which can bring its JVM down.
    position = logic.when(compare(">", _whole(key), literal(INT.limits[0])), _position(key))
    return Expr("try_element_at", [array, position], *array.type.parts)


@function("slice")
def _slice(array: Expr, start: Expr, length: Expr) -> Expr:
    array, length = as_array(array), _whole(length)
    longest = literal(_LONGEST_SLICE)
    length = logic.when(compare(">", length, longest), longest, logic.when(compare(">=", length, literal(0)), length))
    return Expr("slice", [array, _position(start), length], array.type)


def _comparable(one: DataType, two: DataType = VOID) -> DataType:
    """The type in which elements are compared. Unlike `=`, these functions never read text as another type."""
    if STRING in (one, two) and not {one, two} <= {STRING, VOID}:
        raise TypeMismatchError("text cannot be mixed with other types.")
    common = common_type(one, two)
    if common.holds("map", "other", "void"):
        raise TypeMismatchError(f"elements of the type {common} cannot be compared.")
    return common


def _searched(array: Expr, item: Expr) -> tuple[Expr, Expr]:
    array = as_array(array)
    # In a text file, a code may look like a number and still be sought among texts.
    item = logic.original(item) if array.type.parts[0] == STRING else item
    common = _comparable(array.type.parts[0], item.type)
    return cast(array, types.array(common)), cast(item, common)


@function("array_contains")
def _array_contains(array: Expr, item: Expr) -> Expr:
    array, item = _searched(array, item)
    if item.type.parts:
        return logic.when(logic.is_not_null(item), nested.exists(array, lambda each: compare("=", each, item)))
    return Expr("array_contains", [array, item], BOOLEAN)


@function("array_position")
def _array_position(array: Expr, item: Expr) -> Expr:
    array, item = _searched(array, item)
    matches = nested.transform(array, lambda each: compare("=", each, item))
    return logic.when(logic.is_not_null(item), Expr("first_true", [matches], BIGINT))


def _extreme(op: str, array: Expr) -> Expr:
    return Expr(op, [array], _comparable(*as_array(array).type.parts))


for _op in ("array_min", "array_max"):
    function(_op)(partial(_extreme, _op))


@function("sort_array")
def _sort_array(array: Expr, ascending: Expr = TRUE) -> Expr:
    if constant(ascending, "the direction").type != BOOLEAN or ascending.is_null:
        raise TypeMismatchError("the direction must be true or false.")
    return Expr("sort_array", [array, ascending], types.array(_comparable(*as_array(array).type.parts)))


@function("array_sort")
def _array_sort(array: Expr) -> Expr:
    return Expr("array_sort", [array], types.array(_comparable(*as_array(array).type.parts)))


def _as_sets(*arrays: Expr) -> list[Expr]:
    common = types.array(_comparable(*(as_array(array).type.parts[0] for array in arrays)))
    return [cast(array, common) for array in arrays]


@function("array_distinct")
def _array_distinct(array: Expr) -> Expr:
    return Expr("array_distinct", _as_sets(array), array.type)


def _combine(op: str, left: Expr, right: Expr) -> Expr:
    sets = _as_sets(left, right)
    return Expr(op, sets, BOOLEAN if op == "arrays_overlap" else sets[0].type)


for _op in ("array_intersect", "array_except", "array_union", "arrays_overlap"):
    function(_op)(partial(_combine, _op))


@function("array_compact")
def _array_compact(array: Expr) -> Expr:
    array = as_array(array)
    return Expr("array_compact", [array], array.type)


@function("array_join")
def _array_join(array: Expr, separator: Expr, for_null: Expr | None = None) -> Expr:
    if as_array(array).type.parts[0].parts:
        raise TypeMismatchError("an array of text is needed.")
    texts = [coerce(text, STRING) for text in (separator, for_null) if text is not None]
    return Expr("array_join", [cast(array, types.array(STRING)), *texts], STRING)


@function("flatten")
def _flatten(arrays: Expr) -> Expr:
    (inner,) = as_array(arrays).type.parts
    if inner.kind != "array":
        raise TypeMismatchError("an array of arrays is needed.")
    return Expr("flatten", [arrays], inner)


@function("map")
def _map(*parts: Expr) -> Expr:
    if not parts or len(parts) % 2:
        raise TypeMismatchError("pairs of a key and a value are needed.")
    keys, values = unify(parts[::2]), unify(parts[1::2])
    type = types.map_of(_key_type(keys[0].type), values[0].type)
    entries = array_of(*(nested.struct_of(("key", "value"), pair) for pair in zip(keys, values, strict=True)))
    # Spark raises on a key that is NULL or repeated.
    if all(key.is_literal for key in keys):
        is_valid = literal(len({key.value for key in keys} - {None}) == len(keys))
    else:
        is_valid = sql("size(array_distinct(array_compact(:keys))) = :count", keys=array_of(*keys), count=len(keys))
    return Expr("map_from_entries", [logic.when(is_valid, entries)], type)


def _key_type(type: DataType) -> DataType:
    if type.parts or type.is_floating or type.kind in ("void", "other"):
        raise TypeMismatchError(f"keys of the type {type} are not supported.")
    return type


def _map_parts(value: Expr) -> tuple[DataType, ...]:
    if value.type.kind != "map":
        raise TypeMismatchError("a map is needed.")
    return value.type.parts


def _key_of(value: Expr, key: Expr) -> Expr:
    wanted = _key_type(_map_parts(value)[0])
    key = logic.original(key) if wanted == STRING else key
    if key.type not in (wanted, VOID) and not (key.type.is_integer and wanted.is_integer):
        raise TypeMismatchError(f"a key of the type {wanted} is needed.")
    return cast(key, wanted)


@function("map_keys")
def _map_keys(value: Expr) -> Expr:
    return Expr("map_keys", [value], types.array(_map_parts(value)[0]))


@function("map_values")
def _map_values(value: Expr) -> Expr:
    return Expr("map_values", [value], types.array(_map_parts(value)[1]))


@function("map_contains_key")
def _map_contains_key(value: Expr, key: Expr) -> Expr:
    return _array_contains(_map_keys(value), key)


@function("struct")
def _struct(first: Expr, *others: Expr) -> Expr:
    """Fields are named by position. The binder renames those that are written as names."""
    return nested.struct_of([f"col{index + 1}" for index in range(1 + len(others))], [first, *others])


@function("named_struct")
def _named_struct(*parts: Expr) -> Expr:
    names = [constant(name, "a field's name").value for name in parts[::2]]
    if not parts or len(parts) % 2 or not all(isinstance(name, str) for name in names):
        raise TypeMismatchError("pairs of a name and a value are needed.")
    if len({name.lower() for name in names}) < len(names):
        raise TypeMismatchError("the names of the fields must differ.")
    return nested.struct_of(names, parts[1::2])

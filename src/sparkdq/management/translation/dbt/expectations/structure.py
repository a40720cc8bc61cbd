"""Tests of which columns there are, and of which types."""

from __future__ import annotations

import re

from sparkdq.management.translation.dbt.expectations.arguments import listed, subject
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, one_row
from sparkdq.management.translation.entries import check
from sparkdq.management.translation.model import UntranslatableError

_TYPES = {
    ("boolean", "boolean"): "bool, boolean",
    ("tinyint", "integer"): "tinyint",
    ("smallint", "integer"): "int2, smallint",
    ("int", "integer"): "int, int4, integer",
    ("bigint", "integer"): "bigint, int64, int8, long",
    ("decimal", "decimal"): "bignumeric, decimal, numeric",
    ("float", "float"): "float4, real",
    ("double", "float"): "double, double precision, float64, float8",
    ("string", "string"): "char, character, character varying, nvarchar, string, text, varchar",
    ("binary", "binary"): "binary, blob, bytea, bytes, varbinary",
    ("date", "date"): "date",
    ("timestamp", "timestamp"): "timestamp with time zone, timestamp_ltz, timestamp_tz, timestamptz",
    ("timestamp_ntz", "timestamp"): "datetime, datetime2, timestamp without time zone, timestamp_ntz",
    ("array", "array"): "array",
    (None, "float"): "float",
    (None, "timestamp"): "timestamp",
    (None, "integer decimal"): "number",
}
"""The warehouses' names for each of our types and its kinds. None is for a name that stands for several types."""


def _type_and_kinds(written: str, dialect: str | None) -> tuple[str | None, str]:
    if digits := re.fullmatch(r"(?:decimal|numeric)(\(\d+,\d+\))", written.lower().replace(" ", "")):
        return f"decimal{digits[1]}", "decimal"
    name = " ".join(re.sub(r"\(.*\)", " ", written.lower()).split())
    for (type, kinds), names in _TYPES.items():
        if name in names.split(", "):
            return "bigint" if (type, dialect) == ("int", "bigquery") else type, kinds
    raise UntranslatableError(f'the type "{written}" has no equal among ours')


def _of_types(test: GenericTest, names: list[object]) -> Translation:
    """One type is compared exactly, and several by their kinds. A text file has no widths or zones to compare."""
    found = [_type_and_kinds(str(name), test.dialect) for name in names]
    types, kinds = {type for type, _ in found}, sorted({kind for _, kinds in found for kind in kinds.split()})
    exact = types.pop() if len(types) == 1 else None
    if exact and kinds[0] not in ("integer", "decimal", "float", "timestamp"):
        return one_row(check("schema-check", expected_schema={_name(test): exact}, strict=False))
    return one_row(check("column-type-check", column=_name(test), kinds=kinds, stated_type=exact))


def _name(test: GenericTest) -> str:
    """The package compares names as text, so one with a space needs no quotes."""
    return test.column if test.has_plain_column else subject(test)


def _in_any_case(test: GenericTest) -> None:
    if test.get("transform", "upper") not in ("upper", "lower"):
        raise UntranslatableError('"transform" must be upper or lower')


def _names(test: GenericTest) -> list[str]:
    _in_any_case(test)
    return [str(each) for each in listed(test, "column_list")]


def _exists(test: GenericTest) -> Translation:
    _in_any_case(test)
    if place := test.number("column_index", 0):
        return one_row(check("columns-check", positions={_name(test): max(place - 1, 0)}))
    return one_row(check("column-presence-check", required_columns=[_name(test)]))


def _lacks(test: GenericTest) -> Translation:
    if any("*" in name for name in _names(test)):
        raise UntranslatableError("a name with * would stand for other columns too")
    return Translation([check("columns-check", forbidden=_names(test))])


def _count(least: int, most: int) -> Translation:
    """To the package, 0 is no bound."""
    return one_row(check("columns-check", min_count=least or None, max_count=most or None))


TESTS: dict[str, Translator] = {
    "expect_column_values_to_be_of_type": lambda test: _of_types(test, [test.get("column_type")]),
    "expect_column_values_to_be_in_type_list": lambda test: _of_types(test, listed(test, "column_type_list")),
    "expect_column_to_exist": _exists,
    "expect_table_columns_to_contain_set": lambda test: Translation(
        [check("column-presence-check", required_columns=_names(test))]
    ),
    "expect_table_columns_to_not_contain_set": _lacks,
    "expect_table_columns_to_match_set": lambda test: Translation(
        [check("columns-check", exactly=list(dict.fromkeys(_names(test))))]
    ),
    "expect_table_columns_to_match_ordered_list": lambda test: Translation(
        [check("columns-check", exactly=_names(test), ordered=True)]
    ),
    "expect_table_column_count_to_equal": lambda test: _count(test.number("value"), test.number("value")),
    "expect_table_column_count_to_be_between": lambda test: _count(
        test.number("min_value", 0), test.number("max_value", 0)
    ),
}

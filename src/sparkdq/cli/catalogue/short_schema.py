"""The JSON Schema of a suite's short form, made from the schemas of the checks that it expands to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sparkdq.management.short_form import OPTIONS, WORDS

Schema = dict[str, Any]


def short_sections(checks: Mapping[str, Mapping[str, Schema]], variable: Schema) -> Schema:
    """The sections `columns`, `rows` and `unique`. `checks` has each long check's parameters."""

    def rule(description: str, *forms: Schema) -> Schema:
        return {"description": description, "anyOf": [*forms, variable]}

    def parameters(check: str) -> Schema:
        return {"type": "object", "properties": checks[check], "additionalProperties": False}

    def switch(description: str, check: str, *others: Schema) -> Schema:
        return rule(description, {"type": "boolean"}, parameters(check), *others)

    def one_or_more(rules: Schema) -> Schema:
        options = {key: checks["null-check"][key] for key in OPTIONS if key in checks["null-check"]}
        words = [{"const": name, "description": rules[name]["description"]} for name in WORDS if name in rules]
        forms = [*words, {"type": "object", "properties": rules | options, "additionalProperties": False}]
        return {"anyOf": [*forms, {"type": "array", "minItems": 1, "items": {"anyOf": forms}}]}

    bound, values, text = {"type": ["number", "string"]}, {"type": "array", "minItems": 1}, {"type": "string"}
    count = {"anyOf": [{"type": "integer"}, variable]}
    ends = {"type": "object", "properties": {"min": count, "max": count}, "additionalProperties": False}
    of_a_column = {
        "required": switch("No value is NULL.", "null-check"),
        "not-blank": switch("No value is NULL, empty or white space.", "not-blank-check"),
        "unique": switch("No two rows share a value.", "unique-check"),
        "min": rule("The least value that passes.", bound),
        "max": rule("The greatest value that passes.", bound),
        "above": rule("Values are above this.", bound),
        "below": rule("Values are below this.", bound),
        "in": rule("Values are in this list.", values),
        "not-in": rule("Values are not in this list.", values),
        "matches": rule("Values fit this Java regular expression as a whole.", bound),
        "length": rule("Values have so many characters.", {"type": "integer"}, ends),
        "format": rule("Values have this format.", checks["format-check"]["format"], parameters("format-check")),
        "type": rule("Values can be read as this type.", text, parameters("type-check")),
        "references": rule("Values are found in `dataset.column`.", text | {"pattern": r".\.."}),
        "not-in-future": switch("No time is later than now.", "not-in-future-check"),
        "finite": switch("No number is NaN or infinite.", "finite-check"),
        "fresh": rule("The newest value is no older than this, such as `6 hours`.", text),
        "filled": rule("This share of the rows is not NULL, such as `95%`.", text | {"pattern": r"%\s*$"}),
        "drift": switch("Values are distributed as in earlier runs, or in this reference.", "drift-check", text),
    }
    of_rows = {
        "min": rule("The fewest rows that pass.", {"type": "integer"}),
        "max": rule("The most rows that pass.", {"type": "integer"}),
        "anomaly": switch("The number of rows fits earlier runs.", "anomaly-check"),
    }
    key = {"anyOf": [{"type": "array", "minItems": 1}, parameters("unique-check")]}
    columns = {"type": "object", "additionalProperties": one_or_more(of_a_column)}
    return {
        "columns": {"description": "Each column's rules. A name may have `*`.", "anyOf": [columns]},
        "rows": {"description": "Rules on the number of rows.", **one_or_more(of_rows)},
        "unique": {"description": "Keys of several columns.", "anyOf": [{"type": "array", "items": key}]},
    }

"""The JSON Schema of a suite file. It is in draft 7, which every editor reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from sparkdq.cli.catalogue.entries import Entry, entries
from sparkdq.cli.catalogue.short_schema import short_sections
from sparkdq.management import Settings
from sparkdq.management.short_form import SECTIONS

Schema = dict[str, Any]

_DEFINITIONS = "#/definitions/"
_VARIABLE = {"$ref": f"{_DEFINITIONS}variable"}
_SQL_LINE = {"type": "string", "not": {"pattern": "^[a-z-]+-check$"}, "description": "SQL. A row fails if it is false."}
_NOTES = ("description", "default")


class _Generator(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def decimal_schema(self, schema: Any) -> Schema:
        digits = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
        return {"anyOf": [{"type": "number"}, {"type": "string", "pattern": digits}]}

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        """Accept any value for a plugin's parameter whose type JSON Schema cannot describe."""
        return {}


def suite_schema() -> Schema:
    checks = [entry for group in entries().values() for entry in group]
    classes: list[type[BaseModel]] = [Settings, *(entry.config for entry in checks)]
    references, generated = models_json_schema(
        [(model, "validation") for model in classes],
        ref_template=_DEFINITIONS + "{model}",
        schema_generator=_Generator,
    )
    names = {model: reference["$ref"].removeprefix(_DEFINITIONS) for (model, _), reference in references.items()}
    models = {name: _as_typed(model) for name, model in generated["$defs"].items()}
    by_name = {entry.name: models[names[entry.config]]["properties"] for entry in checks}
    query = {
        "type": "object",
        "required": ["query"],
        "properties": by_name["query-check"],
        "additionalProperties": False,
    }
    items = {"anyOf": [_SQL_LINE, {"$ref": f"{_DEFINITIONS}check"}, query]}
    check_list = {"type": "array", "minItems": 1, "items": items}
    short = short_sections(by_name, _VARIABLE)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "sparkdq suite",
        "description": "A list of checks, or a mapping with rules under `columns`, `rows`, `unique` and `checks`.",
        "anyOf": [check_list, _mapping_form(models[names[Settings]], check_list, short)],
        "definitions": {
            "variable": {"type": "string", "pattern": r"^\$\{[^{}]*\}$"},
            "check": {
                "type": "object",
                "required": ["check"],
                "properties": {
                    "check": {
                        "description": "The kind of check.",
                        "anyOf": [*({"const": each.name, "description": each.summary} for each in checks), _VARIABLE],
                    }
                },
                "allOf": [_branch(entry, models[names[entry.config]]) for entry in checks],
            },
            **{name: model for name, model in models.items() if name not in names.values()},
        },
    }


def _mapping_form(settings: Schema, check_list: Schema, short: Schema) -> Schema:
    variables = {"description": "Names and their defaults, for `${name}`.", "anyOf": [{"type": "object"}]}
    # A section whose lines are all commented out is null.
    sections = {
        key: section | {"anyOf": _distinct([*section["anyOf"], {"type": "null"}])}
        for key, section in (short | settings["properties"] | {"variables": variables}).items()
    }
    return {
        "type": "object",
        "anyOf": [{"required": [name]} for name in SECTIONS],
        "properties": {
            "checks": check_list | {"description": "Lines of SQL, and checks in the long form."},
            **sections,
        },
        "additionalProperties": False,
    }


def _branch(entry: Entry, model: Schema) -> Schema:
    """One check's schema under an `if` on its name, so that an editor offers and validates only its keys."""
    kind = {"check": {"const": entry.name}}
    model = model | {"required": [key for key in model["required"] if key != "check-id"]}
    return {
        "if": {"required": ["check"], "properties": kind},
        "then": model
        | {"title": entry.name, "description": "\n\n".join(entry.paragraphs), "properties": kind | model["properties"]},
    }


def _as_typed(schema: Schema) -> Schema:
    """The schema, with each value inside it as a suite may spell it."""
    schema = dict(schema)
    if "prefixItems" in schema:
        schema["items"] = [_value(item) for item in schema.pop("prefixItems")]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _value(schema[key])
    if "properties" in schema:
        schema["properties"] = {key: _value(value) for key, value in schema["properties"].items()}
    if schema.get("type") == "string" and "enum" in schema:
        words = "|".join("".join(map(_in_any_case, word)) for word in schema["enum"])
        return {"anyOf": [{"enum": schema["enum"]}, {"type": "string", "pattern": f"^({words})$"}]}
    # `columns: [2024]` names a column.
    return {"type": ["string", "number"]} if schema == {"type": "string"} else schema


def _value(schema: Schema) -> Schema:
    notes = {key: schema[key] for key in _NOTES if schema.get(key) not in (None, [], {})}
    forms = [form for choice in _choices(schema) for form in _choices(_as_typed(choice))]
    return notes if {} in forms else notes | {"anyOf": _distinct([*forms, _VARIABLE])}


def _choices(schema: Schema) -> Iterator[Schema]:
    if "anyOf" in schema:
        for choice in schema["anyOf"]:
            yield from _choices(choice)
    else:
        yield {key: value for key, value in schema.items() if key not in _NOTES}


def _distinct(schemas: list[Schema]) -> list[Schema]:
    return [schema for index, schema in enumerate(schemas) if schema not in schemas[:index]]


def _in_any_case(character: str) -> str:
    """A pattern for the character in either case, as JSON Schema's patterns have no flags."""
    if character.isascii() and character.isalpha():
        return f"[{character.lower()}{character.upper()}]"
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", character)

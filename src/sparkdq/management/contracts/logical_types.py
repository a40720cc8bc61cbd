"""A property's `logicalType` and `logicalTypeOptions`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from sparkdq import checks
from sparkdq.backends.zones import iana_zone
from sparkdq.core import BaseCheck
from sparkdq.exceptions import did_you_mean
from sparkdq.management.contracts import times, values, vectors
from sparkdq.management.contracts.elements import Element
from sparkdq.management.contracts.patterns import TEXT_FORMATS, java_pattern
from sparkdq.management.contracts.rules import Rules, count, flag, get, items, label, number, refuse, text
from sparkdq.management.nodes import Node
from sparkdq.sql import date_patterns, literal
from sparkdq.sql.syntax.literals import read_time

_BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
_BINARY_TYPE = re.compile(r"(?i)binary|blob|byte_array|\b(?:bytea|bytes|varbyte|raw|image)\b")
_OPTIONS = {
    "string": ["minLength", "maxLength", "pattern", "format"],
    "integer": [*_BOUNDS, "multipleOf", "format"],
    "number": [*_BOUNDS, "multipleOf", "format"],
    "boolean": [],
    "date": [*_BOUNDS, "format"],
    "timestamp": [*_BOUNDS, "format", "timezone", "defaultTimezone"],
    "time": [*_BOUNDS, "format", "timezone", "defaultTimezone"],
    "array": ["minItems", "maxItems", "uniqueItems"],
    "object": ["minProperties", "maxProperties", "required"],
    "map": [],
    "vector": ["dimensions", "elementType", "normalized", "distanceMetric", "embeddingModel", "embeddingModelVersion"],
}
_TIMES = ("date", "timestamp", "time")


def add_type_rules(rules: Rules, element: Element, version: str) -> None:
    options = get(element.node, "logicalTypeOptions") or Node({})
    if not isinstance(options.value, dict):
        rules.mistakes.add(options.line, '"logicalTypeOptions" must be a mapping.')
        return
    typed = _Typed(element, label(element.node, "logicalType") or "", options, version.startswith("v3.0"))
    # A time's format says how to read it, so that rule is its type's too.
    if (node := get(element.node, "logicalType")) and not (typed.type in _TIMES and get(options, "format")):
        rules.add(f"{element.prefix}logicalType", node, typed.of_type)
    for key, node in options.value.items():
        # `required` is also a key of the property itself.
        rules.add(element.prefix + ("requiredProperties" if key == "required" else key), node, typed.option, key, node)


@dataclass
class _Typed:
    element: Element
    type: str
    options: Node
    is_v3_0: bool

    @property
    def _time_type(self) -> str:
        if self.type != "date" or not self.is_v3_0:
            return self.type
        # v3.0 has one type for all three.
        return "time" if (label(self.element.node, "physicalType") or "").lower() == "time" else "timestamp"

    @property
    def _is_binary(self) -> bool:
        """Whether the property holds bytes. The standard has no logical type for them: `byte` is Base64 text."""
        physical = label(self.element.node, "physicalType") or ""
        return label(self.options, "format") == "binary" or bool(_BINARY_TYPE.search(physical))

    @property
    def _time_format(self) -> str | None:
        if (node := get(self.options, "format")) is None:
            return None
        date_patterns.for_reading(times.spark_pattern(text(node)))
        return text(node)

    @property
    def _element_type(self) -> str:
        name = label(self.options, "elementType") or "float32"
        if name not in vectors.ELEMENT_TYPES:
            refuse(f'unknown elementType "{name}".{did_you_mean(name, vectors.ELEMENT_TYPES)}')
        return name

    def of_type(self, check_id: str) -> BaseCheck:
        path = self.element.path
        if self.type not in _OPTIONS:
            refuse(f'unknown logicalType "{self.type}".{did_you_mean(self.type, _OPTIONS)}')
        if self.type in _TIMES:
            return times.TimeTypeCheck(check_id=check_id, column=path, type=self._time_type, format=self._time_format)
        if self.type == "vector":
            return vectors.VectorCheck(check_id=check_id, column=path)
        if self.type in ("integer", "boolean"):
            whole = "decimal(38,0)" if label(self.options, "format") in ("u64", "i128", "u128") else "bigint"
            return checks.TypeCheck(
                check_id=check_id, columns=[path], type=whole if self.type == "integer" else "boolean"
            )
        type = values.STRING_OR_BYTES if self.type == "string" and self._is_binary else self.type
        return values.LogicalTypeCheck(check_id=check_id, column=path, type=type)

    def option(self, check_id: str, key: str, node: Node) -> BaseCheck | None:
        path = self.element.path
        if self.type not in _OPTIONS:
            refuse('an option needs a known "logicalType".')
        if key not in _OPTIONS[self.type]:
            refuse(f'the type {self.type} has no option "{key}".{did_you_mean(key, _OPTIONS[self.type])}')
        match key:
            case "format":
                return self.of_type(check_id) if self.type in _TIMES else self._format(check_id, text(node))
            case "minLength" if count(node):
                return checks.StringMinLengthCheck(check_id=check_id, column=path, min_length=count(node))
            case "maxLength" if count(node):
                return checks.StringMaxLengthCheck(check_id=check_id, column=path, max_length=count(node))
            case "maxLength":
                return checks.RegexMatchCheck(check_id=check_id, column=path, pattern=r"\A\z")
            case "pattern":
                return checks.RegexMatchCheck(check_id=check_id, column=path, pattern=java_pattern(text(node)))
            case "multipleOf":
                if number(node) <= 0 or not literal(number(node)).type.is_exact:
                    refuse("a number above 0, of up to 38 digits, is needed.")
                return values.MultipleOfCheck(check_id=check_id, column=path, step=number(node))
            case "minItems" | "minProperties" if count(node):
                return values.SizeCheck(check_id=check_id, column=path, least=count(node))
            case "maxItems" | "maxProperties":
                return values.SizeCheck(check_id=check_id, column=path, most=count(node))
            case "dimensions":
                size = count(node) or refuse("a whole number, 1 or more, is needed.")
                return values.SizeCheck(check_id=check_id, column=path, least=size, most=size)
            case "elementType":
                return vectors.VectorCheck(check_id=check_id, column=path, element_type=self._element_type)
            case "normalized" if flag(node):
                return vectors.UnitLengthCheck(check_id=check_id, column=path, element_type=self._element_type)
            case "uniqueItems" if flag(node):
                return values.UniqueItemsCheck(check_id=check_id, column=path)
            case "required" if items(node):
                physical = {child.name: child.physical_name for child in self.element.children}
                fields = [physical.get(name, name) for name in map(text, items(node))]
                return values.RequiredFieldsCheck(check_id=check_id, column=path, fields=fields)
            case "timezone":
                return times.TimeZoneCheck(check_id=check_id, column=path, has_zone=flag(node))
            case "defaultTimezone":
                iana_zone(text(node))
        return self._bound(check_id, key, node) if key in _BOUNDS else None

    def _format(self, check_id: str, name: str) -> BaseCheck | None:
        path = self.element.path
        if self.type == "string" and name in TEXT_FORMATS:
            return checks.RegexMatchCheck(check_id=check_id, column=path, pattern=TEXT_FORMATS[name])
        if (self.type, name) in (("string", "password"), ("string", "binary"), ("number", "f64")):
            return None
        if self.type == "string":
            return checks.FormatCheck.model_validate({"check_id": check_id, "columns": [path], "format": name})
        if (self.type, name) == ("number", "f32"):
            return values.SinglePrecisionCheck(check_id=check_id, column=path)
        if self.type != "integer" or not re.fullmatch("[iu](8|16|32|64|128)", name):
            refuse(f'the type {self.type} has no format "{name}".')
        span = 2 ** int(name[1:])
        low = -span // 2 if name[0] == "i" else 0
        return checks.NumericBetweenCheck(
            check_id=check_id, columns=[path], min_value=low, max_value=low + span - 1, inclusive=(True, True)
        )

    def _bound(self, check_id: str, key: str, node: Node) -> BaseCheck | None:
        path, side = self.element.path, key.removeprefix("exclusive").lower()
        # In v3.0, `exclusiveMinimum: true` changes `minimum`. In v3.1 it is a bound itself.
        if key != side and isinstance(node.value, bool):
            if node.value and not get(self.options, side):
                refuse(f'"{key}: true" needs "{side}".')
            return None
        switch = get(self.options, f"exclusive{side.title()}")
        inclusive = key == side and not (switch and switch.value is True)
        if self.type in _TIMES:
            operator = ">" if side == "minimum" else "<"
            return self._time_bound(check_id, f"{operator}=" if inclusive else operator, text(node))
        bound = number(node)
        if side == "minimum":
            return checks.NumericMinCheck(check_id=check_id, columns=[path], min_value=bound, inclusive=inclusive)
        return checks.NumericMaxCheck(check_id=check_id, columns=[path], max_value=bound, inclusive=inclusive)

    def _time_bound(self, check_id: str, operator: str, spelled: str) -> BaseCheck:
        type, zone = self._time_type, label(self.options, "defaultTimezone")
        dated = times.FIRST_DAY + spelled if type == "time" else spelled
        bound = read_time(dated) or refuse(f'"{spelled}" is not an ISO {type}.')
        if self.type == "date" and type != "time":
            type = "date" if ":" not in spelled else "timestamp"
        return times.TimeBoundCheck(
            check_id=check_id,
            column=self.element.path,
            type=type,
            format=self._time_format,
            operator=operator,
            bound=bound,
            zone=zone and iana_zone(zone),
        )

"""The rules under `quality`. One that limits a count of bad rows fails just those rows."""

from __future__ import annotations

from typing import Any

from sparkdq import checks
from sparkdq.checks.sets import Values, is_listed, listing
from sparkdq.checks.text import Pattern
from sparkdq.core import BaseCheck, Expr, RowCheck, Table, sql
from sparkdq.exceptions import did_you_mean
from sparkdq.management.contracts.elements import Element
from sparkdq.management.contracts.patterns import java_pattern
from sparkdq.management.contracts.queries import read_query
from sparkdq.management.contracts.rules import Rules, get, items, label, refuse, require_known, text
from sparkdq.management.contracts.thresholds import (
    OPERATORS,
    Threshold,
    ThresholdCheck,
    as_tolerance,
    read_thresholds,
    require_breakable,
)
from sparkdq.management.contracts.values import PropertyCheck
from sparkdq.management.nodes import Node
from sparkdq.sql import logic
from sparkdq.sql.coercion import cast
from sparkdq.sql.types import STRING

_KEYS = [
    *["id", "name", "type", "description", "dimension", "method", "severity", "businessImpact", "unit", "tags"],
    *["schedule", "scheduler", "authoritativeDefinitions", "customProperties", *OPERATORS],
]
_ARGUMENTS = {
    "nullValues": [],
    "missingValues": ["missingValues"],
    "invalidValues": ["validValues", "pattern"],
    "duplicateValues": ["properties"],
    "rowCount": [],
}
_ENUM_KEYS = ["value", "label", "id", "description", "tags", "customProperties", "authoritativeDefinitions"]
_V3_0_NAMES = {"nullCheck": "nullValues", "validValues": "invalidValues", "duplicateCount": "duplicateValues"}


class ValidValuesCheck(PropertyCheck):
    valid_values: Values | None = None
    pattern: Pattern | None = None

    @property
    def expectation(self) -> str:
        listed = f"in ({listing(self.valid_values)})" if self.valid_values else None
        return f"{self.column} {' and '.join(filter(None, [listed, self.pattern and f'matches {self.pattern}']))}"

    def accepts(self, value: Expr, table: Table) -> Expr:
        tests = [is_listed(value, self.valid_values, self.column)] if self.valid_values else []
        if self.pattern:
            tests.append(sql(":text RLIKE :pattern", text=cast(value, STRING), pattern=self.pattern))
        return logic.all_of(tests)


class MissingValuesCheck(PropertyCheck):
    missing_values: Values

    @property
    def expectation(self) -> str:
        return f"{self.column} not NULL, and not in ({listing(self.missing_values)})"

    def accepts(self, value: Expr, table: Table) -> Expr:
        # Markers such as "n/a" are text, whatever the column's type.
        markers = [each for each in self.missing_values if isinstance(each, str)]
        others = [each for each in self.missing_values if not isinstance(each, str | None)]
        found = [is_listed(cast(logic.original(value), STRING), markers, self.column)] if markers else []
        found += [is_listed(value, others, self.column)] if others else []
        return logic.negate(logic.any_of(map(logic.is_true, found)))


def enumeration(check_id: str, element: Element, node: Node) -> BaseCheck:
    """A property's `enum`."""
    if not isinstance(node.value, list) or not node.value:
        refuse("a list of at least one entry is needed.")
    values = []
    for entry in node.value:
        require_known(entry, _ENUM_KEYS)
        value = entry.value.get("value") or refuse('each entry needs a "value".')
        # YAML reads 01 as a number, but a string property means the text.
        is_text = label(element.node, "logicalType") == "string" and value.value is not None
        values.append(text(value) if is_text else value.plain())
    return ValidValuesCheck(check_id=check_id, column=element.path, valid_values=values)


def add_quality_rules(rules: Rules, owner: Element, table: Element) -> None:
    for node in rules.mappings(owner.node, "quality"):
        metric = label(node, "metric") or label(node, "rule")
        kind = label(node, "type") or ("library" if metric else "sql" if get(node, "query") else "text")
        name = label(node, "id") or owner.prefix + (metric if metric and kind == "library" else kind)
        rules.add(name, node, _translate, node, kind, metric or "", owner, table)


def _translate(check_id: str, node: Node, kind: str, metric: str, owner: Element, table: Element) -> BaseCheck:
    if kind == "custom":
        refuse(f'it is written for the engine "{label(node, "engine")}".')
    if kind == "text":
        require_known(node, [*_KEYS, "metric", "query"])
        refuse('it is prose. A rule that runs has a "metric" or a "query".')
    if kind not in ("library", "sql"):
        refuse(f'unknown type "{kind}".{did_you_mean(kind, ["library", "sql"])}')
    common = {
        "check_id": check_id,
        "severity": "warning" if (label(node, "severity") or "").lower() in ("info", "warn", "warning") else "critical",
        "description": label(node, "description") or label(node, "name"),
        "tags": [text(tag) for tag in items(get(node, "tags") or Node([]))],
    }
    return _sql(node, owner, table, common) if kind == "sql" else _library(node, metric, owner, table, common)


def _sql(node: Node, owner: Element, table: Element, common: dict[str, Any]) -> BaseCheck:
    require_known(node, [*_KEYS, "query"])
    query = read_query(text(get(node, "query") or refuse('"query" is missing.')), owner, table)
    thresholds = read_thresholds(node, numeric=query.counts_rows)
    if query.counts_rows and label(node, "unit") == "percent":
        refuse('its "unit" is percent, but its query gives a count.')
    if query.counts_rows:
        require_breakable(thresholds)
    if query.counts_rows and query.where and (tolerance := as_tolerance(thresholds, percent=False)) is not None:
        return checks.SqlCheck(condition=f"NOT ({query.where})", nulls="pass", tolerance=tolerance, **common)
    return ThresholdCheck(measure=query.measure, where=query.where, thresholds=thresholds, **common)


def _library(node: Node, name: str, owner: Element, table: Element, common: dict[str, Any]) -> BaseCheck:
    metric, unit = _V3_0_NAMES.get(name, name), label(node, "unit") or "rows"
    if metric not in _ARGUMENTS:
        refuse(f'unknown metric "{name}".{did_you_mean(name, _ARGUMENTS)}' if name else '"metric" is missing.')
    own_keys = ["validValues"] if name == "validValues" else []
    require_known(node, [*_KEYS, "metric", "rule", "arguments", *own_keys])
    arguments = get(node, "arguments") or Node({})
    require_known(arguments, _ARGUMENTS[metric])
    if unit not in (units := ["rows"] if metric == "rowCount" else ["rows", "percent"]):
        refuse(f'the "unit" of {name} is {" or ".join(units)}.')
    if name in ("nullCheck", "validValues") and not OPERATORS.keys() & node.value.keys():
        thresholds = [Threshold("mustBe", (0,))]
    else:
        thresholds = read_thresholds(node, numeric=True)
    require_breakable(thresholds, unit == "percent")
    if metric == "rowCount":
        return ThresholdCheck(measure="count(*)", thresholds=thresholds, **common)
    given, tolerance = Node(node.value | arguments.value), as_tolerance(thresholds, unit == "percent")
    rows = _bad_rows(metric, given, owner, table, common | {"tolerance": tolerance or 0})
    if tolerance is not None:
        return rows
    return ThresholdCheck(measure=rows, thresholds=thresholds, percent=unit == "percent", **common)


def _bad_rows(metric: str, arguments: Node, owner: Element, table: Element, common: dict[str, Any]) -> RowCheck:
    def listed(key: str) -> list[Any] | None:
        node = get(arguments, key)
        return [each.plain() for each in items(node)] if node else None

    if metric == "duplicateValues":
        if (names := get(arguments, "properties")) is None:
            return checks.UniqueCheck(columns=[owner.column], **common)
        return checks.UniqueCheck(columns=[table.find(text(name)).column for name in items(names)], **common)
    path = owner.path or owner.column
    if metric == "nullValues":
        return checks.NullCheck(columns=[path], **common)
    if metric == "missingValues":
        return MissingValuesCheck(column=path, missing_values=listed("missingValues") or [""], nulls="fail", **common)
    valid, pattern = listed("validValues"), get(arguments, "pattern")
    if valid is None and pattern is None:
        refuse('it needs "validValues" or "pattern" under "arguments".')
    return ValidValuesCheck(column=path, valid_values=valid, pattern=pattern and java_pattern(text(pattern)), **common)

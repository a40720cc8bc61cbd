"""Expand a suite's short form to entries of the long form. Each keeps the line that it was written on."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from sparkdq.core.fields import kebab
from sparkdq.core.options import read_share
from sparkdq.core.registry import REGISTRY
from sparkdq.exceptions import InvalidCheckConfigurationError, did_you_mean
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.scalars import read_number
from sparkdq.management.variables import Variables
from sparkdq.sql.syntax.literals import read_time

SECTIONS = ("columns", "rows", "unique", "checks")
OPTIONS = ("severity", "where", "tolerance", "tags", "description", "quarantine")

Parameters = dict[str, object]
"""A long check's keys, with nodes or plain values."""


class Entry(NamedTuple):
    node: Node
    """A check in the long form."""
    column: str | None = None
    """For a short rule of a column: the name that it stands under."""
    spellings: Mapping[str, str] = {}
    """For long keys, the short ones that the user wrote."""
    is_named: bool = False
    """Whether its id was made from a short rule."""


class Value(NamedTuple):
    """What stands after a rule's name."""

    node: Node
    plain: object
    """With its variables filled in."""


def _own_keys(value: Value) -> Parameters:
    """The keys of a long check, but for those that the short rule itself settles."""
    if settled := {"check", "check-id", "column", "columns"}.intersection(kebab(str(key)) for key in value.node.value):
        raise InvalidCheckConfigurationError(f'takes no "{min(settled)}". For that, write the check in the long form')
    return dict(value.node.value)


def _of_columns(check: str, key: str, column: str, value: Value) -> Parameters:
    """`key` takes the value. A mapping holds the long check's own keys."""
    own = _own_keys(value) if isinstance(value.node.value, dict) else {key: value.node}
    return {**own, "check": check, "columns": [column]}


def _switch(check: str, column: str, value: Value, column_key: str = "columns") -> Parameters | None:
    """A rule that is a word: true, false, or a mapping of the long check's own keys."""
    if not isinstance(value.node.value, dict) and not isinstance(value.plain, bool):
        raise InvalidCheckConfigurationError("must be true or false")
    own = _own_keys(value) if isinstance(value.node.value, dict) else {}
    subject: Parameters = {column_key: [column] if column_key == "columns" else column} if column_key else {}
    return None if value.plain is False else {**own, "check": check, **subject}


def _bound(end: str, inclusive: bool, column: str, value: Value) -> Parameters:
    bound = value.plain
    if isinstance(bound, bool | list | dict | None):
        raise InvalidCheckConfigurationError("must be a number, a date or a time")
    if isinstance(bound, str) and read_number(bound) is None and not read_time(bound):
        raise InvalidCheckConfigurationError('must be a number, or an ISO date or time such as "2024-01-31 12:00:00"')
    is_number = isinstance(bound, int | float | Decimal) or read_number(str(bound)) is not None
    kind = "numeric" if is_number else "timestamp" if ":" in str(bound) else "date"
    return {"check": f"{kind}-{end}-check", "columns": [column], f"{end}-value": value.node, "inclusive": inclusive}


def _listed(check: str, key: str, column: str, value: Value) -> Parameters:
    if not isinstance(value.plain, list):
        raise InvalidCheckConfigurationError("must be a list, such as [a, b]")
    return {"check": check, key: Node({column: value.node}, value.node.line), "nulls": "pass"}


def _matches(column: str, value: Value) -> Parameters:
    return {"check": "regex-match-check", "column": column, "pattern": value.node, "whole": True}


def _length(column: str, value: Value) -> Parameters:
    ends = value.node.value if isinstance(value.node.value, dict) else dict.fromkeys(("min", "max"), value.node)
    if not ends or ends.keys() - {"min", "max"}:
        raise InvalidCheckConfigurationError("must be a number, or a mapping with min, max or both")
    ends = {end: node for end, node in ends.items() if not (end == "min" and node.value == 0 and len(ends) > 1)}
    check = "string-length-between-check" if len(ends) > 1 else f"string-{next(iter(ends))}-length-check"
    return {"check": check, "column": column, **{f"{end}-length": node for end, node in ends.items()}}


def _references(column: str, value: Value) -> Parameters:
    dataset, _, key = str(value.plain).partition(".")
    if not (isinstance(value.plain, str) and dataset and key):
        raise InvalidCheckConfigurationError("must be a dataset and its column, such as customers.id")
    return {"check": "reference-check", "columns": [column], "reference-dataset": dataset, "reference-columns": [key]}


def _fresh(column: str, value: Value) -> Parameters:
    if not (age := re.fullmatch(r"(?i)([0-9]{1,9}) *(year|month|week|day|hour|minute|second)s?", str(value.plain))):
        raise InvalidCheckConfigurationError('must be a whole number of one unit, such as "6 hours"')
    return {"check": "freshness-check", "column": column, "interval": int(age[1]), "period": age[2]}


def _filled(column: str, value: Value) -> Parameters:
    if not (share := read_share(str(value.plain))) or share > 1:
        raise InvalidCheckConfigurationError('must be a share above 0% and up to 100%, such as "95%"')
    return {"check": "completeness-ratio-check", "column": column, "min-ratio": float(share)}


def _drift(column: str, value: Value) -> Parameters | None:
    if isinstance(value.plain, str):
        return {"check": "drift-check", "column": column, "reference-dataset": value.node}
    return _switch("drift-check", column, value, "column")


def _row_count(end: str, _: str, value: Value) -> Parameters:
    return {"check": f"row-count-{end}-check", f"{end}-count": value.node}


Rules = Mapping[str, Callable[[str, Value], Parameters | None]]
COLUMN_RULES: Rules = {
    "required": partial(_switch, "null-check"),
    "not-blank": partial(_switch, "not-blank-check"),
    "unique": partial(_switch, "unique-check"),
    "min": partial(_bound, "min", True),
    "max": partial(_bound, "max", True),
    "above": partial(_bound, "min", False),
    "below": partial(_bound, "max", False),
    "in": partial(_listed, "is-contained-in-check", "allowed-values"),
    "not-in": partial(_listed, "is-not-contained-in-check", "forbidden-values"),
    "matches": _matches,
    "length": _length,
    "format": partial(_of_columns, "format-check", "format"),
    "type": partial(_of_columns, "type-check", "type"),
    "references": _references,
    "not-in-future": partial(_switch, "not-in-future-check"),
    "finite": partial(_switch, "finite-check"),
    "fresh": _fresh,
    "filled": _filled,
    "drift": _drift,
}
ROW_RULES: Rules = {
    "min": partial(_row_count, "min"),
    "max": partial(_row_count, "max"),
    "anomaly": partial(_switch, "anomaly-check", column_key=""),
}
WORDS = ("required", "not-blank", "unique", "not-in-future", "finite", "drift", "anomaly")
"""The rules that need no value."""
_OTHER_TOOLS_NAMES = {
    **dict.fromkeys(("not-null", "nullable"), "required"),
    **dict.fromkeys(("regex", "pattern"), "matches"),
    "minimum": "min",
    "maximum": "max",
    "accepted-values": "in",
    "relationships": "references",
}


class Expander:
    def __init__(self, variables: Variables, mistakes: Mistakes) -> None:
        self._variables, self._mistakes = variables, mistakes

    def entries(self, section: str, node: Node) -> Iterator[Entry]:
        """The checks of one of the `SECTIONS`."""
        if section == "rows":
            yield from self._rules("rows", node, ROW_RULES)
        elif section == "columns" and isinstance(node.value, dict):
            for name, rules in node.value.items():
                yield from (each._replace(column=str(name)) for each in self._rules(str(name), rules, COLUMN_RULES))
        elif section == "columns":
            self._mistakes.add(node.line, '"columns" must be a mapping from each column\'s name to its rules.')
        elif not isinstance(node.value, list):
            example = "[a, b]" if section == "unique" else "..."
            self._mistakes.stop(node.line, f'"{section}" must be a list, in which each item is "- {example}".')
        else:
            yield from filter(None, map(self._key if section == "unique" else self._listed_check, node.value))

    def _key(self, key: Node) -> Entry | None:
        if not isinstance(key.value, list | dict):
            problem = "each key is a list of its own: [[a, b]] is one key of two columns, and [[a], [b]] is two keys."
            self._mistakes.add(key.line, f'"unique": {problem}')
            return None
        return Entry(
            _node({**(key.value if isinstance(key.value, dict) else {"columns": key}), "check": "unique-check"}, key)
        )

    def _listed_check(self, item: Node) -> Entry | None:
        if isinstance(item.value, dict) and "query" in item.value and "check" not in item.value:
            return Entry(_node({"check": "query-check", **item.value}, item))
        if not isinstance(item.value, str):
            return Entry(item)
        if item.value in REGISTRY:
            self._mistakes.add(item.line, f'a line of text is SQL. For the check, write "check: {item.value}".')
            return None
        return Entry(_node({"check": "sql-check", "condition": item, "nulls": "pass"}, item))

    def _rules(self, subject: str, node: Node, known: Rules) -> Iterator[Entry]:
        items = node.value if isinstance(node.value, list) else [node]
        if not items or node.value is None:
            self._mistakes.add(node.line, f'"{subject}" has no rule.')
            return
        for item in items:
            if isinstance(item.value, dict):
                yield from self._mapping(subject, item, known)
            elif not isinstance(item.value, str):
                self._mistakes.add(item.line, f'"{subject}": a rule is a word or a mapping, such as {{min: 1}}.')
            elif (word := kebab(item.value)) in known and word not in WORDS:
                self._mistakes.add(item.line, f'"{subject}": "{word}" needs a value, as in {{{word}: ...}}.')
            else:
                yield from self._mapping(subject, Node({word: Node(True, item.line)}, item.line), known)

    def _mapping(self, subject: str, mapping: Node, known: Rules) -> Iterator[Entry]:
        given = {kebab(str(key)): node for key, node in mapping.value.items()}
        options = {key: given.pop(key) for key in OPTIONS if key in given}
        if not given:
            self._mistakes.add(
                mapping.line, f'"{subject}": options apply to the rules of their own mapping, and it has none.'
            )
        checks = {name: self._parameters(subject, name, node, known) for name, node in given.items()}
        made = {name: own for name, own in checks.items() if own}
        of_rows = {name for name, own in made.items() if "tolerance" in REGISTRY[str(own["check"])].model_fields}
        if "tolerance" in options and made and not of_rows:
            self._mistakes.add(options["tolerance"].line, f'"{subject}": "tolerance" is for rules on single rows.')
        for name, own in made.items():
            common = {key: node for key, node in options.items() if key != "tolerance" or name in of_rows}
            spellings = {key: name for key, value in own.items() if value is given[name]}
            yield Entry(
                _node({"check-id": f"{subject}.{name}", **common, **own}, given[name]),
                spellings=spellings,
                is_named=True,
            )

    def _parameters(self, subject: str, name: str, node: Node, known: Rules) -> Parameters | None:
        if name not in known:
            hint = did_you_mean(_OTHER_TOOLS_NAMES.get(name, name), [*known, *OPTIONS])
            if (
                any(name.replace("-", "_") in config.model_fields for config in REGISTRY.values())
                and name not in _OTHER_TOOLS_NAMES
            ):
                hint = f' It is a key of the long form, under "checks".{hint}'
            self._mistakes.add(node.line, f'"{subject}": unknown rule "{name}".{hint}')
        elif not self._variables.lacks_value(node):
            try:
                return known[name](subject, Value(node, self._variables.fill(node).plain()))
            except InvalidCheckConfigurationError as error:
                self._mistakes.add(node.line, f'check "{subject}.{name}": "{name}" {error}.')
        return None


def _node(parameters: Parameters, place: Node) -> Node:
    nodes = {key: each if isinstance(each, Node) else Node.of(each, place.line) for key, each in parameters.items()}
    return Node(nodes, place.line)

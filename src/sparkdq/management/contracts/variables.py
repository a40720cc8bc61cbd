"""The variables of v3.2: `${NAME}` and `${NAME:-default}`, in any text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from sparkdq.exceptions import InvalidCheckConfigurationError, did_you_mean
from sparkdq.management.nodes import MAX_EXPANDED, Mistakes, Node

OF_TABLE, OF_PROPERTY = ("object", "table", "model"), ("property", "column", "field")
"""The placeholders of a query, which look like variables."""
_VARIABLE = re.compile(r"\$\{([A-Za-z_][\w.-]*)(?::-([^}]*))?\}")
_DESCRIPTIVE = ("description", "label", "businessImpact", "customProperties", "authoritativeDefinitions", "schedule")


class _Unfilled(str):
    """Text with a variable that has no value. Only a rule that needs it is refused, so a server's needs none."""

    variable: str


def fill_variables(root: Node, given: Mapping[str, object], mistakes: Mistakes) -> None:
    used, added = set[str](), 0
    for key, leaf in _texts(root):
        unset: list[str] = []

        def value(mark: re.Match[str], key: str = key, unset: list[str] = unset) -> str:
            name, default = mark.groups()
            used.add(name)
            if given.get(name) not in (None, ""):
                return str(given[name])
            if default is None and not (key == "query" and name.lower() in (*OF_TABLE, *OF_PROPERTY)):
                unset.append(name)
            return mark[0] if default is None else default

        filled = _VARIABLE.sub(value, leaf.value)
        if (added := added + len(filled) - len(leaf.value)) > MAX_EXPANDED:
            mistakes.stop(leaf.line, f"variables add more than the limit of {MAX_EXPANDED:,} characters.")
        leaf.value, leaf.spelling = filled, None
        if unset and key not in _DESCRIPTIVE:
            leaf.value = _Unfilled(filled)
            leaf.value.variable = unset[0]
    for name in given.keys() - used:
        mistakes.add(None, f'a value was given for the unknown variable "{name}".{did_you_mean(name, used)}')


def require_filled(rule: Node) -> None:
    for leaf in rule.leaves():
        if isinstance(leaf.value, _Unfilled):
            raise InvalidCheckConfigurationError(f'the variable "{leaf.value.variable}" has no value and no default.')


def _texts(node: Node, key: str = "") -> Iterator[tuple[str, Node]]:
    """Each text that may hold a variable, with its key, or with the descriptive key that it is under."""
    if isinstance(node.value, dict):
        for name, child in node.value.items():
            yield from _texts(child, key if key in _DESCRIPTIVE else name)
    elif isinstance(node.value, list):
        for child in node.value:
            yield from _texts(child, key)
    elif isinstance(node.value, str) and "${" in node.value:
        yield key, node

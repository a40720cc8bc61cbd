"""Write a suite's values as YAML that a person would type."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from sparkdq.management.short_form import OPTIONS

_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)\Z)[a-z_][a-z0-9_./-]*", re.IGNORECASE | re.ASCII)
_LONGEST_PLAIN_KEY = 250
"""YAML allows 1,024 bytes. A longer key takes a `?`."""


def as_yaml(value: Any) -> str:
    """The value as one line of YAML. A YAML library would leave control characters unescaped."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case int() | Decimal():
            return f"{Decimal(value):f}"
        case float():
            return repr(value) if math.isfinite(value) else repr(value).replace("inf", ".inf").replace("nan", ".nan")
        case Mapping():
            return f"{{{', '.join(f'{as_yaml(key)}: {as_yaml(item)}' for key, item in value.items())}}}"
        case list() | tuple():
            return f"[{', '.join(map(as_yaml, value))}]"
        case str() if _PLAIN.fullmatch(value):
            return value
        case str() if value.isprintable():
            return "'" + value.replace("'", "''") + "'"
    return '"' + "".join(c if c.isprintable() and c not in '\\"' else _escaped(c) for c in value) + '"'


def _escaped(character: str) -> str:
    return '\\"' if character == '"' else ascii(character)[1:-1]


def as_key(name: str, indent: str) -> str:
    """A name as the key of a mapping whose lines have this indentation."""
    key = as_yaml(name)
    return key if len(key) < _LONGEST_PLAIN_KEY else f"? {key}\n{indent}"


def shortest(rules: Sequence[Mapping[str, Any]]) -> Any:
    """One column's rules at their shortest: its words, and then a mapping for those that have the same options."""
    words, mappings = [], list[tuple[dict[str, Any], dict[str, Any]]]()
    for rule in sorted(rules, key=lambda rule: not rule.keys().isdisjoint(OPTIONS)):
        options = {key: value for key, value in rule.items() if key in OPTIONS}
        own = {key: value for key, value in rule.items() if key not in OPTIONS}
        if not options:
            words += [key for key, value in own.items() if value is True]
            own = {key: value for key, value in own.items() if value is not True}
        fitting = (merged for merged, theirs in mappings if theirs == options and merged.keys().isdisjoint(own))
        if (merged := next(fitting, None)) is not None:
            merged.update(own)
        elif own:
            mappings.append((own, options))
    items = [*words, *(own | options for own, options in mappings)]
    return items[0] if len(items) == 1 else items

"""The kinds of JSON value that a contract asks for. Once read into a column, a value no longer shows its kind."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from sparkdq.management.contracts.elements import EACH, KEYS, VALUES, Element
from sparkdq.management.contracts.rules import get, label
from sparkdq.plan.table import EVERY

_OPENINGS = {"string": '"', "object": "{", "map": "{", "array": "[", "vector": "["}


@dataclass(frozen=True)
class Outline:
    """What a contract says of a value and of its parts. By default, nothing."""

    opening: str | None = None
    """The character that the value must start with in JSON, if it is a string, an object or an array."""
    rule: str = ""
    """The id of the rule that asks for that."""
    parts: Mapping[str, Outline] = field(default_factory=dict)
    """By the step that leads to each, in lower case."""
    is_only_compared: bool = False
    """Whether it is an item that no rule reads but `uniqueItems`, for which `1` and `"1"` differ."""
    is_map: bool = False
    names: frozenset[str] = frozenset()
    """Its properties, as the contract spells them."""

    @property
    def is_string(self) -> bool:
        return self.opening == '"'

    @property
    def items(self) -> Outline:
        return self.parts.get(EVERY, Outline())

    @property
    def values(self) -> Outline:
        return self.parts.get(VALUES, Outline())

    @property
    def has_properties(self) -> bool:
        return not self.parts.keys() <= EACH.keys()

    def member(self, key: str) -> Outline:
        return self.parts.get(f".{key.lower()}", Outline())


def outline(element: Element) -> Outline:
    parts = {child.steps[-1].lower(): outline(child) for child in element.children}
    names = frozenset(child.physical_name for child in element.children if child.steps[-1] not in EACH)
    if type := label(element.node, "logicalType"):
        if _has_unique_items(element):
            parts.setdefault(EVERY, Outline(is_only_compared=True))
        is_map = KEYS in parts or (type == "map" and not parts)
        return Outline(_OPENINGS.get(type), f"{element.prefix}logicalType", parts, is_map=is_map, names=names)
    if not parts:
        return Outline()
    key = "items" if EVERY in parts else "map" if KEYS in parts else "properties"
    return Outline("[" if EVERY in parts else "{", element.prefix + key, parts, is_map=KEYS in parts, names=names)


def _has_unique_items(element: Element) -> bool:
    options = get(element.node, "logicalTypeOptions")
    node = get(options, "uniqueItems") if options and isinstance(options.value, dict) else None
    return node is not None and node.value is True

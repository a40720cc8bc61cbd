"""A contract's tables and properties, and where each is in the data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from sparkdq.management.contracts.rules import Rules, get, label, refuse
from sparkdq.management.nodes import Node
from sparkdq.plan.table import EVERY

KEYS, VALUES = ".{key}", ".*"
"""The steps from a map to each of its keys, and to each of its values."""
EACH = {EVERY: ".items", KEYS: ".key", VALUES: ".value"}
"""The steps that lead to many values, and how a rule's id spells them."""


@dataclass
class Element:
    node: Node
    name: str
    physical_name: str
    path: str = ""
    """As checks name it, such as `lines[*].price`. A table's is empty."""
    parent: Element | None = None
    children: list[Element] = field(default_factory=list)

    @property
    def prefix(self) -> str:
        """What the ids of its rules start with. It has nothing that a shell would expand."""
        return f"{''.join(EACH.get(step, step) for step in self.steps)}." if self.path else ""

    @property
    def steps(self) -> list[str]:
        """The path in parts, such as `lines`, `[*]` and `.price`."""
        return [*self.parent.steps, self.path.removeprefix(self.parent.path)] if self.parent else []

    @property
    def column(self) -> str:
        """The path, for a rule that needs one value in each row."""
        if not self.path:
            refuse("it needs a property, and is written on the table.")
        if EVERY in self.path:
            refuse("it needs one value in each row, and this property is inside an array.")
        if not EACH.keys().isdisjoint(self.steps):
            refuse("it needs one value in each row, and this property is inside a map.")
        return self.path

    @property
    def is_required(self) -> bool:
        return any(node.value is True for key in ("required", "primaryKey") if (node := get(self.node, key)))

    def descendants(self) -> Iterator[Element]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def find(self, dotted: str) -> Element:
        """A property by its name or its physical name."""
        for attribute in ("name", "physical_name"):
            for child in self.children:
                if dotted == (name := getattr(child, attribute)):
                    return child
                if child.children and dotted.startswith(f"{name}."):
                    return child.find(dotted[len(name) + 1 :])
        return refuse(f'"{self.name}" has no property "{dotted}".')


def read_tables(root: Node, rules: Rules) -> list[Element]:
    return _named(root, "schema", None, rules)


def _named(node: Node, key: str, parent: Element | None, rules: Rules) -> list[Element]:
    elements = []
    for each in rules.mappings(node, key):
        if not (name := label(each, "name")):
            rules.mistakes.add(each.line, f'each entry of "{key}" needs a "name".')
            continue
        physical = label(each, "physicalName") or name
        path = "" if parent is None else f"{parent.path}.{physical}" if parent.path else physical
        elements.append(_filled(Element(each, name, physical, path, parent), rules))
    return elements


def _filled(element: Element, rules: Rules) -> Element:
    element.children = _named(element.node, "properties", element, rules)
    if element.path and (node := get(element.node, "items")):
        if isinstance(node.value, dict):
            element.children.append(_filled(Element(node, "items", "items", element.path + EVERY, element), rules))
        else:
            rules.mistakes.add(node.line, '"items" must be a mapping.')
    if element.path and (node := get(element.node, "map")):
        parts = node.value if isinstance(node.value, dict) else {}
        if parts.keys() != {"key", "value"} or not all(isinstance(each.value, dict) for each in parts.values()):
            rules.mistakes.add(node.line, '"map" must have the mappings "key" and "value", and nothing else.')
            return element
        for name, step in (("key", KEYS), ("value", VALUES)):
            element.children.append(_filled(Element(parts[name], name, name, element.path + step, element), rules))
    return element

"""Soda's data contracts are another language than SodaCL. Their checks are named, so that none is lost in silence."""

from __future__ import annotations

from collections.abc import Iterator

from sparkdq.management.nodes import Node
from sparkdq.management.translation.model import Document, Rule, UntranslatableError
from sparkdq.management.translation.soda.tables import Tables
from sparkdq.management.writing import as_yaml

_REASON = "it is in a data contract, the language of Soda 4, and only SodaCL is read"


def is_contract(document: Document) -> bool:
    root = document.root
    return bool(_text(root, "dataset") and (_items(root, "checks") or _items(root, "columns")))


def refuse_checks(document: Document, tables: Tables) -> None:
    # The path of a dataset starts with its data source.
    table = tables.get(_text(document.root, "dataset").rpartition("/")[2])
    for id, node in list(_checks(document.root)) or [("schema", document.root.value["dataset"])]:
        written = f"- {as_yaml(node.plain())}"
        table.rules.append(Rule(id, document.place(node), written, problem=UntranslatableError(_REASON)))


def _checks(root: Node) -> Iterator[tuple[str, Node]]:
    owners = [("", root), *((f"{_text(each, 'name')}.", each) for each in _items(root, "columns"))]
    for prefix, owner in owners:
        for check in _items(owner, "checks"):
            first_key = next(iter(check.value), None) if isinstance(check.value, dict) else None
            yield prefix + (_text(check, "type") or first_key or "check"), check


def _under(node: Node, key: str) -> object:
    return node.value[key].value if isinstance(node.value, dict) and key in node.value else None


def _text(node: Node, key: str) -> str:
    return text if isinstance(text := _under(node, key), str) else ""


def _items(node: Node, key: str) -> list[Node]:
    return items if isinstance(items := _under(node, key), list) else []

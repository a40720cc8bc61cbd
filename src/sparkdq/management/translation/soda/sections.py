"""The shape of a file of SodaCL: its sections, and the items that hold its checks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.scalars import read_number
from sparkdq.management.translation.model import Document
from sparkdq.management.translation.soda.contracts import is_contract

HEADERS = {
    "variables": r"variables",
    "configurations": r"configurations\s+for\s+(?P<table>.+)",
    "filter": r"filter\s+(?P<table>.+?)\s*\[\s*(?P<name>[^\[\]]+?)\s*\]",
    "checks for": r"checks\s+for\s+(?P<table>.+?)(?:\s*\[\s*(?P<name>[^\[\]]+?)\s*\])?",
    "for each": r"for\s+each\s+(?:dataset|table)\s+(?P<name>\S+)",
    "checks": r"checks",
    "no rules": r"(?:discover|sample)\s+(?:datasets|tables)|profile\s+columns|automated\s+monitoring",
    "connection": r"data_source\b.*|soda_cloud",
    "reconciliation": r"reconciliation\s.+",
    "for each column": r"for\s+each\s+column\s.+",
    "unknown": r"(?s).*",
}


class Section(NamedTuple):
    kind: str
    header: re.Match[str]
    body: Node
    document: Document

    def expect(self, node: Node, kind: type) -> Any:
        """The node's list or mapping, which may be left empty."""
        if not isinstance(node.value, kind | None):
            shape = "list" if kind is list else "mapping"
            Mistakes(str(self.document.path)).stop(node.line, f'in "{self.header[0]}", a {shape} is needed here.')
        return node.value or kind()


def sections_of(document: Document) -> Iterator[Section]:
    for key, body in document.root.value.items() if isinstance(document.root.value, dict) else ():
        matches = ((kind, re.fullmatch(pattern, key.strip())) for kind, pattern in HEADERS.items())
        yield next(Section(kind, match, body, document) for kind, match in matches if match)


def claims(document: Document) -> bool:
    sections = list(sections_of(document))
    kinds = {section.kind for section in sections}
    if kinds - {"variables", "checks", "connection", "unknown"} or kinds == {"variables"} or is_contract(document):
        return True
    # A suite of ours has `checks` too, but none of them is one key above a query.
    items = (
        item
        for each in sections
        if each.kind == "checks" and isinstance(each.body.value, list)
        for item in each.body.value
    )
    return any(query_of(item) for item in items)


def line_and_body(item: object) -> tuple[str, Any]:
    """A check's line, and what stands under it. That is None if the item has several keys."""
    if not (isinstance(item, dict) and item):
        return str(item).strip(), {}
    line, body = next(iter(item.items()))
    return line.strip(), None if len(item) > 1 else {} if body is None else body


def query_of(item: Node) -> str | None:
    line, body = line_and_body(item.plain())
    name = re.split(r"\W", line)[0]
    keys = {"failed rows": ["fail query"], "group by": ["query"]}.get(line, [f"{name} query", f"{name}_query"])
    return next((body[key] for key in keys if isinstance(body, dict) and isinstance(body.get(key), str)), None)


def as_soda_reads(node: Node, names: dict[str, str]) -> Any:
    """As Soda's YAML reads it, for which `010` and `1e3` are numbers."""

    def filled(text: str) -> str:
        return re.sub(r"\$\{\s*(\w+)\s*\}", lambda mark: names.get(mark[1], mark[0]), text)

    if isinstance(node.value, dict):
        return {filled(key): as_soda_reads(each, names) for key, each in node.value.items()}
    if isinstance(node.value, list):
        return [as_soda_reads(each, names) for each in node.value]
    if not isinstance(node.value, str):
        return node.value
    return filled(node.value) if (number := read_number(node.spelling or "")) is None else number

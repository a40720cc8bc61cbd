"""Find the parts of a properties file whose shape could hide a test."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches

from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.translation.dbt import values
from sparkdq.management.translation.dbt.resources import Resource
from sparkdq.management.translation.model import Document, Rule, UntranslatableError
from sparkdq.management.writing import as_yaml

_TESTS = {"tests": None, "data_tests": None}
# For each kind of mapping, the keys that hold a list of rules, or of another kind.
_LISTS: dict[str, dict[str, str | None]] = {
    "file": {"models": "model", "seeds": "model", "snapshots": "model", "sources": "source", **_TESTS},
    "source": {"tables": "table"},
    "model": {"columns": "column", "versions": "version", **_TESTS},
    "version": {"columns": "column", **_TESTS},
    "table": {"columns": "column", **_TESTS},
    "column": {**_TESTS},
}
_HOLDERS = ("tests", "data_tests", "columns", "tables", "freshness")
_HOLDING = tuple(dict.fromkeys([*_LISTS["file"], *_HOLDERS, "versions"]))
_HARMLESS = ("version", "unit_tests", "freshness")


def check_structure(document: Document) -> None:
    """Raises for what cannot be put down to one table."""
    mistakes = Mistakes(str(document.path))
    if document.root.value is not None:
        for node, problem in _problems(document.root, "file"):
            mistakes.add(node.line, problem)
    if mistakes.found:
        raise mistakes.error()


def flaws_in(resource: Resource) -> Iterator[Rule]:
    """What is amiss within a table's entry, as rules that are not translated."""
    node, kind = (resource.node, "table") if resource.source else (resource.parent or resource.node, "model")
    for flawed, problem in _problems(node, kind):
        written = as_yaml(values.plain(flawed))
        yield Rule("unread", resource.document.place(flawed), written, problem=UntranslatableError(problem))


def repeats_in(resource: Resource) -> Iterator[str]:
    """A note for each key that holds rules and is given twice, in a table's entry or around it."""
    around = [node for node in (resource.document.root, resource.parent) if node]
    for node in (*around, resource.node, *values.items(resource.node, "columns")):
        for key in _HOLDING:
            if isinstance(node.value, dict) and (child := node.value.get(key)) and child.replaces:
                place = resource.document.place(child)
                yield f'dbt reads the last "{key}" ({place}), so what line {child.replaces} holds is never tested.'


def _problems(node: Node, kind: str) -> Iterator[tuple[Node, str]]:
    if not isinstance(node.value, dict):
        yield node, f"a {kind} must be a mapping."
        return
    name = "v" if kind == "version" else "name"
    if kind != "file" and not values.text(node, name) and not (kind == "column" and "include" in node.value):
        yield node, f'a {kind} needs "{name}".'
    for key, child in node.value.items():
        if child.value is None:
            continue
        if key not in _LISTS[kind]:
            if key not in _HARMLESS and isinstance(child.value, dict | list) and _may_hold_rules(key, kind):
                yield child, f'dbt does not read "{key}" in a {kind}, so what it holds is never tested.'
        elif not isinstance(child.value, list):
            yield child, f'"{key}" must be a list.'
        elif inner := _LISTS[kind][key]:
            for each in child.value:
                if not (inner in ("model", "table") and values.text(each, "name")):
                    yield from _problems(each, inner)


def _may_hold_rules(key: str, kind: str) -> bool:
    """At the top of a file, other keys are often there to hold anchors."""
    return bool(get_close_matches(key, _LISTS[kind] if kind == "file" else _HOLDERS, cutoff=0.85))

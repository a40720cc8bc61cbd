"""A suite's file as one table, named after the suite."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.gx.expectation import CannotFailError, Expectation
from sparkdq.management.translation.gx.literals import json_value
from sparkdq.management.translation.gx.translators import translate
from sparkdq.management.translation.model import Document, Table, UntranslatableError

_NAMES = ("expectation_suite_name", "name")
_PARAMETERS = ("evaluation_parameters", "suite_parameters")


def is_suite(document: Document) -> bool:
    """Checkpoints and validation results name a suite too, but have no `expectations`."""
    keys = document.root.value
    if not isinstance(keys, dict) or "expectations" not in keys:
        return False
    if "expectation_suite_name" in keys:
        return True
    listed = keys["expectations"].value
    has_kwargs = isinstance(listed, list) and any(isinstance(e.value, dict) and "kwargs" in e.value for e in listed)
    return document.path.suffix.lower() == ".json" and ("name" in keys or has_kwargs)


def read_suites(documents: Sequence[Document], dialect: str | None) -> list[Table]:
    tables = [_read_suite(document, dialect) for document in documents]
    _tell_apart(tables, documents)
    entries = (entry for table in tables for rule in table.rules for entry in rule.entries)
    others = {entry.keys["reference-dataset"] for entry in entries if "reference-dataset" in entry.keys}
    return tables + [Table(name) for name in sorted(others)]


def _tell_apart(tables: Sequence[Table], documents: Sequence[Document]) -> None:
    """Add their paths to the names that suites share. As one table, each would get the other's rules and parameters."""
    namesakes: dict[str, list[tuple[Table, str]]] = {}
    for table, document in zip(tables, documents, strict=True):
        namesakes.setdefault(table.name, []).append((table, str(document.path.resolve().with_suffix(""))))
    for name, group in namesakes.items():
        if len(group) > 1:
            shared = os.path.commonpath([path for _, path in group])
            for table, path in group:
                parts = (part for part in Path(path).relative_to(shared).parts if part != name)
                table.name, table.stored_as = "-".join([name, *parts]), name


def _read_suite(document: Document, dialect: str | None) -> Table:
    suite, mistakes = document.root.value, Mistakes(str(document.path))
    if not isinstance(suite["expectations"].value, list):
        mistakes.stop(suite["expectations"].line, '"expectations" must be a list.')
    parameters: dict[str, Any] = {}
    for node in (suite[key] for key in _PARAMETERS if key in suite and suite[key].value is not None):
        if not isinstance(node.value, dict):
            mistakes.stop(node.line, "a suite's parameters must be a mapping of names to values.")
        parameters |= json_value(node)
    name = next((suite[key].value for key in _NAMES if key in suite), None)
    table = Table(name if name and isinstance(name, str) else document.path.stem)
    for node in suite["expectations"].value:
        _add(table, node, document.place(node), parameters, dialect)
    return table


def _add(table: Table, node: Node, place: str, parameters: Mapping[str, Any], dialect: str | None) -> None:
    written = json_value(node)
    keys = written if isinstance(written, dict) else {}
    kind, kwargs = keys.get("type", keys.get("expectation_type")), keys.get("kwargs", {})
    is_whole = isinstance(kind, str) and isinstance(kwargs, dict)

    def entries() -> list[Entry]:
        if not is_whole:
            raise UntranslatableError('an expectation must be a mapping with its type and "kwargs"')
        # Old versions spell the pair expectations with a capital A and B.
        return translate(str(kind).lower(), keys, Expectation(kwargs, table, parameters, "type" not in keys, dialect))

    id = ".".join(each for each in (kwargs.get("column"), kind) if isinstance(each, str)) if is_whole else "expectation"
    shown = {key: value for key, value in keys.items() if key != "meta"} or written
    try:
        table.add(id, place, json.dumps(shown, ensure_ascii=False, default=str), entries)
    except CannotFailError:
        table.notes.append(f"{id} ({place}) is left out, as any values meet it.")

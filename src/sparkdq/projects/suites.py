"""Load a table's suite, from its entry in the project or from the file that the entry names."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from sparkdq.management import CheckSet, Settings
from sparkdq.management.building import build
from sparkdq.management.loading import is_contract, is_foreign, load_tree, read_root
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.suite import Suite, load_suite
from sparkdq.management.variables import Variables
from sparkdq.projects.file import Project, TableEntry


def suite_file(project: Project, entry: TableEntry) -> Path | None:
    name = entry.keys.suite
    return project.file.parent / os.path.expanduser(name) if name else None  # noqa: PTH111


def table_variables(project: Project, entry: TableEntry) -> dict[str, object]:
    """The project's variables, and in their place the table's own."""
    mistakes = Mistakes(str(project.file))
    own = Variables(entry.suite.value.get("variables"), {}, mistakes)
    if mistakes.found:
        raise mistakes.error()
    return {**project.variables, **own.values}


def relation_of(entry: TableEntry) -> dict[str, str | None]:
    """The `read` options that say what it reads of a database."""
    keys = entry.keys
    by_default = entry.name if keys.source and not (keys.path or keys.query) else None
    return {"table": keys.table or by_default, "query": keys.query}


def load_checks(project: Project, entry: TableEntry) -> CheckSet:
    """The table's checks, under its name and with the settings of its entry."""
    values, keys = table_variables(project, entry), entry.keys
    if file := suite_file(project, entry):
        suite = _from_file(file, entry, values)
        suite = suite._replace(settings=_overridden(suite.settings, project, entry, values))
    elif keys.reference_only:
        suite = Suite([], _overridden(Settings(), project, entry, values), {})
    else:
        root = Node({"checks": Node([], entry.node.line), **entry.suite.value}, entry.node.line)
        suite = load_suite(_declaring(root, values), project.file, {}, Mistakes(str(project.file)))
    read = suite.settings.read
    if keys.table or keys.query or not (read.table or read.query):
        read = read.model_copy(update=relation_of(entry))
    zone = suite.settings.time_zone or project.keys.time_zone
    settings = suite.settings.model_copy(update={"name": entry.name, "time_zone": zone, "read": read})
    settings = settings.located(None, {**values, **settings.variables})
    return CheckSet._from_suite(suite._replace(settings=settings)).select(skip=keys.skip)


def _from_file(file: Path, entry: TableEntry, values: Mapping[str, object]) -> Suite:
    mistakes = Mistakes(str(file))
    if (root := read_root(file, mistakes)) is None or is_foreign(root, file):
        mistakes.stop(
            None, "it is not a suite or a contract. `sparkdq import` makes a project of another tool's rules."
        )
    if not is_contract(root):
        return load_tree(_declaring(root, values), file, {}, mistakes, entry.keys.model)
    texts = " ".join(leaf.value for leaf in root.leaves() if isinstance(leaf.value, str))
    used = {name: value for name, value in values.items() if f"${{{name}}}" in texts or f"${{{name}:-" in texts}
    tables = root.value.get("schema")
    has_several = tables is not None and isinstance(tables.value, list) and len(tables.value) > 1
    return load_tree(
        root, file, used, mistakes, entry.keys.model or (entry.name if has_several else None), entry.keys.skip
    )


def _declaring(root: Node, values: Mapping[str, object]) -> Node:
    """The suite with these variables, in place of its own defaults."""
    sections = {"checks": root} if isinstance(root.value, list) else root.value
    if not isinstance(sections, dict):
        return root
    own = sections.get("variables", Node(None)).value or {}
    if not isinstance(own, dict):
        return root
    return Node(sections | {"variables": Node(own | Node.of(values).value)}, root.line)


def _overridden(settings: Settings, project: Project, entry: TableEntry, values: Mapping[str, object]) -> Settings:
    """A suite file's settings, with those that the table's entry gives. Nothing stops being sensitive."""
    sections = {key: node for key, node in entry.suite.value.items() if key != "variables"}
    if not sections:
        return settings
    mistakes = Mistakes(str(project.file))
    filled = Variables(Node.of(values), {}, mistakes).fill_settings(Node(sections, entry.node.line), mistakes)
    if (given := build(Settings.model_validate, filled, mistakes)) is None or mistakes.found:
        raise mistakes.error()
    changes = {key: getattr(given, key) for key in given.model_fields_set - {"read"}}
    changes["sensitive"] = list(dict.fromkeys([*settings.sensitive, *given.sensitive]))
    changes["references"] = settings.references | given.located(project.file, values).references
    return settings.with_read_options(given.read).model_copy(update=changes)

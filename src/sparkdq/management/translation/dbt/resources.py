"""The tables that a project defines, and the names that we give them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparkdq.management.nodes import Node
from sparkdq.management.scalars import read_number
from sparkdq.management.translation.dbt import values
from sparkdq.management.translation.dbt.config import merged
from sparkdq.management.translation.dbt.jinja import Relation, config_in
from sparkdq.management.translation.dbt.project import Project, peek
from sparkdq.management.translation.model import Document, Table, UntranslatableError

BUILT = ("models", "seeds", "snapshots")
_PLACING = re.compile(r"\b(?:alias|enabled)\b")


@dataclass
class Resource:
    """A table's entry in a properties file."""

    document: Document
    node: Node
    name: str
    kind: str
    parent: Node | None = None
    """The source of a source's table, or the model of a version."""
    source: str | None = None


def resources_in(document: Document) -> Iterator[Resource]:
    for kind in BUILT:
        for node in values.items(document.root, kind):
            if name := values.text(node, "name"):
                versions = [each for each in values.items(node, "versions") if values.text(each, "v")]
                for each in versions:
                    yield Resource(document, each, _versioned(name, values.text(each, "v")), kind, node)
                if not versions:
                    yield Resource(document, node, name, kind)
    for source in values.items(document.root, "sources"):
        for node in values.items(source, "tables"):
            if (name := values.text(node, "name")) and (source_name := values.text(source, "name")):
                yield Resource(document, node, name, "sources", source, source_name)


def _versioned(name: str, version: object) -> str:
    return f"{name}_v{version}".replace(".", "_")


@dataclass
class Catalogue:
    """Gives each table once, as it is first needed."""

    project: Project
    resources: Sequence[Resource]
    tables: dict[str, Table] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._files = {path.stem: path for path in self.project.files(BUILT, ".sql", ".py", ".csv")}
        self._described = {(each.source, each.name): each for each in self.resources}
        known = {*self._described, *((None, name) for name in self._files)}
        self._uses = Counter(name.lower() for _, name in known)
        self._sources = {name.lower(): source for source, name in known if source}
        self._latest = {
            str(values.text(each.parent, "name")): _latest(each.parent)
            for each in self.resources
            if each.parent and not each.source
        }
        self.scope = self.project.scope.with_functions(ref=self._ref, source=self._source)

    def has(self, name: str) -> bool:
        return name in self._files or (None, name) in self._described

    def table(self, name: str, source: str | None = None) -> Table:
        """A source's table has the source's name in front, if another table has its name too."""
        is_shared = self._uses[name.lower()] > 1 or self._sources.get(name.lower(), source) != source
        if source and (source, name) not in self._described:
            is_shared = is_shared or self.has(name)
            self._sources.setdefault(name.lower(), source)
        # In a query, `data` is the table under test.
        ours = f"{source or 'model'}_{name}" if (source and is_shared) or name.lower() == "data" else name
        if ours not in self.tables:
            self.tables[ours] = table = Table(ours)
            try:
                # The identifier stands even if the schema cannot be known.
                for stored in self._stored_as(self._described.get((source, name)), name, source):
                    table.stored_as = None if stored == ours else stored
            except UntranslatableError as error:
                table.notes.append(f"Its full name in the database is not known, as {error}.")
        return self.tables[ours]

    def config(self, resource: Resource) -> dict[str, Any]:
        own = [values.mapping(node, "config") for node in (resource.parent, resource.node)]
        if resource.source:
            steps = [*self.project.steps_from_top(resource.document.path), resource.source, resource.name]
            return merged(self.project.config("sources", steps), *own)
        return self._built_config(values.text(resource.node, "defined_in") or resource.name, resource.kind, *own)

    def _built_config(self, name: str, kind: str, *own: dict[str, Any]) -> dict[str, Any]:
        path: Path | None = self._files.get(name)
        steps = self.project.steps(kind, path) if path else []
        in_file = {}
        if path and path.suffix == ".sql" and _PLACING.search(text := peek(path)):
            with suppress(UntranslatableError):
                in_file = config_in(text, self.project.scope)
        return merged(self.project.config(kind, [*steps, name]), *own, in_file)

    def _stored_as(self, resource: Resource | None, name: str, source: str | None) -> Iterator[str]:
        """Its name, and then a source's with its schema. A model's schema depends on the profile."""
        if source:
            schema = values.text(resource.parent if resource else None, "schema") or source
            identifier = values.text(resource.node if resource else None, "identifier") or name
            yield self.project.scope.text(identifier)
            yield self.project.scope.text(f"{schema}.{identifier}")
        else:
            config = self.config(resource) if resource else self._built_config(name, "models")
            yield self.project.scope.text(str(config.get("alias") or name))

    def _ref(self, first: str, second: str | None = None, /, *, v: object = None, version: object = None) -> Relation:
        name = str(second or first)
        chosen = next((each for each in (v, version, self._latest.get(name)) if each is not None), None)
        return Relation(self.table(name if chosen is None else _versioned(name, chosen)).name)

    def _source(self, source_name: str, table_name: str) -> Relation:
        return Relation(self.table(str(table_name), str(source_name)).name)


def _latest(model: Node) -> str:
    versions = [version for each in values.items(model, "versions") if (version := values.text(each, "v"))]
    return values.text(model, "latest_version") or max(versions, key=lambda each: (read_number(each) or 0, each))

"""Read a project file. A table's suite is loaded later, so that a mistake in it stops no other table."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from sparkdq.backends.zones import iana_zone
from sparkdq.core.config import Model
from sparkdq.core.fields import Name, OneOrMore, kebab
from sparkdq.exceptions import SparkDQError, did_you_mean
from sparkdq.management import suite
from sparkdq.management.building import build
from sparkdq.management.document import read_document
from sparkdq.management.loading import is_project
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.short_form import SECTIONS
from sparkdq.management.variables import Variables
from sparkdq.projects.environment import ENVIRONMENT_VARIABLE

FILE_NAMES = ("sparkdq.yml", "sparkdq.yaml")
MAX_TABLES = 5_000


class ProjectKeys(Model):
    name: Name | None = Field(default=None, description="The project's name. By default its folder's.")
    sources: dict[str, Name] = Field(default={}, description="The databases, folders and buckets that tables name.")
    history: Name | None = Field(default=None, description="The folder of earlier runs, local or in a store.")
    notify: OneOrMore = Field(default=[], description="Apprise addresses that hear of every table.")
    time_zone: Annotated[str, AfterValidator(iana_zone)] | None = Field(
        default=None, description="The zone of every table that names none."
    )


class TableKeys(Model):
    source: Name | None = Field(default=None, description="One of the project's sources.")
    path: Name | None = Field(default=None, description="A file, folder or glob, under the source if there is one.")
    table: Name | None = Field(default=None, description="The table in the source. By default this one's name.")
    query: Name | None = Field(default=None, description="A SELECT to read, in place of a table.")
    format: Name | None = Field(default=None, description="The path's format, if its name does not tell.")
    owner: Name | None = Field(default=None, description="Whose it is, for the overview and for alerts.")
    suite: Name | None = Field(default=None, description="A suite file or a data contract.")
    model: Name | None = Field(default=None, description="The contract's table. By default this one's name.")
    skip: OneOrMore = Field(default=[], description="The ids of checks to leave out.")
    passed: Name | None = Field(default=None, description="Where the passed rows are appended.")
    failed: Name | None = Field(default=None, description="Where the failed rows are appended.")
    reference_only: bool = Field(default=False, description="It has no checks, and is only there to be named.")
    overwrite: bool = Field(default=False, description="Whether each run replaces its outputs.")
    overwrite_partitions: bool = Field(default=False, description="Whether a run replaces the partitions that it has.")
    only_if_open: bool = Field(default=False, description="Whether a closed gate holds the passed rows back.")
    held: Literal["replace", "keep"] | None = Field(
        default=None, description="Whether a changed input replaces the delivery that was held back at its address."
    )
    incremental: bool = Field(default=False, description="Whether each run reads only its new files.")
    notify: OneOrMore = Field(default=[], description="Apprise addresses that hear of this table.")


_TABLE_KEYS = list(map(kebab, TableKeys.model_fields))


class TableEntry(NamedTuple):
    name: str
    keys: TableKeys
    suite: Node
    """The keys of a suite that the entry holds."""
    node: Node


@dataclass(frozen=True)
class Project:
    file: Path
    keys: ProjectKeys
    variables: Mapping[str, object]
    tables: Mapping[str, TableEntry]
    node: Node

    @property
    def name(self) -> str:
        return self.keys.name or default_name(self.file)

    @property
    def checked(self) -> dict[str, TableEntry]:
        """The tables that have checks."""
        return {name: entry for name, entry in self.tables.items() if not entry.keys.reference_only}

    def place(self, *path: str | int) -> str:
        """The `file:line` of a key."""
        return f"{self.file}:{self.node.follow(path)[0].line}"


def find_file(path: str | os.PathLike[str] | None) -> Path:
    """The project file at this path, or in this folder, or in the working one."""
    place = Path(os.path.expanduser(path or "."))  # noqa: PTH111
    files = [place / name for name in FILE_NAMES] if os.path.isdir(place) else [place]  # noqa: PTH112
    return next(filter(os.path.exists, files), files[0])


def is_project_file(path: str) -> bool:
    """Whether it is a project, and not a suite. One that cannot be parsed goes by its name."""
    try:
        return (file := find_file(path)).name in FILE_NAMES or is_project(read_document(file, Mistakes()))
    except SparkDQError:
        return False


def default_name(file: Path) -> str:
    return (file.absolute().parent.resolve().name if file.name in FILE_NAMES else file.stem) or "project"


def load_project(file: Path, variables: Mapping[str, object]) -> Project:
    """Raises one error that lists every mistake outside the tables' suites."""
    if "://" in str(file) or ":/" in str(file)[2:]:  # It is not repeated, as it may hold a password.
        Mistakes().stop(None, "a project is a local file.")
    mistakes = Mistakes(str(file))
    if not file.exists():
        mistakes.stop(None, "there is no such project file. `sparkdq init SOURCE` writes one.")
    root = read_document(file, mistakes)
    if not (isinstance(root.value, dict) and "tables" in root.value):
        mistakes.stop(root.line, 'a project is a mapping with the key "tables". For a suite, use `sparkdq check`.')
    sections = _known(root, [*map(kebab, ProjectKeys.model_fields), "variables", "tables"], mistakes)
    values = Variables(sections.pop("variables", None), variables, mistakes).values
    listed = sections.pop("tables", Node(None, root.value["tables"].line))
    keys = build(ProjectKeys.model_validate, Node(sections, root.line), mistakes)
    if not (isinstance(listed.value, dict) and listed.value):
        mistakes.stop(listed.line, '"tables" must be a mapping from each table\'s name to its keys.')
    if len(listed.value) > MAX_TABLES:
        mistakes.stop(listed.line, f"the project has more than the limit of {MAX_TABLES:,} tables.")
    entries = [_entry(name, node, keys, mistakes.about(f'table "{name}"')) for name, node in listed.value.items()]
    _refuse_environment(root, ["name", "variables"], mistakes)
    if mistakes.found or keys is None:
        raise mistakes.error()
    return Project(file, keys, values, {each.name: each for each in entries if each}, root)


def _known(mapping: Node, known: list[str], mistakes: Mistakes) -> dict[str, Node]:
    """The keys that have a value. A section whose lines are all commented out has none."""
    for key, node in mapping.value.items():
        if kebab(key) not in known:
            mistakes.add(node.line, f'unknown key "{key}".{did_you_mean(key, known)}')
    return {kebab(key): node for key, node in mapping.value.items() if kebab(key) in known and node.value is not None}


def _entry(name: str, node: Node, project: ProjectKeys | None, mistakes: Mistakes) -> TableEntry | None:
    if not (name.strip() and isinstance(node.value, dict)):
        mistakes.add(node.line, 'a table has a name, and is a mapping with "source" or "path", and its checks.')
        return None
    given = _known(node, [*_TABLE_KEYS, *(key for key in suite.KEYS if key != "name")], mistakes)
    own = {key: given.pop(key) for key in _TABLE_KEYS if key in given}
    _refuse_environment(node, [key for key in node.value if key != "notify"], mistakes)
    if (keys := build(TableKeys.model_validate, Node(own, node.line), mistakes)) is None:
        return None
    if not (keys.source or keys.path):
        mistakes.add(node.line, 'say where its data is, with "source" or "path".')
    if project and keys.source and keys.source not in project.sources:
        hint = did_you_mean(keys.source, project.sources) or ' Name it under "sources".'
        mistakes.add(own["source"].line, f'unknown source "{keys.source}".{hint}')
    if keys.table and keys.query:
        mistakes.add(own["query"].line, 'give either "table" or "query".')
    if keys.overwrite and not (keys.passed or keys.failed):
        mistakes.add(own["overwrite"].line, '"overwrite" needs "passed" or "failed".')
    if keys.overwrite_partitions and (keys.overwrite or not (keys.passed or keys.failed)):
        mistakes.add(
            own["overwrite-partitions"].line, '"overwrite-partitions" needs "passed" or "failed", and no "overwrite".'
        )
    if keys.only_if_open and not keys.passed:
        mistakes.add(own["only-if-open"].line, '"only-if-open" needs "passed".')
    if keys.held and (keys.overwrite or not keys.failed):
        mistakes.add(own["held"].line, '"held" needs "failed", and no "overwrite".')
    sections = [key for key in SECTIONS if key in given]
    if keys.reference_only and (sections or keys.suite or keys.passed or keys.failed):
        mistakes.add(own["reference-only"].line, 'with "reference-only", it has no checks and no outputs.')
    if keys.suite and sections:
        mistakes.add(given[sections[0]].line, f'it has both "suite" and "{sections[0]}". Keep its checks in one place.')
    return TableEntry(name, keys, Node(given, node.line), node)


def _refuse_environment(mapping: Node, keys: list[str], mistakes: Mistakes) -> None:
    for leaf in (leaf for key in keys if key in mapping.value for leaf in mapping.value[key].leaves()):
        if isinstance(leaf.value, str) and (mark := ENVIRONMENT_VARIABLE.search(leaf.value)):
            mistakes.add(leaf.line, f'{mark[0]} works only in "sources", "notify" and "history".')

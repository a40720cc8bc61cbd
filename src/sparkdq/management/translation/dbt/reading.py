"""Read dbt's files, each in the light of the project that it lies in."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sparkdq.exceptions import SparkDQError
from sparkdq.management.document import read_text
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.translation.dbt import values
from sparkdq.management.translation.dbt.project import PROJECT_FILE, Project, open_yaml, peek, project_file_of
from sparkdq.management.translation.dbt.properties import add_rules
from sparkdq.management.translation.dbt.resources import BUILT, Catalogue, resources_in
from sparkdq.management.translation.dbt.singular import add_singular
from sparkdq.management.translation.dbt.structure import check_structure
from sparkdq.management.translation.model import Document, Rule, Table

_SECTIONS = (*BUILT, "sources", "data_tests", "unit_tests")
# What one file can say about another file's tables or tests.
_SHARED = re.compile(r"(?m)^(?:sources|data_tests|tests):|\b(?:versions|alias):")
_NAME = re.compile(r"""\bname:\s*["']?(\w+)""")


def claims(document: Document) -> bool:
    if document.path.name == PROJECT_FILE or _is_sql(document.path):
        return True
    sections = [section for key in _SECTIONS if (section := values.child(document.root, key))]
    has_version = values.text(document.root, "version") == "2"
    return any(has_version or isinstance(section.value, list) for section in sections)


def read(documents: Sequence[Document], dialect: str | None) -> list[Table]:
    by_project: dict[Path | None, list[Document]] = {}
    for document in documents:
        file = project_file_of(document.path)
        by_project.setdefault(file and file.resolve(), []).append(document)
    return [table for file, own in by_project.items() for table in _read_project(file, own, dialect)]


def _read_project(file: Path | None, given: Sequence[Document], dialect: str | None) -> Iterator[Table]:
    whole = next((each.path for each in given if each.path.name == PROJECT_FILE), None)
    project = Project.at(whole or file) if file else Project()
    broken: dict[Path, SparkDQError] = {}
    if whole:
        properties = list(_opened(project.properties_files(), _open_properties, broken))
        queries, others = list(_opened(project.singular_tests, _open_sql, broken)), []
    else:
        properties = [_checked(each) for each in given if not _is_sql(each.path)]
        queries = _singular([each for each in given if _is_sql(each.path)], project)
        own = {each.path.resolve() for each in given}
        rest = (path for path in project.properties_files() if path.resolve() not in own and _SHARED.search(peek(path)))
        others = list(_opened(list(rest), open_yaml, {}))
    catalogue = Catalogue(project, [resource for each in (*others, *properties) for resource in resources_in(each)])
    for document in properties:
        for resource in resources_in(document):
            add_rules(resource, catalogue, dialect)
        _note_unit_tests(document, catalogue)
    described = {
        values.text(node, "name"): values.mapping(node, "config") | {"description": values.text(node, "description")}
        for document in (*others, *properties)
        for key in ("data_tests", "tests")
        for node in values.items(document.root, key)
    }
    for query in queries:
        add_singular(query, described.get(query.path.stem, {}), catalogue, dialect)
    for path, error in broken.items():
        _add_broken(path, error, catalogue)
    yield from catalogue.tables.values()


def _is_sql(path: Path) -> bool:
    return path.suffix.lower() == ".sql"


def _singular(documents: list[Document], project: Project) -> list[Document]:
    known = {path.resolve() for path in project.singular_tests}
    for document in documents:
        if project.folder and document.path.resolve() not in known:
            Mistakes(str(document.path)).stop(None, "it is not among its dbt project's singular tests.")
    return documents


def _checked(document: Document) -> Document:
    check_structure(document)
    return document


def _open_properties(path: Path) -> Document:
    return _checked(open_yaml(path))


def _open_sql(path: Path) -> Document:
    return Document(path, Node(read_text(path, Mistakes(str(path))), 1))


def _opened(
    paths: Sequence[Path], open_file: Callable[[Path], Document], broken: dict[Path, SparkDQError]
) -> Iterator[Document]:
    for path in paths:
        try:
            yield open_file(path)
        except SparkDQError as error:
            broken[path] = error


def _add_broken(path: Path, error: SparkDQError, catalogue: Catalogue) -> None:
    """A file that cannot be read stands as a rule of each table that it seems to name, and else of its own."""
    text = peek(path)
    named = {*_NAME.findall(text), *re.findall(r"""['"](\w+)['"]\s*\)""", text if _is_sql(path) else "")}
    tables = [catalogue.table(name) for name in sorted(named) if catalogue.has(name)]
    tables += [catalogue.tables[name] for name in sorted(named) if name in catalogue.tables and not catalogue.has(name)]
    for table in tables or [catalogue.tables.setdefault(path.name, Table(path.name))]:
        table.rules.append(Rule(path.name, str(path), "", problem=error))


def _note_unit_tests(document: Document, catalogue: Catalogue) -> None:
    for node in values.items(document.root, "unit_tests"):
        if model := values.text(node, "model"):
            note = f"The unit test {values.text(node, 'name')} is about the model's SQL, and not its data."
            catalogue.table(model).notes.append(note)

"""Find which tool's files these are, and have it read them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from sparkdq.exceptions import InvalidCheckConfigurationError, did_you_mean
from sparkdq.management.document import read_document, read_text
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.translation import dbt, gx, soda
from sparkdq.management.translation.model import Document, Table, Tool
from sparkdq.management.translation.sql import DIALECTS

TOOLS = (dbt.TOOL, soda.TOOL, gx.TOOL)
_DBT_PROJECT = "dbt_project.yml"
_NOT_RULES = "it has no rules of dbt, Soda or Great Expectations."


def tool_of(document: Document) -> Tool | None:
    return next((tool for tool in TOOLS if tool.claims(document)), None)


def documents_at(path: Path) -> Iterator[Document]:
    """A file, or those files of a folder that a tool claims. A dbt project's own file stands for all of it."""
    if not path.is_dir() or (path := path / _DBT_PROJECT if (path / _DBT_PROJECT).exists() else path).is_file():
        yield open_document(path)
        return
    files = (each for each in sorted(path.rglob("*")) if each.suffix.lower() in (".yml", ".yaml", ".json"))
    shown = (each for each in files if not any(part.startswith(".") for part in each.relative_to(path).parts))
    yield from filter(tool_of, (open_document(each) for each in shown if each.is_file()))


def open_document(path: Path) -> Document:
    mistakes = Mistakes(str(path))
    is_sql = path.suffix.lower() == ".sql"
    root = Node(read_text(path, mistakes), 1) if is_sql else read_document(path, mistakes)
    if not mistakes.found:
        return Document(path, root)
    if dbt.TOOL.claims(Document(path, root)):
        return dbt.open_yaml(path)
    raise mistakes.error()


def read_paths(paths: Sequence[str | os.PathLike[str]], dialect: str | None = None) -> list[Table]:
    """The tables of these files and folders, with their rules."""
    documents: dict[Path, Document] = {}
    for path in (Path(os.path.expanduser(each)) for each in paths):  # noqa: PTH111
        if not (found := list(documents_at(path))):
            Mistakes(str(path)).stop(None, _NOT_RULES)
        documents |= {each.path.resolve(): each for each in found}
    return read_documents(list(documents.values()), dialect)


def read_documents(documents: Sequence[Document], dialect: str | None = None) -> list[Table]:
    if dialect not in (None, *DIALECTS):
        hint = did_you_mean(str(dialect), DIALECTS) or f" The dialects are {', '.join(DIALECTS)}."
        raise InvalidCheckConfigurationError(f'unknown dialect "{dialect}".{hint}')
    by_tool: dict[Tool, list[Document]] = {}
    for document in documents:
        tool = tool_of(document) or Mistakes(str(document.path)).stop(None, _NOT_RULES)
        by_tool.setdefault(tool, []).append(document)
    tables: dict[str, Table] = {}
    for table in (table for tool, own in by_tool.items() for table in tool.read(own, dialect)):
        if (known := tables.setdefault(table.name, table)) is not table:
            known.rules += table.rules
            known.notes += table.notes
            known.variables |= table.variables
            known.stored_as = known.stored_as or table.stored_as
    return list(tables.values())

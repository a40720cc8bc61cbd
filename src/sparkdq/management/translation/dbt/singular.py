"""A singular test, which is a query whose rows are the failures."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from sparkdq.management.translation import sql
from sparkdq.management.translation.dbt.config import configured, is_disabled, merged
from sparkdq.management.translation.dbt.generic import failing_rows
from sparkdq.management.translation.dbt.jinja import Relation, Scope, config_in, without_comments
from sparkdq.management.translation.dbt.queries import joined
from sparkdq.management.translation.dbt.resources import Catalogue
from sparkdq.management.translation.entries import Entry, check
from sparkdq.management.translation.model import Document, Table, UntranslatableError

_TABLE_CALL = re.compile(r"\b(?:ref|source)\s*\([^()]*\)")
# A line such as `-- depends_on: {{ ref('orders') }}` names a table that the query may not read.
_COMMENT_LINE = re.compile(r"(?m)^\s*--.*$")


def add_singular(document: Document, described: Mapping[str, Any], catalogue: Catalogue, dialect: str | None) -> None:
    """`described` is its config in a properties file. It belongs to the first table that it names."""
    name, text, project = document.path.stem, document.root.value, catalogue.project
    own = _first_table(text, catalogue.scope)
    table = catalogue.tables.setdefault(own or name, Table(own or name))
    inherited = merged(project.config("tests", [*project.steps("tests", document.path), name]), described)

    def translate() -> Iterator[Entry]:
        configs = [inherited]

        def config(given: Mapping[str, Any] = {}, /, **named: Any) -> str:
            configs.append({**given, **named})
            return ""

        query = joined(catalogue.scope.with_functions(config=config).parts(text), own)
        if own is None:
            raise UntranslatableError("it names no table with ref() or source()")
        entry = check("query-check", query=sql.query(query, dialect))
        # dbt filters only the table of a generic test.
        return configured(failing_rows(entry), merged(*configs, {"where": None}), catalogue.scope, dialect, own)

    in_file = {}
    with suppress(UntranslatableError):
        in_file = config_in(text, catalogue.scope)
    if is_disabled(merged(inherited, in_file), catalogue.scope):
        table.notes.append(f"{name} ({document.path}) is disabled in dbt.")
    else:
        table.add(name, str(document.path), text, translate, is_named=True)


def _first_table(text: str, scope: Scope) -> str | None:
    """Found by its spelling, so that a test whose Jinja cannot be worked out has a table too."""
    for call in _TABLE_CALL.findall(_COMMENT_LINE.sub("", without_comments(text))):
        with suppress(UntranslatableError):
            if isinstance(relation := scope.value(call), Relation):
                return relation.name
    return None

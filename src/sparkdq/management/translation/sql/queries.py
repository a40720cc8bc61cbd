"""Whole queries, for `query-check`."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from sparkdq.management.sql_variables import VARIABLE
from sparkdq.management.translation.model import UntranslatableError

if TYPE_CHECKING:
    from sqlglot import exp

_RUN_AS_TYPED = (None, "duckdb", "postgres")
_TRIED = ("duckdb", "snowflake", "bigquery", "databricks", "tsql")


def query(text: str, dialect: str | None) -> str:
    """A whole SELECT as it was typed, or in DuckDB's SQL if it is for a warehouse that we do not run in."""
    text = text.strip().rstrip("; \t\r\n")
    if dialect in _RUN_AS_TYPED:
        return text
    from sqlglot import ErrorLevel

    # sqlglot would read `${name}` as a parameter of its own.
    variables = {f"variable_{n}_of_sparkdq": mark[0] for n, mark in enumerate(VARIABLE.finditer(text))}
    stand_ins = iter(variables)
    tree = _parse(VARIABLE.sub(lambda _: next(stand_ins), text), dialect)
    with _refusing("it has no form in DuckDB's SQL"):
        translated = tree.sql("duckdb", pretty="\n" in text, unsupported_level=ErrorLevel.RAISE)
    return re.sub(r"(?i)variable_\d+_of_sparkdq", lambda word: variables.get(word[0].lower(), word[0]), translated)


def tables_in(text: str, dialect: str | None) -> list[str]:
    """The tables that a query reads, in order, each once. A name has its schema if one is written, and no quotes."""
    names: dict[str, str] = {}
    for table in _tables(_parse(_masked(text), dialect)):
        names.setdefault(_full_name(table, text).lower(), _full_name(table, text))
    return list(names.values())


def with_tables_renamed(text: str, names: Mapping[str, str], dialect: str | None) -> str:
    """The query in its own layout, reading other tables.

    `names` maps a table, as `tables_in` gives it or without its schema, to the SQL that stands for it. Case is ignored.
    A CTE that would hide a new name is renamed too.
    """
    from sqlglot import exp

    tree, wanted = _parse(_masked(text), dialect), {old.lower(): new for old, new in names.items()}
    real, renamed = _tables(tree), list[tuple[exp.Table, str]]()
    for table in real:
        full = _full_name(table, text).lower()
        if new := wanted.get(full) or wanted.get(full.rpartition(".")[2]):
            renamed.append((table, new))
    edits: dict[tuple[int, int], str] = {}
    taken, real_ids = {new.strip('"').lower() for _, new in renamed}, set(map(id, real))
    for cte in (cte for cte in tree.find_all(exp.CTE) if cte.alias.lower() in taken):
        free = re.sub(r"\W", "_", cte.alias) + "_cte"
        while free.lower() in text.lower():
            free += "_"
        edits[_span(cte.args["alias"].this)] = free
        uses = (each for each in tree.find_all(exp.Table) if id(each) not in real_ids and _cte_of(each) is cte)
        renamed += [(use, free) for use in uses]
    qualifiers = {column.table.lower() for column in tree.find_all(exp.Column)}
    qualifiers |= {column.name.lower() for column in tree.find_all(exp.Column) if not column.table}
    for table, new in renamed:
        start, end = _span(*table.parts)
        needs_alias = not table.alias and table.name.lower() in qualifiers - {new.lower()}
        alias = table.name if table.name.isidentifier() and text[end - 1] != '"' else text[slice(*_span(table.this))]
        edits[start, end] = f"{new} AS {alias}" if needs_alias else new
        for column in tree.find_all(exp.Column):
            if column.db and column.table.lower() == table.name.lower():
                edits[_span(*column.parts[:-1])] = alias
    for (start, end), new in sorted(edits.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _masked(text: str) -> str:
    """The text at its own length, with a word in place of each variable."""
    return VARIABLE.sub(lambda mark: "v" * len(mark[0]), text)


@contextmanager
def _refusing(reason: str) -> Iterator[None]:
    from sqlglot.errors import SqlglotError

    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    except (SqlglotError, RecursionError) as error:
        raise UntranslatableError(f"{reason} ({str(error).partition(chr(10))[0].rstrip('. ')[:120]})") from None
    finally:
        logger.disabled = was_disabled


def _parse(text: str, dialect: str | None) -> exp.Query:
    import sqlglot
    from sqlglot import exp

    errors = []
    for name in [dialect] if dialect else _TRIED:
        try:
            with _refusing("its query is not understood"):
                trees = [tree for tree in sqlglot.parse(text, name) if tree and not isinstance(tree, exp.Semicolon)]
        except UntranslatableError as error:
            errors.append(error)
            continue
        if len(trees) != 1 or not isinstance(trees[0], exp.Query):
            raise UntranslatableError("its query is not one SELECT")
        return trees[0]
    raise errors[0]


def _tables(tree: exp.Query) -> list[exp.Table]:
    from sqlglot import exp

    named = (table for table in tree.find_all(exp.Table) if isinstance(table.this, exp.Identifier))
    return sorted((table for table in named if not _cte_of(table)), key=lambda table: _span(*table.parts))


def _cte_of(table: exp.Table) -> exp.CTE | None:
    """The CTE that a name refers to. A CTE sees only those before it, unless it is recursive."""
    from sqlglot import exp

    inner, outer = table.parent, table.parent
    while outer and not table.db:
        if isinstance(outer, exp.With):
            visible = outer.expressions if outer.recursive else outer.expressions[: inner.index if inner else 0]
        else:
            visible = outer.ctes if isinstance(outer, exp.Query) and not isinstance(inner, exp.With) else []
        for cte in visible:
            if isinstance(cte, exp.CTE) and cte.alias.lower() == table.name.lower():
                return cte
        inner, outer = outer, outer.parent
    return None


def _span(*parts: Any) -> tuple[int, int]:
    if not all("start" in part.meta for part in parts):
        raise UntranslatableError("its query names a table in a way that is not understood")
    return min(part.meta["start"] for part in parts), max(part.meta["end"] for part in parts) + 1


def _full_name(table: exp.Table, text: str) -> str:
    """From the text itself, in which a name may have a variable."""
    return re.sub(r'["`\[\]]|\s*(\.)\s*', r"\1", text[slice(*_span(*table.parts))])

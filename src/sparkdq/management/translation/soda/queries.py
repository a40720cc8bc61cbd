"""Checks that hold a whole query. Its own table becomes `data`, and any other a reference."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

from sparkdq.management.translation import sql
from sparkdq.management.translation.entries import Entry, check, condition
from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.soda.check import Check
from sparkdq.management.translation.soda.counts import BadRows, count_of
from sparkdq.management.translation.soda.thresholds import Range
from sparkdq.sql.whole_queries import has_word

_COUNT = re.compile(
    r"(?is)select\s+count\s*\(\s*[*1]\s*\)(?:\s+(?:as\s+)?\w+)?(\s+from\s+data(?:\s+(?:as\s+)?\w+)?\s+where\b.+)"
)
# With one of these after its WHERE, a count may not be that of the rows.
_CLAUSES = ("group", "having", "qualify", "order", "limit", "offset", "fetch", "union", "except", "intersect", "minus")


def rewritten(own: Check, query: object) -> str:
    if not isinstance(query, str):
        raise UntranslatableError("its query is not text")
    dialect, names = own.scan.dialect, {}
    for written in sql.tables_in(query, dialect):
        table = own.scan.tables.get(written)
        names[written] = (
            "data" if table is own.table else table.name if table.name.isidentifier() else f'"{table.name}"'
        )
    return sql.query(own.scan.variables.sql(sql.with_tables_renamed(query, names, dialect)), dialect)


def failed_rows(own: Check) -> list[Entry]:
    if ("fail query" in own.options) == ("fail condition" in own.options):
        raise UntranslatableError('it needs either "fail condition" or "fail query"')
    threshold = "" if own.options.keys() & {"warn", "fail"} else "= 0"
    if "fail query" in own.options:
        return own.at_each_level(threshold, partial(_rows_of, rewritten(own, own.options.pop("fail query"))))
    written = own.options.pop("fail condition")
    try:
        failing = own.expression(written)
    except sql.HasSubqueryError:
        if own.filter_name:
            raise
        query = f"SELECT * FROM {own.table.stored_as or own.table.name} WHERE {written}"
        return own.at_each_level(threshold, partial(_rows_of, rewritten(own, query)))
    entries = own.at_each_level(threshold, partial(count_of, BadRows(failing, condition(f"NOT ({failing})"))))
    return [entry.with_options(where=own.dataset_filter()) for entry in entries]


def _rows_of(query: str, passing: Range) -> list[Entry]:
    if (passing := passing.of_counts()).is_everything:
        return []
    if passing.ceiling is not None:
        return [check("query-check", query=query).with_options(tolerance=int(passing.ceiling))]
    counted = f"SELECT count(*) FROM {_nested(query)} AS failed HAVING NOT ({passing.sql('count(*)')})"
    return [check("query-check", query=counted)]


def first_value(query: str, passing: Range) -> list[Entry]:
    """The first value of a query of one column must pass. Soda gives an error if there is none, so that fails."""
    counted = _COUNT.fullmatch(query)
    if counted and passing.of_counts().ceiling is not None and not any(has_word(query, word) for word in _CLAUSES):
        # The rows themselves read better than their count, and a report can show them.
        return _rows_of(f"SELECT *{counted[1]}", passing)
    measured = f"SELECT (SELECT * FROM {_nested(query)} AS result LIMIT 1) AS measure"
    return [
        check(
            "query-check", query=f"SELECT * FROM ({measured}) AS measured\nWHERE ({passing.sql('measure')}) IS NOT TRUE"
        )
    ]


def group_by(own: Check) -> list[Entry]:
    """Each of its checks is about one column of a query, and holds for each of the query's rows."""
    query, inner = rewritten(own, own.options.pop("query", None)), own.options.pop("checks", None)
    for key in ("fields", "group_limit", "group_name"):
        own.options.pop(key, None)
    if not isinstance(inner, list):
        raise UntranslatableError('it needs a list of "checks"')
    entries = []
    for item in inner:
        line, options = next(iter(item.items())) if isinstance(item, dict) and len(item) == 1 else (item, {})
        if not (isinstance(options, dict) and (match := re.fullmatch(r"(\w+)\s*(.*)", str(line)))):
            raise UntranslatableError(f'"{line}" is not a column with a threshold')
        part = replace(own, line=line, options=dict(options))
        entries += part.finished(part.at_each_level(match[2], partial(_each_group, query, match[1])))
    return entries


def _each_group(query: str, measure: str, passing: Range) -> list[Entry]:
    return [check("query-check", query=f"SELECT * FROM {_nested(query)} AS grouped WHERE NOT ({passing.sql(measure)})")]


def _nested(query: str) -> str:
    """On lines of its own, as it may end in a comment."""
    return f"(\n{query}\n)"

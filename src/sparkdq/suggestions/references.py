"""Columns whose values are keys of another dataset."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sparkdq.plan.matches import Match
from sparkdq.plan.passes import subquery
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, logic, sql
from sparkdq.suggestions.candidates import Candidate, share
from sparkdq.suggestions.columns import Column, words_of
from sparkdq.suggestions.presence import lenient
from sparkdq.suggestions.survey import Survey

_MOST_KEYS = 30
"""The columns of a reference that may be its key."""
_MOST_JOINS = 12
"""For each reference."""
_MISSING_IF_NAMED, _MISSING_IF_NOT = 0.2, 0.05


class _Link(NamedTuple):
    column: Column
    dataset: str
    key: str
    is_named: bool
    """Whether the names alone suggest it."""


def references(survey: Survey, datasets: Sequence[str]) -> Iterator[Candidate]:
    tables = {name: survey.table.reference(name) for name in datasets}
    facts = survey.measure({(name, key): _facts(table, key) for name, table in tables.items() for key in _keys(table)})
    links = [link for name, table in tables.items() for link in _links(survey, name, table, facts)]
    missing = survey.measure({link: [_count_missing(link, survey.table, tables[link.dataset])] for link in links})
    for link in sorted(links, key=lambda link: (missing[link], not link.is_named)):
        column, (absent,) = link.column, missing[link]
        if absent <= column.present * (_MISSING_IF_NAMED if link.is_named else _MISSING_IF_NOT):
            parameters = {"columns": [column.in_suite], "reference-dataset": link.dataset}
            parameters |= {"reference-columns": [link.key], **lenient(absent, survey.rows)}
            found = f"{share(absent, column.present)} are missing." if absent else f"All {column.present:,} are found."
            yield Candidate("reference-check", "known", (column.name,), parameters, found)


def _keys(table: Table) -> list[str]:
    columns = table.schema.columns
    plain = [name for name, value in columns.items() if value.type.is_integer or value.type.kind == "string"]
    return [name for name in plain[:_MOST_KEYS] if name and "${" not in name and table.schema.names.count(name) == 1]


def _facts(table: Table, key: str) -> list[Expr]:
    value = logic.typed(table.schema.columns[key])
    facts = ("count(:v)", "count(DISTINCT :v)", "min(length(string(:v)))", "max(length(string(:v)))")
    return [subquery(table.rows, sql(each, v=value)) for each in facts]


def _links(survey: Survey, dataset: str, table: Table, facts: dict[tuple[str, str], list[int]]) -> list[_Link]:
    links = []
    for key in _keys(table):
        rows, distinct, shortest, longest = facts[dataset, key]
        if not rows or distinct < rows:
            continue
        is_text = table.schema.columns[key].type.kind == "string"
        for column in survey.columns:
            about, is_named = column.profile, _names_agree(column, dataset, key)
            # Small whole numbers are among any table's ids, so only text is matched by its values alone.
            fits = is_text and about.lengths and shortest <= about.lengths.mean <= longest
            may_match = is_named or (fits and column.has_enough_values and 1 < column.distinct <= 2 * distinct)
            if may_match and column.present and about.kind in ("integer", "text"):
                links.append(_Link(column, dataset, key, is_named))
    return sorted(links, key=lambda link: not link.is_named)[:_MOST_JOINS]


def _names_agree(column: Column, dataset: str, key: str) -> bool:
    """As `customer_id` does with `customers.id` or `customers.customer_id`, and `l_orderkey` with `o_orderkey`."""
    ours, theirs = ("".join(w for w in words if len(w) > 1) for words in (column.words, words_of(key)))
    if theirs not in ("", "id", "key", "code", "name", "index") and ours.endswith(theirs):
        return True
    name = "".join(words_of(dataset))
    stems = {name, name.removesuffix("s"), name.removesuffix("es"), name.removesuffix("ies") + "y"} - {""}
    return any(ours.endswith((stem, stem + theirs)) for stem in stems)


def _count_missing(link: _Link, table: Table, reference: Table) -> Expr:
    key = table.column(link.column.name)
    return Match([key], reference, [reference.column(link.key)]).count_absent(table, logic.is_not_null(key))

"""Columns whose values are keys of another dataset."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sparkdq.optimize.rewrite import ForeignKey
from sparkdq.plan.matches import Match
from sparkdq.plan.passes import subquery
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, logic, sql
from sparkdq.suggestions.candidates import Candidate, share
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.names import words_of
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


def dataset_of(key: ForeignKey) -> str:
    """The name of the reference that stands for the other table."""
    return re.sub(r"\W+", "_", key.table).strip("_") or "parent"


def foreign_keys(survey: Survey, datasets: Sequence[str]) -> Iterator[Candidate]:
    """The table's declared foreign keys. One whose other table is not at hand becomes a comment."""
    columns = {column.name: column for column in survey.columns}
    for key in survey.constraints.foreign_keys:
        if not columns.keys() >= set(key.columns):
            continue
        own, dataset = [columns[name] for name in key.columns], dataset_of(key)
        if dataset not in datasets or not all(map(survey.table.reference(dataset).schema.has, key.keys)):
            yield own[0].rule("known", {}, f"Declared to refer to {key.table}, which is not checked.")
            continue
        count = _count_missing(key.columns, survey.table, key.keys, survey.table.reference(dataset))
        (absent,) = survey.measure({key: [count]})[key]
        evidence = "Declared a foreign key." + (f" {share(absent, survey.rows)} are missing." if absent else "")
        yield _reference(own, dataset, key.keys, lenient(absent, survey.rows), evidence)


def _reference(
    columns: Sequence[Column], dataset: str, keys: Sequence[str], options: Mapping[str, str], evidence: str
) -> Candidate:
    if len(columns) == 1 and "." not in dataset:
        return columns[0].rule("known", {"references": f"{dataset}.{keys[0]}", **options}, evidence)
    names = [column.in_suite for column in columns]
    entry = {"check": "reference-check", "columns": names, "reference-dataset": dataset, "reference-columns": [*keys]}
    return Candidate("checks", "known", tuple(names), entry | dict(options), evidence)


def references(survey: Survey, datasets: Sequence[str]) -> Iterator[Candidate]:
    tables = {name: survey.table.reference(name) for name in datasets}
    facts = survey.measure({(name, key): _facts(table, key) for name, table in tables.items() for key in _keys(table)})
    links = [link for name, table in tables.items() for link in _links(survey, name, table, facts)]
    missing = survey.measure(
        {link: [_count_missing([link.column.name], survey.table, [link.key], tables[link.dataset])] for link in links}
    )
    for link in sorted(links, key=lambda link: (missing[link], not link.is_named)):
        column, (absent,) = link.column, missing[link]
        if absent <= column.present * (_MISSING_IF_NAMED if link.is_named else _MISSING_IF_NOT):
            found = f"{share(absent, column.present)} are missing." if absent else ""
            yield _reference([column], link.dataset, [link.key], lenient(absent, survey.rows), found)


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


def _count_missing(columns: Sequence[str], table: Table, keys: Sequence[str], reference: Table) -> Expr:
    own = [table.column(name) for name in columns]
    match = Match(own, reference, [reference.column(key) for key in keys])
    return match.count_absent(table, logic.all_of(map(logic.is_not_null, own)))

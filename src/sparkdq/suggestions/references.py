"""Columns whose values are keys of another dataset."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from sparkdq.optimize.rewrite import ForeignKey
from sparkdq.plan.matches import Match
from sparkdq.plan.passes import subquery
from sparkdq.plan.table import Table
from sparkdq.sql import Expr, logic, sql
from sparkdq.suggestions.candidates import Candidate, share
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.links import Link, Target, TextRange
from sparkdq.suggestions.presence import lenient
from sparkdq.suggestions.survey import Survey

_MOST_KEYS = 30
"""The columns of a reference that may be its key."""
_MISSING_IF_NAMED, _MISSING_IF_NOT = 0.2, 0.05


def dataset_of(key: ForeignKey) -> str:
    """The name of the reference that stands for the other table."""
    return re.sub(r"\W+", "_", key.table).strip("_") or "parent"


def foreign_keys(survey: Survey, datasets: Mapping[str, str]) -> Iterator[Candidate]:
    """The declared foreign keys. `datasets` names each other table that is at hand. The rest become comments."""
    columns = {column.name: column for column in survey.columns}
    for key in survey.constraints.foreign_keys:
        if not columns.keys() >= set(key.columns):
            continue
        own, dataset = [columns[name] for name in key.columns], datasets.get(key.table)
        if dataset is None or not all(map(survey.table.reference(dataset).schema.has, key.keys)):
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


def references(survey: Survey, links: Sequence[Link]) -> Iterator[Candidate]:
    """The links that the values bear out, the best first."""
    table = survey.table
    missing = survey.measure(
        {
            link: [_count_missing([link.column.name], table, [link.target.key], table.reference(link.target.dataset))]
            for link in links
        }
    )
    for link in sorted(links, key=lambda link: (-link.naming, missing[link])):
        column, target, (absent,) = link.column, link.target, missing[link]
        if absent <= column.present * (_MISSING_IF_NAMED if link.naming else _MISSING_IF_NOT):
            found = f"{share(absent, column.present)} are missing." if absent else ""
            yield _reference([column], target.dataset, [target.key], lenient(absent, survey.rows), found)


def targets_in(survey: Survey, datasets: Sequence[str]) -> Iterator[Target]:
    """The unique columns of the references."""
    tables = {name: survey.table.reference(name) for name in datasets}
    facts = survey.measure({(name, key): _facts(table, key) for name, table in tables.items() for key in _keys(table)})
    for (name, key), (rows, distinct, shortest, longest, first, last) in facts.items():
        if rows and distinct == rows:
            is_text = tables[name].schema.columns[key].type.kind == "string"
            yield Target(name, key, rows, TextRange(shortest, longest, first, last) if is_text else None)


def _keys(table: Table) -> list[str]:
    columns = table.schema.columns
    plain = [name for name, value in columns.items() if value.type.is_integer or value.type.kind == "string"]
    return [name for name in plain[:_MOST_KEYS] if name and "${" not in name and table.schema.names.count(name) == 1]


def _facts(table: Table, key: str) -> list[Expr]:
    value = logic.typed(table.schema.columns[key])
    facts = ("count(:v)", "count(DISTINCT :v)", "min(length(string(:v)))", "max(length(string(:v)))")
    return [subquery(table.rows, sql(each, v=value)) for each in (*facts, "min(:v)", "max(:v)")]


def _count_missing(columns: Sequence[str], table: Table, keys: Sequence[str], reference: Table) -> Expr:
    own = [table.column(name) for name in columns]
    match = Match(own, reference, [reference.column(key) for key in keys])
    return match.count_absent(table, logic.all_of(map(logic.is_not_null, own)))

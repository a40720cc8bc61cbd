"""Suites for tables that refer to each other. Each is opened and surveyed once, and only likely pairs are joined."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from sparkdq.io.databases.tables import Connections
from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.suggestions.columns import Column
from sparkdq.suggestions.draft import Draft
from sparkdq.suggestions.links import Link, Naming, Target, TextRange, best, letters_of, links_of


class Related:
    def __init__(self, drafts: Mapping[str, Draft], connections: Connections) -> None:
        self._drafts, self._connections = drafts, connections
        # A table with broken records cannot be a reference.
        self._datasets = {name: draft.inputs.backend.datasets[None].dataset for name, draft in drafts.items()}
        self._usable = {name for name, dataset in self._datasets.items() if not dataset.has_broken_records}
        self._keys = {
            name: {column: _target(name, column) for column in _keys(draft)} for name, draft in drafts.items()
        }
        self._targets = [each for name, keys in self._keys.items() if name in self._usable for each in keys.values()]

    def relate(self, name: str, declared: Mapping[str, str]) -> None:
        """Give a draft its relations. `declared` has the name of each table that its foreign keys refer to."""
        draft, links = self._drafts[name], list(self._links(name))
        declared = {table: other for table, other in declared.items() if other in self._usable}
        others = dict.fromkeys([*declared.values(), *(link.target.dataset for link in links)])
        inputs = open_inputs(
            self._datasets[name],
            {other: self._datasets[other] for other in others},
            Settings(),
            draft.inputs.backend.time_zone,
            connections=self._connections,
        )
        draft.relate(inputs, declared, links)

    def _links(self, name: str) -> Iterator[Link]:
        survey = self._drafts[name].survey
        declared = {column for key in survey.constraints.foreign_keys for column in key.columns}
        for column in survey.columns:
            if column.name in declared:
                continue
            links, own = links_of(column, self._targets), self._keys[name].get(column)
            # Tables with the same keys would refer to each other. Only the name tells which comes first.
            if own and own.naming(letters_of(column.name)) > Naming.KEY:
                continue
            if own:
                links = (link for link in links if link.naming > Naming.KEY)
            yield from best(links)


def _keys(draft: Draft) -> list[Column]:
    """The columns that were found unique. A table too small to tell goes by its first column and its ids."""
    unique = {each.subject for each in draft.kept if each.topic == "unique"}
    columns = draft.survey.columns
    found = [column for column in columns if (column.in_suite,) in unique]
    if not unique:
        found = [each for each in columns if (each is columns[0] or each.is_named_as_id) and each.distinct == each.rows]
    return [
        each
        for each in found
        if each.profile.kind in ("integer", "text") and each.present and each.in_suite == each.name
    ]


def _target(dataset: str, column: Column) -> Target:
    about = column.profile
    text = about.lengths and TextRange(about.lengths.min, about.lengths.max, about.min, about.max)
    return Target(dataset, column.name, column.distinct, text)

"""Compare two datasets row by row."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sparkdq.checks.agreement import Within
from sparkdq.checks.paired_columns import PairedColumn, paired_key, paired_value
from sparkdq.checks.pairing import NEW, OLD, Pairing
from sparkdq.checks.references import ReferenceName, ReferenceWhere, rows_of
from sparkdq.core import AggregateCheck, Assessment, Table, sql
from sparkdq.core.fields import ColumnNames, Name, NotEmpty, OneOrMore
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan import measures
from sparkdq.plan.assessment import Culprits
from sparkdq.sql import logic
from sparkdq.sql.expression import FALSE
from sparkdq.sql.schema import Names


class ReconcileCheck(AggregateCheck, name="reconcile-check"):
    """The data must hold the same rows as a reference. NULL equals NULL, in keys too.

    Metrics: `missing` (rows only in the reference), `extra` (only in the data) and `changed`. Rows that share a key
    are paired in the order of their values, so a repeat is `extra`. `where` filters the reference too, if it has the
    columns and there is no `reference-where`. Without `columns`, a column that one side lacks fails the check, and is
    listed in `missing_columns` (only in the reference) or `extra_columns`, unless `ignore` names it. Its report
    says [what differs](diff.md), as `sparkdq diff` does.
    """

    reference_dataset: ReferenceName
    reference_where: ReferenceWhere = None
    key: Annotated[OneOrMore, NotEmpty] = Field(description="The columns that pair a row with the reference's.")
    columns: ColumnNames | None = Field(default=None, description="The columns to compare; by default all.")
    ignore: OneOrMore = Field(default=[], description="The columns not to compare, which either side may lack.")
    rename: dict[Name, Name] = Field(
        default={}, description="The reference's names, and the data's for the same columns."
    )
    within: Within = 0
    marks: Literal["all", "differing"] = Field(
        default="all",
        description="Which rows a failure marks: all that it saw, or only the changed and the extra ones.",
    )
    example = {"reference_dataset": "source", "key": ["order_id"], "columns": ["amount", "status"]}

    @model_validator(mode="after")
    def _chooses_columns_one_way(self) -> Self:
        if self.columns and self.ignore:
            raise InvalidCheckConfigurationError('give "columns" or "ignore", not both.')
        if self.columns and all(map(Names(self.key).has, self.columns)):
            raise InvalidCheckConfigurationError(
                'all "columns" are in "key", so no row could be changed. To compare only keys, "ignore" the others.'
            )
        if both := set(self.key) & set(self.ignore):
            raise InvalidCheckConfigurationError(f'"{min(both)}" is in "key", so it cannot be ignored.')
        if len({name.lower() for name in self.rename.values()}) < len(self.rename):
            raise InvalidCheckConfigurationError('"rename" gives two columns the same name.')
        if self.marks == "differing" and (self.group_by or not self.quarantine):
            raise InvalidCheckConfigurationError(
                '"marks: differing" goes with neither "group-by" nor "quarantine: false".'
            )
        return self

    @property
    def expectation(self) -> str:
        return f"same rows as {rows_of(self.reference_dataset, self.reference_where)}, by {', '.join(self.key)}"

    def assess(self, table: Table) -> Assessment:
        pairing = self._dq_pairing(table)
        counts = pairing.counts_by_group() if table.groups else pairing.totals.all[:3]
        sides = {"missing_columns": OLD, "extra_columns": NEW}
        unpaired = {metric: pairing.unpaired[n] for metric, n in sides.items() if pairing.unpaired[n]}
        passed = FALSE if unpaired else logic.all_of(sql(":count = 0", count=count) for count in counts)
        metrics = dict(zip(("missing", "extra", "changed"), counts, strict=True)) | unpaired
        # Where a column came or went, every row differs.
        blames_some = self.marks == "differing" and not unpaired
        culprits = Culprits(pairing.at_fault(), counts[1:]) if blames_some else None
        return Assessment(passed, metrics, details=() if table.groups else pairing.totals.all, culprits=culprits)

    def _dq_pairing(self, table: Table) -> Pairing:
        reference = table.reference(self.reference_dataset, self.reference_where, filtered=True)
        renamed = [(table.column(new), reference.column(old)) for old, new in self.rename.items()]
        # A key or a column to compare may go by either of its names.
        key, chosen = ([self._new_name(name, table) for name in names] for names in (self.key, self.columns or ()))
        keys = [paired_key(table, reference, name, self._old_name(name) or name) for name in key]
        ours, theirs = self._compared(table, NEW), self._compared(reference, OLD)
        partners = _partners({name: old for name in ours if (old := self._old_name(name)) is not None}, theirs)
        shared = list(partners)
        names = chosen or [name for name in shared if not any(table.column(name) is each.own[NEW] for each in keys)]
        columns = [paired_value(table, reference, name, self._old_name(name) or name, self.within) for name in names]
        groups = [
            PairedColumn(name, (table.column(name), reference.column(name)), (one, two))
            for name, one, two in zip(table.group_by, table.groups, measures.groups_in(reference, table), strict=True)
        ]
        matched = set(partners.values())
        unpaired = [name for name in ours if name not in shared], [name for name in theirs if name not in matched]
        return Pairing((table, reference), keys, groups, columns, ([], []) if chosen else unpaired, renamed)

    def _old_name(self, name: str) -> str | None:
        """What the reference calls a column of the data. None if that name has passed to another column."""
        olds = {new.lower(): old for old, new in self.rename.items()}
        return olds.get(name.lower()) or (None if Names(list(self.rename)).has(name) else name)

    def _new_name(self, name: str, table: Table) -> str:
        news = {old.lower(): new for old, new in self.rename.items()}
        return name if table.schema.has(name) else news.get(name.lower(), name)

    def _compared(self, side: Table, n: int) -> list[str]:
        """A side's columns but the ignored ones. Either name of a renamed column ignores it."""
        ignored = Names(self.ignore)
        others = [(new, old)[n] for old, new in self.rename.items() if ignored.has(old) or ignored.has(new)]
        ignored = Names([*self.ignore, *others])
        return [name for name in side.schema.names if not ignored.has(name)]


def _partners(wanted: dict[str, str], theirs: list[str]) -> dict[str, str]:
    """The reference's own spelling of each name that it has. Of `a` and `A`, only one can be its `a`."""
    names, exact = Names(theirs), set(wanted.values())
    found = {name: (old, names.find(old)) for name, old in wanted.items()}
    return {name: own for name, (old, own) in found.items() if own is not None and (own == old or own not in exact)}

"""Compare two datasets row by row."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import Field, model_validator

from sparkdq.checks.agreement import Within, agree
from sparkdq.checks.references import ReferenceName, ReferenceWhere, rows_of
from sparkdq.core import AggregateCheck, Assessment, Expr, Table, sql
from sparkdq.core.fields import ColumnNames, NotEmpty, OneOrMore
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan import measures
from sparkdq.plan.alternatives import speculation
from sparkdq.plan.matches import Side, pair, repeats
from sparkdq.sql import DataType, logic
from sparkdq.sql.coercion import cast, common_type
from sparkdq.sql.expression import FALSE, column
from sparkdq.sql.functions.keys import matching_keys
from sparkdq.sql.schema import Names
from sparkdq.sql.types import STRING


class ReconcileCheck(AggregateCheck, name="reconcile-check"):
    """The data must hold the same rows as a reference. NULL equals NULL, in keys too.

    Metrics: `missing` (rows only in the reference), `extra` (only in the data) and `changed`. Rows that share a key
    are paired in the order of their values, so a repeat is `extra`. `where` filters the reference too, if it has the
    columns and there is no `reference-where`. Without `columns`, a column that one side lacks fails the check, and is
    listed in `missing_columns` (only in the reference) or `extra_columns`, unless `ignore` names it.
    """

    reference_dataset: ReferenceName
    reference_where: ReferenceWhere = None
    key: Annotated[OneOrMore, NotEmpty] = Field(description="The columns that pair a row with the reference's.")
    columns: ColumnNames | None = Field(default=None, description="The columns to compare; by default all.")
    ignore: OneOrMore = Field(default=[], description="The columns not to compare, which either side may lack.")
    within: Within = 0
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
        return self

    @property
    def expectation(self) -> str:
        return f"same rows as {rows_of(self.reference_dataset, self.reference_where)}, by {', '.join(self.key)}"

    def assess(self, table: Table) -> Assessment:
        reference = table.reference(self.reference_dataset, self.reference_where, filtered=True)
        keys = [table.key(name) for name in self.key]
        shared = (name for name in self._compared(table) if reference.schema.has(name) and table.key(name) not in keys)
        names = self.columns or list(shared)
        groups = (table.groups, measures.groups_in(reference, table))
        key_pairs = [_comparable(table, reference, name) for name in self.key]
        value_pairs = [_comparable(table, reference, name) for name in names]
        # Numbers with strays among them travel as text, and still have their tolerance.
        numeric = [all(side.column(name).type.is_number for side in (table, reference)) for name in names]
        ours, theirs = (
            Side(side, [*(each[n] for each in key_pairs), *groups[n]], [*(each[n] for each in value_pairs), *groups[n]],
                 [each[n] for each in value_pairs])
            for n, side in enumerate((table, reference))
        )  # fmt: skip
        counts = self._count(table, ours, theirs, numeric, numbered=True)
        if not table.groups:
            repeated = logic.any_of(repeats(side.table, side.keys, with_nulls=True) for side in (ours, theirs))
            quick = self._count(table, ours, theirs, numeric, numbered=False)
            counts = [speculation(one, unless=repeated, otherwise=two) for one, two in zip(quick, counts, strict=True)]
        unpaired = {} if self.columns else self._unpaired_columns(table, reference)
        passed = FALSE if unpaired else logic.all_of(sql(":count = 0", count=count) for count in counts)
        return Assessment(passed, dict(zip(("missing", "extra", "changed"), counts, strict=True)) | unpaired)

    def _compared(self, side: Table) -> list[str]:
        ignored = Names(self.ignore)
        return [name for name in side.schema.names if not ignored.has(name)]

    def _unpaired_columns(self, table: Table, reference: Table) -> dict[str, list[str]]:
        sides = {"missing_columns": (reference, table), "extra_columns": (table, reference)}
        return {
            metric: names
            for metric, (side, other) in sides.items()
            if (names := [name for name in self._compared(side) if not other.schema.has(name)])
        }

    def _count(self, table: Table, ours: Side, theirs: Side, numeric: list[bool], numbered: bool) -> list[Expr]:
        rows, ((in_data, *left), (in_reference, *right)) = pair(ours, theirs, numbered=numbered)
        pairs, width = list(zip(left, right, strict=True)), len(ours.order)
        groups = [sql("IF(:in_data, :one, :two)", in_data=in_data, one=one, two=two) for one, two in pairs[width:]]
        differs = logic.any_of(logic.negate(self._same(*pairs[n], numeric[n])) for n in range(width))
        findings = [logic.negate(in_data), logic.negate(in_reference), logic.all_of([in_data, in_reference, differs])]
        return measures.count(table, rows, groups, findings)

    def _same(self, one: Expr, two: Expr, numeric: bool) -> Expr:
        within = self.within if numeric and not one.type.parts else 0
        return sql(
            ":agree <=> true OR (:one IS NULL AND :two IS NULL)", agree=agree(one, two, within), one=one, two=two
        )


def _comparable(table: Table, reference: Table, name: str) -> tuple[Expr, Expr]:
    """A column of each, in one type. Where a value could be lost on the way to that type, both are text."""
    one, two = table.column(name), reference.column(name)
    has_strays = one in table.schema.unreadable or two in reference.schema.unreadable
    if has_strays or (one.type != two.type and STRING in (one.type, two.type)):
        return _as_text(one, two.type), _as_text(two, one.type)
    return matching_keys(one, two)


def _as_text(value: Expr, other: DataType) -> Expr:
    """The value as the other side's type writes it, or its own text if that type cannot read it."""
    typed = logic.typed(value)
    if typed.type == STRING and other != STRING:
        typed = matching_keys(column("", other), typed)[1]
    elif typed.type.is_number and other.is_number:
        typed = cast(typed, common_type(typed.type, other))
    return sql("coalesce(:typed, :text)", typed=cast(typed, STRING), text=cast(value, STRING))

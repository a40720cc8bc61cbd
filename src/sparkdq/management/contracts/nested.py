"""Rules on nested properties. The data's type may lack one, since JSON names only the fields that its records have."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from pydantic import create_model

from sparkdq.checks import NullCheck
from sparkdq.core import BaseCheck, Expr, RowCheck, Table, ValueCheck, sql
from sparkdq.management.contracts.elements import EACH, KEYS, VALUES, Element
from sparkdq.management.contracts.rules import refuse
from sparkdq.management.contracts.thresholds import ThresholdCheck
from sparkdq.management.contracts.values import KINDS, LogicalTypeCheck, RequiredFieldsCheck, is_empty_object
from sparkdq.plan.table import EVERY
from sparkdq.sql import literal, logic
from sparkdq.sql.functions.lambdas import any_element
from sparkdq.sql.schema import member


def reaching(check: BaseCheck, element: Element) -> BaseCheck:
    """The check of an element, in a form that takes an absent field for NULL, and that enters maps."""
    if isinstance(check, ThresholdCheck) and isinstance(check.measure, RowCheck):
        return check.model_copy(update={"measure": reaching(check.measure, element)})
    steps = element.steps[:-1] if isinstance(check, RequiredFieldsCheck) and check.column != element.path else None
    steps = steps or element.steps
    if len(steps) < 2 or not isinstance(check, ValueCheck | NullCheck):
        return check
    return _nested(check, steps)


def _nested(rule: ValueCheck | NullCheck, steps: list[str]) -> NestedCheck:
    common = {name: getattr(rule, name) for name in rule.model_fields_set & RowCheck.model_fields.keys()}
    return _named(type(rule).__name__)(rule=rule, column=steps[0], steps=steps[1:], **common)


@cache
def _named(name: str) -> type[NestedCheck]:
    """A subclass with this name, since reports and histories know a check by its class's name."""
    return create_model(name, __base__=NestedCheck)


class NestedCheck(RowCheck):
    rule: ValueCheck | NullCheck
    column: str
    steps: list[str]

    @property
    def expectation(self) -> str:
        return self.rule.expectation

    def _dq_parameters(self) -> dict[str, Any]:
        return self.rule._dq_parameters()

    def __reduce__(self) -> tuple[Any, ...]:
        return _nested, (self.rule, [self.column, *self.steps])

    def fails(self, table: Table) -> Expr:
        column, steps = self.column, self.steps
        # The longest path that the data has is what a report shows.
        while steps and steps[0] not in EACH and self._has_field(table, column, steps[0]):
            column, steps = column + steps[0], steps[1:]
        return self._fails_below(table, steps, table.column(column))

    @staticmethod
    def _has_field(table: Table, column: str, step: str) -> bool:
        parent = table.schema.resolve(column.split("."))
        found = table.schema.resolve((column + step).split("."))
        return parent is not None and parent.type.kind != "array" and found is not None

    @property
    def _fails_on_null(self) -> bool:
        return isinstance(self.rule, NullCheck) or self.rule.null_verdict == "fail"

    @property
    def needs_stored_map(self) -> bool:
        """Whether it can fail an entry whose value is NULL, which a struct cannot tell from an absent key."""
        if self.steps[-1] == KEYS:
            return not (isinstance(self.rule, LogicalTypeCheck) and "string" in KINDS.get(self.rule.type, ()))
        return self.steps[-1] == VALUES and self._fails_on_null

    def _fails_below(self, table: Table, steps: Sequence[str], value: Expr) -> Expr:
        if not steps:
            return logic.is_null(value) if isinstance(self.rule, NullCheck) else self.rule._dq_fails(table, value)
        step, kind, below = steps[0], value.type.kind, partial(self._fails_below, table, steps[1:])
        absent = literal(self._fails_on_null and EACH.keys().isdisjoint(steps))
        if step == EVERY and kind == "array":
            return any_element(value, below)
        if step in (KEYS, VALUES) and kind == "map":
            return any_element(sql("map_keys(:map)" if step == KEYS else "map_values(:map)", map=value), below)
        if step in (KEYS, VALUES) and kind == "struct":
            if len(steps) == 1 and self.needs_stored_map:
                refuse(
                    "this map is read as a struct, in which a NULL value cannot be told from an absent key. "
                    "Store it as a map, or name the rule with --skip to run without it."
                )
            entries = ((name, field) for name in value.type.names if (field := member(value, name)) is not None)
            return logic.any_of(
                logic.all_of([logic.is_not_null(field), below(literal(name) if step == KEYS else field)])
                for name, field in entries
            )
        if step not in EACH and kind in ("struct", "map"):
            return absent if (field := member(value, step[1:])) is None else below(field)
        # A value of another kind has no such part, and fails.
        is_empty = logic.any_of([logic.is_null(value), logic.is_true(is_empty_object(value))])
        return logic.any_of([absent, logic.negate(is_empty)])

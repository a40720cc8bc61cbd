"""The `mustBe...` operators, and the check that holds a measure to them."""

from __future__ import annotations

import math
import re
from decimal import Context, Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from sparkdq.checks.ranges import number_like
from sparkdq.core import AggregateCheck, Assessment, Expr, RowCheck, Table, sql
from sparkdq.management.contracts.rules import items, number, refuse, text
from sparkdq.management.nodes import Node
from sparkdq.management.scalars import read_number
from sparkdq.plan import measures
from sparkdq.sql import literal, logic
from sparkdq.sql.functions.aggregates import count_if
from sparkdq.sql.functions.comparison import OPERATORS as COMPARISONS
from sparkdq.sql.functions.conditional import is_nan
from sparkdq.sql.functions.keys import presentable

OPERATORS = {
    "mustBe": "= :a",
    "mustNotBe": "!= :a",
    "mustBeGreaterThan": "> :a",
    "mustBeGreaterOrEqualTo": ">= :a",
    "mustBeLessThan": "< :a",
    "mustBeLessOrEqualTo": "<= :a",
    # The standard defines "between" as greater than and less than.
    "mustBeBetween": "> :a AND :value < :b",
    "mustNotBeBetween": "<= :a OR :value >= :b",
}


class Threshold(NamedTuple):
    operator: str
    bounds: tuple[Any, ...]

    def __str__(self) -> str:
        return re.sub(":[ab]", "{}", OPERATORS[self.operator].replace(":value ", "").lower()).format(*self.bounds)

    def admits(self, value: Decimal) -> bool:
        tests = re.findall(r"(\S+) :[ab]", OPERATORS[self.operator])
        outcomes = (COMPARISONS[op](value, bound) for op, bound in zip(tests, self.bounds, strict=True))
        return any(outcomes) if self.operator == "mustNotBeBetween" else all(outcomes)


def read_thresholds(rule: Node, *, numeric: bool) -> list[Threshold]:
    found = []
    for operator in filter(OPERATORS.__contains__, rule.value):
        node = rule.value[operator]
        if operator.endswith("Between"):
            bounds: tuple[Any, ...] = tuple(map(number, items(node)))
            if len(bounds) != 2 or bounds[0] >= bounds[1]:
                refuse(f'"{operator}" takes two numbers, the smaller first.')
        elif numeric or operator not in ("mustBe", "mustNotBe") or read_number(text(node)) is not None:
            bounds = (number(node),)
        else:
            bounds = (node.value,)
        found.append(Threshold(operator, bounds))
    return found or refuse('it has no operator, such as "mustBe: 0".')


def require_breakable(thresholds: list[Threshold], percent: bool = False) -> None:
    """Refuse thresholds that every count of rows meets, or every percentage."""
    bounds = [Decimal(bound) for each in thresholds for bound in each.bounds]
    # A verdict changes only at a bound, so the values at and around the bounds stand for all.
    if percent:
        edges = sorted({Decimal(0), Decimal(100), *(bound for bound in bounds if 0 < bound < 100)})
        values = [*edges, *((low + high) / 2 for low, high in pairwise(edges))]
    else:
        near = (bound.to_integral_value() + step for bound in bounds for step in (-1, 0, 1))
        values = [Decimal(0), *(count for count in near if count > 0)]
    if all(each.admits(value) for each in thresholds for value in values):
        refuse(f"every {'percentage' if percent else 'count'} meets it, so it could never fail.")


def as_tolerance(thresholds: list[Threshold], percent: bool) -> int | str | None:
    """The most bad rows that the thresholds allow. None if they also ask for some."""
    limits = []
    for operator, bounds in thresholds:
        from_zero = (operator == "mustBe" and bounds[0] <= 0) or (operator == "mustBeBetween" and bounds[0] < 0)
        if from_zero or operator in ("mustBeLessThan", "mustBeLessOrEqualTo"):
            limits.append((bounds[-1], operator in ("mustBe", "mustBeLessOrEqualTo")))
        elif not (operator == "mustBeGreaterOrEqualTo" and bounds[0] <= 0):
            return None
    if not limits:
        return None
    limit, inclusive = min(limits)
    if limit < 0 or (limit == 0 and not inclusive):
        refuse("no count of rows is that low.")
    if not percent or limit == 0:
        return int(math.floor(limit) if inclusive else math.ceil(limit) - 1)
    if not inclusive:
        # A tolerance includes its bound. No share of up to 10^12 rows lies between this one and the limit.
        limit = Context(prec=60).subtract(limit, Decimal(1).scaleb(min(limit.as_tuple().exponent, 0) - 12))
    return f"{limit:f}%"


class ThresholdCheck(AggregateCheck):
    """Judges SQL made of aggregates, or the number of rows that fail a check. NULL and NaN fail."""

    measure: str | RowCheck
    thresholds: list[Threshold]
    percent: bool = False

    @property
    def expectation(self) -> str:
        subject = self.measure
        if not isinstance(subject, str):
            subject = f"{'percent of ' if self.percent else ''}rows against ({subject.expectation})"
        return f"{subject} {' and '.join(map(str, self.thresholds))}"

    def _dq_parameters(self) -> dict[str, Any]:
        return {"rule": self.expectation}

    def assess(self, table: Table) -> Assessment:
        value = shown = self._value(table)
        if self.percent:
            # Both sides are multiplied by the rows, so that nothing is rounded.
            value, shown = sql(":n * 100", n=value), sql("coalesce(:n * 100 / count(*), 0)", n=value)

        def operand(bound: Any) -> Expr:
            constant = number_like(value, bound) if isinstance(bound, Decimal) else literal(bound)
            return sql(":share * greatest(count(*), 1)", share=constant) if self.percent else constant

        tests = [
            sql(f":value {OPERATORS[operator]}", value=value, **dict(zip("ab", map(operand, bounds), strict=False)))
            for operator, bounds in self.thresholds
        ]
        if value.type.is_floating:
            tests.append(logic.negate(is_nan(value)))
        return Assessment(logic.all_of(tests), {"value": presentable(shown)})

    def _value(self, table: Table) -> Expr:
        if not isinstance(self.measure, str):
            return count_if(self.measure.fails(table))
        value = measures.metric(table, self.measure)
        if "aggregate" not in value.ops:
            refuse("the query must select an aggregate, such as count(*).")
        return measures.with_own_groupings(table, value)

"""Checks on any measure that SQL can state."""

from __future__ import annotations

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from sparkdq.checks.agreement import Within, agree
from sparkdq.checks.ranges import Range, Time, is_time
from sparkdq.checks.references import ReferenceName, ReferenceWhere, rows_of
from sparkdq.checks.sets import Values, is_listed, listing
from sparkdq.core import AggregateCheck, Assessment, Expr, Table, sql
from sparkdq.core.fields import ColumnName, InclusivePair, Number, NumeralAsNumber, SqlText, must
from sparkdq.core.options import read_share
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan import measures
from sparkdq.sql import logic, types
from sparkdq.sql.coercion import cast
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if
from sparkdq.sql.functions.keys import presentable
from sparkdq.sql.null_texts import in_list

Metric = Annotated[SqlText, Field(description="SQL made of aggregates, such as `avg(delay)` or `sum(a) / sum(b)`.")]
Share = Annotated[str, must('be a number, or a share such as "1%"', lambda text: read_share(text) is not None)]


class MetricCheck(AggregateCheck, name="metric-check"):
    """A measure must lie within bounds. NULL fails, and so does NaN. Metrics: `value`."""

    metric: Metric
    min_value: Annotated[Number | Time | None, NumeralAsNumber] = Field(
        default=None, description="The lower bound: a number, or a time."
    )
    max_value: Annotated[Number | Time | None, NumeralAsNumber] = Field(
        default=None, description="The upper bound: a number, or a time."
    )
    inclusive: InclusivePair = (True, True)
    example = {"metric": "percentile(delay, 0.99)", "max_value": 120}

    @property
    def range(self) -> Range:
        return Range(self.min_value, self.max_value, self.inclusive)

    @property
    def expectation(self) -> str:
        return self.range.describe(self.metric)

    @model_validator(mode="after")
    def _has_bounds_in_order(self) -> Self:
        if len({is_time(bound) for _, bound in self.range.tests}) != 1:
            raise InvalidCheckConfigurationError('give "min-value", "max-value" or both, as numbers or as times.')
        self.range.validate("value")
        return self

    def assess(self, table: Table) -> Assessment:
        measure = measures.metric(table, self.metric)
        may_be_off = "min_value" in vars(self).get("_dq_variable_parameters", ())
        if measures.is_count(measure) and self.range.admits_all_from(0) and not may_be_off:
            raise InvalidCheckConfigurationError("every count is within its bounds, so it could never fail.")
        value = measures.with_own_groupings(table, measure)
        if is_time(self.min_value) or is_time(self.max_value):
            passed = self.range.contains_time(value, types.TIMESTAMP)
        elif value.type.is_number or value.type.kind in ("boolean", "string", "void"):
            passed = self.range.contains_number(cast(value, types.INT) if value.type == types.BOOLEAN else value)
        else:
            raise InvalidCheckConfigurationError(f"the bounds are numbers, but the metric is {value.type}.")
        return Assessment(passed, {"value": presentable(value)})


class MetricMatchCheck(AggregateCheck, name="metric-match-check"):
    """A measure must agree with one of a reference. Two NULLs agree. Metrics: `value`, `reference_value`.

    `where` filters the data, and `reference-where` the reference. `group-by` groups both, and a group that either
    lacks fails.
    """

    metric: Metric
    reference_dataset: ReferenceName
    reference_where: ReferenceWhere = None
    reference_metric: SqlText | None = Field(default=None, description="The reference's measure, if it differs.")
    within: Annotated[Within | Share, NumeralAsNumber] = Field(
        default=0, description='By how much they may differ: a number, or a share of the reference\'s, such as `"1%"`.'
    )
    example = {"metric": "sum(amount)", "reference_dataset": "ledger", "within": "0.1%"}

    @property
    def expectation(self) -> str:
        other = f"{self.reference_metric} of " if self.reference_metric else ""
        margin = f" ± {self.within}" if self.within else ""
        return f"{self.metric} = {other}{rows_of(self.reference_dataset, self.reference_where)}{margin}"

    def assess(self, table: Table) -> Assessment:
        reference = table.reference(self.reference_dataset, self.reference_where)
        ours = measures.with_own_groupings(table, measures.metric(table, self.metric))
        wanted = measures.metric(reference, self.reference_metric or self.metric)
        unreadable = logic.any_of([reference.unreadable([wanted, reference.scope]), reference.misread])
        theirs, stray_count, their_size = measures.summarize(
            table, reference.rows, measures.groups_in(reference, table), [wanted, count_if(unreadable), ROW_COUNT]
        )
        in_both = sql("count(*) > 0 AND :size > 0", size=their_size) if table.groups else TRUE
        both_null = logic.all_of([logic.is_null(ours), logic.is_null(theirs)])
        readable = TRUE if unreadable is FALSE else sql("coalesce(:strays, 0) = 0", strays=stray_count)
        return Assessment(
            logic.all_of([readable, in_both, logic.any_of([both_null, self._agree(ours, theirs)])]),
            {"value": presentable(ours), "reference_value": presentable(theirs)},
        )

    def _agree(self, ours: Expr, theirs: Expr) -> Expr:
        if not isinstance(self.within, str):
            return agree(ours, theirs, self.within)
        # The last factor absorbs rounding, so that 1.01 is within 1% of 1.
        share = read_share(self.within)
        assert share is not None
        return sql(
            ":ours = :theirs OR (abs(double(:ours) - double(:theirs)) * :whole <= abs(double(:theirs)) * :part "
            "AND abs(double(:theirs)) < :infinity)",
            ours=ours,
            theirs=theirs,
            part=share.numerator * (1 + 1e-12),
            whole=float(share.denominator),
            infinity=float("inf"),
        )


class ValuesPresentCheck(AggregateCheck, name="values-present-check"):
    """Each of the values must occur at least once. Metrics: `missing_values`."""

    column: ColumnName
    values: Values = Field(description="The values that must occur. A null asks for a NULL.")
    example = {"column": "region", "values": ["north", "south", "east", "west"]}

    @property
    def expectation(self) -> str:
        return f"{self.column} has each of ({listing(self.values)})"

    def assess(self, table: Table) -> Assessment:
        def occurs(wanted: object) -> Expr:
            def is_it(value: Expr) -> Expr:
                if wanted is None:
                    return logic.is_null(value)
                is_named = table.schema.names_null(value, in_list([wanted]))
                return logic.any_of([logic.is_true(is_listed(value, [wanted], self.column)), is_named])

            return sql("count_if(:found) > 0", found=table.any_value(self.column, is_it))

        present = {str(index): occurs(value) for index, value in enumerate(self.values)}
        return Assessment(logic.all_of(present.values()), {"present": present})

    def reported(self, metrics: dict[str, Any]) -> dict[str, Any]:
        return {
            "missing_values": [
                value for value, found in zip(self.values, metrics["present"].values(), strict=True) if not found
            ]
        }

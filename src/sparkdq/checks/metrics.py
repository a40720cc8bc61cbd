"""Checks on any measure that SQL can state."""

from __future__ import annotations

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from sparkdq.checks.agreement import Within, agree
from sparkdq.checks.ranges import Range, Time, is_time
from sparkdq.checks.references import ReferenceName, ReferenceWhere, rows_of
from sparkdq.checks.sets import NumbersByValue, Values, is_listed, listing
from sparkdq.core import AggregateCheck, Assessment, Expr, Table, sql
from sparkdq.core.fields import ColumnName, ColumnNames, InclusivePair, Nulls, Number, NumeralAsNumber, SqlText, must
from sparkdq.core.options import read_share
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.plan import measures
from sparkdq.sql import logic, types
from sparkdq.sql.coercion import cast, read_number
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if
from sparkdq.sql.functions.conditional import is_nan
from sparkdq.sql.functions.keys import presentable
from sparkdq.sql.null_texts import in_list

Metric = Annotated[SqlText, Field(description="SQL made of aggregates, such as `avg(delay)` or `sum(a) / sum(b)`.")]
Outside = Annotated[bool, Field(description="Whether the measure must lie outside the bounds instead.")]
Share = Annotated[str, must('be a number, or a share such as "1%"', lambda text: read_share(text) is not None)]


class MetricCheck(AggregateCheck, name="metric-check"):
    """A measure must lie within bounds. NaN fails, and by default so does NULL. Metrics: `value`."""

    metric: Metric
    min_value: Annotated[Number | Time | None, NumeralAsNumber] = Field(
        default=None, description="The lower bound: a number, or a time."
    )
    max_value: Annotated[Number | Time | None, NumeralAsNumber] = Field(
        default=None, description="The upper bound: a number, or a time."
    )
    inclusive: InclusivePair = (True, True)
    outside: Outside = False
    nulls: Nulls = Field(
        default="fail", description="Whether a measure that is NULL, as of no values, passes or fails."
    )
    example = {"metric": "percentile(delay, 0.99)", "max_value": 120}

    @property
    def range(self) -> Range:
        return Range(self.min_value, self.max_value, self.inclusive)

    @property
    def expectation(self) -> str:
        return _described(self.range, self.metric, self.outside)

    @model_validator(mode="after")
    def _has_bounds_in_order(self) -> Self:
        _require_bounds(self.range, self.outside)
        return self

    def assess(self, table: Table) -> Assessment:
        measure = measures.metric(table, self.metric)
        may_be_off = "min_value" in vars(self).get("_dq_variable_parameters", ())
        if measures.is_count(measure) and not (may_be_off or self.outside):
            _refuse_any_count(self.range)
        value = measures.with_own_groupings(table, measure)
        if is_time(self.min_value) or is_time(self.max_value):
            passed = self.range.contains_time(value, types.TIMESTAMP)
        elif value.type.is_number or value.type.kind in ("boolean", "string", "void"):
            passed = self.range.contains_number(cast(value, types.INT) if value.type == types.BOOLEAN else value)
        else:
            raise InvalidCheckConfigurationError(f"the bounds are numbers, but the metric is {value.type}.")
        if self.outside:
            is_odd = is_nan(read_number(value)) if value.type.is_number or value.type.kind == "string" else FALSE
            passed = logic.negate(logic.any_of([passed, is_odd]))
        passed = logic.any_of([passed, logic.is_null(value)]) if self.nulls == "pass" else passed
        return Assessment(passed, {"value": presentable(value)})


class DuplicateCountCheck(AggregateCheck, name="duplicate-count-check"):
    """The number of keys that occur more than once must lie within bounds. Metrics: `value`.

    A key counts once, however many rows have it, and one with a NULL does not count. To find the rows, use
    `unique-check`.
    """

    columns: ColumnNames = Field(description="The key's columns.")
    min_value: Annotated[Number | None, NumeralAsNumber] = Field(default=None, description="The lower bound.")
    max_value: Annotated[Number | None, NumeralAsNumber] = Field(default=None, description="The upper bound.")
    inclusive: InclusivePair = (True, True)
    outside: Outside = False
    percent: bool = Field(
        default=False, description="Whether the number is taken for each 100 rows. With no rows it is 0."
    )
    example = {"columns": ["email"], "max_value": 10}

    @property
    def range(self) -> Range:
        return Range(self.min_value, self.max_value, self.inclusive)

    @property
    def expectation(self) -> str:
        subject = f"repeated {', '.join(self.columns)}{' per 100 rows' if self.percent else ''}"
        return _described(self.range, subject, self.outside)

    @model_validator(mode="after")
    def _has_bounds_in_order(self) -> Self:
        _require_bounds(self.range, self.outside)
        if not self.outside:
            _refuse_any_count(self.range)
        return self

    def assess(self, table: Table) -> Assessment:
        value = measures.count_repeated(table, [table.identifier(name) for name in self.columns], with_nulls=False)
        value = sql("coalesce(:keys * 100 / count(*), 0)", keys=value) if self.percent else value
        is_within = self.range.contains_number(value)
        return Assessment(logic.negate(is_within) if self.outside else is_within, {"value": value})


def _described(range: Range, subject: str, outside: bool) -> str:
    return f"not ({range.describe(subject)})" if outside else range.describe(subject)


def _require_bounds(range: Range, outside: bool) -> None:
    if len({is_time(bound) for _, bound in range.tests}) != 1:
        raise InvalidCheckConfigurationError('give "min-value", "max-value" or both, as numbers or as times.')
    range.validate("value")
    if outside and range.low == range.high and not all(op.endswith("=") for op, _ in range.tests):
        raise InvalidCheckConfigurationError("every number is outside its bounds, so it could never fail.")


def _refuse_any_count(range: Range) -> None:
    if range.admits_all_from(0):
        raise InvalidCheckConfigurationError("every count is within its bounds, so it could never fail.")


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
    numbers_by_value: NumbersByValue = False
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
                is_equal = is_listed(value, [wanted], self.column, numbers_by_value=self.numbers_by_value)
                return logic.any_of([logic.is_true(is_equal), is_named])

            return sql("count_if(:found) > 0", found=table.any_value(self.column, is_it))

        present = {str(index): occurs(value) for index, value in enumerate(self.values)}
        return Assessment(logic.all_of(present.values()), {"present": present})

    def reported(self, metrics: dict[str, Any]) -> dict[str, Any]:
        return {
            "missing_values": [
                value for value, found in zip(self.values, metrics["present"].values(), strict=True) if not found
            ]
        }

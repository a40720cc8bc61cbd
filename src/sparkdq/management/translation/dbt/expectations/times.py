"""Tests of recent data, of periods without data, and of trends."""

from __future__ import annotations

import re

from sparkdq.management.translation.dbt.expectations.arguments import filtered, subject, with_row_condition
from sparkdq.management.translation.dbt.expectations.measures import each_group
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, failing_rows, one_row
from sparkdq.management.translation.entries import check, column
from sparkdq.management.translation.model import UntranslatableError

_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")


def _unit(test: GenericTest, name: str, default: str | None = None) -> str:
    if (unit := str(test.get(name, default)).lower().removesuffix("s")) not in _UNITS:
        raise UntranslatableError(f'"{name}" must be one of {", ".join(_UNITS)}')
    return unit


def _count(test: GenericTest, name: str, default: int | None = None) -> int:
    if not isinstance(count := test.number(name, default), int) or count < 0:
        raise UntranslatableError(f'"{name}" must be a whole number')
    return count


def _until_now(test: GenericTest, time: str) -> str:
    """The rows that count. The package puts no brackets, so after an OR in `row_condition` the future counts too."""
    written = test.get("row_condition", None)
    return f"{time} <= current_timestamp()" + (f" AND {test.sql(written)}" if written else "")


def _recent(test: GenericTest) -> Translation:
    time, count, unit = test.column_sql, _count(test, "interval"), _unit(test, "datepart")
    if test.has_plain_column and count:
        recent = one_row(column(test.column, {"fresh": f"{count} {unit}{'s' if count > 1 else ''}"}))
    else:
        recent = each_group(f"count_if({time} >= current_timestamp() - INTERVAL {count} {unit}) > 0", [])
    return filtered(recent, _until_now(test, time))


def _recent_in_each_group(test: GenericTest) -> Translation:
    """A group with a NULL in its key never fails."""
    time, groups = test.sql(test.get("timestamp_column")), test.columns("group_by")
    holds = f"max({time}) >= current_timestamp() - INTERVAL {_count(test, 'interval')} {_unit(test, 'datepart')}"
    keyed = " AND ".join(f"{test.sql(each)} IS NOT NULL" for each in test.items("group_by"))
    return filtered(filtered(each_group(holds, groups), keyed), _until_now(test, time))


def _no_period_missing(test: GenericTest) -> Translation:
    """It counts the periods without a row, from the first up to the last, which is left out."""
    unit = _unit(test, "date_part", "day")
    if unit not in ("day", "month") or test.get("interval", 1) != 1:
        raise UntranslatableError("only single days and months can be translated")
    day = f"to_date({test.sql(test.get('date_col'))})"
    start, end = _date(test, "test_start_date"), _date(test, "test_end_date")
    first, last = start or f"min({day})", end or f"max({day})"
    period = day if unit == "day" else f"trunc({day}, 'month')"
    final = last if unit == "day" else f"trunc({last}, 'month')"
    periods = f"datediff({last}, {first})" if unit == "day" else f"months_between({final}, trunc({first}, 'month'))"
    limits = [term for term in (start and f"{period} >= {start}", end and f"{period} < {final}") if term]
    counted = f"CASE WHEN {' AND '.join(limits)} THEN {period} END" if limits else period
    found = f"count(DISTINCT {counted})" if end else f"(count(DISTINCT {counted}) - 1)"
    # The package steps by months from the first day, and finds rows only under a month's first.
    missing = f"{periods} - {found if unit == 'day' else f'if(day({first}) = 1, {found}, 0)'}"
    entry = check("metric-check", metric=missing, max_value=0)
    return Translation([entry], lambda most: [entry.with_options(max_value=most)])


def _date(test: GenericTest, name: str) -> str | None:
    if (written := test.get(name, None)) and not re.fullmatch(r"\d{4}-\d\d-\d\d", str(written)):
        raise UntranslatableError(f'"{name}" must be a date')
    return f"DATE '{written}'" if written else None


def _within_moving_deviations(test: GenericTest) -> Translation:
    """It compares each period's sum, or its change, with those of the periods before it."""
    unit, groups = _unit(test, "period", "day"), [str(each) for each in test.items("group_by", [])]
    lookback, sigma = _count(test, "lookback_periods", 1), test.number("sigma_threshold", 3)
    low, high = test.number("sigma_threshold_lower", 0) or -sigma, test.number("sigma_threshold_upper", 0) or sigma
    order = f"PARTITION BY {', '.join(groups)} ORDER BY bucket" if groups else "ORDER BY bucket"
    trend = f"OVER ({order} ROWS BETWEEN {_count(test, 'trend_periods', 7)} PRECEDING AND 1 PRECEDING)"
    scaled = "coalesce(ln(nullif({}, 0)), 0)" if test.flag("take_logs", True) else "coalesce({}, 0)"
    value = scaled.format("total")
    if test.flag("take_diffs", True):
        value += " - " + scaled.format(f"lag(total, {lookback}) OVER ({order})")
    time = str(test.get("date_column_name"))
    bucket, current = (_truncated(test, each, unit) for each in (time, "current_timestamp"))
    query = (
        f"WITH sums AS (SELECT {', '.join([*groups, bucket])} AS bucket, sum({subject(test)}) AS total FROM data "
        f"GROUP BY {', '.join([*groups, bucket])}), levels AS (SELECT *, {value} AS amount FROM sums), "
        f"scores AS (SELECT *, (amount - avg(amount) {trend}) / nullif(stddev_samp(amount) {trend}, 0) AS sigma "
        f"FROM levels) SELECT * FROM scores WHERE sigma NOT BETWEEN {low} AND {high} "
        f"AND bucket >= {current} - INTERVAL '{_count(test, 'test_periods', 14)} {unit}' AND bucket < {current}"
    )
    return failing_rows(check("query-check", query=test.query(query)))


def _truncated(test: GenericTest, time: str, unit: str) -> str:
    if test.dialect == "bigquery":
        return f"timestamp_trunc(CAST({time} AS TIMESTAMP), {unit})"
    return f"date_trunc('{unit}', {time})"


TESTS: dict[str, Translator] = {
    "expect_row_values_to_have_recent_data": _recent,
    "expect_grouped_row_values_to_have_recent_data": _recent_in_each_group,
    "expect_row_values_to_have_data_for_every_n_datepart": with_row_condition(_no_period_missing),
    "expect_column_values_to_be_within_n_moving_stdevs": _within_moving_deviations,
}

"""Tests that a measure agrees with one of another table. A measure that is NULL or absent counts as 0."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from sparkdq.management.translation.dbt.expectations.arguments import subject, where_clause
from sparkdq.management.translation.dbt.expectations.measures import is_plain_count
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, failing_rows, one_row
from sparkdq.management.translation.entries import check
from sparkdq.management.translation.model import UntranslatableError


def _agree(
    test: GenericTest, own: str, other: str, within: float | Decimal = 0, share: float | Decimal = 0
) -> Translation:
    """The two measures are in the warehouse's SQL. `share` is of the table's own measure."""
    table = test.relation("compare_model") if test.get("compare_model", None) else None
    where, groups = test.get("row_condition", None), test.items("group_by", [])
    # The other side takes this side's filter and groups, unless it has its own.
    other_where, other_groups = (
        test.get("compare_row_condition", "") or where,
        test.items("compare_group_by", []) or groups,
    )
    if len(groups) != len(other_groups):
        raise UntranslatableError('"group_by" and "compare_group_by" must be of one length')
    if table not in (None, test.table) and not (groups or share):
        metric, reference_metric = (_or_zero(test.sql(each)) for each in (own, other))
        entry = check(
            "metric-match-check",
            metric=metric,
            reference_dataset=table,
            reference_metric=None if reference_metric == metric else reference_metric,
            reference_where=test.sql(other_where) if other_where else None,
            within=within or None,
        )
        return one_row(entry.with_options(where=where and test.sql(where)))
    source = test.other(table) if table else "data"
    keys = " AND ".join(f"ours.key_{number} = theirs.key_{number}" for number in range(len(groups)))
    gap = "abs(coalesce(ours.amount, 0) - coalesce(theirs.amount, 0))"
    query = (
        f"WITH ours AS ({_select(own, 'data', where, groups)}), "
        f"theirs AS ({_select(other, source, other_where, other_groups)}) "
        "SELECT ours.amount, theirs.amount AS other_amount "
        f"FROM ours {f'FULL JOIN theirs ON {keys}' if keys else 'CROSS JOIN theirs'} "
        f"WHERE {f'{gap} / nullif(ours.amount * 1.0, 0) > {share}' if share else f'{gap} > {within}'}"
    )
    return failing_rows(check("query-check", query=test.query(query)))


def _or_zero(metric: str) -> str:
    return metric if is_plain_count(metric) else f"coalesce({metric}, 0)"


def _select(measure: str, table: str, where: object, groups: Sequence[object]) -> str:
    keys = "".join(f"{each} AS key_{number}, " for number, each in enumerate(groups))
    grouping = f" GROUP BY {', '.join(map(str, groups))}" if groups else ""
    return f"SELECT {keys}{measure} AS amount FROM {table}{where_clause(where)}{grouping}"


def _row_counts(test: GenericTest) -> Translation:
    factor = test.number("factor", 1)
    return _agree(test, "count(*)", "count(*)" if factor == 1 else f"count(*) * {factor}")


def _distinct_counts(test: GenericTest) -> Translation:
    own = subject(test)
    return _agree(test, f"count(DISTINCT {own})", f"count(DISTINCT {test.get('compare_column_name', '') or own})")


def _aggregates(test: GenericTest) -> Translation:
    own, within, share = str(test.get("expression")), test.number("tolerance", 0), test.number("tolerance_percent", 0)
    return _agree(test, own, str(test.get("compare_expression", "") or own), within, share)


TESTS: dict[str, Translator] = {
    "expect_table_row_count_to_equal_other_table": _row_counts,
    "expect_table_row_count_to_equal_other_table_times_factor": _row_counts,
    "expect_column_distinct_count_to_equal_other_table": _distinct_counts,
    "expect_table_aggregation_to_equal_other_table": _aggregates,
    "equal_expression": _aggregates,
}

"""The tests of dbt-utils."""

from sparkdq.management.translation.dbt import built_in
from sparkdq.management.translation.dbt.generic import Translator
from sparkdq.management.translation.dbt.utils import aggregates, rows, tables

TESTS: dict[str, Translator] = {
    "accepted_range": rows.accepted_range,
    "at_least_one": aggregates.at_least_one,
    "cardinality_equality": tables.cardinality_equality,
    "equal_rowcount": tables.equal_rowcount,
    "equality": tables.equality,
    "expression_is_true": rows.expression_is_true,
    "fewer_rows_than": tables.fewer_rows_than,
    "mutually_exclusive_ranges": rows.mutually_exclusive_ranges,
    "not_accepted_values": rows.not_accepted_values,
    "not_constant": aggregates.not_constant,
    "not_empty_string": rows.not_empty_string,
    "not_null_proportion": aggregates.not_null_proportion,
    "recency": aggregates.recency,
    "relationships_where": tables.relationships_where,
    "sequential_values": rows.sequential_values,
    "unique_combination_of_columns": aggregates.unique_combination_of_columns,
    # These ended with version 1.0. Their `where` is now any test's config.
    "not_null_where": built_in.not_null,
    "unique_where": built_in.unique,
}

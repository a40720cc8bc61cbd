"""The rewrites that pay on each engine, in the order in which they apply."""

from sparkdq.optimize import (
    comparisons,
    constraints,
    counts,
    keys,
    null_guards,
    patterns,
    read_first,
    speculation,
    statistics,
)
from sparkdq.optimize.holding import HOLD_DIFFERENCES
from sparkdq.optimize.rewrite import Rewrite
from sparkdq.optimize.spark import bitmaps, percentiles, slices


def _with_common(prune: Rewrite, on_plans: list[Rewrite], on_steps: list[Rewrite]) -> list[Rewrite]:
    """`assume_no_ties` runs the plan as it then is, so it is the last of those on plans."""
    settling = [counts.skip_held_checks, keys.clear_keys, prune, counts.known_counts]
    cheapening = [keys.few_keys, patterns.known_matches, speculation.assume_unique_keys]
    return [*settling, *cheapening, *on_plans, speculation.assume_no_ties, *on_steps]


_EMBEDDED = _with_common(statistics.prune_by_column, [null_guards.fold_null_guards], [read_first.read_first])
ON_POLARS = [*_EMBEDDED, HOLD_DIFFERENCES]
ON_SPARK = _with_common(
    statistics.prune_together,
    [comparisons.on_spark, slices.slice_measures],
    [bitmaps.keys_by_bitmaps, bitmaps.distinct_by_bitmaps, percentiles.bracket_percentiles],
)


def _in_database(on_plans: list[Rewrite]) -> list[Rewrite]:
    settling = [counts.skip_held_checks, keys.clear_keys, counts.known_counts]
    cheapening = [patterns.known_matches, speculation.assume_unique_keys, null_guards.fold_null_guards, *on_plans]
    return [*settling, *cheapening, speculation.assume_no_ties, constraints.trust_constraints, counts.count_by_flags]


ON_DATABASES = {
    "postgresql": _in_database([comparisons.on_postgresql]),
    "duckdb": _in_database([]),
}
WITH_REFERENCES_IN_DATABASES = [*_EMBEDDED, constraints.trust_constraints]

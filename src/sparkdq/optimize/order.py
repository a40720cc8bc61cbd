"""The rewrites that pay on each engine, in the order in which they apply."""

from sparkdq.optimize import counts, keys, patterns, read_first, speculation, statistics
from sparkdq.optimize.spark import bitmaps, comparisons, percentiles, slices

_FIRST = (counts.skip_held_checks, keys.clear_keys)
_THEN = (counts.known_counts, keys.few_keys, patterns.known_matches, speculation.assume_unique_keys)

ON_POLARS = (*_FIRST, statistics.prune_by_column, *_THEN, speculation.assume_no_ties, read_first.read_first)
ON_SPARK = (
    *(*_FIRST, statistics.prune_together, *_THEN, comparisons.quick_comparisons, slices.slice_measures),
    *(
        speculation.assume_no_ties,
        bitmaps.keys_by_bitmaps,
        bitmaps.distinct_by_bitmaps,
        percentiles.bracket_percentiles,
    ),
)

"""Give rows their errors, in shapes that stay fast with a thousand checks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyspark.sql import DataFrame, SparkSession

from sparkdq.backends.spark.clients import has_setting
from sparkdq.backends.spark.masks import batches
from sparkdq.backends.spark.stored import SparkStored
from sparkdq.backends.sql.spark import empty_array, to_sql, without_escapes
from sparkdq.backends.sql.spark.flags import ANY_FLAG, mask_name
from sparkdq.plan.queries import (
    ERROR_FIELDS,
    ERRORS,
    PASSED,
    SOURCE,
    VALIDATED_AT,
    VIEW_COLUMNS,
    Layout,
    RowAnnotation,
    View,
)
from sparkdq.plan.relations import FLAGS_PER_MASK
from sparkdq.sql import Expr, types
from sparkdq.sql.syntax.tokens import quote_name, quote_text

_FEW_OPERATIONS = 30
_FILTERS_SHARE_WORK = "spark.sql.subexpressionElimination.filterExec.enabled"
_NO_ERRORS = empty_array(types.struct((name, types.STRING) for name in ERROR_FIELDS))


def _errors(errors: Sequence[tuple[str, str, str]]) -> str:
    structs = [
        "named_struct("
        + ", ".join(quote_text(text) for pair in zip(ERROR_FIELDS, error, strict=True) for text in pair)
        + ")"
        for error in errors
    ]
    if not (arrays := [f"array({', '.join(batch)})" for batch in batches(structs)]):
        return _NO_ERRORS
    if len(arrays) == 1:
        return f"IF({ANY_FLAG}, {_picked(arrays[0], mask_name(0))}, {_NO_ERRORS})"
    # A loop over the masks, as code for each of them would outgrow one method.
    own = _picked(f"IF(_dq_bits = 0, {_NO_ERRORS}, array({', '.join(arrays)})[_dq_at])", "_dq_bits")
    every = f"flatten(transform(array({', '.join(map(mask_name, range(len(arrays))))}), (_dq_bits, _dq_at) -> {own}))"
    return f"coalesce(IF({ANY_FLAG}, {every}, NULL), {_NO_ERRORS})"


def _picked(errors: str, mask: str) -> str:
    return f"filter({errors}, (_dq_error, _dq_bit) -> shiftright({mask}, _dq_bit) & 1 = 1)"


def _fits_a_filter(conditions: Sequence[Expr], session: SparkSession) -> bool:
    """Whether a view can be a filter. Pushdown repeats every check, and older Sparks put them all in one method."""
    if sum(each.size for each in conditions) <= _FEW_OPERATIONS:
        return True
    return len(conditions) <= FLAGS_PER_MASK and has_setting(session, _FILTERS_SHARE_WORK)


class Views:
    """Each view is a filter on one frame, so that caching that frame serves them all."""

    def __init__(
        self,
        flagged: DataFrame,
        conditions: Sequence[Expr],
        annotation: RowAnnotation,
        stored: SparkStored,
        layouts: Mapping[View, Layout],
    ) -> None:
        self._stored, self._layouts, self._now = stored, layouts, to_sql(annotation.now)
        self._may_filter = _fits_a_filter(conditions, flagged.sparkSession)
        added = [
            f"NOT {to_sql(annotation.failed)} AS {PASSED}",
            f"{without_escapes(_errors(annotation.errors))} AS {ERRORS}",
        ]
        self._has_source = annotation.source is not None
        if annotation.source is not None:
            added.append(f"{to_sql(annotation.source)} AS {SOURCE}")
        kept = {index for layout in layouts.values() for index, _ in layout}
        self._rows = flagged.selectExpr(*(quote_name(stored.aliases[index]) for index in sorted(kept)), *added)

    def __call__(self, view: View) -> DataFrame:
        if view == "all" and self._rows.columns[:-2] == [name for _, name in self._layouts[view]]:
            return self._rows
        condition = {
            "all": "true",
            "passed": PASSED,
            "failed": f"NOT {PASSED}",
            "warned": f"{PASSED} AND array_contains({ERRORS}.severity, 'warning')",
        }[view]
        added = {name: self._now if name == VALIDATED_AT else quote_name(name) for name in VIEW_COLUMNS[view]}
        if view == "failed" and self._has_source:
            added[SOURCE] = SOURCE
        if view == "all" or self._may_filter:
            rows = self._rows.filter(condition)
        else:
            # Nothing is pushed down through a generator.
            rows = self._rows.selectExpr("*", f"explode(IF({condition}, array(true), NULL)) AS _dq_kept")
        return self._stored.restore(rows, self._layouts[view], added)

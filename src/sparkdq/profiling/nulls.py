"""Find the columns that are NULL in just one segment of the rows."""

from __future__ import annotations

from collections.abc import Mapping

from sparkdq.backends.runner import Runner
from sparkdq.causes import Symptom, find_causes
from sparkdq.io.inputs import Inputs
from sparkdq.profiling.columns import Column
from sparkdq.reports.profiles import NullSegment
from sparkdq.sql import logic

NEARLY_ALL = 0.95
_MOST_NULLS = 2 * (1 - NEARLY_ALL)
"""`city IS NULL` would be the best segment for `street`, and would hide the reason why both are. Leaving such a column
out loses nothing else, as no value of it can hold nearly all of the NULLs."""


def null_segments(inputs: Inputs, nulls: Mapping[Column, int], rows: int) -> dict[Column, NullSegment]:
    """For each column that has one, the segment that holds nearly all of its NULLs."""
    symptoms = [
        Symptom(logic.is_null(column.read), count, rows, [column.read], most_nulls=_MOST_NULLS)
        for column, count in nulls.items()
    ]
    found = {}
    for column, causes in zip(nulls, find_causes(Runner(inputs.backend), inputs.catalog, symptoms), strict=True):
        if cause := next((each for each in causes if each.failed_rows >= NEARLY_ALL * nulls[column]), None):
            found[column] = NullSegment(cause.where, cause.rows, cause.failed_rows)
    return found

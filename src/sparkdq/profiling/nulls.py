"""Find the columns that are NULL in just one segment of the rows. It takes three passes at most."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from sparkdq.backends.runner import Runner
from sparkdq.causes import Symptom, find_causes
from sparkdq.causes.columns import columns_of
from sparkdq.causes.run import LEAST_FAILURES, MOST_COLUMNS, MOST_SYMPTOMS
from sparkdq.causes.sampling import draw_samples
from sparkdq.causes.segments import LEAST_EXCESS
from sparkdq.io.inputs import Inputs
from sparkdq.plan.relations import Scan
from sparkdq.profiling.columns import Column
from sparkdq.reports.profiles import NullSegment
from sparkdq.sql import Expr, logic

NEARLY_ALL = 0.95


def null_segments(inputs: Inputs, nulls: Mapping[Column, int], rows: int) -> dict[Column, NullSegment]:
    """For each column that has one, the segment that holds nearly all of its NULLs."""
    searched = [column for column, count in nulls.items() if LEAST_FAILURES <= count <= rows * (1 - LEAST_EXCESS)]
    searched = searched[:MOST_SYMPTOMS]
    symptoms = [Symptom(logic.is_null(column.read), nulls[column], rows, [column.read]) for column in searched]
    runner, with_nulls = Runner(inputs.backend), {column.read for column, count in nulls.items() if 0 < count < rows}
    if symptoms and len(with_nulls) > 1:
        symptoms = _without_null_companions(runner, inputs, symptoms, with_nulls)
    found = {}
    for column, causes in zip(searched, find_causes(runner, inputs.catalog, symptoms), strict=True):
        if cause := next((each for each in causes if each.failed_rows >= NEARLY_ALL * nulls[column]), None):
            found[column] = NullSegment(cause.where, cause.rows, cause.failed_rows)
    return found


def _without_null_companions(
    runner: Runner, inputs: Inputs, symptoms: Sequence[Symptom], with_nulls: set[Expr]
) -> list[Symptom]:
    """The symptoms, each barred from the columns that are often NULL along with its own.

    `city IS NULL` would be the best segment for `street`, and would hide the reason why both are. Nothing else is lost:
    no value of such a column can hold nearly all of the NULLs.
    """
    every = columns_of(inputs.catalog, None, lambda _: False)[:MOST_COLUMNS]
    others = [each for each in every if each.overlaps(with_nulls)]
    barred = []
    for symptom, drawn, _ in draw_samples(runner, Scan(), symptoms, others):
        often = 2 * (1 - NEARLY_ALL) * drawn.size
        companions = [each.value for each in others if drawn[each].counts[None] > often]
        barred.append(symptom._replace(reads=[*symptom.reads, *companions]))
    return barred

"""The conditions on one column that best fit a sample: on NULL, on a few values, and on a range."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations_with_replacement
from operator import is_, is_not
from typing import Any

from sparkdq.causes.columns import Column, FileColumn
from sparkdq.causes.ranges import range_tests
from sparkdq.causes.sampling import Sample
from sparkdq.causes.segments import Condition, Fit, Form

MOST_VALUES = 4
_LEAST_REPEATS, _VALUES_TRIED, _EDGES_TRIED = 3, 10, 8
_LEAST_EXCESS = 0.1
"""Lower than a segment's, as two weak conditions may make a telling pair."""


def best_conditions(sample: Sample, columns: Iterable[Column]) -> list[Condition]:
    """At most one on each column, the best first."""
    can_search = sample.failures.size and sample.rows.size
    scored = filter(None, (_best_condition(sample, each) for each in columns if can_search))
    return [condition for _, condition in sorted(scored, key=lambda pair: -pair[0])]


def _best_condition(sample: Sample, column: Column) -> tuple[float, Condition] | None:
    """The best of a column's conditions and its score, if any stands out."""
    found = [*_on_null(sample, column), *_on_values(sample, column), *_on_range(sample, column)]
    scored = [(fit.score(each.form, 1), each) for fit, each in found if _stands_out(fit, each.form)]
    return max(scored, key=lambda pair: pair[0], default=None)


def _stands_out(fit: Fit, form: Form) -> bool:
    return fit.coverage - fit.share >= _LEAST_EXCESS and fit.evidence(form, 1) > 0


def _excess(sample: Sample, failures: int, rows: int) -> float:
    """How far a share of the drawn failures exceeds a share of the drawn rows."""
    return failures / sample.failures.size - rows / sample.rows.size


def _on_null(sample: Sample, column: Column) -> Iterator[tuple[Fit, Condition]]:
    failures, rows = sample.failures[column].counts[None], sample.rows[column].counts[None]
    yield (
        sample.fit(failures, rows),
        Condition(f"{column.name} IS NULL", column, Form(0, 1), partial(is_, None), is_null=True),
    )
    others = sample.fit(sample.failures.size - failures, sample.rows.size - rows)
    yield others, Condition(f"{column.name} IS NOT NULL", column, Form(0, 0.97), partial(is_not, None))


def _on_values(sample: Sample, column: Column) -> Iterator[tuple[Fit, Condition]]:
    """The best value, then that and the next best, and so on. Several times are better named by a range."""
    failures, rows = sample.failures[column].counts, sample.rows[column].counts
    common = (value for value, count in failures.most_common(_VALUES_TRIED) if count >= _LEAST_REPEATS)
    raised = (value for value in common if _excess(sample, failures[value], rows[value]) >= _LEAST_EXCESS / MOST_VALUES)
    left = sorted(value for value in raised if column.has_values and value is not None and column.can_name(value))
    chosen: list[Any] = []

    def fit_with(value: Any) -> Fit:
        return sample.fit(*(sum(counts[each] for each in (*chosen, value)) for counts in (failures, rows)))

    while left and len(chosen) < (1 if column.scale and column.scale.is_time else MOST_VALUES):
        best = max(left, key=lambda value: fit_with(value).likelihood)
        fit = fit_with(best)
        left.remove(best)
        chosen.append(best)
        form = Form(len(chosen), 0.97 ** (len(chosen) - 1) * (0.99 if isinstance(column, FileColumn) else 1))
        if _stands_out(fit, form):
            yield fit, Condition(column.is_among(chosen), column, form, frozenset(chosen).__contains__)


def _on_range(sample: Sample, column: Column) -> Iterator[tuple[Fit, Condition]]:
    """The best range between two failing values, and the same with either end left open."""
    if not (scale := column.scale) or len(values := (failures := sample.failures[column]).ordered) < _LEAST_REPEATS:
        return
    rows, last = sample.rows[column], len(values) - 1

    def fit_of(low: Any, high: Any) -> Fit:
        return sample.fit(failures.between(low, high), rows.between(low, high))

    def likelihood(start: int, end: int) -> float:
        return fit_of(values[start], values[end]).likelihood

    edges = sorted({last * n // _EDGES_TRIED for n in range(_EDGES_TRIED + 1)})
    below = [_excess(sample, *(each.below(values[n]) for each in (failures, rows))) for n in edges]
    up_to = [_excess(sample, *(each.between(None, values[n]) for each in (failures, rows))) for n in edges]
    pairs = combinations_with_replacement(range(len(edges)), 2)
    if not (raised := [(edges[a], edges[b]) for a, b in pairs if up_to[b] - below[a] >= _LEAST_EXCESS]):
        return
    start, end = max(raised, key=lambda ends: likelihood(*ends))
    if not _stands_out(fit_of(values[start], values[end]), Form(0, 1)):
        return
    reach = last // _EDGES_TRIED + 1
    start = max(range(max(start - reach, 0), min(start + reach, end) + 1), key=lambda each: likelihood(each, end))
    end = max(range(max(end - reach, start), min(end + reach, last) + 1), key=lambda each: likelihood(start, each))
    low, high = values[start], values[end]
    if low == high or (tests := range_tests(sample, column, scale, low, high)) is None:
        return
    # An id or an amount often rises with time, and the time says more.
    plainness = 0.97 if scale.is_time else 0.9
    for sql, ends, form in (
        (tests.from_start, (low, None), Form(1, plainness)),
        (tests.to_end, (None, high), Form(1, plainness)),
        (tests.both, (low, high), Form(2, plainness * 0.98)),
    ):
        yield fit_of(*ends), Condition(sql, column, form, partial(_is_between, *ends))


def _is_between(low: Any, high: Any, value: Any) -> bool:
    return value is not None and (low is None or value >= low) and (high is None or value <= high)

"""Draw, in one pass, some failing rows of each symptom and some rows of each scope."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from math import sqrt
from typing import Any, NamedTuple

from sparkdq.backends.runner import Runner
from sparkdq.causes.columns import Column
from sparkdq.causes.segments import NEARLY_ALL, Condition, Fit
from sparkdq.causes.symptoms import Symptom
from sparkdq.plan.queries import Query
from sparkdq.plan.relations import Extend, Limit, Relation, computed, flagged, named
from sparkdq.plan.staging import narrow, select
from sparkdq.sql import logic
from sparkdq.sql.expression import TRUE
from sparkdq.sql.functions.summaries import DRAW, sampled

FAILURES_DRAWN, ROWS_DRAWN = 400, 2_000
_FIRST_ROWS = 1_000
_LEAST_COVERAGE, _DEVIATIONS = 0.25, 3


class Values:
    """One column of a draw."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.all = list(values)

    @cached_property
    def counts(self) -> Counter[Any]:
        return Counter(self.all)

    @cached_property
    def ordered(self) -> list[Any]:
        """Without NULL and NaN."""
        return sorted([each for each in self.all if each is not None and each == each])

    def below(self, value: Any) -> int:
        return bisect_left(self.ordered, value)

    def between(self, low: Any, high: Any) -> int:
        """How many lie in a closed range. None leaves an end open."""
        end = len(self.ordered) if high is None else bisect_right(self.ordered, high)
        return end - (0 if low is None else self.below(low))


class Draw:
    """Some rows, of which each had the same chance to be picked."""

    def __init__(self, columns: dict[Column, Sequence[Any]], is_picked: Sequence[bool]) -> None:
        self._columns, self._is_picked = columns, is_picked
        self._values: dict[Column, Values] = {}
        self._meeting: dict[Condition, int] = {}
        self.size = sum(is_picked)

    def __getitem__(self, column: Column) -> Values:
        if column not in self._values:
            self._values[column] = Values(compress(self._columns[column], self._is_picked))
        return self._values[column]

    def meeting(self, condition: Condition) -> int:
        """The rows that meet a condition, as the bits of a number."""
        if condition not in self._meeting:
            self._meeting[condition] = int.from_bytes(bytes(map(condition.is_met, self[condition.column].all)))
        return self._meeting[condition]

    def without(self, rows: int) -> Draw:
        """Less some rows, given as `meeting` gives them."""
        is_out = iter(rows.to_bytes(self.size))
        return Draw(self._columns, [bool(each) and not next(is_out) for each in self._is_picked])


class Sample(NamedTuple):
    symptom: Symptom
    failures: Draw
    rows: Draw
    """Of the symptom's scope, failing or not."""

    def fit(self, failures: int, rows: float) -> Fit:
        """The estimated fit of a segment that has so many of the drawn failures, and of the drawn rows."""
        coverage, unseen = failures / self.failures.size, 0.5 if self.rows.size < self.symptom.rows else 0
        share = max((rows + unseen) / self.rows.size, coverage * self.symptom.failed_rows / self.symptom.rows)
        return Fit(self.failures.size, coverage, share)

    def without(self, failures: int) -> Sample:
        """As if some of the drawn failures, and those that they stand for, had passed."""
        if not failures:
            return self
        rest = self.failures.without(failures)
        failed_rows = self.symptom.failed_rows * rest.size // self.failures.size
        return Sample(self.symptom._replace(failed_rows=failed_rows), rest, self.rows)

    def is_restated_by(self, condition: Condition) -> bool:
        """Whether a condition is on a column that the symptom reads, and about all the rows that meet it fail."""
        if condition.column.value not in self.symptom.reads or not self.failures.size:
            return False
        coverage = self.failures.meeting(condition).bit_count() / self.failures.size
        failing = coverage * self.symptom.failed_rows / self.symptom.rows * self.rows.size
        chance = _DEVIATIONS * sqrt(failing) + 1 if self.rows.size < self.symptom.rows else 0
        return coverage >= _LEAST_COVERAGE and NEARLY_ALL * self.rows.meeting(condition).bit_count() <= failing + chance


def without_free_text(runner: Runner, rows: Relation, columns: Sequence[Column]) -> list[Column]:
    """Such a column is slow to read, and names no segment unless it has NULLs. The first rows tell which they are."""
    if not (texts := [each for each in columns if each.is_text]):
        return list(columns)
    first = select(Limit(rows, _FIRST_ROWS), [each.sampled for each in texts])
    (found,) = runner.answers(Query(first, reason="see which columns hold free text"))
    by_column = zip(texts, zip(*found, strict=True), strict=False)
    free = {column for column, values in by_column if None not in values and _is_free_text(values)}
    return [each for each in columns if each not in free]


def _is_free_text(values: Sequence[str]) -> bool:
    return len({each for each in values if " " in each}) > 0.9 * _FIRST_ROWS


class Sampler:
    def __init__(self, symptoms: Mapping[int, Symptom], columns: Sequence[Column]) -> None:
        """`symptoms` are by the position of each one's flag."""
        self._symptoms, self._columns = symptoms, columns
        self._shares = {flagged([n]): FAILURES_DRAWN / each.failed_rows for n, each in symptoms.items()}
        self._shares |= {each.scope: ROWS_DRAWN / each.rows for each in symptoms.values()}

    def query(self, flagged_rows: Relation) -> Query:
        picks = [logic.all_of([each, sampled(share, computed(DRAW))]) for each, share in self._shares.items()]
        picked = narrow(Extend(flagged_rows, named([DRAW])), logic.any_of(picks))
        wanted = select(picked, [*picks, *(each.sampled for each in self._columns)])
        is_whole = any(each.rows <= ROWS_DRAWN and each.scope is TRUE for each in self._symptoms.values())
        return Query(wanted, reason="draw rows in which to look for causes", may_copy_table=is_whole)

    def samples(self, answer: Sequence[Sequence[Any]]) -> list[Sample]:
        """A sample for each symptom, from the query's answer."""
        table = list(zip(*answer, strict=True)) or [()] * (len(self._shares) + len(self._columns))
        values: dict[Column, Sequence[Any]] = dict(zip(self._columns, table[len(self._shares) :], strict=True))
        draws = {each: Draw(values, is_picked) for each, is_picked in zip(self._shares, table, strict=False)}
        return [Sample(each, draws[flagged([n])], draws[each.scope]) for n, each in self._symptoms.items()]

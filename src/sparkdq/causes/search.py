"""Search a sample for the segments that are worth counting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce
from itertools import combinations
from operator import and_

from sparkdq.causes.columns import Column
from sparkdq.causes.conditions import best_conditions
from sparkdq.causes.sampling import Draw, Sample
from sparkdq.causes.segments import LEAST_EVIDENCE, LEAST_EXCESS, Condition, Fit, Segment, form_of, has_null

MOST_CAUSES = 3
_CONDITIONS_PAIRED, _COLUMNS_RETRIED, _MOST_RIVALS = 10, 20, 4
_MOST_OF = 0.8
_LEEWAY = 0.25
"""How far an estimate may fall short of what the exact counts must show."""
_LEAST_LEFT = LEAST_EXCESS * (1 - _LEEWAY) / 2
"""With a smaller share of the failures left, no telling segment can be mostly of those."""


class Search:
    """One symptom's search. An echo is a segment that only says that another column is NULL, or fails, too."""

    def __init__(self, sample: Sample, columns: Sequence[Column], together: Sequence[Sample]) -> None:
        """`together` are the samples of all the symptoms that are searched together."""
        self.symptom, self._sample, self._together = sample.symptom, sample, together
        self._without = cache(sample.without)
        most_nulls = self.symptom.most_nulls * sample.failures.size
        self._columns = [each for each in columns if sample.failures[each].counts[None] <= most_nulls]
        conditions = best_conditions(sample, self._columns)
        self.shortlists = self._shortlists(conditions)
        """For each cause, the rival segments that hold about the same failures, the most promising first."""
        self.behind_echo = self._behind_echo(conditions)
        """If the best segment is an echo: the rivals that may tell why both columns go wrong."""

    @property
    def favourites(self) -> list[Segment]:
        return [rivals[0] for rivals in (*self.shortlists[:1], self.behind_echo) if rivals]

    def choices(self, segment: Segment) -> int:
        return int(len(self._columns) ** len(segment))

    def consider(self, segment: Segment) -> None:
        """Add another symptom's segment to the rivals for the first cause, if it is about as good."""
        rivals = self.behind_echo if self.behind_echo and not self._is_echo(segment) else self.shortlists[0]
        is_new = segment not in rivals and all(each.column in self._columns for each in segment)
        if is_new and self._score(segment) >= 0.9 * self._score(rivals[0]):
            rivals.append(segment)

    def restates_another(self, segment: Segment) -> bool:
        """Whether it only says that another symptom's column has gone wrong too."""
        return any(other.is_restated_by(each) for other in self._together for each in segment)

    def _is_echo(self, segment: Segment) -> bool:
        return has_null(segment) or self.restates_another(segment)

    def _behind_echo(self, conditions: Sequence[Condition]) -> list[Segment]:
        if not (self.shortlists and self._is_echo(best := self.shortlists[0][0])):
            return []
        least = _MOST_OF * self._failures_in(best).bit_count()
        rivals = self._rivals([each for each in conditions if not self._is_echo((each,))])
        return [each for each in rivals if self._failures_in(each).bit_count() >= least]

    def _shortlists(self, conditions: Sequence[Condition]) -> list[list[Segment]]:
        shortlists: list[list[Segment]] = []
        columns, explained = [each.column for each in conditions[:_COLUMNS_RETRIED]], 0
        while len(shortlists) < MOST_CAUSES and (rivals := self._rivals(conditions, explained)):
            shortlists.append(rivals)
            explained |= self._failures_in(rivals[0])
            # Fitted to all the failures, a later cause would take in values that only overlap an earlier one.
            rest = self._without(explained)
            is_enough = rest.failures.size >= _LEAST_LEFT * self._sample.failures.size
            conditions = best_conditions(rest, columns) if is_enough else []
        return shortlists

    def _rivals(self, best_first: Sequence[Condition], explained: int = 0) -> list[Segment]:
        """The best segment that holds mostly other failures than those, and the ones that are close to it."""
        conditions = sorted(best_first[:_CONDITIONS_PAIRED], key=lambda each: self._columns.index(each.column))
        singles: list[Segment] = [(each,) for each in conditions]
        scores = {each: self._score(each, explained) for each in (*singles, *combinations(conditions, 2))}
        left = [each for each in sorted(scores, key=lambda each: -scores[each]) if self._is_promising(each)]
        left = [each for each in left if all(scores[each] >= scores[one,] for one in each)]
        if not (left := [each for each in left if not self._mostly_among(each, explained)]):
            return []
        held = self._failures_in(left[0])
        rivals = [each for each in left if self._mostly_among(each, held)]
        least = scores[left[0]] * (1 - _LEEWAY)
        close = [each for each in rivals if scores[each] >= least][:_MOST_RIVALS]
        # A sample has too few rows of a small segment to show that its second condition adds nothing.
        # But the exact counts are of all the failures, so they would favour a half that overlaps an earlier cause.
        halves = [(one,) for each in close for one in each if not explained or scores[one,] >= least]
        return list(dict.fromkeys([*close, *halves]))

    def _is_promising(self, segment: Segment) -> bool:
        fit = self._fit(segment)
        evidence = fit.evidence(form_of(segment), self.choices(segment))
        return fit.is_telling(_LEEWAY) and evidence >= LEAST_EVIDENCE * (1 - _LEEWAY)

    def _score(self, segment: Segment, explained: int = 0) -> float:
        return self._fit(segment, explained).score(form_of(segment), self.choices(segment))

    def _fit(self, segment: Segment, explained: int = 0) -> Fit:
        """To the failures that are not yet explained."""
        sample = self._without(explained)
        drawn, failures = sample.rows, _meeting(sample.failures, segment).bit_count()
        rows: float = _meeting(drawn, segment).bit_count()
        if len(segment) > 1 and drawn.size < self.symptom.rows:
            # Where the narrower condition has few drawn rows, assume that the other is independent of it.
            narrow, wide = sorted(drawn.meeting(each).bit_count() for each in segment)
            kept = (rows + wide / drawn.size) / (narrow + 1)
            return sample.fit(failures, (narrow + 0.5) * kept - 0.5)
        return sample.fit(failures, rows)

    def _failures_in(self, segment: Segment) -> int:
        return _meeting(self._sample.failures, segment)

    def _mostly_among(self, segment: Segment, others: int) -> bool:
        own = self._failures_in(segment)
        return 2 * (own & others).bit_count() >= own.bit_count()


def _meeting(draw: Draw, segment: Segment) -> int:
    return reduce(and_, map(draw.meeting, segment))

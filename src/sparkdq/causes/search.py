"""Search a sample for the segments that are worth counting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from operator import and_

from sparkdq.causes.columns import Column
from sparkdq.causes.conditions import best_condition
from sparkdq.causes.sampling import Draw, Sample
from sparkdq.causes.segments import LEAST_EVIDENCE, Condition, Fit, Segment, form_of, has_null

MOST_CAUSES = 3
_CONDITIONS_PAIRED, _MOST_RIVALS = 10, 4
_MOST_OF = 0.8
_LEEWAY = 0.25
"""How far an estimate may fall short of what the exact counts must show."""


class Search:
    """One symptom's search."""

    def __init__(self, sample: Sample, columns: Sequence[Column]) -> None:
        self.symptom, self._sample = sample.symptom, sample
        most_nulls = self.symptom.most_nulls * sample.failures.size
        self._columns = [each for each in columns if sample.failures[each].counts[None] <= most_nulls]
        can_search = sample.failures.size and sample.rows.size
        scored = filter(None, (best_condition(sample, each) for each in self._columns if can_search))
        conditions = [condition for _, condition in sorted(scored, key=lambda pair: -pair[0])]
        self.shortlists = self._shortlists(conditions)
        """For each cause, the rival segments that hold about the same failures, the most promising first."""
        self.behind_nulls = self._behind_nulls(conditions)
        """If the best segment is another column's NULLs: the rivals that may tell why both columns go wrong."""

    @property
    def favourites(self) -> list[Segment]:
        return [rivals[0] for rivals in (*self.shortlists[:1], self.behind_nulls) if rivals]

    def choices(self, segment: Segment) -> int:
        return int(len(self._columns) ** len(segment))

    def consider(self, segment: Segment) -> None:
        """Add another symptom's segment to the rivals for the first cause, if it is about as good."""
        rivals = self.behind_nulls if self.behind_nulls and not has_null(segment) else self.shortlists[0]
        is_new = segment not in rivals and all(each.column in self._columns for each in segment)
        if is_new and self._score(segment) >= 0.9 * self._score(rivals[0]):
            rivals.append(segment)

    def _behind_nulls(self, conditions: Sequence[Condition]) -> list[Segment]:
        if not (self.shortlists and has_null(best := self.shortlists[0][0])):
            return []
        least = _MOST_OF * self._failures_in(best).bit_count()
        others = self._shortlists([each for each in conditions if not each.is_null])
        return [each for rivals in others[:1] for each in rivals if self._failures_in(each).bit_count() >= least]

    def _shortlists(self, best_first: Sequence[Condition]) -> list[list[Segment]]:
        conditions = sorted(best_first[:_CONDITIONS_PAIRED], key=lambda each: self._columns.index(each.column))
        singles: list[Segment] = [(each,) for each in conditions]
        scores = {each: self._score(each) for each in (*singles, *combinations(conditions, 2))}
        left = [each for each in sorted(scores, key=lambda each: -scores[each]) if self._is_promising(each)]
        left = [each for each in left if all(scores[each] >= scores[one,] for one in each)]
        shortlists: list[list[Segment]] = []
        explained = 0
        while left and len(shortlists) < MOST_CAUSES:
            held = self._failures_in(left[0])
            rivals = [each for each in left if self._mostly_among(each, held)]
            close = [each for each in rivals if scores[each] >= scores[left[0]] * (1 - _LEEWAY)][:_MOST_RIVALS]
            # A sample has too few rows of a small segment to show that its second condition adds nothing.
            shortlists.append(list(dict.fromkeys([*close, *((one,) for each in close for one in each)])))
            explained |= held
            left = [each for each in left if not self._mostly_among(each, explained)]
        return shortlists

    def _is_promising(self, segment: Segment) -> bool:
        fit = self._fit(segment)
        evidence = fit.evidence(form_of(segment), self.choices(segment))
        return fit.is_telling(_LEEWAY) and evidence >= LEAST_EVIDENCE * (1 - _LEEWAY)

    def _score(self, segment: Segment) -> float:
        return self._fit(segment).score(form_of(segment), self.choices(segment))

    def _fit(self, segment: Segment) -> Fit:
        drawn, failures = self._sample.rows, self._failures_in(segment).bit_count()
        rows: float = _meeting(drawn, segment).bit_count()
        if len(segment) > 1 and drawn.size < self.symptom.rows:
            # Where the narrower condition has few drawn rows, assume that the other is independent of it.
            narrow, wide = sorted(drawn.meeting(each).bit_count() for each in segment)
            kept = (rows + wide / drawn.size) / (narrow + 1)
            return self._sample.fit(failures, (narrow + 0.5) * kept - 0.5)
        return self._sample.fit(failures, rows)

    def _failures_in(self, segment: Segment) -> int:
        return _meeting(self._sample.failures, segment)

    def _mostly_among(self, segment: Segment, others: int) -> bool:
        own = self._failures_in(segment)
        return 2 * (own & others).bit_count() >= own.bit_count()


def _meeting(draw: Draw, segment: Segment) -> int:
    return reduce(and_, map(draw.meeting, segment))

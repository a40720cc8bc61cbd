"""Search a sample for the segments that are worth counting."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from operator import and_

from sparkdq.causes.columns import Column
from sparkdq.causes.conditions import best_condition
from sparkdq.causes.sampling import Draw, Sample
from sparkdq.causes.segments import LEAST_EVIDENCE, Fit, Segment, form_of

MOST_CAUSES = 3
_CONDITIONS_PAIRED, _MOST_RIVALS = 10, 4
_LEEWAY = 0.25
"""How far an estimate may fall short of what the exact counts must show."""


class Search:
    """One symptom's search."""

    def __init__(self, sample: Sample, columns: Sequence[Column]) -> None:
        self.symptom, self._sample = sample.symptom, sample
        most_nulls = self.symptom.most_nulls * sample.failures.size
        self._columns = [each for each in columns if sample.failures[each].counts[None] <= most_nulls]
        self.shortlists = self._shortlists() if sample.failures.size and sample.rows.size else []
        """For each cause, the rival segments that hold about the same failures, the most promising first."""

    def choices(self, segment: Segment) -> int:
        return int(len(self._columns) ** len(segment))

    def consider(self, segment: Segment) -> None:
        """Add another symptom's segment to the rivals for the first cause, if it is about as good."""
        if not self.shortlists or any(each.column not in self._columns for each in segment):
            return
        rivals = self.shortlists[0]
        if segment not in rivals and self._score(segment) >= 0.9 * self._score(rivals[0]):
            rivals.append(segment)

    def _shortlists(self) -> list[list[Segment]]:
        scored = filter(None, (best_condition(self._sample, each) for each in self._columns))
        best = {condition for _, condition in sorted(scored, key=lambda pair: -pair[0])[:_CONDITIONS_PAIRED]}
        conditions = sorted(best, key=lambda each: self._columns.index(each.column))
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

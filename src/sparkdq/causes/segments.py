"""A segment of the data, and how well it explains some failures."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from math import log
from typing import Any, NamedTuple

from sparkdq.causes.columns import Column

LEAST_EXCESS = 0.25
"""How far a segment's share of the failures must exceed its share of the rows."""
LEAST_RATIO = 3
"""How many times as often rows must fail inside a segment as outside."""
LEAST_EVIDENCE = log(200)
"""The log of the odds against chance."""
NEARLY_ALL = 0.9
_SECOND_CONDITION = 0.92


class Form(NamedTuple):
    """What a kind of condition must make up for, before it is preferred."""

    anchors: int
    """How many failing rows it takes to choose it. Those are in it by choice, and so are no evidence."""
    plainness: float
    """1 for the plainest. Of two segments that explain about as much, the plainer wins."""


@dataclass(frozen=True)
class Condition:
    sql: str
    column: Column = field(compare=False)
    form: Form = field(compare=False)
    is_met: Callable[[Any], bool] = field(compare=False)
    """Whether a sampled value meets it."""
    is_null: bool = False


Segment = tuple[Condition, ...]


def sql_of(segment: Segment) -> str:
    return " AND ".join(each.sql for each in segment)


def has_null(segment: Segment) -> bool:
    return any(each.is_null for each in segment)


def form_of(segment: Segment) -> Form:
    one, *others = (each.form for each in segment)
    for other in others:
        one = Form(max(one.anchors, other.anchors), one.plainness * other.plainness * _SECOND_CONDITION)
    return one


class Fit(NamedTuple):
    """A segment's share of some failures, and its share of the rows."""

    failures: int
    coverage: float
    share: float

    @property
    def likelihood(self) -> float:
        """The log of how much likelier the failures are if the segment has a rate of its own."""
        inside, outside = self.coverage, 1 - self.coverage
        if inside <= self.share:
            return 0.0
        rest = outside * log(outside / (1 - self.share)) if outside else 0.0
        return self.failures * (inside * log(inside / self.share) + rest)

    def evidence(self, form: Form, choices: int) -> float:
        """The likelihood, less what a search finds by chance. `choices` is how many sets of columns it had."""
        if not (likelihood := self.likelihood):
            return -log(2 * choices)
        return likelihood - form.anchors * log(self.failures / self.share) - log(2 * choices)

    def score(self, form: Form, choices: int) -> float:
        return self.evidence(form, choices) * form.plainness

    def is_telling(self, leeway: float = 0) -> bool:
        """Whether the segment stands out enough to be of use, however sure the difference is."""
        if self.coverage - self.share < LEAST_EXCESS * (1 - leeway):
            return False
        return self.coverage * (1 - self.share) >= LEAST_RATIO * (1 - leeway) * self.share * (1 - self.coverage)

"""Write a range as SQL, with ends as round as the sample allows."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from fractions import Fraction
from typing import Any, NamedTuple

from sparkdq.causes.columns import Column
from sparkdq.causes.sampling import Sample
from sparkdq.causes.scales import DAY, Scale

_SPACINGS = 5
"""How far a range may reach past its failures, in mean distances between them. The true end is seldom further."""


class RangeTests(NamedTuple):
    from_start: str
    to_end: str
    both: str


def range_tests(sample: Sample, column: Column, scale: Scale, low: Any, high: Any) -> RangeTests | None:
    """For a range between two drawn values. It takes in no other. None if an end cannot be written."""
    if (first := scale.position(low)) is None or (last := scale.position(high)) is None:
        return None
    if not (scale.has_room(first) and scale.has_room(last)):
        return None
    reach = _SPACINGS * (last - first) / sample.failures[column].between(low, high)
    reach = min(reach, Fraction(DAY)) if scale.is_time else reach
    before, after = [first - reach], [last + reach]
    for values in (sample.failures[column].ordered, sample.rows[column].ordered):
        lower, higher = values[: bisect_left(values, low)][-1:], values[bisect_right(values, high) :][:1]
        before += [each for each in map(scale.position, lower) if each is not None]
        after += [each for each in map(scale.position, higher) if each is not None]
    name, start = column.name, scale.constant(scale.roundest(max(before), first))
    if scale.is_discrete:
        end = scale.constant(last if scale.is_time else -scale.roundest(-min(after), -last))
        return RangeTests(f"{name} >= {start}", f"{name} <= {end}", f"{name} BETWEEN {start} AND {end}")
    end = scale.constant(scale.roundest(last, min(after)))
    return RangeTests(f"{name} >= {start}", f"{name} < {end}", f"{name} >= {start} AND {name} < {end}")
